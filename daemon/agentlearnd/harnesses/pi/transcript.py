"""Reads pi's sessions. Their rows form a tree, and all its branches did happen. A fork begins with a copy."""

from collections.abc import Iterator
from pathlib import Path

from agentlearnd.core.history.loops import call_key
from agentlearnd.core.history.transcript import Edit, Item, Note, Run, Session, ToolCall, Turn, outcome_of
from agentlearnd.harnesses.installing import folder
from agentlearnd.harnesses.pi import results
from agentlearnd.harnesses.reading import Row, RowReader, Source, Tally, count, moment, status, text, text_of

_BOOKKEEPING = ("session", "model_change", "thinking_level_change", "branch_summary", "custom", "label", "session_info")


def folders() -> list[Path]:
    return [folder("PI_CODING_AGENT_DIR", "~/.pi/agent") / "sessions"]


def recognise(path: str, row: Row) -> Source | None:
    if row.get("type") != "session" or "cwd" not in row:
        return None
    session = Session(text(row["id"]), "pi", text(row["cwd"]))
    return Source(path, session, session.id, moment(row.get("timestamp")))


def read(source: Source, tally: Tally) -> Iterator[Item]:
    return _Reader(source, tally).read()


class _Reader(RowReader):
    def __init__(self, source: Source, tally: Tally) -> None:
        super().__init__(source, tally)
        self._open: dict[str, ToolCall] = {}

    def take(self, row: Row) -> None:
        kind, at = row.get("type"), moment(row.get("timestamp"))
        if kind == "message":
            self._message(row, row["message"], at)
        elif kind == "custom_message":
            self._add_once(row, Note(self.session, at, "context", text_of(row["content"])))
        elif kind == "compaction":
            self._add_once(row, Note(self.session, at, "compaction"))
        else:
            self.tally.unknown_records += kind not in _BOOKKEEPING

    def finish(self) -> None:
        for call in self._open.values():
            self._ended(call, call.at, None, "")

    def _add_once(self, row: Row, item: Item) -> None:
        if self.tally.is_new(row.get("id"), row.get("timestamp")):
            self.items.append(item)

    def _message(self, row: Row, message: Row, at: float) -> None:
        match message["role"]:
            case "assistant":
                self._response(row, message, at)
            case "toolResult" if message["toolCallId"] in self._open:
                self._result(message, at)
            case "user":
                self.items.append(Note(self.session, at, "prompt"))
            # The user's own `!command`. What they keep from the model with `!!` is kept from hints too.
            case "bashExecution" if not message.get("excludeFromContext"):
                command, code, output = text(message["command"]), status(message.get("exitCode")), message["output"]
                outcome = "interrupted" if message.get("cancelled") else outcome_of(code)
                run_id = f"{row.get('id')}@{at}"
                run = Run(self.session, at, run_id, command, self.session.cwd, code, outcome, text(output), at)
                self._add_once(row, run)

    def _response(self, row: Row, message: Row, at: float) -> None:
        usage = message.get("usage") or {}
        tokens = [count(usage.get(name)) for name in ("input", "cacheRead", "cacheWrite", "output")]
        was_cut_short = message.get("stopReason") in ("error", "aborted")
        if any(tokens) or not was_cut_short:
            self._add_once(row, Turn(self.session, at, tokens[0], tokens[1], tokens[2], tokens[3]))
        for block in () if was_cut_short else message["content"]:
            if block["type"] == "toolCall":
                self._begin(text(block["id"]), text(block["name"]), block["arguments"], at)

    def _begin(self, call_id: str, tool: str, arguments: Row, at: float) -> None:
        command = text(arguments.get("command", "")) if tool == "bash" else ""
        key = call_key(tool, arguments)
        if self.tally.is_new_call(call_id, key):
            call = ToolCall(self.session, at, call_id, key, tool, arguments, command, self.session.cwd, "unknown", None)
            self._open[call_id] = call

    def _result(self, message: Row, at: float) -> None:
        call = self._open[message["toolCallId"]]
        call.outcome, code, output = results.ending(call.tool, message["content"], bool(message.get("isError")))
        call.output = text_of(message["content"][:1])
        del self._open[call.id]
        self._ended(call, at, code, output)
        if call.outcome == "ok" and isinstance(arguments := call.arguments, dict) and call.tool in ("edit", "write"):
            # A `write` does not say whether the file was there.
            changes = results.replacements(arguments) if call.tool == "edit" else [("", text(arguments["content"]))]
            path = results.path_of(arguments, call.cwd)
            self.items += [Edit(self.session, at, call.id, path, *sides, whole=False) for sides in changes]

    def _ended(self, call: ToolCall, at: float, code: int | None, output: str) -> None:
        started_at, call.at = call.at, at
        self.items.append(call)
        if call.command:
            run = Run(self.session, at, call.id, call.command, call.cwd, code, call.outcome, output, started_at)
            self.items.append(run)
