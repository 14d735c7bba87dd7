"""Reads plain JSON Lines of tool calls, one call a row, as any other agent can write them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from agentlearnd.core.history.loops import call_key
from agentlearnd.core.history.transcript import Item, Outcome, Run, Session, ToolCall, Turn, outcome_of
from agentlearnd.core.project import digest
from agentlearnd.harnesses.reading import Row, RowReader, Source, Tally, count, moment, status, text, under

NAME = "plain"
_TOOL, _ARGUMENTS, _TOKENS = ("tool_name", "tool", "name"), ("arguments", "args", "input"), ("tokens", "token_count")
_SHELL_TOOLS = frozenset(
    "bash sh shell exec run run_command exec_command execute_command execute_bash run_shell_command terminal".split()
)


def recognise(path: str, row: Row) -> Source | None:
    row = _folded(row)
    if not isinstance(_first(row, *_TOOL), str) or ("sessionid" in row and "type" in row):
        return None
    if _first(row, *_TOOL[:2], *_ARGUMENTS, *_TOKENS) is None:  # Many things have a name.
        return None
    session = _session_of(row, Path(path).stem)
    return Source(path, session, session.id, _time(row))


def read(source: Source, tally: Tally) -> Iterator[Item]:
    return _Reader(source, tally).read()


def _folded(row: Row) -> Row:
    return {key.lower(): value for key, value in row.items()}


def _first(row: Row, *names: str) -> Any:
    for name in names:
        if (value := row.get(name)) is not None:
            return value
    return None


def _session_of(row: Row, default_id: str) -> Session:
    return Session(str(_first(row, "session_id", "session") or default_id), NAME, text(row.get("cwd") or ""))


def _time(row: Row) -> float:
    stamp = row.get("timestamp")
    if isinstance(stamp, int | float):
        return stamp / 1000 if stamp > 1e11 else stamp
    return moment(stamp)


class _Reader(RowReader):
    _calls = 0

    def take(self, row: Row) -> None:
        row = _folded(row)
        tool, arguments = _first(row, *_TOOL), _first(row, *_ARGUMENTS)
        if not isinstance(tool, str) or not (tool := tool.strip()):
            self.tally.unknown_records += 1
            return
        if isinstance(arguments, str) and arguments.startswith("{") and arguments.endswith("}"):
            arguments = orjson.loads(arguments)
        session, at = _session_of(row, self.source.session.id), _time(row)
        turn = Turn(session, at, count(_first(row, *_TOKENS)), shows_context=False)
        command = _first(arguments, "command", "cmd") if isinstance(arguments, dict) else arguments
        command = command if isinstance(command, str) and tool.lower() in _SHELL_TOOLS else ""
        result = _first(row, "output", "result", "error")
        output = result if result is None or isinstance(result, str) else orjson.dumps(result).decode()
        code = status(row.get("exit_code"))
        if code is None and (row.get("is_error") or row.get("error")):
            code = 1
        outcome: Outcome = "ok" if code is None and output is not None and not command else outcome_of(code)
        key, given_id = call_key(tool, arguments, session.cwd), _first(row, "call_id", "id")
        if given_id is not None and not self.tally.is_new_call(str(given_id), key):
            return
        self._calls += 1
        # Files of one name, each numbering its own calls, are told apart by what the call was.
        call_id = digest(session.id, str(self._calls if given_id is None else given_id), str(at), session.cwd, command)
        result = "" if output is None and code is not None else output
        cwd = under(self.source.session.cwd, session.cwd)
        self.items += [turn, ToolCall(session, at, call_id, key, tool, arguments, command, cwd, outcome, result)]
        if command:
            self.items.append(Run(session, at, call_id, command, cwd, code, outcome, output or "", at))
