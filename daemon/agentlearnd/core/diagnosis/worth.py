"""How much a chosen error identifies: a fault, only a place to fail (vague), or nothing (anonymous)."""

from agentlearnd.core.diagnosis.family import LAST_WORDS, LIKELY, STATEMENT
from agentlearnd.core.diagnosis.identity import BECAUSE, CAUSED_BY, bare, essence
from agentlearnd.core.diagnosis.lines import Kind, Output
from agentlearnd.core.diagnosis.scoring import Candidate
from agentlearnd.core.diagnosis.standing import Standing
from agentlearnd.core.diagnosis.wording import Trait, is_generic, is_progress, only_fails, particular_words, traits
from agentlearnd.core.text.scanning import compiled

_BRIEF_LINES = 12
_FEW_LINES = 3
_LAST_LINES = 15
_CUT_OFF = r"(?i)^\W*(?:\d+ \w+|output) (?:truncated|omitted)\W*$"


def shows_no_error(output: Output, best: Candidate) -> bool:
    """Whether the best line is mere progress, a remark that the run outlived, or the place where it was cut off."""
    if best.score >= 2 or best.rule or len(output) == 1:  # One line may be an error that somebody typed.
        return False
    if Standing(output, ()).is_outlived(best.line):
        return True
    if len(output) - best.line.number > _LAST_LINES and traits(best.line.text) == {Trait.HINT}:
        return True
    if is_progress(best.line.text) or (best.line.kind is Kind.ECHO and len(output) > _BRIEF_LINES):
        return True
    return compiled(_CUT_OFF).search(output.data) is not None


def is_all_in_view(output: Output) -> bool:
    """Whether it is so brief that no error can have been overlooked or cut off."""
    return len(output) <= _BRIEF_LINES and not compiled(_CUT_OFF).search(output.data)


def only_passes_on(best: Candidate, message: str) -> bool:
    """Whether it says that something failed, as a wrapper or a count does, and nothing of what was wrong."""
    has = traits(message)
    if best.score >= STATEMENT or BECAUSE in message or CAUSED_BY in message:
        return False
    if best.rule:  # A family knows it for a wrapper's line, so only a fault that was joined to it can count.
        return best.score < LAST_WORDS and Trait.FAULT not in traits(message.removeprefix(best.line.text))
    if Trait.FAULT in has:
        return False
    if Trait.SUMMARY in traits(best.line.text):  # In "error reading the index: exit status 1" it is only the reason.
        attempt = bare(best.line.text).rpartition(": ")[0]
        return Trait.SUMMARY in traits(attempt) or len(particular_words(attempt)) < 2
    return Trait.FAILURE in has and is_generic(essence(message))


def is_vague(output: Output, best: Candidate, message: str) -> bool:
    is_all_it_said = len(output) <= _FEW_LINES and not best.rule and best.line.kind is Kind.PROSE
    if is_all_it_said and message.startswith("error ") and len(particular_words(essence(message))) >= 2:
        return False
    is_bare = best.score < STATEMENT and only_fails(message)
    if best.score < LAST_WORDS or is_bare or is_generic(essence(message)):
        return True
    if best.score < LIKELY and Trait.SUMMARY in traits(message):
        return True
    # With no word of failure in it, a line counts only when little else was said.
    return best.score < 2 and (len(output) > _BRIEF_LINES or best.line.kind not in (Kind.PROSE, Kind.WARNING))
