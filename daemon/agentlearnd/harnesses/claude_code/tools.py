"""Our MCP server in Claude Code's user scope."""

from pathlib import Path

from agentlearnd.harnesses import server_table
from agentlearnd.harnesses.installing import folder
from agentlearnd.harnesses.registering import SERVER

APPROVAL = f"it asks before it uses one of our tools; `/permissions` can allow mcp__{SERVER} for good"
TABLE = "mcpServers"


def settings_file() -> Path:
    older = folder("CLAUDE_CONFIG_DIR", "~/.claude") / ".config.json"  # It goes on using this one where it exists.
    return older if older.exists() else folder("CLAUDE_CONFIG_DIR", "~") / ".claude.json"


def installed(text: str | None) -> str:
    return server_table.installed(text, TABLE, {"type": "stdio", **server_table.stdio_entry()})


def removed(text: str) -> str | None:
    return server_table.removed(text, TABLE)


def is_turned_off() -> bool:
    """Claude Code turns a server off for one project at a time."""
    return False
