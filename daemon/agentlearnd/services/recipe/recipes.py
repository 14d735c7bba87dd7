"""A project's recipe, as it stands in one checkout."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from agentlearnd.core.fixes.advice import guarded, vetted
from agentlearnd.core.fixes.applying import why_by_hand
from agentlearnd.core.fixes.plan import FOREIGN
from agentlearnd.core.fixes.rendering import render_diff, render_step
from agentlearnd.core.fixes.steps import RunStep, Step
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.gotchas.keys import SETS_UP
from agentlearnd.core.hints.occasion import Offer
from agentlearnd.core.project import Project
from agentlearnd.core.recipe.kinds import mark_of
from agentlearnd.core.recipe.merging import Entry, Recipe, merge
from agentlearnd.core.recipe.states import Here, State, states_of
from agentlearnd.core.sharing.team_file import lesson_key
from agentlearnd.core.text.terminal import one_line, plain_text
from agentlearnd.services.app import App
from agentlearnd.services.privacy import Privacy
from agentlearnd.services.recipe.trail import Trail
from agentlearnd.services.sharing.team import Team
from agentlearnd.store import gotchas, team
from agentlearnd.store.database import Db
from agentlearnd.workspace.checkout_files import CheckoutFiles

MAX_LESSONS = 100
# A prompt waits while these are read.
MAX_LESSONS_FOR_A_HINT = 6


async def view(app: App, project: Project, variables: Mapping[str, str] | None) -> dict[str, Any]:
    files, now = CheckoutFiles(project.root, app.part(Privacy).redactor), app.clock()
    here = Here(files=files, variables=variables, runs=app.part(Trail).latest(files))
    shared = app.part(Team).held(project)

    def read(db: Db) -> dict[str, Any]:
        lessons = gotchas.with_key(db, project.id, SETS_UP, MAX_LESSONS)
        recipe = merge([*lessons, *_twins(db, lessons, shared, now)], files, now)
        return {"root": project.root, **_view(recipe, states_of(recipe.entries, here))}

    return await app.db.query(read)


def has_more_to_do(app: App, project: Project, offer: Offer) -> bool:
    """Whether this is a set-up failure, in a checkout that lacks more than the hinted steps."""
    if not gotchas.is_found_by(app.db.reader, offer.gotcha.id, SETS_UP):
        return False
    files = CheckoutFiles(project.root, app.part(Privacy).redactor)
    best = gotchas.with_key(app.db.reader, project.id, SETS_UP, MAX_LESSONS_FOR_A_HINT)
    others = [lesson for lesson in best if lesson.fingerprint != offer.gotcha.fingerprint]
    lessons, cloned_at = [offer.gotcha, *others], files.cloned_at()
    if not (others or offer.gotcha.groundwork) or all(_is_in_place(each, files, cloned_at) for each in lessons):
        return False
    entries = merge(lessons, files, app.clock()).entries
    here, hinted = Here(files=files, runs=app.part(Trail).latest(files)), set(map(mark_of, offer.gotcha.steps))
    for entry, state in zip(entries, states_of(entries, here), strict=True):
        is_new_here = not any(_has_worked_since(lesson, cloned_at) for lesson in entry.sources)
        if entry.mark not in hinted and (state == "todo" or (state == "unknown" and is_new_here)):
            return True
    return False


def _is_in_place(lesson: Gotcha, files: CheckoutFiles, cloned_at: float) -> bool:
    """A few stats, which spare the hints of a checkout that is set up the work of merging."""
    steps = (step for step in (*lesson.groundwork, *lesson.steps) if isinstance(step, RunStep))
    return _has_worked_since(lesson, cloned_at) and all(files.exists(path) for step in steps for path in step.leaves)


def _has_worked_since(lesson: Gotcha, moment: float) -> bool:
    return lesson.confirmed_at >= moment and (lesson.origin not in FOREIGN or lesson.worked > 0)


def _twins(db: Db, own: Sequence[Gotcha], shared: Sequence[Gotcha], now: float) -> list[Gotcha]:
    """The team's lessons that give way to the same of the user's own. Their groundwork is still needed."""
    keys = {lesson_key(lesson) for lesson in own if lesson.origin != "team" and lesson.is_live(now)}
    twins = [each for each in shared if each.groundwork and lesson_key(each) in keys]
    # With no fix and a failure of its own, it competes with no other lesson.
    kept = [each for each in twins if not team.is_declined(db, each.id)]
    return [replace(each, steps=(), command="", fingerprint=each.id) for each in kept]


def _view(recipe: Recipe, states: Sequence[State]) -> dict[str, Any]:
    steps = vetted(recipe.steps_and_purpose())
    views = [_entry_view(*each) for each in zip(recipe.entries, steps, states, strict=False)]
    purpose = None
    if recipe.purpose_source and isinstance(steps[-1], RunStep) and not why_by_hand(steps[-1]):
        purpose = _step_view(steps[-1], [recipe.purpose_source])
    return {"steps": views, "purpose": purpose}


def _entry_view(entry: Entry, step: Step, state: State) -> dict[str, Any]:
    prevents = [{"id": each.id, "error": each.error, "fingerprint": each.fingerprint} for each in entry.prevents]
    return {**_step_view(step, entry.sources), "state": state, "prevents": prevents, "by_hand": why_by_hand(step)}


def _step_view(step: Step, sources: Sequence[Gotcha]) -> dict[str, Any]:
    """A step is the user's own if any of their own lessons holds it."""
    return {
        "text": one_line(render_step(guarded(step))),
        "diff": plain_text(render_diff([step])),
        "origin": min((lesson.origin for lesson in sources), key=FOREIGN.__contains__),
        "step": step,
    }
