"""What a tool holds against the line that called it, for those who compare that line with a later one."""

import re
from collections.abc import Sequence

from agentlearnd.core.diagnosis.cause import Cause, Fault, Thing
from agentlearnd.core.text.scanning import compiled, regex, scannable

# A tool or shell turns a line down before it does anything else.
OPENING_CHARS = 2000
_TURNS_DOWN = (
    r"(?im)^(?:[\w./()-]+: ?){0,3}(?:line \d+: )?(?:\S+: (?:command )?not found"
    r"|(?:command not found|no matches found): \S+$"
    r"|(?:unknown|unrecogni[sz]ed|invalid|illegal|unexpected|no such) (?:\w+ )?(?:option|flag|switch|argument|command)"
    r"|\S+ is not an? [\w -]*command).*"
)
_WANTS_AN_ARGUMENT = (
    r"(?i)usage|required|requires|missing (\w+ )?(arg|operand|param|name)"
    r"|\bargument\b|\bargv\b|list index out of range|\b\$?[1-9]: unbound"
    r"|specify|must (be|provide)|no input|(expected|got|takes) (\w+ ){1,2}arg"
)
_FINDS_NO_WORK = r"(?i)\bno (\w+ )?(files|sources|targets|modules|tests)\b"
_NO_PROJECT_HERE = r"(?i)not an? [\w ]*(repo|project|directory|workspace|working copy)|\bno [\w.' -]{0,40}(file|pom)\b"
_OBJECTS = r"(?i)invalid|unsupported|not supported|expected|must|mismatch|no \w+ match"
_ADVICE = r"(?i:\b(?:use|with|without|try|the|no|see|run|add|pass)\b)"
_ALTERNATIVES = r"(?i:use|instead|expected|specify|try|one of)\b"
_THIRD_PARTY = r"(node_modules|site-packages|vendor|third.party)/"
_PLACE_IN_CODE = r"\w\.[A-Za-z]\w*(:\d+|\(\d+,)|^error\[E\d|^\d+:\d+ "


def turned_down(text: str) -> str:
    """Returns the line of an output that rejects a program, verb or option, or ""."""
    found = compiled(_TURNS_DOWN).search(scannable(text[:OPENING_CHARS]))
    return found.group().decode(errors="replace").strip() if found else ""


def rejected_word(cause: Cause) -> str:
    """Returns the program that is not there, or the option or verb that its tool does not know, or ""."""
    is_rejection = (cause.fault, cause.thing) in ((Fault.MISSING, Thing.PROGRAM), (Fault.USAGE, Thing.OPTION))
    return cause.subject if is_rejection else ""


def unmatched_pattern(error: str) -> str:
    """Returns the word that the shell took for a pattern of file names and found none for, or ""."""
    found = regex(r"no matches found: (\S+)$").search(error)
    return found[1] if found else ""


def unquoted_word(error: str, words: Sequence[str]) -> str:
    """Returns the unmatched pattern if it was meant for the program, or "".

    An operand with a star is meant to be expanded, and there just are no such files.
    """
    pattern = unmatched_pattern(error)
    before = words[words.index(pattern) - 1] if pattern in words[1:] else ""
    is_a_value = pattern.startswith("-") or (before.startswith("-") and len(before) > len("-rf"))
    return pattern if is_a_value or "*" not in pattern else ""


def lacks_something(cause: Cause) -> bool:
    """Whether something that was named or looked for is not there: a file, a verb, a branch or a symbol."""
    if cause.fault is Fault.MISSING or rejected_word(cause) or cause.thing in (Thing.BRANCH, Thing.SYMBOL):
        return True
    return regex(_NO_PROJECT_HERE).search(cause.error) is not None


def wants_an_argument(cause: Cause) -> bool:
    if rejected_word(cause).startswith("-") and turned_down(cause.error):
        return False
    return cause.fault is Fault.USAGE or regex(_WANTS_AN_ARGUMENT).search(cause.error) is not None


def finds_no_work(cause: Cause) -> bool:
    lacks_its_database = (cause.fault, cause.thing) == (Fault.MISSING, Thing.TABLE)
    return lacks_its_database or regex(_FINDS_NO_WORK).search(cause.error) is not None


def objects_to_a_value(cause: Cause) -> bool:
    if cause.fault in (Fault.USAGE, Fault.DENIED, Fault.IN_USE, Fault.UNREACHABLE, Fault.VERSION):
        return True
    return lacks_something(cause) or regex(_OBJECTS).search(cause.error) is not None


def lies_in_code(cause: Cause) -> bool:
    return regex(_PLACE_IN_CODE).search(cause.error) is not None


def lies_in_a_dependency(cause: Cause) -> bool:
    return regex(_THIRD_PARTY).search(cause.error) is not None


def lies_under(cause: Cause, path: str) -> bool:
    """Whether the error gives a line in this file, or in a file of this folder."""
    return re.search(rf"(?<![\w/.-]){re.escape(path.rstrip('/'))}(/[\w./-]+)?:\d", cause.error) is not None


def names(cause: Cause, word: str) -> bool:
    """Whether the word stands whole in the error. An option may stand there without its dashes."""
    return _stands_in(word, cause.error) or _stands_in(word.lstrip("-"), cause.error)


def prints(cause: Cause, word: str) -> bool:
    """Whether the word stands whole anywhere in the output around the error."""
    return _stands_in(word, f"{cause.error} {cause.evidence}")


def advises(cause: Cause, option: str) -> bool:
    return re.search(rf"{_ADVICE}.* ['`]?{re.escape(option)}\b", cause.evidence) is not None


def offers_instead(cause: Cause, word: str) -> bool:
    return re.search(rf"{_ALTERNATIVES}.{{0,160}}(?<![\w./-]){re.escape(word)}(?![\w/-])", cause.error) is not None


def _stands_in(word: str, text: str) -> bool:
    return bool(word) and re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", text) is not None
