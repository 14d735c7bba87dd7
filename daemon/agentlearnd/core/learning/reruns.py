"""The steps that stand for a changed command line: another directory, or other words."""

from enum import IntEnum

from agentlearnd.core.commands import Effect
from agentlearnd.core.commands.goals import Goal, Match
from agentlearnd.core.commands.same_work import match
from agentlearnd.core.diagnosis.cause import Cause, Fault
from agentlearnd.core.fixes.steps import DirectoryStep, RerunStep, Step
from agentlearnd.core.learning.changes import line_to_rerun, portable
from agentlearnd.core.learning.pending import Pending
from agentlearnd.core.learning.words import share, telling_words


class Rival(IntEnum):
    """How well some other change explains the same pass."""

    NONE = 0
    WEAK = 1
    STRONG = 2


def reruns(pending: Pending, goals: list[Goal], root: str) -> list[RerunStep]:
    """Those of `goals` that are the first failing line with something added."""
    differences = [(goal, match(pending.goals[0], goal, pending.cause)) for goal in goals]
    return [rerun(goal, found, root) for goal, found in differences if found and found.added and not found.respelled]


def lasting(at_pass: Match, at_progress: Match) -> Match:
    """The part of a changed line that was there when the error went away, and stayed until the pass."""
    return Match(
        added=tuple(word for word in at_pass.added if word in at_progress.added),
        removed=tuple(word for word in at_pass.removed if word in at_progress.removed),
        respelled=at_progress.respelled,
        moved=at_pass.moved and at_progress.moved,
        typo=at_progress.typo,
    )


def changed_line_steps(pending: Pending, difference: Match, passed: Goal, root: str, rival: Rival) -> tuple[Step, ...]:
    steps: list[Step] = []
    if difference.moved and passed.is_inside and _place_matters(pending.cause, rival):
        steps.append(DirectoryStep(path=passed.directory))
    if _words_matter(difference, passed, pending.cause, rival):
        steps.append(rerun(passed, match(pending.goals[0], passed, pending.cause) or difference, root))
    return tuple(steps)


def rerun(goal: Goal, difference: Match, root: str) -> RerunStep:
    return RerunStep(
        command=portable(line_to_rerun(goal), root),
        added=tuple(portable(word, root) for word in difference.added),
        removed=tuple(portable(word, root) for word in difference.removed),
    )


def _place_matters(cause: Cause, rival: Rival) -> bool:
    return rival is Rival.NONE or (rival is Rival.WEAK and cause.category != "dependency")


def _words_matter(difference: Match, passed: Goal, cause: Cause, rival: Rival) -> bool:
    changed = (*difference.added, *difference.removed)
    checks = passed.call.effect is Effect.CHECK
    if not changed:
        return difference.reordered and rival is Rival.NONE and not checks
    if difference.respelled:  # Another name for the same work mends only an error about finding programs or modules.
        return rival is Rival.NONE and cause.fault is not Fault.ASSERTION and cause.category != "test"
    if rival is Rival.NONE:
        return True
    if not difference.added:
        return False
    is_named = share(telling_words(*changed), telling_words(cause.error))
    only_options = all(word.startswith("-") for word in changed)
    return is_named or not (checks and only_options)
