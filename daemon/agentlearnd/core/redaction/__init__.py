"""Removes secrets from captured text. Callers run `plain_text` first, so that colour codes split nothing."""

from collections.abc import Iterator
from typing import Any

import re2

from agentlearnd.core.errors import UserError
from agentlearnd.core.redaction import blocks, code, commands, named, names, shapes
from agentlearnd.core.redaction.values import Finder, Span
from agentlearnd.core.redaction.word_lists import WordLists
from agentlearnd.core.text.scanning import PatternSet, compiled, scannable

REDACTED = "[redacted]"

_MAX_ROUNDS = 8


class _Finders:
    """One pass says which of them have anything to look at."""

    def __init__(self, *finders: Finder) -> None:
        self._finders = finders
        self._present = PatternSet(pattern for pattern, _ in finders)

    def spans(self, text: str) -> Iterator[Span]:
        data = scannable(text)
        for index in self._present.matching(data):
            pattern, find = self._finders[index]
            yield from find(compiled(pattern).finditer(data), text)


_BY_SHAPE = _Finders(*shapes.FINDERS)
_BY_NAME = _Finders(*named.FINDERS, *code.FINDERS, *blocks.FINDERS)
_IN_COMMANDS = _Finders(*commands.FINDERS)
_IN_LISTS = _Finders(named.FLAG, named.SETTING)


class Redactor:
    """`extra_patterns` are RE2 expressions. Where one has a group named `secret`, only that part goes."""

    def __init__(self, extra_patterns: tuple[str, ...] = ()) -> None:
        self._extra = [_user_pattern(pattern) for pattern in extra_patterns]

    def text(self, text: str) -> str:
        """Lines stay where they are: a secret of several lines leaves a marker on each."""
        # Removing one secret can bring another's parts together, so go on until nothing changes.
        for _ in range(_MAX_ROUNDS):
            before, text = text, _without(text, sorted(_by_line(text, self._spans(text))))
            if text == before:
                break
        return text

    def value(self, name: str, value: str) -> str:
        """The value of a variable or setting."""
        if names.holds_secret(name, value, unexpanded=True):
            return REDACTED
        if self._extra and not self.text(f"{name}={value}").endswith(f"={self.text(value)}"):
            return REDACTED
        return self.text(value)

    def _spans(self, text: str) -> Iterator[Span]:
        for finders in (_BY_SHAPE, _BY_NAME, _IN_COMMANDS):
            yield from finders.spans(text)
        if (lists := WordLists(text)).lines:
            yield from map(lists.in_text, (*_IN_COMMANDS.spans(lists.lines), *_IN_LISTS.spans(lists.lines)))
        for extra in self._extra:
            offset = 0
            for piece in text.encode(errors="replace").decode().split(REDACTED):
                for found in extra.finditer(piece):
                    start, end = found.span(extra.groupindex.get("secret", 0))
                    yield offset + start, offset + end
                offset += len(piece) + len(REDACTED)


def _user_pattern(pattern: str) -> Any:
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(f"(?m){pattern}", options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace")
        raise UserError(f"the redaction pattern {pattern!r} is not a valid RE2 expression: {reason}") from error


def _by_line(text: str, spans: Iterator[Span]) -> Iterator[Span]:
    for first, end in spans:
        start = first
        while (newline := text.find("\n", start, end)) >= 0:
            yield start, newline
            start = newline + 1 + text.startswith(("+", "-", " "), newline + 1)  # a diff keeps its marks
        yield start, end


def _without(text: str, spans: list[Span]) -> str:
    parts: list[str] = []
    position = 0
    for first, last in spans:
        if first >= last:
            continue
        start, end = _marker_around(text, first)[0], _marker_around(text, last)[1]
        if start > position or not parts:
            parts += [text[position:start], REDACTED]
        position = max(position, end)
    return "".join([*parts, text[position:]])


def _marker_around(text: str, position: int) -> Span:
    """A span that begins or ends inside a marker takes all of it, so that markers never nest."""
    marker = text.find(REDACTED, max(position - len(REDACTED) + 1, 0), position + len(REDACTED) - 1)
    return (position, position) if marker < 0 else (marker, marker + len(REDACTED))
