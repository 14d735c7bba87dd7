"""Reads opencode's database: read-only, and only its session tables, since the same file holds credentials."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from agentlearnd.core.history.loops import call_key
from agentlearnd.core.history.transcript import (
    Edit,
    Item,
    Note,
    Outcome,
    Run,
    Session,
    ToolCall,
    Turn,
    outcome_of,
    passages,
)
from agentlearnd.harnesses.reading import Row, RowReader, Source, Tally, count, status, text, under

TABLES = ("session", "message", "part")
_BOOKKEEPING = (
    "text",
    "reasoning",
    "step-start",
    "step-finish",
    "snapshot",
    "patch",
    "file",
    "agent",
    "subtask",
    "retry",
)


def folders() -> list[Path]:
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "opencode")
    return sorted({data / "opencode.db", *data.glob("opencode*.db")})


def sources(path: str) -> list[Source]:
    """One for each session; none if this is some other database."""
    query = """SELECT id, parent_id, directory, time_created, time_updated || ':' ||
        (SELECT count(*) || ':' || ifnull(max(time_updated), 0) FROM part WHERE session_id = session.id)
        FROM session ORDER BY time_updated"""
    with closing(_connect(path)) as db:
        if not set(TABLES) <= {name for (name,) in db.execute("SELECT name FROM sqlite_master")}:
            return []
        rows = db.execute(query).fetchall()
    parents = {row[0]: row[1] for row in rows}

    def top(session: str) -> str:
        for _ in parents:  # bounded, should a damaged file hold a cycle
            if not parents.get(session):
                break
            session = parents[session]
        return session

    return [
        Source(path, Session(session, "opencode", cwd, parent), top(session), created / 1000, version)
        for session, parent, cwd, created, version in rows
    ]


def read(source: Source, tally: Tally) -> Iterator[Item]:
    return _Reader(source, tally).read()


def _connect(path: str) -> sqlite3.Connection:
    # With no WAL beside it nobody is writing, and an ordinary reader would leave one behind.
    mode = "mode=ro" if os.path.exists(f"{os.path.realpath(path)}-wal") else "immutable=1"
    return sqlite3.connect(f"{Path(path).absolute().as_uri()}?{mode}", uri=True)


class _Reader(RowReader):
    def __init__(self, source: Source, tally: Tally) -> None:
        super().__init__(source, tally)
        self._at = source.started_at
        self._turn: Turn | None = None  # held until its first call, since a fork gives all else new ids
        self._call_id = ""

    def read(self) -> Iterator[Item]:
        with closing(_connect(self.source.path)) as db:
            db.text_factory = bytes
            yield from self.read_lines(self._rows(db))

    def _rows(self, db: sqlite3.Connection) -> Iterator[bytes]:
        """Each message, followed by its parts."""
        query = """SELECT message.id, message.time_created, message.data, part.data
            FROM message LEFT JOIN part ON part.message_id = message.id WHERE message.session_id = ?
            ORDER BY message.time_created, message.id, message.rowid, part.id"""
        current = None
        for message_id, created, message, part in db.execute(query, (self.session.id,)):
            if message_id != current:
                current, self._at = message_id, created / 1000
                yield message
            if part and not part.startswith((b'{"type":"step-start"', b'{"type":"text"', b'{"reason":')):
                yield part

    def take(self, row: Row) -> None:
        kind = row.get("role") or row.get("type")
        if kind == "tool":
            self._call_id = text(row["callID"])
        if kind in ("tool", "assistant", "user"):
            self.finish()
        if kind == "tool":
            self._call(row, row["state"])
        elif kind == "assistant":
            tokens = row.get("tokens") or {}
            cache, output = tokens.get("cache") or {}, count(tokens.get("output")) + count(tokens.get("reasoning"))
            counts = (count(tokens.get("input")), count(cache.get("read")), count(cache.get("write")), output)
            self._turn = Turn(self.session, float(row.get("time", {}).get("created", self._at * 1000)) / 1000, *counts)
        elif kind in ("user", "compaction"):
            self.items.append(Note(self.session, self._at, "prompt" if kind == "user" else "compaction"))
        else:
            self.tally.unknown_records += kind not in _BOOKKEEPING

    def finish(self) -> None:
        turn, self._turn = self._turn, None
        if turn and self.tally.is_new(turn.at, turn.output, self._call_id):
            self.items.append(turn)

    def _call(self, part: Row, state: Row) -> None:
        call_id, tool, arguments = text(part["callID"]), text(part["tool"]), state.get("input") or {}
        details, times = state.get("metadata") or {}, state.get("time") or {}
        started_at, at = (float(times.get(name) or self._at * 1000) / 1000 for name in ("start", "end"))
        command = text(arguments.get("command", "")) if tool == "bash" else ""
        shown = text(state.get("output") or state.get("error") or "")
        code, key = status(details.get("exit")), call_key(tool, arguments)
        outcome = _outcome(state["status"], tool, code, shown)
        # Some providers give every call one id, so its time is part of what it is.
        if not self.tally.is_new_call(call_id, hash((key, started_at))):
            return
        name = text(arguments.get("tool", tool)) if tool == "invalid" else tool
        result = None if outcome == "unknown" else shown
        cwd = under(self.session.cwd, arguments.get("workdir"))
        self.items.append(ToolCall(self.session, at, call_id, key, name, arguments, command, cwd, outcome, result))
        if command:
            output = text(details.get("output") or shown)
            output = "" if output == "(no output)" else output
            self.items.append(Run(self.session, at, call_id, command, cwd, code, outcome, output, started_at))
        elif outcome == "ok":
            for path, before, after, whole in _edits(tool, arguments, details):
                self.items.append(Edit(self.session, at, call_id, under(self.session.cwd, path), before, after, whole))


def _outcome(state: str, tool: str, code: int | None, shown: str) -> Outcome:
    if state == "error":
        return "interrupted" if shown.endswith("aborted") else "refused" if tool == "bash" else "failed"
    if state != "completed":
        return "unknown"
    if tool == "invalid":
        return "no_such_tool" if "unavailable tool" in shown else "refused"
    if tool == "bash" and code is None:
        return "timeout" if "exceeding timeout" in shown.rpartition("_metadata>\n")[2] else "interrupted"
    return outcome_of(code or 0)


def _edits(tool: str, arguments: Row, details: Row) -> list[tuple[str, str | None, str | None, bool]]:
    if tool == "write":
        existed = bool(details.get("exists"))
        return [(arguments["filePath"], "" if existed else None, text(arguments["content"]), not existed)]
    if tool == "edit":
        # The diff has its indentation trimmed, so the arguments are the better record.
        return [(arguments["filePath"], text(arguments["oldString"]), text(arguments["newString"]), False)]
    edits: list[tuple[str, str | None, str | None, bool]] = []
    for file in details.get("files", ()) if tool == "apply_patch" else ():
        change = file.get("type")
        for before, after in passages(text(file.get("patch") or file.get("diff") or "")):
            sides = (None if change == "add" else before, None if change == "delete" else after)
            edits.append((file["filePath"], *sides, change in ("add", "delete")))
    return edits
