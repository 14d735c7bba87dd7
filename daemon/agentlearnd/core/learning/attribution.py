"""Picks the fix for an error whose goal has passed: changes that came between, a changed line, or both."""

from dataclasses import dataclass, replace

from agentlearnd.core.commands import Effect
from agentlearnd.core.commands.footprint import rewrites_sources
from agentlearnd.core.commands.goals import Goal, Match
from agentlearnd.core.commands.same_work import match
from agentlearnd.core.diagnosis.cause import Fault
from agentlearnd.core.fixes.steps import PatchStep, Step
from agentlearnd.core.learning.candidates import Candidate, gather
from agentlearnd.core.learning.changes import without_repeats
from agentlearnd.core.learning.choosing import ENOUGH_FOR_ANOTHER, LIKELY, PLAUSIBLE, Choice, choose
from agentlearnd.core.learning.closure import Reason, Weighed
from agentlearnd.core.learning.clues import Clues
from agentlearnd.core.learning.journal import Journal
from agentlearnd.core.learning.options import OptionVerdict, is_asked_for, verdict_on_options
from agentlearnd.core.learning.pending import Pending
from agentlearnd.core.learning.reruns import Rival, changed_line_steps, lasting, reruns
from agentlearnd.core.learning.revisions import switched_revision
from agentlearnd.core.learning.signals import kinds
from agentlearnd.core.learning.signals.circumstances import is_a_remedy, is_tied_directly
from agentlearnd.core.learning.words import share, telling_words
from agentlearnd.core.redaction import Redactor

# More than this is a piece of work, not a fix to repeat.
MAX_STEPS = 6
MAX_ATTEMPTS = 10
MAX_COMMANDS_TO_AN_OPERAND = 8


@dataclass(frozen=True, slots=True)
class Finding:
    reason: Reason
    steps: tuple[Step, ...] = ()
    weighed: tuple[Weighed, ...] = ()


def attribute(
    pending: Pending, journal: Journal, passed: Goal, session: str, root: str, redactor: Redactor
) -> Finding | None:
    """Returns None if the passing command skipped the failing work."""
    covered = pending.covered_by(passed)
    assert covered is not None
    failed, difference = covered
    if difference.typo:
        return Finding("typo")
    if _is_other_work(pending, difference):
        return None
    if fixer := _fixer_that_got_past(pending, failed):
        passed, difference = fixer
    else:
        pending, difference = _since_it_got_past(pending, failed, difference)
    if difference.typo:
        return Finding("typo")
    if difference.respelled and session not in pending.sessions:
        difference = Match(moved=difference.moved)  # Another terminal's way to start it is no answer to this one.
    verdict = verdict_on_options(difference, failed, pending.cause)
    candidates = _within_reach(pending, journal, session, redactor)
    line_changed = verdict is OptionVerdict.MENDS and bool(difference.added) and not difference.respelled
    clues = Clues(pending, candidates, session, line_changed)
    choice = choose(candidates, clues)

    has_switched = not clues.is_about_the_repository and switched_revision(pending, journal)
    if has_switched or pending.passed_elsewhere:
        choice.chosen = [change for change in choice.chosen if _outlasts_other_code(change, choice, clues)]
    if has_switched and not choice.chosen:
        return Finding("left_behind", weighed=choice.weighed())

    rival = _rival(choice)
    is_alone = verdict is OptionVerdict.MENDS_IF_ALONE and rival is Rival.NONE
    if verdict is not OptionVerdict.MENDS and not is_alone:
        if rival is Rival.NONE or (verdict is OptionVerdict.AVOIDS and difference.added):
            return None
        difference = Match(moved=difference.moved)
    changed_line = changed_line_steps(pending, difference, passed, root, rival)
    if changed_line:
        choice.chosen = _beside_a_changed_line(choice, difference, clues)
    return _finding(choice, changed_line, pending, clues)


def attempts_at(pending: Pending, journal: Journal, root: str, redactor: Redactor) -> tuple[Step, ...]:
    """What was tried before the latest failure, other spellings of the command included."""
    if pending.failures == 1:
        return ()
    changes = [change for change in journal.changes if change.order > pending.helped_until]
    before = Journal(changes, [edit for edit in journal.edits if pending.helped_until < edit.order < pending.repeated])
    candidates = [replace(change, tried=False) for change in gather(pending, before, pending.repeated, redactor)]
    # Each is weighed alone: the question is whether it was meant for this failure, not whether it was the best.
    choice = choose(candidates, Clues(pending, [], "", line_changed=False))
    steps = [change.step for change in choice.signals if choice.score(change) >= PLAUSIBLE]
    return (*steps, *reruns(pending, pending.goals[1:], root))[-MAX_ATTEMPTS:]


