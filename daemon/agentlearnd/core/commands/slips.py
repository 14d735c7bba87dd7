"""Typing slips, which teach nothing."""

import posixpath
import re
from collections.abc import Iterable, Sequence

from agentlearnd.core.commands.line import Call
from agentlearnd.core.diagnosis import complaints
from agentlearnd.core.diagnosis.cause import Cause, Fault

_MIN_SLIP_CHARS = 3
_LONG_WORD_CHARS = 6
_OPTION_WORDS = frozenset(
    "amend branch build cache check clean color config coverage debug delete detach disable enable exclude fail failed "
    "file filter first force format global help ignore include install interactive json last level limit list local "
    "message name only output path port print quiet recursive release remote remove save show silent skip status "
    "strict target test timeout update upgrade upstream user verbose version watch write".split()
)


def less(words: Iterable[str], others: Sequence[str]) -> tuple[str, ...]:
    return tuple(word for word in words if word not in others and word.strip())


def is_typo(wrong: str, right: str) -> bool:
    """One slip of a finger apart. Another digit is another version or port, not a slip."""
    if re.sub(r"[\d.]", "", wrong) == re.sub(r"[\d.]", "", right) or abs(len(wrong) - len(right)) > 1:
        return False
    shared = len(posixpath.commonprefix([wrong, right]))
    typed, meant = wrong[shared:], right[shared:]
    is_swapped = typed[:2] == meant[1::-1] and typed[2:] == meant[2:]
    return is_swapped or typed[1:] in (meant, meant[1:]) or typed == meant[1:]


def mends_a_slip(failed: Call, later: Call, cause: Cause) -> bool:
    """Whether the tool did not know a word, and the later line spells it right, or leaves out what was misspelled."""
    if cause.fault is not Fault.USAGE and not complaints.lacks_something(cause):
        return False
    gone = less(failed.words, later.words)
    unknown = [word for word in gone if complaints.names(cause, word)]
    if len(unknown) != 1 or len(unknown[0]) < _MIN_SLIP_CHARS:
        return False
    if any(not word.startswith("-") for word in less(gone, unknown)):
        return False  # It is another command altogether.
    come = less(later.words, failed.words)
    return any(is_typo(unknown[0], word) for word in come) or (not come and _is_misspelled(unknown[0], cause))


def _is_misspelled(option: str, cause: Cause) -> bool:
    """Whether it is a slip for a word that the output offers or that options often hold, and not just unknown."""
    parts = re.findall(r"[a-z]{4,}", option.partition("=")[0])
    words = _OPTION_WORDS | set(re.findall(r"(?<=-)[a-z]{4,}", cause.evidence.replace(option, "")))
    return any(garbles(part, word) for part in parts if part not in words for word in words)


def garbles(typed: str, word: str) -> bool:
    """Many short words are one letter apart, and so are a word and its plural."""
    is_telling = sorted(typed) == sorted(word) or (len(word) >= _LONG_WORD_CHARS and typed != f"{word}s")
    return is_telling and is_typo(typed, word)
