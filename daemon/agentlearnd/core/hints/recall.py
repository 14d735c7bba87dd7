"""Finds what to say for a failure: the fixes that were seen to end it, or else a guess."""

from agentlearnd.core.diagnosis.cause import Fault
from agentlearnd.core.diagnosis.likeness import Account, is_cut_short, is_same_fault
from agentlearnd.core.fixes.paths import is_within
from agentlearnd.core.fixes.rendering import render_step
from agentlearnd.core.fixes.steps import RerunStep, RunStep
from agentlearnd.core.gotchas.evidence import fell_short_last_time, is_silenced
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.gotchas.keys import lesser_key, subject_key
from agentlearnd.core.gotchas.scope import work_edits
from agentlearnd.core.guesses import GUESSERS
from agentlearnd.core.guesses.replacements import as_a_guess
from agentlearnd.core.hints.environments import with_activation
from agentlearnd.core.hints.fitting import State, fit, states_of
from agentlearnd.core.hints.occasion import Known, Occasion, Offer
from agentlearnd.core.tools import ecosystem_of_tool


def offers(occasion: Occasion, known: Known) -> list[Offer]:
    """Best first."""
    return [with_activation(offer, occasion, known) for offer in _seen_or_guessed(occasion, known)]


def _seen_or_guessed(occasion: Occasion, known: Known) -> list[Offer]:
    """A guess is made only when no fix that was seen applies."""
    gotchas = [gotcha for gotcha in fixes_seen(occasion, known) if _may_be_offered(gotcha, occasion)]
    fitted = [offer for gotcha in gotchas if (offer := fit(gotcha, occasion))]
    guesses = (as_a_guess(offer, occasion, known) for offer in fitted)
    if found := [offer for offer in guesses if offer and _may_be_offered(offer.gotcha, occasion)]:
        return sorted(found, key=_promise, reverse=True)
    for guesser in () if occasion.cause.anonymous else GUESSERS:
        if found := [offer for offer in guesser(occasion, known) if _may_be_offered(offer.gotcha, occasion)]:
            return found
    return []


def fixes_seen(occasion: Occasion, known: Known) -> list[Gotcha]:
    """The project's gotchas for this very fault, by the closest account of it that has any."""
    cause = occasion.cause
    if cause.anonymous:  # Only a person can say that it has one fix.
        written = [gotcha for gotcha in known.for_failure(cause.fingerprint) if _is_a_persons(gotcha)]
        return [gotcha for gotcha in written if _is_same_place(gotcha, occasion)]
    # Which of several errors ranks first can differ from one run to the next.
    for fingerprint in (cause.fingerprint, *cause.others):
        if found := [gotcha for gotcha in known.for_failure(fingerprint) if gotcha.kind == "fix"]:
            return [gotcha for gotcha in found if _is_same_place(gotcha, occasion)]
    fuller = known.with_key(lesser_key(cause.fingerprint))
    if found := [gotcha for gotcha in fuller if is_cut_short(cause, gotcha.error, gotcha.others)]:
        return found
    if cause.vague:
        return []
    found = [gotcha for gotcha in known.opening_like(cause.error) if _is_alike(gotcha, occasion)]
    if not found and (key := subject_key(cause)):
        found = [gotcha for gotcha in known.with_key(key) if _is_same_language(gotcha, occasion)]
    return [gotcha for gotcha in found if _is_same_place(gotcha, occasion)]


def is_a_known_failure(occasion: Occasion, known: Known) -> bool:
    """Whether this error has ended a run here before, and is no slip in the code that has been mended since."""
    return any(_can_recur(gotcha, occasion) for gotcha in fixes_seen(occasion, known))


def _is_a_persons(gotcha: Gotcha) -> bool:
    return gotcha.kind == "fix" and gotcha.edited and gotcha.origin != "agent"


def _can_recur(gotcha: Gotcha, occasion: Occasion) -> bool:
    """A one-off can once the very code that it edited is back."""
    edits = [step for step in work_edits(gotcha.steps) if step.change == "edit"]
    return gotcha.is_listed or (bool(edits) and set(states_of(edits, occasion)) == {State.TODO})


def _may_be_offered(gotcha: Gotcha, occasion: Occasion) -> bool:
    return gotcha.is_live(occasion.now) and not is_silenced(gotcha)


def _promise(offer: Offer) -> tuple[bool, bool, int, bool, float]:
    """What the checkout shows counts for more than a fix's record, and its latest outcome for more than its total."""
    gotcha = offer.gotcha
    return gotcha.pinned, not offer.is_carried, offer.fit, not fell_short_last_time(gotcha), gotcha.rank


def _is_alike(gotcha: Gotcha, occasion: Occasion) -> bool:
    if gotcha.kind != "fix" or not _can_recur(gotcha, occasion):
        return False
    cause, goal = occasion.cause, occasion.goal
    # A corrected line repeats the failing one's operands, so only what it added counts.
    fix = " ".join(" ".join(step.added) if isinstance(step, RerunStep) else render_step(step) for step in gotcha.steps)
    stored = Account(gotcha.error, gotcha.evidence, gotcha.command)
    return is_same_fault(stored, Account(cause.error, cause.evidence, goal.call.text if goal else ""), fix)


def _is_same_language(gotcha: Gotcha, occasion: Occasion) -> bool:
    """Python's `yaml` is not Node's."""
    was, now = ecosystem_of_tool(gotcha.tool), occasion.goal and ecosystem_of_tool(occasion.goal.call.tool)
    return gotcha.thing != "package" or was is None or now is None or was is now


def _is_same_place(gotcha: Gotcha, occasion: Occasion) -> bool:
    cause, goal = occasion.cause, occasion.goal
    if gotcha.vague:  # It identifies nothing by itself.
        is_same_goal = goal is not None and gotcha.goal == goal.key
        return is_same_goal or (bool(cause.paths) and gotcha.paths[:1] == cause.paths[:1])
    if cause.fault is not Fault.MISSING or cause.thing != "package" or goal is None:
        return True
    # Each package of a monorepo installs its own dependencies.
    folders = [step.cwd for step in gotcha.steps if isinstance(step, RunStep)]
    is_around = any(is_within(goal.inside, folder) or is_within(folder, goal.inside) for folder in folders)
    return not folders or is_around or goal.inside == gotcha.cwd
