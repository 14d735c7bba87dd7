"""Notices when the wall clock is set, by holding it against one that cannot be."""

import time
from collections.abc import Callable
from dataclasses import dataclass

MIN_JUMP_S = 1.0
MIN_TOLD_S = 60
TOLD_FOR_S = 3600
# Unlike the monotonic clock it counts through a suspend, which is no jump.
_STEADY = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)


@dataclass(frozen=True, slots=True)
class Jump:
    seconds: float
    # When it ends a spell of running behind: the first and the last time that the clock gave in that spell.
    was_behind: tuple[float, float] | None = None


class Timekeeper:
    def __init__(self, clock: Callable[[], float], last_seen: float) -> None:
        """`last_seen` is the latest time at which an earlier daemon stored something."""
        self.on_jump: list[Callable[[Jump], None]] = []
        self._clock = clock
        now, self._jumped_at = clock(), time.clock_gettime(_STEADY)
        self._offset = now - self._jumped_at
        self._moved = min(now - last_seen, 0)
        self._behind_since = now if self._moved < -MIN_TOLD_S else None

    def check(self) -> None:
        before, now, steady = time.clock_gettime(_STEADY), self._clock(), time.clock_gettime(_STEADY)
        seconds = now - steady - self._offset
        if abs(seconds) < MIN_JUMP_S or steady - before > MIN_JUMP_S / 2:  # A stall between the readings is none.
            return
        self._offset += seconds
        self._moved = seconds if self.problem() is None else self._moved + seconds
        self._jumped_at = steady
        behind, self._behind_since = self._behind_since, now if seconds < 0 else None
        jump = Jump(seconds, (behind, now - seconds) if behind is not None and seconds > 0 else None)
        for listener in self.on_jump:
            listener(jump)

    def problem(self) -> str | None:
        """Until the clock is put right, or has held for an hour."""
        if abs(self._moved) < MIN_TOLD_S or time.clock_gettime(_STEADY) - self._jumped_at > TOLD_FOR_S:
            return None
        size = abs(self._moved)
        unit, name = next(pair for pair in ((86400, "days"), (3600, "hours"), (1, "seconds")) if size >= 2 * pair[0])
        way = "forward" if self._moved > 0 else "back"
        return (
            f"the clock jumped {way} by {round(size / unit)} {name}; nothing is removed for it, but ages may be wrong"
        )
