"""Our MCP server in opencode's global config."""

from pathlib import Path

from agentlearnd.harnesses import server_table
from agentlearnd.harnesses.installing import folder
from agentlearnd.harnesses.registering import server_argv

APPROVAL = ""
TABLE = "mcp"


def settings_file() -> Path:
    """opencode merges the two, so the one that the user keeps is used."""
    plain = folder("XDG_CONFIG_HOME", "~/.config") / "opencode/opencode.json"
    commented = plain.with_suffix(".jsonc")
    return commented if commented.exists() and not plain.exists() else plain


def installed(text: str | None) -> str:
    return server_table.installed(text, TABLE, {"type": "local", "command": server_argv()})


def removed(text: str) -> str | None:
    return server_table.removed(text, TABLE)


def is_turned_off() -> bool:
    return server_table.entry_in(settings_file(), TABLE).get("enabled") is False
