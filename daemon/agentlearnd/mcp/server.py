"""Puts the tools together."""

import inspect

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

from agentlearnd.core.text.quoting import DATA_NOTICE
from agentlearnd.mcp import diagnoses, gotchas, recipe
from agentlearnd_client import __version__

INSTRUCTIONS = (
    "Remembers what fixed failing commands in this project. Its hooks show a known fix with the failure, so use "
    "recall_fix for errors from elsewhere, such as CI. "
    f"{DATA_NOTICE}"
)


def build_server() -> MCPServer:
    server = MCPServer("agentlearnd", instructions=INSTRUCTIONS, version=__version__, log_level="WARNING")
    for module in (gotchas, recipe, diagnoses):
        for tool in (*module.READERS, *module.WRITERS):
            hints = ToolAnnotations(
                read_only_hint=tool in module.READERS, destructive_hint=False, open_world_hint=False
            )
            server.add_tool(tool, description=" ".join((inspect.getdoc(tool) or "").split()), annotations=hints)
    return server
