"""From what a program wrote to a terminal to what a person read there.

There is no screen model: lines never wrap, so a secret stays in one piece, and a line that is redrawn is
replaced whole, so no mixture of two texts is left.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import dropwhile

from agentlearnd.core.text.scanning import compiled, scannable

GAP = "[...]"
MAX_LINE_CHARS = 4096
_MAX_ERROR_LINES = 5000
_PIECE_CHARS = 1 << 17

_ERASE = "\x00"  # stands for "erase the line" between the steps below
_COLOUR = re.compile(rb"\x1b\[[0-9;]*m(?:\x1b\[K|)")  # The engine reads `(?:x|)` faster than `(?:x)?`.
_REDRAW = re.compile(r"\x1b(?:\[(?:(?P<start>[01]?G|\d{2,4}D)|(?P<erase>[12]K)|(?P<row>[\d;]{0,9}[HfE]))|(?P<back>8))")
_REDRAWN_AS = {"start": "\r", "erase": f"\r{_ERASE}", "row": "\n", "back": "\r"}
_ERASE_REST = re.compile(r"\r\x1b\[0?[KJ]")
_MOVE_RIGHT = re.compile(r"\x1b\[\d{0,4}[CG]")
_ESCAPE = re.compile(
    r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]?"  # CSI
    r"|[\]PX^_][^\x07\x1b\n]*+(?:\x07|\x1b\\)?"  # OSC, DCS and the like; one left open ends with its line
    r"|[ -/]*+[0-~]?)"  # character sets and single letters
)
_ASCII = bytes(range(128))
_ASCII_CONTROLS = bytes([*range(9), 11, 12, *range(14, 32), 127])
_INVISIBLE = re.compile(
    r"[\x80-\x9f\xad\u061c\u200b-\u200f\u2028-\u202e\u2060-\u2069\u2800-\u28ff\ud800-\udfff\ufeff\U000e0000-\U000e007f]"
)
_LIKELY_ERROR = (
    r"(?i)(?:error|exception|fatal|panic|(?:\b|[a-wyz])fail(?:ed|ure)?|"
    r"cannot|can't|could not|unable to|not found|no such"
    r"|denied|refused|undefined|missing|invalid)[ :\[!]|(?:not found|denied|refused|failed)$"
)
_KEY_BODY = re.compile(r"[^A-Za-z0-9]{0,8}[A-Za-z0-9+/=]+\W{0,4}")


def plain_text(raw: str) -> str:
    """Escapes stripped, overwrites applied, and no control character left but newline and tab."""
    # Bytes are quicker to search than text with a wide character in it. Lone surrogates go.
    data = _COLOUR.sub(b"", raw.encode(errors="ignore").replace(_ERASE.encode(), b"")).replace(b"\r\n", b"\n")
    if b"\x1b" in data or b"\r" in data or b"\b" in data:  # Most output has colours at most.
        data = _as_drawn(data.decode()).encode()
    if not data.isascii() and _INVISIBLE.search(data.translate(None, _ASCII).decode()):
        data = _INVISIBLE.sub("", data.decode()).encode()
    return data.translate(None, _ASCII_CONTROLS).decode()


def _as_drawn(text: str) -> str:
    if "\x1b" in text:
        text = _REDRAW.sub(lambda found: _REDRAWN_AS[found.lastgroup or ""], text)
        text = _ERASE_REST.sub(f"\r{_ERASE}", text)
        text = _ESCAPE.sub("", _MOVE_RIGHT.sub(" ", text))
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    if "\r" in text or "\b" in text:
        text = "\n".join(_last_drawn(line) if "\r" in line or "\b" in line else line for line in text.split("\n"))
    return text


def one_line(text: str) -> str:
    return " ".join(plain_text(text).split())


def _last_drawn(line: str) -> str:
    shown: list[str] = []
    for part in line.split("\r"):
        if shown and part.startswith((":", "'", '"', "’")):
            shown += ["\\r", part]  # no redraw: the message quotes a name from a file with CRLF line ends
        elif part:
            shown = [part]
    kept: list[str] = []
    first, *rest = "".join(shown).split("\b")
    if not rest:
        return first
    kept.extend(first)
    for part in rest:
        del kept[-1:]
        kept.extend(part)
    return "".join(kept)


def bounded(text: str, limit: int = 65536) -> str:
    """At most `limit` characters: the head, the tail, and the likely errors between them.

    What names a secret comes before it, so a line only ever loses its end, and never part of a word.
    """
    if len(text) <= limit:
        return text
    share = limit // 4 - len(GAP) - 1
    width = min(MAX_LINE_CHARS, share - 1)
    lines = text.split("\n")
    tail = _fitting(reversed(lines), 2 * share, width)[::-1]
    del lines[len(lines) - len(tail) :]
    head = _fitting(lines, share, width)
    if len(head) == len(lines):
        return "\n".join(head + tail)[:limit]
    middle = _fitting(_likely_errors("\n".join(lines[len(head) :])), share, width)
    if _is_within_key(lines[-1]):
        tail = list(dropwhile(_KEY_BODY.fullmatch, tail))
    return "\n".join([*head, *middle, GAP, *tail])[:limit]


def condensed(raw: str) -> str:
    """Raw output of any size, cut to what `plain_text` and `bounded` read quickly.

    It goes piece by piece, since one call of a pattern on all of it would hold up every other thread.
    """
    if len(raw) <= 2 * _PIECE_CHARS:
        return raw
    kept, start = "", 0
    while start < len(raw):
        end = len(raw) if len(raw) - start <= _PIECE_CHARS else raw.rfind("\n", start, start + _PIECE_CHARS) + 1
        if end:
            piece = raw[start:end]
        else:  # One line fills it. The start of its last drawing is what would be kept of it.
            end = raw.find("\n", start) + 1 or len(raw)
            start = max(raw.rfind("\r", start, end - 2), start)
            piece = clipped(raw[start : min(end, start + _PIECE_CHARS)].removesuffix("\n"), _PIECE_CHARS - 1) + "\n"
        kept, start = bounded(kept + plain_text(piece)), end
    return kept


def clipped(line: str, width: int) -> str:
    """The start of a line, cut between words."""
    if len(line) <= width:
        return line
    cut = line.rfind(" ", 0, max(width - len(GAP), 0))
    return (line[: cut + 1] + GAP)[: max(width, 0)]


def _is_within_key(line: str) -> bool:
    return "-----BEGIN" in line or (len(line) >= 40 and _KEY_BODY.fullmatch(line) is not None)


def _fitting(lines: Iterable[str], room: int, width: int) -> list[str]:
    kept = []
    for whole in lines:
        line = whole if len(whole) <= width else clipped(whole, width)
        room -= len(line) + 1
        if room < 0:
            break
        kept.append(line)
    return kept


def _likely_errors(text: str) -> Iterator[str]:
    """Each such line once, with the few after it, where its detail tends to be."""
    data, position, seen = scannable(text), 0, set()
    for _ in range(_MAX_ERROR_LINES):
        found = compiled(_LIKELY_ERROR).search(data, position)
        if not found:
            return
        start = text.rfind("\n", 0, found.start()) + 1
        end = text.find("\n", start) + 1 or len(text)
        if (line := text[start:end]) in seen:
            # Many quick searches in a row starve other threads, as each gives up the GIL and takes it straight back.
            while text.startswith(line, end):
                end += len(line)
        else:
            seen.add(line)
            for _ in range(3):
                end = text.find("\n", end) + 1 or len(text)
            if start > position or not position:
                yield GAP
            yield from text[start:end].removesuffix("\n").split("\n")
        position = end
