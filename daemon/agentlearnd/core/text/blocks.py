"""Our block in a file that is someone else's: the lines from one marker to another."""

import re
from dataclasses import dataclass

from agentlearnd.core.errors import UserError

BOM = "\ufeff"
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_FENCE = re.compile(r" {0,3}(`{3,}(?!.*`)|~{3,})(.*)")


@dataclass(frozen=True, slots=True)
class Markers:
    start: str
    end: str
    in_markdown: bool = False  # where a marker in a code block is only an example

    def around(self, body: str, newline: str = "\n") -> str:
        return newline.join([self.start, *body.strip("\n").split("\n"), self.end, ""])

    def find(self, text: str) -> tuple[int, int] | None:
        """The block's offsets, with its last line end. Anything but one pair in order is an error."""
        lines = list(_LINE.finditer(text, text.startswith(BOM)))
        examples = _in_code_blocks([line[0] for line in lines]) if self.in_markdown else set()
        starts, ends = (
            [n for n, line in enumerate(lines) if _squeezed(line[0]) == wanted and n not in examples]
            for wanted in (_squeezed(self.start), _squeezed(self.end))
        )
        if not starts and not ends:
            return None
        if len(starts) == len(ends) == 1 and starts < ends:
            return lines[starts[0]].start(), lines[ends[0]].end()
        raise UserError(
            f"our markers are broken: {_where(self.start, starts)} and {_where(self.end, ends)}; "
            "leave one of each, in that order, or remove both"
        )


def line_end(text: str) -> str:
    """The kind that most of its lines have."""
    both = text.count("\r\n")
    counts = {"\n": text.count("\n") - both, "\r\n": both, "\r": text.count("\r") - both}
    return max(counts, key=counts.__getitem__)


def _squeezed(line: str) -> str:
    return "".join(line.split()).lower()


def _where(marker: str, indexes: list[int]) -> str:
    if not indexes:
        return f"`{marker}` is missing"
    noun = "lines" if len(indexes) > 1 else "line"
    numbers = ", ".join(str(index + 1) for index in indexes[:5])
    return f"`{marker}` is on {noun} {numbers}"


def _in_code_blocks(lines: list[str]) -> set[int]:
    """A fence that is never closed does not count: it would hide a block that we add at the end."""
    inside: set[int] = set()
    fence, opened = "", 0
    for number, line in enumerate(lines):
        if not (found := _FENCE.match(line)):
            continue
        if not fence:
            fence, opened = found[1], number
        elif found[1].startswith(fence) and not found[2].strip():
            inside.update(range(opened, number))
            fence = ""
    return inside
