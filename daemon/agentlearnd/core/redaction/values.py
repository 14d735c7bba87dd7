"""What a value looks like, whatever its name."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

Span = tuple[int, int]
Finder = tuple[str, Callable[[Iterable[Any], str], Iterator[Span]]]  # a pattern, and from its matches to secrets

_PLACEHOLDER = re.compile(
    r"\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+|\d)|\$[{(].*|`.*|\([\w-]+(?: .*|\))?|<[\w -]*>?|\{\{.*"
    r"|\{[\w.]*\}|%\(?\w*\)?[s%]|[*.x]+|\W{0,3}"
    r"|(?i:true|false|null|none|nil|undefined|yes|no|on|off|[01]|\[redacted\]?)"
)
_PATH = re.compile(
    r"(?:~|\.{1,2}|/(?:home|root|etc|run|var|tmp|usr|opt|srv|mnt|app|work\w*|secrets?|Users))/[\w./@-]*"
    r"|/[\w./-]*\.[a-z]{2,4}"
)
_DOLLAR_WORD = re.compile(r"\$(?![a-z]*(?:pass(?:w(?:or)?d)?|pwd|token|secret|key)$)[a-z]+")
_FALLBACK = re.compile(r"\$\{[\w.-]+(?::[-=]?|[-=])(?![?+])(.*)\}")
_WRITTEN_NAME = re.compile(r"[A-Z0-9]+(?:_[A-Z0-9]+)+|[a-z0-9]+(?:[-_./:@]+[a-z0-9]+)+|.*(?:://|\\).*|.*\.[a-z]{2,4}")
_HEX = re.compile(r"[0-9a-f]{24,}")
_CLASS_CHANGE = re.compile(r"[a-z](?=[A-Z0-9])|[A-Z](?=[0-9])|[0-9](?=[A-Za-z])")


def unquoted(text: str, start: int, end: int) -> Span:
    """The span without its quotes. A quote may be escaped, or left open by a cut."""
    for quote in ('"', "'", '\\"'):
        if text.startswith(quote, start, end):
            start += len(quote)
            return start, end - len(quote) if text.endswith(quote, start, end) else end
    return start, end


def is_placeholder(value: str, *, unexpanded: bool = False) -> bool:
    """A reference to a secret (`$TOKEN`, `<password>`), or a value too plain to be one.

    Where no shell will expand it, as in single quotes, `$word` is a password unless it is plainly meant as a name.
    """
    if unexpanded and _DOLLAR_WORD.fullmatch(value):
        return False
    return _PLACEHOLDER.fullmatch(value) is not None


def literal_part(text: str, start: int, end: int) -> Span | None:
    """Of a value in a secret's place: itself, the default of `${NAME:-default}`, or None if it only refers to one."""
    if fallback := _FALLBACK.fullmatch(text, start, end):
        start, end = unquoted(text, *fallback.span(1))
        if is_path(text[start:end]):
            return None
    return None if is_placeholder(text[start:end], unexpanded=text[start - 1 : start] == "'") else (start, end)


def is_path(value: str) -> bool:
    return _PATH.fullmatch(value) is not None


def looks_random(value: str) -> bool:
    """Generated, not written: it keeps changing between letters, capitals and digits."""
    sample = value[:200]
    if len(sample) < 16 or " " in sample or not any(map(str.isdigit, sample)):
        return False
    return _HEX.fullmatch(sample) is not None or len(_CLASS_CHANGE.findall(sample)) >= len(sample) / 5


def looks_like_a_password(value: str) -> bool:
    """For a place that holds ordinary values too: one word of letters and digits that is no name, path or version."""
    sample = value[:200]
    if len(sample) < 8 or len(sample.split()) > 1 or is_path(sample) or is_placeholder(sample):
        return False
    is_mixed = any(map(str.isdigit, sample)) and sum(map(str.isalpha, sample)) >= 3
    return is_mixed and (looks_random(sample) or not _WRITTEN_NAME.fullmatch(sample))
