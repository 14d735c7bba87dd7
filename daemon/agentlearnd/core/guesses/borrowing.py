"""Fixes from the user's other projects."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from agentlearnd.core.diagnosis.cause import Thing
from agentlearnd.core.fixes.portability import is_portable
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.gotchas.keys import example_key, subject_key
from agentlearnd.core.guesses.drawing import guess_for, may_teach
from agentlearnd.core.guesses.patterns import applied, patterns_among
from agentlearnd.core.hints.fitting import fit
from agentlearnd.core.hints.occasion import Known, Occasion, Offer
from agentlearnd.core.learning.merging import fix_key


def proven_in_two_projects(occasion: Occasion, known: Known) -> Iterator[Offer]:
    """A universal fix is no guess: it was seen to end this very failure, wherever that came up."""
    fingerprint = occasion.cause.fingerprint
    if all(gotcha.kind != "fix" for gotcha in known.for_failure(fingerprint)):
        yield from filter(None, (fit(gotcha, occasion) for gotcha in universal_among(known.elsewhere(fingerprint))))


def about_the_machine(occasion: Occasion, known: Known) -> Iterator[Offer]:
    """One success is enough for a lesson about the machine or a tool, if what it needs is here."""
    cause, goal = occasion.cause, occasion.goal
    found = known.elsewhere(cause.fingerprint, subject_key(cause), example_key(cause.shape))
    lessons = [gotcha for gotcha in found if gotcha.scope == "user" and _is_own_fix(gotcha)]
    if cause.thing is not Thing.PROGRAM:
        lessons = [gotcha for gotcha in lessons if goal and gotcha.tool == goal.call.tool]
    for gotcha in lessons:
        is_same = gotcha.fingerprint == cause.fingerprint or subject_key(gotcha) == subject_key(cause) != ""
        offer = fit(gotcha, occasion) if is_same and may_teach(gotcha, occasion.now) else None
        if offer and offer.fit >= 0:
            guess = guess_for(occasion, known, "borrowed", gotcha.steps, gotcha)
            yield replace(offer, gotcha=replace(guess, slots=gotcha.slots))
    same_shape = [gotcha for gotcha in lessons if gotcha.shape == cause.shape]
    for pattern in patterns_among(same_shape, occasion.project, occasion.now):
        if offer := applied(known.get(pattern.id) or pattern, occasion):
            yield offer


def universal_among(gotchas: Iterable[Gotcha]) -> list[Gotcha]:
    """One for each portable fix that this user saw work in two projects, with the evidence of all, best first."""
    groups = defaultdict(list)
    for gotcha in gotchas:
        if _is_own_fix(gotcha) and gotcha.is_listed and not gotcha.vague and all(map(is_portable, gotcha.steps)):
            groups[gotcha.fingerprint, fix_key(gotcha.steps)].append(gotcha)
    found = [
        replace(
            max(group, key=lambda gotcha: (gotcha.rank, gotcha.id)),
            occurrences=sum(gotcha.occurrences for gotcha in group),
            failed=sum(gotcha.failed for gotcha in group),
        )
        for group in groups.values()
        if len({gotcha.project for gotcha in group}) >= 2
    ]
    return sorted(found, key=lambda gotcha: (-gotcha.rank, gotcha.id))


def _is_own_fix(gotcha: Gotcha) -> bool:
    return gotcha.kind == "fix" and gotcha.origin in ("learned", "manual") and gotcha.occurrences > 0
