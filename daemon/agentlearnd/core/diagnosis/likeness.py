"""Whether two errors with different fingerprints are one fault all the same.

A fingerprint must be made from one output alone. With both in hand, a difference can be explained: one run had a detail
joined that the other only printed nearby, or the same complaint was made about another input.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from agentlearnd.core.diagnosis.cause import Cause
from agentlearnd.core.diagnosis.identity import BECAUSE, CAUSED_BY, essence
from agentlearnd.core.diagnosis.wording import Trait, particular_words, traits
from agentlearnd.core.text.scanning import regex

_OPENING_WORDS = 2
_MIN_SHARED_WORDS = 3
_MAX_ASIDE = 2  # pieces that one account may add, when the other is _LONG and lacks nothing else
_LONG = 8
_CUT_CHARS = 14
_BREAK = ":"
_PIECE = r"""(?<!\w)['"`‘“][^'"`’”]{1,120}['"`’”]|[^\s:,;()]+|:(?= )"""
_FILE = r"[\w ./@+-]*\w\.[A-Za-z]\w{0,7}"
# Anything else with a dot may be a column or an attribute, unless it is on the command line.
_DATA = r".*\.(?:o|a|so|csv|tsv|txt|log|json|ya?ml|xml|html|md|png|jpe?g|gif|svg|pdf|wav|mp[34]|zip|gz|jar|class)"
# In these the thing that is named is itself the fault, so another thing is another fault.
_ABOUT_THE_THING = (
    r"(?i)notfound|nosuch|missing|unknown|unrecogni|undefined|undeclared|unresolved|unsupported|\bno\b|denied|exist"
    r"|conflict|duplicate"
    r"|\b(?:not|cannot|can't|to) (?:be )?(?:found|find|match|open|read|load|resolve|import|install|defined"
    r"|contain|have|an?)\b"
)


@dataclass(frozen=True, slots=True)
class Account:
    error: str
    evidence: str
    command: str


def is_cut_short(cause: Cause, error: str, others: Sequence[str]) -> bool:
    """Whether `cause` is what `tail` left of a fuller account: a lesser line of it, and the error's first words."""
    return cause.fingerprint in others and error[:_CUT_CHARS] in cause.evidence


def opening(error: str) -> str:
    """Its first plain words, which the accounts of one fault have in common."""
    return " ".join([piece for piece in _pieces(error) if piece.isalpha()][:_OPENING_WORDS]).lower()


def is_same_fault(known: Account, new: Account, fix: str) -> bool:
    """`fix` is what mended the `known` one."""
    was, now = _pieces(known.error), _pieces(new.error)
    shared: list[str] = []
    other_inputs = False
    for change, start, end, new_start, new_end in SequenceMatcher(None, was, now, autojunk=False).get_opcodes():
        gone, come = was[start:end], now[new_start:new_end]
        if change == "equal":
            shared += gone
        elif (end, new_end) == (len(was), len(now)) and change != "replace" and (gone or come)[0] == _BREAK:
            if not _is_printed(gone or come, new if gone else known):
                return False
        elif change != "replace" and len(gone or come) <= _MAX_ASIDE and min(len(was), len(now)) >= _LONG:
            if any(piece in ("not", "no") for piece in gone or come):
                return False
        elif len(gone) == len(come) == 1 and _is_same_path(_plain(gone[0]), _plain(come[0])):
            continue
        elif change == "replace" and _are_inputs(gone, known) and _are_inputs(come, new):
            if any(_plain(piece) in fix for piece in gone):
                return False
            other_inputs = True
        else:
            return False
    return not other_inputs or _says_enough(" ".join(shared))


def _pieces(error: str) -> list[str]:
    text = essence(error).replace(CAUSED_BY, ": ").replace(BECAUSE, ": ")
    return [piece.rstrip(".") for piece in regex(_PIECE).findall(text)]


def _plain(piece: str) -> str:
    return piece.strip("'\"`‘’“”")


def _letters(text: str) -> str:
    return regex(r"[\W_]+").sub("", text).lower()


def _is_printed(detail: list[str], account: Account) -> bool:
    evidence = _letters(account.evidence)
    clauses = [_letters(clause) for clause in " ".join(detail).split(_BREAK)]
    return " ".join(detail).count(" ") > 2 and all(clause in evidence for clause in clauses)


def _is_same_path(one: str, other: str) -> bool:
    """As seen from two folders."""
    return "/" in one and "/" in other and (one.endswith(f"/{other}") or other.endswith(f"/{one}"))


def _are_inputs(pieces: list[str], account: Account) -> bool:
    operands = {word.rstrip("/").rpartition("/")[2] for word in account.command.split()[1:] if word[0] != "-"}
    return all(regex(_FILE if name in operands else _DATA).fullmatch(name) for name in map(_plain, pieces))


def _says_enough(shared: str) -> bool:
    is_about_the_thing = regex(_ABOUT_THE_THING).search(shared) or Trait.ASSERTION in traits(shared)
    return not is_about_the_thing and len(particular_words(shared)) >= _MIN_SHARED_WORDS
