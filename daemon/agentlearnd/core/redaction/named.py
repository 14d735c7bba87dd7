"""Secrets known by the name they are given: a variable, a flag, or a key in a file."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from agentlearnd.core.redaction.names import JUDGED_CHARS, NAME, holds_secret, is_secret_name
from agentlearnd.core.redaction.values import Finder, Span, literal_part, looks_like_a_password, looks_random, unquoted

_METAVARS = ("VALUE", "TEXT", "STRING", "STR", "ARG", "KEY", "TOKEN", "PASS", "PASSWORD", "SECRET", "PW")
_VALUE = re.compile(
    r""""(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+'?|\\"[^"\\\n]*+(?:\\")?|\$\{[^}\n]*+\}|(?:[^\s'"\\]|\\[^"])++"""
)
_NEXT_FIELD = re.compile(r"[;&,](?=[\w ]{1,30}=|&|$)|[;,)}\]]{1,4}:?$")
_CODE = re.compile(
    r"[A-Za-z_][\w.:]*[(\[].*|(?:self|this|os|process|env|config|settings|args|var|req)\.[\w.]+|[\[{&|>].*"
)
_PROSE = frozenset(
    "str string int bool bytes any optional required missing invalid expired empty unset unbound not await new "
    "incorrect wrong denied rejected revoked mismatch unauthorized forbidden timeout failed ok".split()
)
# Also after the prefix that a logger, or a runner of services, gives each line.
_LINE_START = re.compile(r"""(?:^|\n|[:|\]] )[\s\d+:>|#-]*(?:export |ENV |ARG )?["']?$""")
_AFTER_A_TYPE = re.compile(r"(?: \| [\w.]+)* = ")
_STRING_PREFIX = re.compile(r"""[bruf@]{1,2}["']""")
_BETWEEN_ARGUMENTS = re.compile(r"(?i)value|--body|\n")
_PARSER_TALK = re.compile(r"(?i)(?:unexpected|expected|unknown|unrecognized|illegal|bad|near|next|at) $")
_DECLARATION = re.compile(r"(?<![\w-])(?:let|const|var|val|mut|auto|String) $|\w->$")
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z_.]*\d?")


def _assigned(matches: Iterable[Any], text: str) -> Iterator[Span]:
    done = 0
    # All at once: each search gives up the GIL and takes it straight back, which starves other threads while it lasts.
    for found in list(matches):
        if found.end() < done or not (sample := _VALUE.match(text, found.end(), found.end() + JUDGED_CHARS)):
            continue
        name = text[slice(*found.span(1))]
        start, end = _value_span(text, sample)
        if text.startswith("${", start):
            whole = unquoted(text, *sample.span())
            if is_secret_name(name) and (default := literal_part(text, *whole)):
                yield default
            continue
        is_secret = holds_secret(name, text[start:end], unexpanded=text[start - 1] == "'")
        if is_secret and _is_literal(text, found, start, end):
            start, done = _value_span(text, _VALUE.match(text, found.end()) or sample)
            yield start, done


def _value_span(text: str, value: re.Match[str]) -> Span:
    start, end = unquoted(text, *value.span())
    if start == value.start() and (following := _NEXT_FIELD.search(text, start, end)):
        end = following.start()
    return start, end


