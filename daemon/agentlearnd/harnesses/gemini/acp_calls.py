"""The calls of a session that is driven over ACP, where Gemini CLI fires no hook around a tool.

The ACP stream has neither exit codes nor a way to add to a running turn. The hook before each model request can add
to it, and by then the transcript has the calls.
"""

from dataclasses import replace

import orjson

from agentlearnd.harnesses.command_hooks import Payload
from agentlearnd.harnesses.gemini import results
from agentlearnd.harnesses.hooking import Call, Edit
from agentlearnd.harnesses.reading import Row, text, under

_TAIL_BYTES = (1 << 16, 1 << 23)


def latest(given: Payload) -> tuple[Call, ...]:
    """Those of the model's last response, unless a prompt has come since."""
    records = _last_message(given).get("toolCalls") or ()
    return tuple(_call(record, given.cwd) for record in records if record.get("status") in ("success", "error"))


def _last_message(given: Payload) -> Row:
    for size in _TAIL_BYTES:
        for line in reversed(given.transcript(-size).split(b"\n")[1:]):  # The first is cut, or is the header.
            row: Row = orjson.loads(line) if line.startswith(b'{"id"') else {}
            if row.get("type") == "gemini" or (row.get("type") == "user" and b'"functionResponse"' not in line):
                return row
    return {}


def _call(record: Row, root: str) -> Call:
    tool, arguments, shown = text(record["name"]), record["args"], results.shown_in(record)
    command = text(arguments.get("command", "")) if tool == "run_shell_command" else ""
    cwd = under(root, arguments.get("dir_path")) if command else root
    call = Call(tool=tool, arguments=arguments, id=text(record["id"]), command=command, cwd=cwd)
    if record["status"] == "error":
        return call.ended("refused" if command else "failed", None, shown)
    if command and arguments.get("is_background"):
        return replace(call, detached=True)
    if command:
        return call.ended(*results.command_result(shown))
    if tool in ("replace", "write_file"):
        sides = results.sides(arguments, record.get("resultDisplay"))
        call = replace(call, edits=(Edit(under(root, arguments["file_path"]), *sides),))
    return call.ended("ok", None, shown)
