"""What the transcript readers share.

An agent's `transcript` module has `folders()`, where it keeps them, and `read(source, tally)`, which streams one.
A JSON Lines format also has `recognise(path, row)`, which gives a Source once it meets a row of its own.
"""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import orjson

from agentlearnd.core.history.transcript import Item, Session
from agentlearnd.core.text.terminal import one_line
from agentlearnd.harnesses.packing import open_transcript

Row = dict[str, Any]
# What a row of an unexpected shape raises.
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)


@dataclass(slots=True)
class Source:
    """One transcript: a file, or one session in a database."""

    path: str
    session: Session
    family: str  # the id of the session at the top: sub-agents and copies are read together with it
    started_at: float
    version: str = ""  # set for a part of a file; it changes when that part does


@dataclass(slots=True)
class Tally:
    """What one pass over transcripts has met."""

    broken_lines: int = 0
    unknown_records: int = 0
    repeated_calls: int = 0
    unreadable: dict[str, str] = field(default_factory=dict)  # the reason, by path
    _seen: set[int] = field(default_factory=set)

    def report(self) -> dict[str, Any]:
        return {
            "broken_lines": self.broken_lines,
            "unknown_records": self.unknown_records,
            "repeated_calls": self.repeated_calls,
            "unreadable": [{"path": one_line(path), "reason": reason} for path, reason in self.unreadable.items()],
        }

    def absorb(self, other: "Tally") -> bool:
        """Add what another pass met, unless the two met the same call or response."""
        if not self._seen.isdisjoint(other._seen):
            return False
        self._seen |= other._seen
        self.broken_lines += other.broken_lines
        self.unknown_records += other.unknown_records
        self.repeated_calls += other.repeated_calls
        self.unreadable |= other.unreadable
        return True

    def is_new(self, *identity: object) -> bool:
        """Resumed and copied transcripts repeat calls and responses, also across files."""
        key = hash(identity)
        if key in self._seen:
            return False
        self._seen.add(key)
        return True

    def has_met(self, *identity: object) -> bool:
        return hash(identity) in self._seen

    def is_new_call(self, call_id: str, arguments: int | str) -> bool:
        # With the arguments, since some model providers number their calls from zero in each session.
        new = self.is_new(call_id, arguments)
        self.repeated_calls += not new
        return new


class RowReader:
    """Turns rows into items. A subclass appends to `items`, and may let MALFORMED escape."""

    skipped: re.Pattern[bytes] = re.compile(b"(?!)")  # the start of rows that are known to hold nothing of use

    def __init__(self, source: Source, tally: Tally) -> None:
        self.source, self.session, self.tally = source, source.session, tally
        self.items: list[Item] = []

    def take(self, row: Row) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """Give the calls that never got a result."""

    def read(self) -> Iterator[Item]:
        with open_transcript(self.source.path) as lines:
            yield from self.read_lines(lines)

    def read_lines(self, lines: Iterable[bytes]) -> Iterator[Item]:
        items, take, loads = self.items, self.take, orjson.loads
        for line in lines:
            if self.skipped.match(line) and line.endswith(b"}\n"):
                continue
            try:
                try:
                    row = loads(line)
                except orjson.JSONDecodeError:
                    row = parse_leniently(line)
                take(row)
            except MALFORMED:
                self.tally.broken_lines += bool(line.strip())
            if items:
                yield from items
                items.clear()
        self.finish()
        yield from items


def parse_leniently(line: bytes) -> Any:
    """JSON with a BOM, stray bytes or half a surrogate pair, which agents write when they cut an output short."""
    value = json.loads(line.decode("utf-8-sig", errors="replace"))
    return orjson.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError("not text")
    return value


def text_of(content: Any) -> str:
    """Of a string, or of a list of content blocks."""
    if isinstance(content, str):
        return content
    return "".join([block.get("text") or "" for block in content or ()])


def count(value: Any) -> int:
    """A number of tokens; a missing one is 0."""
    number = value if type(value) is int else int(value or 0)
    if not 0 <= number < 1 << 40:
        raise ValueError("not a count")
    return number


def status(value: Any) -> int | None:
    """An exit code; a missing one is None."""
    code = None if value is None else int(value)
    if code and abs(code) >= 1 << 32:
        raise ValueError("not an exit code")
    return code


def moment(stamp: Any) -> float:
    """Unix time from an ISO 8601 text, or 0 when there is none."""
    return datetime.fromisoformat(stamp).timestamp() if stamp else 0.0


def under(directory: str, path: Any) -> str:
    """`path`, which may be relative or missing, as seen from `directory`."""
    return posixpath.normpath(posixpath.join(directory, text(path))) if path else directory
