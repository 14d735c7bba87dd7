"""Linear-time patterns for captured text. They run on bytes, where RE2's binding is fastest."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

import re2

MAX_AUTOMATON_BYTES = 2 << 20


def scannable(text: str) -> bytes:
    """One byte for each character, so that offsets hold in both. What is not ASCII reads as `?`."""
    return text.encode("ascii", "replace")


def _options() -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.max_mem = MAX_AUTOMATON_BYTES
    options.log_errors = False
    return options


@cache
def compiled(pattern: str) -> Any:
    """Compiled at first use. `^` and `$` match at each line."""
    return re2.compile(f"(?m){pattern}".encode(), _options())


@cache
def regex(pattern: str) -> re.Pattern[str]:
    """Python's own engine, compiled at first use. It backtracks, so give it only text of a bounded length."""
    return re.compile(pattern)


class PatternSet:
    """Says which of many patterns occur in a text, in one pass."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = tuple(patterns)
        self._set: Any = None

    def matching(self, data: bytes) -> list[int]:
        """Their indexes, in order."""
        if self._set is None:
            built = re2.Set.SearchSet(_options())
            for pattern in self._patterns:
                built.Add(f"(?m){pattern}".encode())
            built.Compile()
            self._set = built
        return sorted(self._set.Match(data) or ())
