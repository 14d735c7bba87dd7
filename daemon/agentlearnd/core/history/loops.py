"""Calls that an agent repeats, and the repeats that show it is stuck.

Repeating a call is routine: tests are rerun after each edit, and `git status` is a glance. An agent is *stuck* when
a call fails in the same way three times with nothing changed in between. A call that works shows it only when nothing
else is done: three times in a row for a read or a search, and six for any other. Two calls that take turns count
as one. What a call may have changed follows from its kind (see `call_kinds`).
"""

from collections import Counter, deque
from dataclasses import dataclass, field
from typing import NamedTuple

import orjson

from agentlearnd.core.diagnosis import verdict_of
from agentlearnd.core.events import Verdict
from agentlearnd.core.text.terminal import plain_text
from agentlearnd.core.text.volatile import steady

MIN_REPEATS = 3
MIN_HARMLESS_REPEATS = 6  # A test is run a few times over to see whether it is flaky.
MAX_STREAKS = 16
_KEPT_CHARS, _KEPT_LINES = 8192, 50  # of each end of a long result

# After any other kind of call, the same result may have a new reason.
CHANGES_NOTHING = frozenset({"read", "search", "look", "git", "test", "lint", "web", "plan", "status"})
_MAY_HIDE_FAILURE = frozenset({"test", "lint", "build", "install", "run", "git-write"})


def call_key(tool: str, arguments: object, cwd: str = "") -> int:
    """Equal, within one process, for the same full arguments. The caption of a command or an edit is not one."""
    if isinstance(arguments, dict):
        if "description" in arguments and "command" in arguments:
            arguments = {**arguments, "description": None}
        elif "instruction" in arguments and "old_string" in arguments:
            arguments = {**arguments, "instruction": None}
    return hash((tool, cwd, orjson.dumps(arguments, option=orjson.OPT_SORT_KEYS)))


@dataclass(frozen=True, slots=True)
class Stuck:
    repetitions: int  # of the latest call
    partner: int | None = None  # the key of the call that it takes turns with


class _Made(NamedTuple):
    key: int
    kind: str
    result: str
    failed: bool

    def repeats(self, earlier: "_Made") -> bool:
        return self.key == earlier.key and self.failed == earlier.failed and _same(self.result, earlier.result)

    def went_wrong(self) -> bool:
        """A pipe may have hidden its status."""
        return self.failed or (self.kind in _MAY_HIDE_FAILURE and verdict_of(plain_text(self.result)) is Verdict.FAILED)


class StuckDetector:
    """Follows one session, call by call, in bounded memory."""

    def __init__(self) -> None:
        self._streaks: dict[int, tuple[int, _Made]] = {}  # by key: the repetitions, and the last of them
        self._latest: deque[_Made] = deque(maxlen=2)
        self._in_a_row = 0
        self._alternations = 0  # calls in a row that repeat the one before last

    def changed(self) -> None:
        """Something happened outside the calls, such as a new prompt."""
        self._streaks.clear()
        self._latest.clear()
        self._in_a_row = self._alternations = 0

    def feed(self, key: int, kind: str, result: str, *, failed: bool = False) -> Stuck | None:
        """Take one finished call. `key` is its `call_key`."""
        # Asking how something else is getting on is polling, unless the asking itself fails.
        if kind == "wait" or (kind in ("edit", "status") and not failed):
            self.changed()
            return None
        made, latest = _Made(key, kind, _ends(result), failed), self._latest
        repetitions = self._extend_streak(made)
        follows_itself = repetitions > 1 and latest[-1].key == key
        takes_turns = len(latest) == 2 and latest[1].key != key and made.repeats(latest[0])
        self._in_a_row = self._in_a_row + 1 if follows_itself else 1
        self._alternations = self._alternations + 1 if takes_turns else 0
        latest.append(made)

        rounds = self._alternations // 2 + 1
        if rounds >= MIN_REPEATS and rounds >= _needed(*latest):
            return Stuck(max(repetitions, (self._alternations + 3) // 2), latest[0].key)
        if repetitions >= MIN_REPEATS and (made.went_wrong() or self._in_a_row >= _needed(made)):
            return Stuck(repetitions)
        return None

    def _extend_streak(self, made: _Made) -> int:
        streak = self._streaks.pop(made.key, None)
        repetitions = streak[0] + 1 if streak and made.repeats(streak[1]) else 1
        if made.kind not in CHANGES_NOTHING:
            self._streaks.clear()
        elif len(self._streaks) == MAX_STREAKS:
            del self._streaks[next(iter(self._streaks))]
        self._streaks[made.key] = (repetitions, made)
        return repetitions


def _needed(*calls: _Made) -> int:
    """How many rounds of these calls, and nothing else, make a loop."""
    only_reads = all(call.kind in ("read", "search") for call in calls)
    return MIN_REPEATS if only_reads or any(call.went_wrong() for call in calls) else MIN_HARMLESS_REPEATS


def _ends(result: str) -> str:
    if len(result) <= 2 * _KEPT_CHARS:
        return result
    head, tail = result[:_KEPT_CHARS].split("\n", _KEPT_LINES), result[-_KEPT_CHARS:].rsplit("\n", _KEPT_LINES)
    return "\n".join([*head[:_KEPT_LINES], str(result.count("\n")), *tail[-_KEPT_LINES:]])


def _same(one: str, other: str) -> bool:
    if one == other:
        return True
    lines, others = one.split("\n"), other.split("\n")
    return len(lines) == len(others) and all(
        a == b or steady(plain_text(a)) == steady(plain_text(b)) for a, b in zip(lines, others, strict=True)
    )


@dataclass(slots=True)
class Loop:
    """One call, with every turn in which it was made."""

    turns: list[int] = field(default_factory=list)
    stuck_repetitions: int = 0  # the longest run of it that was stuck
    partner: int | None = None
    is_unexplained: bool = False  # it was repeated with no edit in between, and its results are not recorded

    @property
    def is_routine(self) -> bool:
        return not self.stuck_repetitions and not self.is_unexplained


class LoopFinder:
    """The whole-session report."""

    def __init__(self) -> None:
        self.detector = StuckDetector()
        self._calls: dict[int, Loop] = {}
        self._unrecorded: Counter[int] = Counter()  # since another call edited a file

    def feed(self, key: int, kind: str, result: str | None, *, failed: bool, turn: int) -> int:
        """Take one call, whose `result` is None if unrecorded, and return how often it has been made."""
        loop = self._calls.get(key)
        if loop is None:
            loop = self._calls[key] = Loop()
        loop.turns.append(turn)
        if kind == "edit" and self._unrecorded:
            self._unrecorded = Counter({key: self._unrecorded[key]})
        if result is None:
            self.detector.changed()
            self._unrecorded[key] += 1
            loop.is_unexplained |= self._unrecorded[key] >= MIN_REPEATS
        elif stuck := self.detector.feed(key, kind, result, failed=failed):
            loop.stuck_repetitions = max(loop.stuck_repetitions, stuck.repetitions)
            if stuck.partner is not None:
                other = self._calls[stuck.partner]
                loop.partner, other.partner = stuck.partner, key
                other.stuck_repetitions = max(other.stuck_repetitions, MIN_REPEATS)
        return len(loop.turns)

    def repeated(self) -> dict[int, Loop]:
        """By key, in the order of their first calls."""
        return {key: loop for key, loop in self._calls.items() if len(loop.turns) >= MIN_REPEATS}
