"""Gathers what is known of a failure's place and moment, and asks the core what to say."""

import os

from agentlearnd.core.commands import Effect
from agentlearnd.core.commands.footprint import footprint_of
from agentlearnd.core.commands.goals import Goal
from agentlearnd.core.diagnosis.cause import Cause
from agentlearnd.core.fixes.steps import Step
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.guesses.borrowing import universal_among
from agentlearnd.core.hints.occasion import Occasion, Offer
from agentlearnd.core.hints.recall import is_a_known_failure, offers
from agentlearnd.core.learning.changes import changes_of, run_step
from agentlearnd.core.learning.runs import Run, goals_of, read_line
from agentlearnd.core.project import Project, relative_to
from agentlearnd.services.app import App
from agentlearnd.services.hints.shells import Shells
from agentlearnd.services.learning.checkouts import Checkouts
from agentlearnd.services.privacy import Privacy
from agentlearnd.store import gotchas
from agentlearnd.store.known import StoredGotchas
from agentlearnd.workspace.checkout_files import CheckoutFiles

# A step that was done longer ago than this may well be needed again.
JUST_DONE_S = 600


async def bring_up_to_date(app: App, project: Project, session: str = "") -> list[str]:
    """Lets outside gotchas in, and returns any notices. Those are for a person's session alone."""
    return [notice for refresh in app.before_recall if (notice := await refresh(project, session))]


def occasion_of_text(app: App, project: Project, cause: Cause, goal: Goal | None = None) -> Occasion:
    """For an error of which nothing else is known."""
    files = CheckoutFiles(project.root, app.part(Privacy).redactor)
    return Occasion(project=project.id, cause=cause, files=files, now=app.clock(), goal=goal)


def occasion_of_run(app: App, project: Project, run: Run, cause: Cause) -> Occasion:
    redactor, shell, goal = app.part(Privacy).redactor, app.part(Shells).of(run.session), run.focus.goal
    on_the_line = [
        change.step for part in run.parts[:-1] for change in changes_of(part.goal, run, project.root, redactor)
    ]
    return Occasion(
        project=project.id,
        cause=cause,
        files=CheckoutFiles(project.root, redactor),
        now=app.clock(),
        session=run.session,
        goal=goal,
        variables=shell.variables,
        in_effect=[*shell.in_effect(project.root), *on_the_line],
        tried=[*_tried_on(app, project, run, cause), *_just_done(app, project, run), *on_the_line],
    )


def offers_for(app: App, occasion: Occasion) -> list[Offer]:
    return offers(occasion, _known(app, occasion))


def has_a_known_fix(app: App, project: Project, cause: Cause) -> bool:
    occasion = occasion_of_text(app, project, cause)
    return is_a_known_failure(occasion, _known(app, occasion))


async def universal_gotchas(app: App, project: Project) -> list[Gotcha]:
    """Those on offer here: for failures that the project has no gotcha of its own for."""
    if not app.settings.learning.universal:
        return []
    shared = await app.db.query(gotchas.in_several_projects, app.clock())
    own = {gotcha.fingerprint for gotcha in shared if gotcha.project == project.id}
    return universal_among(gotcha for gotcha in shared if gotcha.fingerprint not in own)


def _known(app: App, occasion: Occasion) -> StoredGotchas:
    return StoredGotchas(app.db.reader, occasion.project, occasion.now, borrows=app.settings.learning.universal)


def _tried_on(app: App, project: Project, run: Run, cause: Cause) -> list[Step]:
    checkout = app.part(Checkouts).get(project.root)
    pending = checkout and checkout.tracker.find(cause, run.focus.goal)
    return checkout.tracker.done_since(pending, run) if checkout and pending else []


def _just_done(app: App, project: Project, run: Run) -> list[Step]:
    """The installs that led straight to this failure, in any terminal, with no other work in between."""
    steps: list[Step] = []
    for latest in reversed(list(app.part(Shells).latest)):
        if latest.session == run.session and latest.at == run.at:
            continue  # This is the failure itself.
        cwd = latest.cwd if latest.cwd == project.root else os.path.realpath(latest.cwd)
        if relative_to(project.root, cwd) is None:
            continue
        if not latest.has_passed or not latest.command or abs(run.at - latest.at) > JUST_DONE_S:
            break
        for goal in reversed(goals_of(read_line(latest.command, app.part(Privacy).redactor), cwd, project.root)):
            footprint = footprint_of(goal.call)
            if footprint.packages or footprint.installs_declared:
                steps.append(run_step(goal, project.root))
            elif goal.call.effect is not Effect.LOOK:
                return steps
    return steps
