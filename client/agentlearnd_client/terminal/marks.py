"""Takes the hooks' private marks out of a shell's output: ESC ] 7770 ; SESSION ; payload BEL."""

_LONGEST_PAYLOAD = 100


class Marks:
    def __init__(self, session: str) -> None:
        self._opening = f"\x1b]7770;{session};".encode()
        self.held = b""  # It may be the start of a mark.

    def split(self, data: bytes) -> list[bytes | str]:
        """Output as bytes, and each mark's payload as text, in order."""
        data, self.held = self.held + data, b""
        if 0x1B not in data:
            return [data]
        pieces: list[bytes | str] = []
        done = 0
        while (start := data.find(self._opening, done)) >= 0:
            payload = start + len(self._opening)
            end = data.find(b"\a", payload, payload + _LONGEST_PAYLOAD)
            if end < 0 and len(data) < payload + _LONGEST_PAYLOAD:
                break
            pieces.append(data[done:start])
            done = payload  # Without an end, the rest of the mark was lost to a Ctrl-C.
            if end >= 0:
                pieces.append(data[payload:end].decode(errors="replace"))
                done = end + 1
        else:
            start = data.rfind(b"\x1b", max(done, len(data) - len(self._opening)))
            if start < 0 or not self._opening.startswith(data[start:]):
                start = len(data)
        self.held = data[start:]
        return [piece for piece in (*pieces, data[done:start]) if piece]

    def are_absent(self, data: bytes) -> bool:
        """Whether it holds no part of a mark."""
        if self.held or 0x1B not in data:
            return not self.held
        return self._opening not in data and not self._opening.startswith(data[data.rfind(b"\x1b") :])

    def release(self) -> bytes:
        """For when no more has come: a mark is written in one piece, so this was none."""
        held, self.held = self.held, b""
        return held
