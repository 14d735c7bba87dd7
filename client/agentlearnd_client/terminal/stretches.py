"""Picks what to send of a running command's output: error-like stretches, and what follows while one is unresolved.

`add` only collects. The output is looked at a few times a second, so a flood costs no more than a trickle.
"""

import time

from agentlearnd_client.terminal.screen import visible

QUIET_S = 0.15
LONGEST_WAIT_S = 0.4  # for output that never goes quiet
MAX_FRESH_BYTES = 600 << 10
HEAD_BYTES = 2 << 10
ERROR_BYTES = 10 << 10
LEAD_IN_BYTES = 2 << 10
TAIL_BYTES = 4 << 10
MAX_BYTES = HEAD_BYTES + ERROR_BYTES + TAIL_BYTES
BURST = 12
REFILL_S = 2.0
# Stretches without an error leave this much of the burst to those with one.
RESERVE = 4
_WORDS = (
    *(b"err", b"fail", b"exception", b"fatal", b"panic", b"crash", b"denied", b"refused", b"in use", b"missing"),
    *(b"no such", b"not found", b"not exist", b"cannot", b"can't", b"could not", b"unable to", b"undefined"),
)
_GAP = b"...\n"


class Stretches:
    def __init__(self) -> None:
        self.follows = False  # Clean output is wanted too.
        self.has_sent = False
        self.is_off = False
        self._fresh: list[bytes] = []
        self._fresh_bytes = 0
        self._first_at = self._last_at = 0.0  # of the fresh output
        self._unfinished = b""  # a line
        self._unsent = b""
        self._error_at: int | None = None  # its place in what is unsent
        self._began = self._ended = 0.0  # the latest stretch that is unsent, or the first with an error
        self._is_due = False
        self._is_whole = True
        self._full_at = 0.0  # when the burst will be there again

    def add(self, data: bytes) -> None:
        if self.is_off or not data:
            return
        self._last_at = time.monotonic()
        if not self._fresh:
            self._first_at = self._last_at
        elif self._fresh_bytes > MAX_FRESH_BYTES:
            self._fresh, self._fresh_bytes, self._unfinished, self._is_whole = [], 0, b"", False
        self._fresh.append(data)
        self._fresh_bytes += len(data)

    def stop(self) -> None:
        self.is_off, self._is_due, self._fresh = True, False, []

    def next_look(self) -> float | None:
        """When `take` should be called, on the monotonic clock."""
        if self._fresh:
            return min(self._last_at + QUIET_S, self._first_at + LONGEST_WAIT_S)
        return self._allowed_at() if self._is_due else None

    def take(self, may_be_a_prompt: bool) -> tuple[bytes, float, float, bool] | None:
        """The text to send, the Unix times between which it was printed, and whether no output went unexamined.

        With `may_be_a_prompt`, output that stops in the middle of a line is kept back.
        """
        now = time.monotonic()
        if self._fresh:
            self._examine()
        if may_be_a_prompt and self._unfinished:
            self._is_due = False
        if not self._is_due or now < self._allowed_at():
            return None
        self._full_at = max(self._full_at, now) + REFILL_S
        shift = time.time() - now
        taken = (self._unsent, self._began + shift, self._ended + shift, self._is_whole)
        self._unsent, self._error_at, self._is_due, self._is_whole = b"", None, False, True
        self.follows = self.has_sent = True
        return taken

    def _allowed_at(self) -> float:
        return self._full_at - REFILL_S * (BURST - 1 - (RESERVE if self._error_at is None else 0))

    def _examine(self) -> None:
        fresh = self._unfinished + b"".join(self._fresh)
        self._fresh, self._fresh_bytes = [], 0
        end = fresh.rfind(b"\n") + 1
        self._unfinished = fresh[end:] if _has_text(fresh[end:][-MAX_BYTES:]) else b""
        if len(self._unfinished) > MAX_BYTES:
            self._unfinished, self._is_whole = _GAP[:-1], False
        lines = fresh[:end] if self._is_whole else _last_lines(fresh[:end], MAX_BYTES)
        if self._error_at is None:
            self._began = self._began if self._is_due else self._first_at
            self._ended = self._last_at
            if (found := _first_error(lines)) is not None:
                self._error_at, self._began = len(self._unsent) + found, self._first_at
        self._unsent += lines
        self._shorten()
        self._is_due = self._error_at is not None or (self.follows and bool(self._unsent))
        self._is_whole |= not self._is_due

    def _shorten(self) -> None:
        """Keeps the opening, which tells what kind of program it is, the first error and the end."""
        text = self._unsent
        if len(text) <= MAX_BYTES:
            return
        kept = _first_lines(text, HEAD_BYTES)
        done = len(kept)
        if self._error_at is not None:
            start = max(text.rfind(b"\n", 0, max(self._error_at - LEAD_IN_BYTES, 0)) + 1, done)
            kept += _GAP if start > done else b""
            self._error_at += len(kept) - start
            around = _first_lines(text[start : start + ERROR_BYTES], ERROR_BYTES)
            kept, done = kept + around, start + len(around)
        self._unsent = kept + _GAP + _last_lines(text[done:], TAIL_BYTES - 2 * len(_GAP))


def _first_error(lines: bytes) -> int | None:
    lowered, first = lines.lower(), len(lines)
    for word in _WORDS:
        if (found := lowered.find(word, 0, first)) >= 0:
            first = found
    return first if first < len(lines) else None


def _first_lines(text: bytes, size: int) -> bytes:
    """Cuts fall between lines: half of a secret would get past redaction."""
    return text[: text.rfind(b"\n", 0, size) + 1]


def _last_lines(text: bytes, size: int) -> bytes:
    return text[-size:].partition(b"\n")[2] if len(text) > size else text


def _has_text(part: bytes) -> bool:
    return bool(visible(part.decode(errors="replace")).strip("\r"))