def _is_other_work(pending: Pending, difference: Match) -> bool:
    """An operand that a line lacked is supplied soon after. Much later, one names something else to do."""
    if difference.removed or difference.respelled or pending.own_commands_since <= MAX_COMMANDS_TO_AN_OPERAND:
        return False
    return any(word[0].isalnum() and "=" not in word for word in difference.added)


def _fixer_that_got_past(pending: Pending, failed: Goal) -> tuple[Goal, Match] | None:
    """What an option such as `--fix` did lasts, even if that run failed on the rest and the pass goes without it."""
    later = pending.got_past_with
    if later is None or rewrites_sources(failed.call) or not rewrites_sources(later.call):
        return None
    progress = match(failed, later, pending.cause)
    return (later, progress) if progress and progress.added else None


def _since_it_got_past(pending: Pending, failed: Goal, difference: Match) -> tuple[Pending, Match]:
    """Where the goal went on to another error before it passed, only what was changed by then counts."""
    progress = pending.got_past_with and match(failed, pending.got_past_with, pending.cause)
    if not progress:
        return pending, difference
    if progress.added and not progress.respelled and set(progress.added).isdisjoint(difference.added):
        # The other error came from an option that has been dropped again.
        return replace(pending, got_past=None), difference
    return pending, lasting(difference, progress)


def _within_reach(pending: Pending, journal: Journal, session: str, redactor: Redactor) -> list[Candidate]:
    def usable(until: int) -> list[Candidate]:
        found = gather(pending, journal, until, redactor)
        # One shell's variables do not reach another.
        return [change for change in found if change.effect is not Effect.SHELL or change.session == session]

    if pending.got_past is None:
        return usable(journal.order)
    provisional = usable(pending.got_past)
    recent = [candidate for candidate in provisional if not candidate.tried]
    was_edited = any(pending.repeated < edit.order < pending.got_past for edit in journal.edits)
    # The other error was a detour if all that led to it was deleting things, or has been undone.
    if all(candidate.effect is Effect.CLEAN for candidate in recent) and (recent or was_edited):
        return usable(journal.order)
    return provisional


def _outlasts_other_code(change: Candidate, choice: Choice, clues: Clues) -> bool:
    """Whether it explains a pass even though the tracked files were swapped, or are known not to be at fault."""
    if is_tied_directly(change, clues) or choice.score(change) >= ENOUGH_FOR_ANOTHER:
        return True
    is_set_up = change.effect in (Effect.INSTALL, Effect.SHELL) and clues.cause.fault is Fault.MISSING
    return is_set_up and is_a_remedy(change, clues)


def _rival(choice: Choice) -> Rival:
    if not choice.chosen:
        return Rival.NONE
    return Rival.STRONG if max(map(choice.score, choice.chosen)) >= LIKELY else Rival.WEAK


def _beside_a_changed_line(choice: Choice, difference: Match, clues: Clues) -> list[Candidate]:
    """The changed line explains the pass, so only what is firmly tied to it or to the error stays beside it."""
    added = " ".join(difference.added)
    kept = []
    for change in choice.signals:
        if change.effect is Effect.UNKNOWN or kinds.only_formats(change, clues):
            continue
        is_strong = change in choice.chosen and choice.score(change) >= LIKELY
        if is_asked_for(difference, clues.cause):
            is_strong = is_strong and is_tied_directly(change, clues)
        provides = (*change.paths, *change.footprint.packages)
        is_used_by_the_line = share(telling_words(*provides), telling_words(added)) and not change.tried
        if is_strong or is_used_by_the_line:
            kept.append(change)
    return kept


def _finding(choice: Choice, changed_line: tuple[Step, ...], pending: Pending, clues: Clues) -> Finding:
    changes, weighed = choice.with_needs(), choice.weighed()
    if len(changes) > MAX_STEPS:
        return Finding("unattributed", weighed=weighed)
    if steps := (*without_repeats([change.step for change in changes]), *changed_line):
        return Finding("fixed", steps, weighed)
    if choice.tied:
        return Finding("tie", weighed=weighed)
    if pending.got_past is not None:
        return Finding("superseded", weighed=weighed)
    for change in clues.untried:
        is_an_edit = isinstance(change.step, PatchStep) and not kinds.is_for_readers(change, clues)
        if is_an_edit or (change in choice.signals and choice.score(change) >= PLAUSIBLE):
            return Finding("unattributed", weighed=weighed)
    return Finding("flaky", weighed=weighed)
