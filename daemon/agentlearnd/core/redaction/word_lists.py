"""Programs print a command as a list of words. Read as a command line again, it gives its secrets away as one."""

import re
from bisect import bisect_right

from agentlearnd.core.redaction.values import Span
from agentlearnd.core.text.scanning import compiled, scannable

_ITEM = r"""b?(?:'[^'\n]*'|"[^"\n]*"|\\"[^"\n]*\\")"""
_LIST = rf"{_ITEM}(?:(?:,\s*| ){_ITEM})+"
_WORD = re.compile(r"""'([^'\n]*)'|\\"([^"\n]*)\\"|"([^"\n]*)["]""")
_WOULD_SPLIT = re.compile(r"""[\s;|&'"]""")


class WordLists:
    """`lines` has `mysql -pX` for `['mysql', '-pX']`, and a line like it for each other list in the text."""

    def __init__(self, text: str) -> None:
        self._starts: list[int] = []  # of each word in `lines`
        self._shifts: list[int] = []  # from there to the same word in the text
        parts, length = [], 0
        for found in list(compiled(_LIST).finditer(scannable(text))):
            for word in _WORD.finditer(text, *found.span()):
                start, end = word.span(word.lastindex or 0)
                self._starts.append(length)
                self._shifts.append(start - length)
                parts += [_WOULD_SPLIT.sub("_", text[start:end]), " "]
                length += end - start + 1
            parts[-1] = "\n"
        self.lines = "".join(parts)

    def in_text(self, span: Span) -> Span:
        first, last = (bisect_right(self._starts, position) - 1 for position in span)
        return span[0] + self._shifts[first], span[1] + self._shifts[last]
