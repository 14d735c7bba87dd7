"""Typing slips, which teach nothing."""

import posixpath
import re
from collections.abc import Iterable, Sequence

from agentlearnd.core.commands.line import Call
from agentlearnd.core.diagnosis import complaints
from agentlearnd.core.diagnosis.cause import Cause, Fault

_MIN_SLIP_CHARS = 3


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
    """Whether the tool did not know a word, and the later line spells it right."""
    if cause.fault is not Fault.USAGE and not complaints.lacks_something(cause):
        return False
    gone = less(failed.words, later.words)
    unknown = [word for word in gone if complaints.names(cause, word)]
    if len(unknown) != 1 or len(unknown[0]) < _MIN_SLIP_CHARS:
        return False
    if any(not word.startswith("-") for word in less(gone, unknown)):
        return False  # It is another command altogether.
    return any(is_typo(unknown[0], word) for word in less(later.words, failed.words))
