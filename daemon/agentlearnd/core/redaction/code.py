"""Secrets in source code: literals and defaults that reach a secret's name through a type, a call or an operator."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from agentlearnd.core.redaction.names import NAME, holds_secret, is_secret_name
from agentlearnd.core.redaction.values import (
    Finder,
    Span,
    is_path,
    is_placeholder,
    literal_part,
    looks_like_a_password,
)

MAX_EXPRESSION_CHARS = 400

_STRING = r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`\n]*`"""
_TOKEN = re.compile(rf"{_STRING}|[()\[\]{{}},;\n#]")
# What stands before a literal that is the value itself, or the value for when a lookup finds none.
_BEFORE_A_VALUE = re.compile(
    r"(?:^|\bor|\belse|\|\||\?\?|\?:|\?.*:|[)}] //|(?:^|\)) *\{|\|_?\||(?i:default)\w* *[=:(]|(?i:or_?(?:else)?)\("
    r"""|\b(?:Some|Secret\w*|String|from|new|of|bytes?\]?|str)\(|^\(\r?\n|(?:get|env|fetch)[\w.]*\(["'][\w.-]*["'],"""
    r"|\b(?:Or|coalesce)\(.*,)"
    r"\s*(?:[bru@]{1,2}#?)?$"
)
_CONSTANT = re.compile(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+")
_LOOKS_UP = re.compile(r"(?i)env|get|set|default|define|fetch|config|put|string|property|argument|option")

_TYPE = r"(?::[ \t]*[\w&'\[\]<>|.? ]{1,40}?|[ \t]+string|\[\d*\]| \{ get;[\w; ]* \})"
_ASSIGNS = r"(?:=>|\|\|=|[:?]=|<-|[=:])"
_LOGS_IN = r"(?i:auth ?= ?|BasicAuth|DigestAuth|\blogin|credentials?)"
_FALLS_BACK = r"""(?:["']?[\])][ \t]*(?:or\b|\{|\.unwrap_or)|(?:["']?[\])])?[ \t]*(?:\|\||\?\?|\?:))"""


def _is_literal_secret(value: str) -> bool:
    return not (is_placeholder(value, unexpanded=True) or is_path(value) or _CONSTANT.fullmatch(value))


def _literals(text: str, start: int) -> Iterator[tuple[Span | None, int]]:
    """Goes through one expression. Gives each literal that may be its value, and how far it has read."""
    depth = 0
    for token in _TOKEN.finditer(text, start, start + MAX_EXPRESSION_CHARS):
        mark, value = token[0][0], token[0][1:-1]
        depth += (mark in "([{") - (mark in ")]}")
        if depth < 0 or (depth == 0 and mark in ",;\n#"):
            return
        is_value = False
        if value and _is_literal_secret(value):
            before = text[max(token.start() - 80, start) : token.start()]
            is_key_or_sentence = text.startswith(":", token.end()) or (before != "" and value.count(" ") > 2)
            is_value = not is_key_or_sentence and (looks_like_a_password(value) or bool(_BEFORE_A_VALUE.search(before)))
        yield (token.start() + 1, token.end() - 1) if is_value else None, token.end()


def _in_expressions(matches: Iterable[Any], text: str) -> Iterator[Span]:
    done = 0
    for found in list(matches):
        name, start = text[slice(*found.span(1))], found.end()
        if found.start(2) >= 0:  # The operator is part of the expression, and what closes the lookup is not.
            start = found.end(2) - len(text[slice(*found.span(2))].lstrip("'\")] \t"))
        # A quote right after the separator is for the finder of plain settings, which knows prose from data.
        is_plain = text.startswith(("'", '"'), start) and text[found.end(1) : start].strip("'\"\\] \t") in (":", "=")
        if start < done or text.startswith("=", start) or not is_secret_name(name):
            continue
        for span, done in _literals(text, start):  # noqa: B007
            if span and not (is_plain and span[0] == start + 1):
                yield span


def _after_its_name(matches: Iterable[Any], text: str) -> Iterator[Span]:
    """As in `getenv("DB_PASSWORD", "...")`. In a mere list of names, the next is just another name."""
    for found in list(matches):
        function, name = text[slice(*found.span(1))], text[slice(*found.span(2))]
        start, end = found.start(3) + 1, found.end(3) - 1
        value = text[start:end]
        is_default = _LOOKS_UP.search(function) and not value.startswith("-") and not is_secret_name(value)
        if is_default and _is_literal_secret(value) and holds_secret(name, value, unexpanded=True):
            yield start, end


def _arguments(matches: Iterable[Any], text: str) -> Iterator[Span]:
    """As in `setPassword("...")`, where `getPassword("db")` names one."""
    for found in list(matches):
        function, start, end = text[slice(*found.span(1))], found.start(2) + 1, found.end(2) - 1
        takes_one = re.search(r"(?:^|\.)(?:set|with)|\.pass(?:word|phrase)\($|(?:[a-z]|:|def )[pP]assword $", function)
        is_prompt = text[start:end].rstrip().endswith((":", "?"))
        if is_prompt or not is_secret_name(function) or not _is_literal_secret(text[start:end]):
            continue
        if takes_one or looks_like_a_password(text[start:end]):
            yield start, end


def _second_of_a_pair(matches: Iterable[Any], text: str) -> Iterator[Span]:
    for found in list(matches):
        start, end = found.start(1) + 1, found.end(1) - 1
        if _is_literal_secret(text[start:end]):
            yield start, end


def _shell_defaults(matches: Iterable[Any], text: str) -> Iterator[Span]:
    for found in list(matches):
        default = literal_part(text, *found.span())
        if default and holds_secret(text[slice(*found.span(1))], text[slice(*default)], unexpanded=False):
            yield default


FINDERS: tuple[Finder, ...] = (
    (rf"""({NAME})(?:["']?\]?{_TYPE}[ \t]*=[ \t]*|["']?\]?[ \t]*{_ASSIGNS}[ \t]*|({_FALLS_BACK}))""", _in_expressions),
    (rf"""(\w+)\(\s*["']-*({NAME})["'],(?:[^\n()]{{0,80}}?\bdefault\w* ?[=:])?\s*({_STRING})""", _after_its_name),
    (rf"""((?::|def )?{NAME}[( ])({_STRING})""", _arguments),
    (rf"{_LOGS_IN}\((?:{_STRING}|\w+), *({_STRING})\)", _second_of_a_pair),
    (rf"""\{{\{{ *({NAME}) *(\|)""", _in_expressions),
    (rf"\$\{{({NAME})(?::[-=]?|[-=])[^}}\n]*\}}", _shell_defaults),
)
