"""Lines that were turned down before they did any work. These count as failures even where they would only look."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from agentlearnd.core.commands.goals import Goal
from agentlearnd.core.commands.moves import MOVES
from agentlearnd.core.commands.stages import stages_of
from agentlearnd.core.commands.straying import strayed_path
from agentlearnd.core.diagnosis import complaints, diagnose
from agentlearnd.core.diagnosis.cause import Cause, Fault
from agentlearnd.core.redaction import Redactor

_MAX_CD_CHARS = 400


@dataclass(frozen=True, slots=True)
class Refusal:
    index: int  # of the call in its line
    goal: Goal
    cause: Cause


def refusal_in(goals: Sequence[Goal], text: str, cause: Cause | None, root: str, redactor: Redactor) -> Refusal | None:
    """`cause` is that of the line's failure, if it is known to have failed."""
    if cause is None and (complaint := complaints.turned_down(text)):
        cause = diagnose(complaint, root=root, redactor=redactor)
    if cause is not None:
        return _of_a_word(goals, cause)
    return _of_a_needless_move(goals, text, root, redactor)


def _of_a_word(goals: Sequence[Goal], cause: Cause) -> Refusal | None:
    """Any output may quote a complaint, so the word must be on the line. Of several such calls the last says most."""
    rejected = complaints.rejected_word(cause)
    if not rejected and not complaints.unmatched_pattern(cause.error):
        return None
    for index, goal in reversed(list(enumerate(goals))):
        is_a_probe = goal.call.then == "||" or (goal.call.words == ("--version",) and len(goals) > 1)
        for stage in stages_of(goal.call):
            word = rejected or complaints.unquoted_word(cause.error, stage.call.words)
            if word and stage.holds(word, cause.thing) and not is_a_probe:
                return Refusal(index, replace(goal, call=stage.call), cause)
    return None


def _of_a_needless_move(goals: Sequence[Goal], text: str, root: str, redactor: Redactor) -> Refusal | None:
    """A `cd` to where the shell already was has kept the next call from running."""
    move = goals[0]
    if len(goals) < 2 or move.call.tool not in MOVES or move.call.then != "&&" or len(text) > _MAX_CD_CHARS:
        return None
    cause = diagnose(text, root=root, redactor=redactor)
    if cause is None or cause.fault is not Fault.MISSING or not strayed_path((), move.directory, cause.subject):
        return None
    return Refusal(1, Goal(goals[1].call, move.directory, move.directory), cause)
