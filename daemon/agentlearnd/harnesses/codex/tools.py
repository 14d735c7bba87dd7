"""Our MCP server in Codex's config.toml.

The table is found by its header. Marker comments would not do: Codex puts tables of its own above a closing comment.
Each edit is checked by parsing the result.
"""

import json
import re
import sys
import tomllib
from pathlib import Path
from typing import Any

from agentlearnd.core.errors import UserError
from agentlearnd.core.text.blocks import BOM, line_end
from agentlearnd.harnesses.installing import folder
from agentlearnd.harnesses.registering import SERVER, SERVER_ARGUMENTS

APPROVAL = "it asks before it uses one of our tools that write, and `codex exec` cancels such a call"
TABLE = "mcp_servers"
# Codex gives a server few variables, and without these it would use another database.
PASSED_VARIABLES = ["AGENTLEARND_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"]
STARTUP_SECONDS = 60  # Past its own limit, which a busy machine can reach, Codex drops the server for the session.

# Our table or one below it, with the blank line above. Comments at its end belong to what follows.
_SECTION = re.compile(
    rf"""(?:^\r?\n)? (?:^|(?<={BOM})) [ \t]* \[ [ \t]* {TABLE} \. "?{SERVER}"? [ \t]* [.\]] .* \n?
    (?: (?:[ \t]*(?:\#.*)?\r?\n)* [ \t]* [^\s\#\[] .* \n? )*""",
    re.MULTILINE | re.VERBOSE,
)
_COMMAND = re.compile(r"^([ \t]*command[ \t]*=[ \t]*)[^\r\n]*", re.MULTILINE)


def settings_file() -> Path:
    return folder("CODEX_HOME", "~/.codex") / "config.toml"


def installed(text: str | None) -> str:
    text = text or ""
    others, entry = _split(text)
    if not entry:
        entry = {"command": sys.executable, "args": SERVER_ARGUMENTS, "env_vars": PASSED_VARIABLES}
        entry["startup_timeout_sec"] = STARTUP_SECONDS
        return _checked(_appended(text, entry), others, entry)
    if not _is_ours(entry) or entry.get("command") == sys.executable:
        return text
    edited = _SECTION.sub(lambda section: _COMMAND.sub(_current_command, section[0]), text)
    return _checked(edited, others, entry | {"command": sys.executable})


def removed(text: str) -> str | None:
    others, entry = _split(text)
    if not _is_ours(entry):
        return text
    return _checked(_SECTION.sub("", text), others, {}) or None


def is_turned_off() -> bool:
    try:
        return _split(settings_file().read_text(encoding="utf-8"))[1].get("enabled") is False
    except (OSError, ValueError, UserError):  # `doctor` reports a broken file by itself.
        return False


def _is_ours(entry: dict[str, Any]) -> bool:
    return entry.get("args") == SERVER_ARGUMENTS


def _spelled(value: object) -> str:
    """Numbers, strings and lists of them are spelled in TOML as in JSON."""
    return json.dumps(value, ensure_ascii=False)


def _current_command(line: re.Match[str]) -> str:
    return line[1] + _spelled(sys.executable)


def _appended(text: str, entry: dict[str, Any]) -> str:
    newline = line_end(text)
    if text.removeprefix(BOM):
        text += newline if text.endswith("\n") else 2 * newline
    lines = [f"[{TABLE}.{SERVER}]", *(f"{key} = {_spelled(value)}" for key, value in entry.items())]
    return text + newline.join(lines) + newline


def _split(text: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """Everything else that the file says, and the entry under our name."""
    try:
        config = tomllib.loads(text.removeprefix(BOM))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UserError(f"not valid TOML: {error}") from None
    servers = config.setdefault(TABLE, {})
    entry = servers.pop(SERVER, {}) if isinstance(servers, dict) else None
    if not isinstance(entry, dict):
        raise UserError(f"`{TABLE}` should hold a table for each server")
    return config, entry


def _checked(edited: str, others: dict[str, Any], entry: dict[str, Any]) -> str:
    try:
        is_as_meant = _split(edited) == (others, entry)
    except UserError:
        is_as_meant = False
    if not is_as_meant:
        raise UserError(f"`{TABLE}` cannot be edited safely; give each server a [{TABLE}.NAME] table of its own")
    return edited
