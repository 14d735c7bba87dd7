"""Reads Gemini CLI's chats. A message is written again under the same id as its calls go on, and the last one wins."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path, PurePosixPath

from agentlearnd.core.history.loops import call_key
from agentlearnd.core.history.transcript import Edit, Item, Note, Run, Session, ToolCall, Turn
from agentlearnd.harnesses.gemini.results import command_result, shown_in, sides
from agentlearnd.harnesses.packing import open_transcript
from agentlearnd.harnesses.reading import MALFORMED, Row, RowReader, Source, Tally, count, moment, text, under

_PATH = re.compile(rb'(?<=[ "])/[^"\\\n]{1,400}')
_SEARCHED_BYTES = 1 << 18


def folders() -> list[Path]:
    return [Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini", "tmp")]


def recognise(path: str, row: Row) -> Source | None:
    if "projectHash" not in row or "sessionId" not in row:
        return None
    folder = os.path.dirname(path)
    parent = os.path.basename(folder) if row.get("kind") == "subagent" else None
    root = _project_root(path, os.path.dirname(folder) if parent else folder, row["projectHash"])
    session = Session(text(row["sessionId"]), "gemini", root, parent)
    return Source(path, session, parent or session.id, moment(row.get("startTime")))


def read(source: Source, tally: Tally) -> Iterator[Item]:
    with open_transcript(source.path) as file:
        # Older versions write one indented document, whose `messages` are today's rows.
        document = file.read() if file.read(3).rstrip() == b"{" else None
    reader = _Reader(source, tally)
    return reader.read() if document is None else reader.read_lines([b"{" + document])


def _project_root(path: str, chats: str, project_hash: object) -> str:
    """From the file beside the chats; without it, the folder named in the chat whose hash is the project's."""
    with suppress(OSError, ValueError), open(f"{os.path.dirname(chats)}/.project_root", "rb") as file:
        return file.read(4096).decode("utf-8-sig").strip()
    with open_transcript(path) as file:
        for found in _PATH.finditer(file.read(_SEARCHED_BYTES)):
            named = PurePosixPath(found[0].decode(errors="replace"))
            for folder in map(str, (named, *named.parents)):
                if sha256(folder.encode()).hexdigest() == project_hash:
                    return folder
    return ""


class _Reader(RowReader):
    skipped = re.compile(
        rb'\{(?:"\$set":\{"lastUpdated":"[^"]*"\}|"id":"[^"]*","timestamp":"[^"]*","type":"user",'
        rb'"content":\[\{"functionResponse")'
    )

    def __init__(self, source: Source, tally: Tally) -> None:
        super().__init__(source, tally)
        self._turns: dict[str, Turn] = {}
        self._open: dict[str, ToolCall] = {}
        self._met: set[str] = set()

    def take(self, row: Row) -> None:
        kind = row.get("type")
        if kind == "gemini":
            self._response(row, moment(row.get("timestamp")))
        elif kind == "user":
            content = row["content"]
            if isinstance(content, str) or not any("functionResponse" in part for part in content):
                self.items.append(Note(self.session, moment(row.get("timestamp")), "prompt"))
        elif "$patch" in row:  # Applying it would discard history that did happen.
            if row["$patch"].get("removeIds"):
                self.items.append(Note(self.session, 0, "compaction"))
        elif "$set" in row or "sessionId" in row:
            for message in row.get("$set", row).get("messages", ()):
                try:
                    self.take(message)
                except MALFORMED:
                    self.tally.broken_lines += 1
        else:
            self.tally.unknown_records += kind not in ("info", "error", "warning") and "$rewindTo" not in row

    def finish(self) -> None:
        for call in self._open.values():
            self.items.append(call)
            if call.command:
                self.items.append(
                    Run(self.session, call.at, call.id, call.command, call.cwd, None, "unknown", "", call.at)
                )

    def _response(self, row: Row, at: float) -> None:
        turn = self._turns.get(row["id"])
        if turn is None:
            turn = self._turns[row["id"]] = Turn(self.session, at)
            if self.tally.is_new(row["id"]):
                self.items.append(turn)
        if tokens := row.get("tokens"):
            turn.cache_read = count(tokens.get("cached"))
            turn.input_uncached = max(count(tokens.get("input")) - turn.cache_read, 0)
            turn.output = count(tokens.get("output")) + count(tokens.get("thoughts"))
        for record in row.get("toolCalls") or ():
            call_id = text(record["id"])
            if call_id not in self._met:
                self._met.add(call_id)
                self._begin(call_id, text(record["name"]), record["args"], at)
            if call_id in self._open and record.get("status") in ("success", "error", "cancelled"):
                self._end(record)

    def _begin(self, call_id: str, tool: str, arguments: Row, at: float) -> None:
        command = text(arguments.get("command", "")) if tool == "run_shell_command" else ""
        cwd = under(self.session.cwd, arguments.get("dir_path") or arguments.get("directory"))
        key = call_key(tool, arguments)
        if self.tally.is_new_call(call_id, key):
            self._open[call_id] = ToolCall(
                self.session, at, call_id, key, tool, arguments, command, cwd, "unknown", None
            )

    def _end(self, record: Row) -> None:
        shown, display = shown_in(record), record.get("resultDisplay")
        at = moment(record.get("timestamp"))
        call = self._open.pop(record["id"])
        started_at, call.at, call.output = call.at, at, shown
        code, output = None, ""
        if record["status"] == "cancelled":
            call.outcome = "interrupted"
        elif record["status"] == "error":
            unknown = shown.startswith(f'Tool "{call.tool}" not found')
            call.outcome = "no_such_tool" if unknown else "refused" if call.command else "failed"
        elif call.command:
            call.outcome, code, output = command_result(shown)
        else:
            call.outcome = "ok"
        self.items.append(call)
        if call.command:
            self.items.append(
                Run(self.session, at, call.id, call.command, call.cwd, code, call.outcome, output, started_at)
            )
        elif call.outcome == "ok" and call.tool in ("replace", "write_file"):
            path = under(self.session.cwd, record["args"]["file_path"])
            self.items.append(Edit(self.session, at, call.id, path, *sides(record["args"], display)))
