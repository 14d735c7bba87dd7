"""Our MCP server in Copilot CLI's user configuration."""

from pathlib import Path

from agentlearnd.harnesses import jsonc, server_table
from agentlearnd.harnesses.copilot.install import home
from agentlearnd.harnesses.registering import SERVER

APPROVAL = f"it may ask before it uses one of our tools; `--allow-tool {SERVER}` allows them all"
TABLE = "mcpServers"


def settings_file() -> Path:
    return home() / "mcp-config.json"


def installed(text: str | None) -> str:
    return server_table.installed(text, TABLE, {"type": "local", **server_table.stdio_entry(), "tools": ["*"]})


def removed(text: str) -> str | None:
    return server_table.removed(text, TABLE)


def is_turned_off() -> bool:
    disabled = jsonc.read(home() / "settings.json").member("disabledMcpServers")
    return disabled is not None and isinstance(disabled.value, list) and SERVER in disabled.value
