"""Calls that an agent repeats, and the repeats that show it is stuck.

Repeating a call is routine: tests are rerun after each edit. An agent is *stuck* when the same call gives the same
result three times with nothing changed in between, or when two such calls take turns. What a call may have changed
follows from its kind (see `core.call_kinds`).
"""

from collections import deque
from dataclasses import dataclass, field

import orjson

from agentlearnd.core.text.terminal import plain_text
from agentlearnd.core.text.volatile import steady

MIN_REPEATS = 3
MAX_STREAKS = 16
_KEPT_CHARS, _KEPT_LINES = 8192, 50  # of each end of a long result

# After any other kind of call, the same result may have a new reason.
CHANGES_NOTHING = frozenset({"read", "search", "look", "git", "test", "lint", "web", "plan", "status"})


def call_key(tool: str, arguments: object, cwd: str = "") -> int:
    """Equal, within one process, for the same full arguments. The caption that a command is given is not one."""
    if isinstance(arguments, dict) and "description" in arguments and "command" in arguments:
        arguments = {**arguments, "description": None}
    return hash((tool, cwd, orjson.dumps(arguments, option=orjson.OPT_SORT_KEYS)))


@dataclass(frozen=True, slots=True)
class Stuck:
    repetitions: int  # of the latest call; MIN_REPEATS the first time that it is reported
    partner: int | None = None  # the key of the call that it takes turns with


class StuckDetector:
    """Follows one session, call by call, in bounded memory."""

    def __init__(self) -> None:
        self._streaks: dict[int, tuple[int, bool, str]] = {}  # by key: repetitions, failure and result
        self._latest: deque[tuple[int, bool, str]] = deque(maxlen=2)
        self._alternations = 0  # calls in a row that equal the one before last

    def changed(self) -> None:
        """Something happened outside the calls, such as a new prompt."""
        self._streaks.clear()
        self._latest.clear()
        self._alternations = 0

    def feed(self, key: int, kind: str, result: str, *, failed: bool = False) -> Stuck | None:
        """Take one finished call. `key` is its `call_key`."""
        # Asking how something else is getting on is polling, unless the asking itself fails.
        if kind == "wait" or (kind in ("edit", "status") and not failed):
            self.changed()
            return None
        result = _ends(result)
        streaks, latest = self._streaks, self._latest
        streak = streaks.pop(key, None)
        repetitions = streak[0] + 1 if streak and streak[1] == failed and _same(streak[2], result) else 1
        if kind not in CHANGES_NOTHING:
            streaks.clear()
        elif len(streaks) == MAX_STREAKS:
            del streaks[next(iter(streaks))]
        streaks[key] = (repetitions, failed, result)

        before_last = latest[0] if len(latest) == 2 and latest[0][0] == key != latest[1][0] else None
        again = before_last and before_last[1] == failed and _same(before_last[2], result)
        self._alternations = self._alternations + 1 if again else 0
        latest.append((key, failed, result))
        if self._alternations >= 2 * (MIN_REPEATS - 1):
            return Stuck(max(repetitions, (self._alternations + 3) // 2), latest[0][0])
        return Stuck(repetitions) if repetitions >= MIN_REPEATS else None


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


class LoopFinder:
    """The whole-session report."""

    def __init__(self) -> None:
        self.detector = StuckDetector()
        self._calls: dict[int, Loop] = {}

    def feed(self, key: int, kind: str, result: str | None, *, failed: bool, turn: int) -> int:
        """Take one call, whose `result` is None if unrecorded, and return how often it has been made."""
        loop = self._calls.get(key)
        if loop is None:
            loop = self._calls[key] = Loop()
        loop.turns.append(turn)
        if result is None:
            self.detector.changed()
        elif stuck := self.detector.feed(key, kind, result, failed=failed):
            loop.stuck_repetitions = max(loop.stuck_repetitions, stuck.repetitions)
            if stuck.partner is not None:
                other = self._calls[stuck.partner]
                loop.partner, other.partner = stuck.partner, key
                other.stuck_repetitions = max(other.stuck_repetitions, MIN_REPEATS)
        return len(loop.turns)

    def loops(self) -> dict[int, Loop]:
        """By key, in the order of their first calls."""
        return {key: loop for key, loop in self._calls.items() if len(loop.turns) >= MIN_REPEATS}