def _is_literal(text: str, found: Any, start: int, end: int) -> bool:
    """Whether this is the secret itself, rather than code that fetches it or a sentence about it."""
    name_start, name_end = found.span(1)
    name, separator, value = text[name_start:name_end], text[name_end : found.end()], text[start:end]
    before = text[max(name_start - 40, 0) : name_start]
    if (looks_random(value) and not _CODE.fullmatch(value)) or (separator == "=" and name.isupper()):
        return True
    if _PARSER_TALK.search(before) or (value.lower().endswith(name.lower()) and "(" in before):
        return False
    if start > found.end():  # quoted
        return True
    if value == name.rpartition(".")[2] or _CODE.fullmatch(value) or _copies_a_variable(before, name, separator, value):
        return False
    is_type = separator == ": " and _AFTER_A_TYPE.match(text, end, end + 60) is not None
    if is_type or _STRING_PREFIX.match(text, start):  # The finders of code take it from here.
        return False
    if value.startswith(("=", ":", "-", "!!", "<%")) or value.lower() in _PROSE:
        return False
    if separator == "=" or separator.isspace() or _BETWEEN_ARGUMENTS.search(separator):
        return True
    if name == "PASS":  # a test's result
        return False
    if any(map(str.isdigit, value)) and any(map(str.isalpha, value)) and len(value) >= 6:
        return not before.endswith("/")  # a file named before its line, as in `auth/token:12:3`
    ends_line = end == len(text) or text.startswith(("\n", "\r", '"', "'", " #", " (", "}", ", "), end)
    return ends_line and (
        "=" in separator or _LINE_START.search(before) is not None or before.endswith(("'", '"', "{", "{ "))
    )


def _copies_a_variable(before: str, name: str, separator: str, value: str) -> bool:
    """As in `self.token = nextchar`. A settings file has no such words before its names, and a parser has tokens."""
    is_in_code = name.startswith(("self.", "this.", "cls.")) or _DECLARATION.search(before) is not None
    is_parsing = separator == " = " and name.lower().endswith("token") and before.endswith("    ")
    return "=" in separator and (is_in_code or is_parsing) and _VARIABLE.fullmatch(value) is not None


def _flag_values(matches: Iterable[Any], text: str) -> Iterator[Span]:
    """A usage text or an error names the flag and goes on in words: `--token is required`, `--password PASSWORD`."""
    for start, end in _assigned(matches, text):
        value = text[start:end]
        names_the_value = value.rpartition("_")[2] in _METAVARS
        if not names_the_value and value not in ("is", "or", "and", "to", "flag", "option", "must", "requires", "via"):
            yield start, end


def _likely_passwords(matches: Iterable[Any], text: str) -> Iterator[Span]:
    """Where a name and a word are side by side, as they are in any sentence."""
    for found in list(matches):
        start, end = unquoted(text, *found.span(2))
        name = text[slice(*found.span(1))]
        is_next_name = text.startswith(",", found.end(1)) and not name.startswith("-")
        if is_secret_name(name) and not is_next_name and looks_like_a_password(text[start:end]):
            yield start, end


_SETS = (
    r"\bset(?: +-[\w-]+)+|\b(?i:setenv|setx)|^[+-]?ENV|#define|\b(?:\w*env|variable|secrets?|npm)[ :]set"
    r"|\bconfig(?:ure)?(?:[ :]set)?(?: +-[\w-]+)*"
)
_NAMES_A_FIELD = r"\b(?i:name|key|parameterkey)"
_ITS_VALUE = r"(?i:value|parametervalue)"

FLAG: Finder = (rf"(?:^|[ \t])--?({NAME})(?:[ \t\r]*\n[+-]?[ \t]*- +|[ \t]+(?:\\\r?\n[ \t]*)?)", _flag_values)
SETTING: Finder = (rf"(?:{_SETS}) +(?:\S*[/:])?({NAME}) +(?:--body +|--value +)?", _assigned)
FINDERS: tuple[Finder, ...] = (
    (rf"""({NAME})(?:\\?["'])?\]?[ \t]*(?:=>|[:?]=|[=:])[ \t]*(?:(?:!!\w+|&\w+) +)?""", _assigned),
    FLAG,
    SETTING,
    (rf"""{_NAMES_A_FIELD}["']?[:=] *["']?({NAME})["']?,?\s+[+-]?\s*["']?{_ITS_VALUE}["']?[:=] *""", _assigned),
    (
        rf"""({NAME})(?:,|["'],| is| was)? +("[^"\s]+"|'[^'\s]+'|[^\s"',;()\[\]=:]+)(?:[\s,;)\]]|$)""",
        _likely_passwords,
    ),
)
