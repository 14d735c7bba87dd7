"""Keeps a bounded part of one command's output."""

HEAD_BYTES = 16 << 10
TAIL_BYTES = 96 << 10
ERROR_BYTES = 32 << 10
LINE_BYTES = 500
# Each word is one more pass over the output, so a flood is soon searched for two only, and later not at all.
THOROUGH_BYTES = 2 << 20
SEARCHED_BYTES = 16 << 20
_SURE_WORDS = (b"rror", b"RROR")
_LIKELY_WORDS = (*_SURE_WORDS, b"FAIL", b"fail", b"atal", b"xception", b"panic", b"not found", b"No such", b"undefined")
_FULL_SCREEN = (b"\x1b[?1049", b"\x1b[?1047", b"\x1b[?47")


class Capture:
    """The head, the tail and likely error lines between them. What a full-screen program draws is left out."""

    def __init__(self) -> None:
        self.full_screen = False
        self._undecided = b""
        self.clear()

    def clear(self) -> None:
        self._head = b""
        self._errors = bytearray()
        self._tail = bytearray()
        self._dropped = 0

    def add(self, data: bytes) -> bytes:
        """Returns the part that is not a full-screen program's."""
        data, self._undecided = self._undecided + data, b""
        if 0x1B in data:
            data = self._outside_full_screen(data)
        elif self.full_screen:
            return b""
        self._tail += data
        if len(self._tail) > 2 * TAIL_BYTES + HEAD_BYTES:
            self._shorten()
        return data

    def value(self) -> bytes:
        gap = b"...\n" if self._head else b""
        return self._head + gap + self._errors + (gap if self._errors else b"") + self._tail

    def _outside_full_screen(self, data: bytes) -> bytes:
        last = data.rfind(b"\x1b", -len(_FULL_SCREEN[0]))
        if last >= 0 and any(switch.startswith(data[last:]) for switch in _FULL_SCREEN):
            data, self._undecided = data[:last], data[last:]
        first, *others = data.split(b"\x1b[?")
        kept = [] if self.full_screen else [first]
        for part in others:
            if part.startswith((b"1049h", b"1047h", b"47h")):
                self.full_screen = True
            elif part.startswith((b"1049l", b"1047l", b"47l")):
                self.full_screen = False
                kept.append(part.partition(b"l")[2])
            elif not self.full_screen:
                kept += (b"\x1b[?", part)
        return b"".join(kept)

    def _shorten(self) -> None:
        if not self._head:
            self._head = bytes(self._tail[: self._line_end(HEAD_BYTES)])
            del self._tail[: len(self._head)]
        cut = self._line_end(len(self._tail) - TAIL_BYTES)
        if len(self._errors) < ERROR_BYTES and self._dropped < SEARCHED_BYTES:
            self._keep_error_lines(cut)
        self._dropped += cut
        del self._tail[:cut]

    def _line_end(self, position: int) -> int:
        """Cuts fall between lines where they can: half of a secret would get past redaction."""
        return self._tail.find(b"\n", position, position + (8 << 10)) + 1 or position

    def _keep_error_lines(self, end: int) -> None:
        lines: dict[int, int] = {}
        for word in _LIKELY_WORDS if self._dropped < THOROUGH_BYTES else _SURE_WORDS:
            position = 0
            while len(lines) < 100 and (hit := self._tail.find(word, position, end)) >= 0:
                position = self._tail.find(b"\n", hit, end) + 1 or end
                lines[self._tail.rfind(b"\n", 0, hit) + 1] = position
        for start, stop in sorted(lines.items()):
            if stop - start <= LINE_BYTES:
                self._errors += self._tail[start:stop]
        del self._errors[self._errors.find(b"\n", ERROR_BYTES) + 1 or len(self._errors) :]
