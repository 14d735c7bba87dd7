"""Our MCP server in Gemini CLI's settings."""

from pathlib import Path

from agentlearnd.harnesses import jsonc, server_table
from agentlearnd.harnesses.gemini.install import hook_file
from agentlearnd.harnesses.registering import SERVER

APPROVAL = "it offers our tools only in a folder that you trust, and asks before it uses one"
TABLE = "mcpServers"


def settings_file() -> Path:
    return hook_file()


def installed(text: str | None) -> str:
    return server_table.installed(text, TABLE, server_table.stdio_entry())


def removed(text: str) -> str | None:
    return server_table.removed(text, TABLE)


def is_turned_off() -> bool:
    lists = jsonc.read(settings_file()).table("mcp")
    allowed, excluded = lists.get("allowed"), lists.get("excluded")
    if isinstance(allowed, list) and allowed and SERVER not in allowed:
        return True
    if isinstance(excluded, list) and SERVER in excluded:
        return True
    switch = jsonc.read(settings_file().with_name("mcp-server-enablement.json")).table(SERVER)
    return switch.get("enabled") is False
