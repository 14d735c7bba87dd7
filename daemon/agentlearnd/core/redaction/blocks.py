"""Secrets that do not stand beside their name: in a block below it, a list after it, or an XML element."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from agentlearnd.core.redaction.names import NAME, holds_secret, is_secret_name
from agentlearnd.core.redaction.values import Finder, Span, literal_part, looks_like_a_password, unquoted

_LINE = re.compile(r"\n([ \t]*)(.*)")
_ENTRY = re.compile(r"""(?:- +)?(?:["']?[\w./-]+["']?[ \t]*[:=][ \t]+)?(\S.*?),?\r?""")
_QUOTED = re.compile(r""""[^"\n]*"|'[^'\n]*'""")
_SECRET_DATA = re.compile(r"^([ \t]*)(?:stringData|data):[ \t]*\r?$", re.M)
MAX_ENTRY_CHARS = 400


def _lines_below(text: str, position: int, indent: int) -> Iterator[Span]:
    """The text of each following line that is indented further. A list's items need not be."""
    while line := _LINE.match(text, position):
        is_item = len(line[1]) == indent and line[2].startswith("- ")
        if line[2].strip() and len(line[1]) <= indent and not is_item:
            return
        position = line.end()
        yield line.start(2), line.end() - line[2].endswith("\r")


def _value_of(text: str, line: Span) -> Span | None:
    if line[1] - line[0] > MAX_ENTRY_CHARS:
        return line
    entry = _ENTRY.fullmatch(text, *line)
    return entry and literal_part(text, *unquoted(text, *entry.span(1)))


def _names_secrets(name: str) -> bool:
    return is_secret_name(name) or is_secret_name(name.removesuffix("s").removesuffix("S"))


def _indented(matches: Iterable[Any], text: str) -> Iterator[Span]:
    """All of a block of text goes. Of nested settings, which often only say where a secret is, what looks like one."""
    done = {False: 0, True: 0}  # how far settings, and blocks of text, have been read
    for found in list(matches):
        name, is_text = text[slice(*found.span(2))], found.start(3) >= 0
        if not _names_secrets(name) or found.start() < done[is_text]:
            continue
        for line in _lines_below(text, found.end(), found.end(1) - found.start(1)):
            done[is_text] = line[1]
            is_one_word = text[slice(*line)].removeprefix("- ").isalnum() and name.lower() != "secrets"
            if is_text or is_one_word:
                start, end = line
                yield (start + len("- "), end) if text.startswith("- ", start) else line
            elif (value := _value_of(text, line)) and looks_like_a_password(text[slice(*value)]):
                yield value


def _enclosed(matches: Iterable[Any], text: str) -> Iterator[Span]:
    for found in list(matches):
        if _names_secrets(text[slice(*found.span(1))]):
            for item in _QUOTED.finditer(text, *found.span(2)):
                if looks_like_a_password(item[0][1:-1]):
                    yield item.start() + 1, item.end() - 1


def _named_value(matches: Iterable[Any], text: str) -> Iterator[Span]:
    for found in list(matches):
        start, end = found.span(found.lastindex)
        value = text[start:end].strip()
        if holds_secret(text[slice(*found.span(1))], value, unexpanded=True):
            yield (start := text.index(value, start)), start + len(value)


def _kubernetes_secrets(matches: Iterable[Any], text: str) -> Iterator[Span]:
    """`kind` may come after the data, so each document is looked through whole."""
    start = 0
    for document in text.split("\n---"):
        if re.search(r"\bkind: *Secret\b", document):
            done = 0
            for data in _SECRET_DATA.finditer(text, start, start + len(document)):
                for line in _lines_below(text, data.end(), len(data[1])) if data.start() >= done else ():
                    done = line[1]
                    yield from filter(None, [_value_of(text, line)])
        start += len(document) + len("\n---")


FINDERS: tuple[Finder, ...] = (
    (rf"""^([ \t]*(?:- +)?)["']?({NAME})["']?:[ \t]*([|>][-+\d]{{0,2}})?[ \t]*(?:#.*)?\r?$""", _indented),
    (rf"""({NAME})["']?[ \t]*[:=][ \t]*(\[[^\[\]]*\]|\{{[^{{}}]*\}})""", _enclosed),
    (rf"""({NAME})["']?[ \t]*[:=][ \t]*[bru]?(?:"{{3}}([^"]+)|'{{3}}([^']+))""", _named_value),
    (rf"""\bvariable "({NAME})" \{{[^{{}}]*?\bdefault *= *"([^"\n]+)""", _named_value),
    (rf"""({NAME})(?: *=|":) *\\?\r?\n[ \t]+(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'(){{}}.;,]+)\r?$)""", _named_value),
    (rf"({NAME}) *= *<<[-~]?['\"]?[A-Z]+['\"]?\r?\n([^\n]+)", _named_value),
    (rf"<({NAME})>(?:<!\[CDATA\[)?([^<\n]+?)(?:\]\]>)?</", _named_value),
    (rf"""\b(?:name|key)="({NAME})"[^<>\n]*>([^<\n]+)</""", _named_value),
    (rf"<(?:key|name)>({NAME})</\w+>\s*<(?:string|value)>([^<\n]+)</", _named_value),
    (r"\bkind: *Secret\b", _kubernetes_secrets),
)
