"""Picks the fix for an error whose goal has passed."""

from dataclasses import dataclass, replace

from agentlearnd.core.commands import Effect
from agentlearnd.core.commands.goals import Goal, Match, match
from agentlearnd.core.commands.tools import FORMATTERS
from agentlearnd.core.fixes.steps import Step
from agentlearnd.core.learning.candidates import Candidate, gather, left_the_code
from agentlearnd.core.learning.changes import without_repeats
from agentlearnd.core.learning.choosing import choose
from agentlearnd.core.learning.closure import Reason
from agentlearnd.core.learning.corrections import Standing, is_asked_for, standing_of
from agentlearnd.core.learning.journal import Journal
from agentlearnd.core.learning.links import Link, words_of
from agentlearnd.core.learning.pending import Pending
from agentlearnd.core.learning.reruns import Rival, correction_steps, lasting, reruns
from agentlearnd.core.learning.words import share, telling_words
from agentlearnd.core.redaction import Redactor
from agentlearnd.core.tools import Role, has_role

# More than this is a piece of work, not a fix to repeat.
MAX_STEPS = 6
MAX_ATTEMPTS = 10


@dataclass(frozen=True, slots=True)
class Finding:
    reason: Reason
    steps: tuple[Step, ...] = ()


def attribute(
    pending: Pending, journal: Journal, passed: Goal, session: str, root: str, redactor: Redactor
) -> Finding | None:
    """None when the pass shows nothing after all."""
    covered = pending.covered_by(passed)
    assert covered is not None
    failed, difference = covered
    progress = pending.got_past_with and match(failed, pending.got_past_with, pending.cause.error)
    if progress and progress.added and not progress.respelled and not {*progress.added} & {*difference.added}:
        pending = replace(pending, got_past=None)  # The other error came from an option that has been dropped again.
    elif progress:
        difference = lasting(difference, progress)
    candidates = _within_reach(pending, journal, session, redactor)
    chosen = choose(candidates, {*pending.sessions, session})
    if difference.typo or covered[1].typo:
        return Finding("typo")
    if left_the_code(pending, journal):
        enough = Link.FITTING if pending.cause.category == "dependency" else Link.NAMED
        chosen = [c for c in chosen if c.link >= enough and c.effect in (Effect.INSTALL, Effect.SHELL)]
        return Finding("fixed", tuple(c.step for c in chosen)) if chosen else Finding("left_behind")
    rival = max((c.link for c in chosen if c.effect is not Effect.CLEAN or c.link >= Link.RELATED), default=Link.NONE)
    if (standing := standing_of(difference, failed, pending.cause)) is not Standing.MENDS:
        if rival < Link.FITTING or (standing is Standing.AVOIDS and difference.added):
            return None
        difference = Match(moved=difference.moved)
    correction = correction_steps(
        pending, difference, passed, root, Rival.STRONG if rival >= Link.KINDRED else Rival(int(rival >= Link.FITTING))
    )
    if correction:
        # The corrected line explains the pass, so only what is firmly tied to it or to the error stays beside it.
        added = telling_words(*difference.added) - FORMATTERS  # A style may go by a formatter's name.
        enough = Link.NAMED if is_asked_for(difference, pending.cause) else Link.RELATED
        chosen = [c for c in chosen if not c.doubtful and (c.link >= enough or share(words_of(c.step), added))]
        # Cleaning matters only to a build, whose old products would hide the correction.
        chosen = [
            c
            for c in chosen
            if c.effect is not Effect.CLEAN
            or c.link is Link.NAMED
            or has_role(pending.goals[0].call.tool, Role.BUILDER)
        ]
    if len(chosen) > MAX_STEPS:
        return Finding("unattributed")
    if steps := (*without_repeats([candidate.step for candidate in chosen]), *correction):
        return Finding("fixed", steps)
    if pending.got_past is not None:
        return Finding("superseded")
    return Finding(
        "unattributed" if any((c.link or c.edits_more_than_prose) and not c.tried for c in candidates) else "flaky"
    )


def attempts_at(pending: Pending, journal: Journal, root: str, redactor: Redactor) -> tuple[Step, ...]:
    """What was tried before the latest failure, other spellings of the command included."""
    if pending.failures == 1:
        return ()
    before = Journal(journal.changes, [edit for edit in journal.edits if edit.order < pending.repeated])
    steps = [c.step for c in gather(pending, before, pending.repeated, redactor) if c.link and not c.doubtful]
    return (*steps, *reruns(pending, pending.goals[1:], root))[-MAX_ATTEMPTS:]


def _within_reach(pending: Pending, journal: Journal, session: str, redactor: Redactor) -> list[Candidate]:
    def usable(until: int) -> list[Candidate]:
        # One shell's variables do not reach another.
        found = gather(pending, journal, until, redactor)
        if pending.passed_elsewhere:
            found = [c for c in found if c.effect in (Effect.SHELL, Effect.INSTALL) and c.link >= Link.FITTING]
        return [c for c in found if c.effect is not Effect.SHELL or c.session == session]

    if pending.got_past is None:
        return usable(journal.order)
    provisional = usable(pending.got_past)
    recent = [candidate for candidate in provisional if not candidate.tried]
    was_edited = any(pending.repeated < edit.order < pending.got_past for edit in journal.edits)
    # The other error was a detour if all that led to it was deleting things, or has been undone.
    if all(candidate.effect is Effect.CLEAN for candidate in recent) and (recent or was_edited):
        return usable(journal.order)
    return provisional
