"""Reads what the hooks write to the FIFO: `<SESSION`, then `name=value` fields, then `SESSION>`, each ended by NUL.

Every record has `kind` (start or end), `shell` (its name), `key` (PID.NUMBER, which its mark repeats) and `cwd`.
"""

import os
import time

from agentlearnd_client import system
from agentlearnd_client.terminal.tty import read

MAX_RECORD_BYTES = 8 << 20
PIPE_BYTES = 1 << 19  # so that a large environment is written without a wait
MAX_WAITING = 1000
UPTIME_TICK_S = 0.01


class Record(dict[str, str]):
    """A field that a shell does not send reads as empty."""

    def __init__(self, **fields: str) -> None:
        super().__init__(fields)
        self.arrived = time.time() - _time_since(self["uptime"])

    @classmethod
    def of_bash(cls, pid: str, started_at: str, text: str = "") -> "Record":
        """The start record that bash has no way to write."""
        return cls(kind="start", key=pid, time=started_at, text=text)

    def __missing__(self, name: str) -> str:
        return ""

    @property
    def pid(self) -> int:
        return int(self["key"].partition(".")[0])

    @property
    def time(self) -> float:
        return clock(self["time"]) or self.arrived


def clock(text: str) -> float | None:
    """A shell's EPOCHREALTIME, which has the locale's decimal point."""
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None


def _time_since(uptime: str) -> float:
    """At least how long ago fish read this from /proc/uptime. We may be late, and it may have run more lines since."""
    if not uptime:
        return 0
    try:
        with open("/proc/uptime") as file:
            then, now = (float(text.partition(" ")[0]) for text in (uptime, file.read()))
    except (OSError, ValueError):
        return 0
    exact = time.clock_gettime(time.CLOCK_BOOTTIME)  # In some containers the file counts from another moment.
    return max((exact if 0 <= exact - now < 2 * UPTIME_TICK_S else now) - then - UPTIME_TICK_S, 0)


class Records:
    def __init__(self, fd: int, session: str) -> None:
        self.fd = fd
        self.waiting: list[Record] = []
        self._opening, self._closing = f"<{session}\0".encode(), f"\0{session}>\0".encode()
        self._buffer = bytearray()
        self._capacity, self._last_size = system.widen_pipe(fd, PIPE_BYTES), 0

    @property
    def has_room(self) -> bool:
        """Whether another record like the last can be written while no one reads."""
        return self._last_size < self._capacity // 4

    def drain(self) -> None:
        while data := read(self.fd):
            searched = max(len(self._buffer) - len(self._closing), 0)
            self._buffer += data
            while (end := self._buffer.find(self._closing, searched)) >= 0:
                # An earlier opening is from a hook that was interrupted.
                if (start := self._buffer.rfind(self._opening, 0, end)) >= 0:
                    self._add(bytes(self._buffer[start + len(self._opening) : end]))
                del self._buffer[: end + len(self._closing)]
                searched = 0
            if len(self._buffer) > MAX_RECORD_BYTES:
                self._buffer.clear()

    def take_through(self, key: str) -> list[Record]:
        """The record with this key, after any whose marks were lost."""
        self.drain()
        count = next((index + 1 for index, record in enumerate(self.waiting) if record["key"] == key), 0)
        taken, self.waiting = self.waiting[:count], self.waiting[count:]
        return taken

    def _add(self, body: bytes) -> None:
        self._last_size = len(body)
        self.waiting.append(Record(**dict(field.partition("=")[::2] for field in os.fsdecode(body).split("\0"))))
        del self.waiting[:-MAX_WAITING]
