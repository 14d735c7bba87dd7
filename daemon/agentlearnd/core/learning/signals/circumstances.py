"""Signals for when and where a change was made, and what it showed of itself."""

from agentlearnd.core.commands import Effect
from agentlearnd.core.diagnosis.cause import Fault
from agentlearnd.core.fixes.steps import PatchStep
from agentlearnd.core.gotchas.scope import OWN_WORK
from agentlearnd.core.learning.candidates import Candidate
from agentlearnd.core.learning.clues import Clues
from agentlearnd.core.learning.signals.kinds import REMEDIES, edits_code, is_a_task_of_the_project, is_for_readers
from agentlearnd.core.learning.signals.ties import (
    DIRECT_TIES,
    edits_named_file,
    is_mentioned,
    is_same_language,
    names_subject,
    takes_named_file,
)

# These often pass by themselves, or through a change out of sight.
_COMES_AND_GOES = (Fault.ASSERTION, Fault.TRANSIENT, Fault.UNREACHABLE, Fault.IN_USE)


def is_tied_directly(change: Candidate, clues: Clues) -> bool:
    return any(tie(change, clues) for tie in DIRECT_TIES)


def is_a_remedy(change: Candidate, clues: Clues) -> bool:
    return any(remedy(change, clues) for remedy in REMEDIES)


def is_tied_by_nothing(change: Candidate, clues: Clues) -> bool:
    """Of a failure whose output is unknown, that cannot be said. What is learned from it is only ever a guess."""
    return bool(clues.cause.evidence) and not is_mentioned(change, clues) and not is_a_remedy(change, clues)


def was_tried_in_vain(change: Candidate, clues: Clues) -> bool:
    return change.tried or change.was_tried_before


def is_from_another_terminal(change: Candidate, clues: Clues) -> bool:
    return change.session is not None and change.session not in clues.sessions


def may_have_changed_nothing(change: Candidate, clues: Clues) -> bool:
    return change.effect is Effect.UNKNOWN and change.change is not None and not change.change.silent


def only_looks_into_it(change: Candidate, clues: Clues) -> bool:
    """A tool that is not known to change anything, pointed at what failed."""
    if change.effect is not Effect.UNKNOWN or is_a_task_of_the_project(change, clues):
        return False
    return takes_named_file(change, clues) or names_subject(change, clues) or is_same_language(change, clues)


def printed_only_data(change: Candidate, clues: Clues) -> bool:
    return change.change is not None and change.change.prints_data and not change.change.wrote


def had_nothing_to_do(change: Candidate, clues: Clues) -> bool:
    return change.change is not None and change.change.idle and not change.change.wrote


def may_be_a_product(change: Candidate, clues: Clues) -> bool:
    return change.may_be_a_product


def came_with_a_changed_line(change: Candidate, clues: Clues) -> bool:
    return clues.line_changed


def may_be_luck(change: Candidate, clues: Clues) -> bool:
    if clues.cause.fault not in _COMES_AND_GOES or is_a_remedy(change, clues):
        return False
    return not is_tied_directly(change, clues) and not edits_named_file(change, clues)


def is_the_only_change(change: Candidate, clues: Clues) -> bool:
    """Before a failure that does not pass by itself."""
    others = (other for other in clues.untried if other is not change and not is_for_readers(other, clues))
    return clues.cause.fault not in _COMES_AND_GOES and not clues.line_changed and not any(others)


def is_beside_an_edit_of_the_code(change: Candidate, clues: Clues) -> bool:
    """The fault is in the code, and that code was edited too."""
    if clues.cause.fault not in OWN_WORK or isinstance(change.step, PatchStep):
        return False
    return any(edits_code(other, clues) and is_mentioned(other, clues) for other in clues.untried)


def is_outshone(change: Candidate, clues: Clues) -> bool:
    if is_tied_directly(change, clues):
        return False
    return any(is_tied_directly(other, clues) for other in clues.untried if other.effect is not Effect.UNKNOWN)
