"""Error-like lines that a project's passing runs print too. Such a line is not why a run failed."""

from collections.abc import Container, Iterator
from hashlib import blake2b
from itertools import islice

from agentlearnd.core.diagnosis.lines import Kind, Line, Output
from agentlearnd.core.diagnosis.wording import JUDGED_CHARS, STRONG_CUES, Trait, traits
from agentlearnd.core.text.scanning import compiled, regex, scannable
from agentlearnd.core.text.terminal import plain_text
from agentlearnd.core.text.volatile import steady

MAX_LINES = 512
_MAX_LINES_OF_A_RUN = 24
_END_CHARS = 16384  # of a longer output, this much is read at each end
_CUES = rf"{STRONG_CUES}|\x1b\[[\d;]*m(?i:error|fatal)|(?i:\b(?:failed to|unable to|could not|cannot) )"
_PLACE = r"(?<![^\s'\"(])/\S*/|(?<=[a-z]):\d+(?::\d+)?(?=:)"  # differs between checkouts and edits


class HarmlessLines:
    """Holds hashes only, and forgets the line that was last seen longest ago."""

    def __init__(self) -> None:
        self._keys: dict[bytes, None] = {}

    def __contains__(self, line: object) -> bool:
        return bool(self._keys) and isinstance(line, Line) and _key(line) in self._keys

    def add(self, keys: list[bytes]) -> None:
        for key in keys:
            self._keys.pop(key, None)
            self._keys[key] = None
        for key in list(islice(self._keys, max(len(self._keys) - MAX_LINES, 0))):
            del self._keys[key]


Harmless = Container[Line]


def may_hold_errors(raw: str) -> bool:
    """One quick scan, which spares most passing runs the reading of their output."""
    return bool(raw) and compiled(_CUES).search(scannable(_ends(raw))) is not None


def error_like_lines(raw: str) -> list[bytes]:
    """The keys of such lines in a passing run's raw output."""
    lines = islice(_cued(Output(plain_text(_ends(raw)))), _MAX_LINES_OF_A_RUN)
    # A count of errors is no error, and reads the same as a real one once its numbers are set aside.
    return [_key(line) for line in lines if line.kind is not Kind.ECHO and Trait.SUMMARY not in traits(line.text)]


def _ends(raw: str) -> str:
    return raw if len(raw) <= 2 * _END_CHARS else f"{raw[:_END_CHARS]}\n{raw[-_END_CHARS:]}"


def _cued(output: Output) -> Iterator[Line]:
    seen = set()
    for number in islice(output.lines_with(_CUES), 4 * _MAX_LINES_OF_A_RUN):
        if output.raw[number] not in seen:
            seen.add(output.raw[number])
            yield output[number]


def _key(line: Line) -> bytes:
    text = regex(_PLACE).sub("", steady(line.text[:JUDGED_CHARS]))
    return blake2b(text.encode(errors="replace"), digest_size=8).digest()
