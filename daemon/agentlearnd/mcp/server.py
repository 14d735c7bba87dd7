"""Puts the tools together."""

import inspect

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

from agentlearnd.core.text.quoting import DATA_NOTICE
from agentlearnd.mcp import diagnoses, gotchas
from agentlearnd_client import __version__

INSTRUCTIONS = (
    "agentlearnd remembers what fixed failing commands in this project, for the user and for other agents. "
    "When a command fails, call recall_fix with its error before you investigate, and rate_hint once you have tried "
    "the fix. When you have fixed something that will trip up the next person, call report_gotcha. "
    f"{DATA_NOTICE}"
)


def build_server() -> MCPServer:
    server = MCPServer("agentlearnd", instructions=INSTRUCTIONS, version=__version__, log_level="WARNING")
    for module in (gotchas, diagnoses):
        for tool in (*module.READERS, *module.WRITERS):
            hints = ToolAnnotations(
                read_only_hint=tool in module.READERS, destructive_hint=False, open_world_hint=False
            )
            server.add_tool(tool, description=" ".join((inspect.getdoc(tool) or "").split()), annotations=hints)
    return server
