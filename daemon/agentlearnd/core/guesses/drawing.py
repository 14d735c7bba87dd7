"""Makes the gotcha that stands for a guess."""

from collections.abc import Sequence
from dataclasses import replace

from agentlearnd.core.fixes.rendering import render_fix
from agentlearnd.core.fixes.steps import Step
from agentlearnd.core.gotchas.evidence import is_silenced
from agentlearnd.core.gotchas.gotcha import MAX_EXAMPLES, Example, Gotcha, Kind
from agentlearnd.core.hints.occasion import Known, Occasion
from agentlearnd.core.learning.merging import fix_key
from agentlearnd.core.project import digest


def may_teach(gotcha: Gotcha, now: float) -> bool:
    """Whether a guess may be drawn from it. Not from a team's, since the guess would outlive the user's trust."""
    is_sound = gotcha.is_live(now) and not is_silenced(gotcha) and gotcha.failed < max(gotcha.occurrences, 1)
    return is_sound and gotcha.generalises and gotcha.is_listed and gotcha.origin != "team"


def examples_of(gotchas: Sequence[Gotcha]) -> tuple[Example, ...]:
    return tuple(Example(gotcha.error, render_fix(gotcha.steps), gotcha.id) for gotcha in gotchas[:MAX_EXAMPLES])


def guess_for(occasion: Occasion, known: Known, kind: Kind, steps: Sequence[Step], source: Gotcha | None) -> Gotcha:
    """The guess that these steps mend this very failure: as it is stored, or else a new one with no evidence yet."""
    cause, goal = occasion.cause, occasion.goal
    guess_id = digest(occasion.project, kind, cause.fingerprint, fix_key(steps), length=12)
    if stored := known.get(guess_id):
        return stored
    guess = Gotcha(
        id=guess_id,
        project=occasion.project,
        fingerprint=cause.fingerprint,
        error=cause.error,
        evidence=cause.evidence,
        steps=tuple(steps),
        kind=kind,
        fault=cause.fault,
        subject=cause.subject,
        thing=cause.thing,
        command=goal.call.text if goal else "",
        cwd=goal.inside if goal else ".",
        tool=goal.call.tool if goal else "",
        category=cause.category,
        severity=cause.severity,
        occurrences=0,
        created_at=occasion.now,
        confirmed_at=occasion.now,
    )
    if source is None:
        return guess
    # Someone else's steps do not become this user's own by being guessed at.
    origin = "learned" if source.origin in ("learned", "manual") else source.origin
    return replace(guess, examples=examples_of([source]), origin=origin)
