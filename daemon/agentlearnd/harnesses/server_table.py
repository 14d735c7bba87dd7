"""Our entry in a JSON table of MCP servers: {"TABLE": {"agentlearnd": {"command": ...}}}."""

from pathlib import Path
from typing import Any

from agentlearnd.harnesses import jsonc
from agentlearnd.harnesses.jsonc import Node
from agentlearnd.harnesses.registering import SERVER, SERVER_ARGUMENTS, server_argv


def stdio_entry() -> dict[str, Any]:
    program, *arguments = server_argv()
    return {"command": program, "args": arguments}


def installed(text: str | None, table_name: str, entry: dict[str, Any]) -> str:
    text = jsonc.or_empty_object(text)
    root = jsonc.expect(jsonc.parse(text), dict, "the file")
    if not (table := root.member(table_name)):
        return jsonc.appended(text, root, {SERVER: entry}, table_name)
    if not (present := jsonc.expect(table, dict, f'"{table_name}"').member(SERVER)):
        return jsonc.appended(text, table, entry, SERVER)
    command = present.member("command")
    if command and _is_ours(present) and command.value != entry["command"]:
        return jsonc.replaced(text, command, entry["command"])
    return text


def removed(text: str, table_name: str) -> str | None:
    if jsonc.is_blank(text):
        return text
    root = jsonc.parse(text)
    table = root.member(table_name)
    entry = table.member(SERVER) if table else None
    if not table or not entry or not _is_ours(entry):
        return text
    rest = jsonc.pruned(text, [root, table, entry])
    return None if rest.strip() == "{}" else rest


def entry_in(path: Path, table_name: str) -> dict[str, Any]:
    entry = jsonc.read(path).table(table_name).get(SERVER)
    return entry if isinstance(entry, dict) else {}


def _is_ours(entry: Node) -> bool:
    """The arguments stand in "args", or after the program in "command"."""
    command, arguments = entry.member("command"), entry.member("args")
    if command and isinstance(command.value, list):
        return command.value[1:] == SERVER_ARGUMENTS
    return arguments is not None and arguments.value == SERVER_ARGUMENTS
