"""Undoes a program's own line wrapping, so that a message reads the same at any terminal width."""

from agentlearnd.core.diagnosis.lines import Kind, Line, Output
from agentlearnd.core.diagnosis.wording import Trait, only_fails, traits
from agentlearnd.core.text.scanning import regex

_NARROWEST = 55
_WIDEST_UNFRAMED = 80
_MAX_LINES = 6
_STARTS_A_MESSAGE = r"[\w./+-]+(?:\[\d+\]| \(\w+\))?:(?: |\d)|[-*•] |\d+\. "
_DANGLING = r"(?:,| (?:the|an?|of|to|or|and|in|is|are|for|with|that|but|because|by|from|not))$"


def sentence(output: Output, first: Line) -> tuple[str, Line]:
    """The text of a line and of those that it was wrapped onto, and the last of them."""
    text, last = first.text, first
    for below in output.after(first, _MAX_LINES):
        if not _continues(last, below) or is_source(output, below):
            break
        text, last = f"{text} {below.text}", below
    return text, last


def sentence_start(output: Output, line: Line) -> Line:
    for above in output.before(line, _MAX_LINES):
        if above.kind is not Kind.PROSE or line.level or not _continues(above, line):
            break
        line = above
    return line


def is_source(output: Output, line: Line) -> bool:
    """Whether it is code shown under a stack frame or above an underline."""
    above = output[line.number - 1]
    if above.kind is Kind.TRACE and 0 < above.indent < line.indent:
        return True
    return any(regex(r"\s*[~^]+(?:-|\s|$)").match(below.raw) for below in output.after(line, 1))


def is_banner(line: Line) -> bool:
    return regex(r"[_=-]{3,} .* [_=-]{3,}$").match(line.text) is not None


def _continues(line: Line, below: Line) -> bool:
    if below.kind not in (Kind.PROSE, Kind.ADVICE) or below.indent < line.indent or below.is_logged:
        return False
    if is_banner(line):
        return False
    if regex(_STARTS_A_MESSAGE).match(below.text) or below.level not in ("", line.level):
        return False
    if not traits(below.text).isdisjoint((Trait.SUMMARY, Trait.LABEL)) or only_fails(below.text):
        return False
    if regex(r"[^\s:]+:(?:\d+:| )").match(line.raw) and below.indent == 0:  # `program: message` is never wrapped so
        return False
    if line.text.partition(" ")[0] == below.text.partition(" ")[0]:  # each line has the same tag
        return False
    if regex(_DANGLING).search(line.text[-12:]):
        return True
    if len(line.raw.rstrip()) < _NARROWEST or line.text.endswith(":"):
        return False
    if line.raw.startswith("│") and below.raw.startswith("│"):
        return True
    is_framed = below.raw.rstrip() != below.text or len(line.raw) <= _WIDEST_UNFRAMED
    is_cut = not line.text.endswith((".", "!", "?", ")")) and len(below.raw.rstrip()) <= len(line.raw) + 12
    return is_framed and is_cut and regex(r"[a-z]|['\"`]\w").match(below.text) is not None
