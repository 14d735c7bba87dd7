"""The steps that stand for a changed command line: another directory, or other words."""

from enum import IntEnum

from agentlearnd.core.commands import Effect
from agentlearnd.core.commands.goals import Goal, Match, match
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
    differences = [(goal, match(pending.goals[0], goal, pending.cause.error)) for goal in goals]
    return [_rerun(goal, found, root) for goal, found in differences if found and found.added and not found.respelled]


def lasting(at_pass: Match, at_progress: Match) -> Match:
    """The part of a corrected line that was there when the error went away, and stayed until the pass."""
    return Match(
        added=tuple(word for word in at_pass.added if word in at_progress.added),
        removed=tuple(word for word in at_pass.removed if word in at_progress.removed),
        respelled=at_progress.respelled,
        moved=at_pass.moved and at_progress.moved,
        typo=at_progress.typo,
    )


def correction_steps(pending: Pending, difference: Match, passed: Goal, root: str, rival: Rival) -> tuple[Step, ...]:
    steps: list[Step] = []
    is_alone = rival is Rival.NONE
    lacks_a_file = rival is not Rival.STRONG and pending.cause.category != "dependency"
    if difference.moved and (is_alone or lacks_a_file) and passed.is_inside:
        steps.append(DirectoryStep(path=passed.directory))
    changed = (*difference.added, *difference.removed)
    if difference.respelled:
        # Another name for the same program mends only an error about finding programs or modules.
        matters = is_alone and pending.cause.category != "test"
    else:
        only_options = all(word.startswith("-") for word in changed)
        named = share(telling_words(*changed), telling_words(pending.cause.error))
        incidental = passed.call.effect is Effect.CHECK and only_options and not named
        matters = is_alone or not (incidental or not difference.added)
    if (changed and matters) or (difference.reordered and is_alone and passed.call.effect is not Effect.CHECK):
        steps.append(_rerun(passed, match(pending.goals[0], passed, pending.cause.error) or difference, root))
    return tuple(steps)


def _rerun(goal: Goal, difference: Match, root: str) -> RerunStep:
    return RerunStep(
        command=portable(line_to_rerun(goal), root),
        added=tuple(portable(word, root) for word in difference.added),
        removed=tuple(portable(word, root) for word in difference.removed),
    )
