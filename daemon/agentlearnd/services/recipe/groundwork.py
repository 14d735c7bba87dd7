"""Stores with each set-up lesson what else was done to its checkout."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace

from agentlearnd.core.commands import Effect, Line, parse_line
from agentlearnd.core.events import CommandFinished
from agentlearnd.core.fixes.steps import RunStep
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.gotchas.keys import SETS_UP
from agentlearnd.core.learning.changes import run_step
from agentlearnd.core.learning.runs import goals_of
from agentlearnd.core.project import Project, relative_to
from agentlearnd.core.recipe.groundwork import Done, with_groundwork
from agentlearnd.core.recipe.kinds import mark_of
from agentlearnd.core.recipe.lessons import is_about_set_up
from agentlearnd.services.app import App
from agentlearnd.services.privacy import Privacy
from agentlearnd.services.recent import MAX_SESSIONS, Recent
from agentlearnd.services.recipe.recipes import MAX_LESSONS
from agentlearnd.services.recipe.trail import Trail
from agentlearnd.store import gotchas
from agentlearnd.store.database import Db, StorageError
from agentlearnd.workspace.checkout_files import CheckoutFiles

# Set-up that has not led to a passing test in this time is taken to be over.
SET_UP_S = 3600


@dataclass(frozen=True, slots=True)
class _UnderWay:
    root: str
    gotcha_id: str
    at: float


class Groundwork:
    def __init__(self, app: App) -> None:
        self._app = app
        self._under_way: Recent[str, _UnderWay] = Recent(MAX_SESSIONS)  # by session

    async def learned(self, project: Project, gotcha: Gotcha, session: str) -> None:
        if not is_about_set_up(gotcha):
            return
        self._under_way.pop(session, None)
        if parse_line(gotcha.command).main.effect is not Effect.CHECK and gotcha.purpose is None:
            self._under_way[session] = _UnderWay(project.root, gotcha.id, self._app.clock())
        await self._lay(project.root, gotcha.id, session, None)

    async def passed(self, event: CommandFinished, line: Line) -> None:
        """Set-up goes on after its last failure. The first test that passes shows where it was going."""
        under_way = self._under_way.get(event.session)
        if under_way is None or line.main.effect is not Effect.CHECK or event.at - under_way.at > SET_UP_S:
            return
        cwd = os.path.realpath(event.cwd)
        goal = goals_of(line, cwd, under_way.root)[line.calls.index(line.main)]
        if goal.is_inside and relative_to(under_way.root, cwd) is not None:
            del self._under_way[event.session]
            await self._lay(under_way.root, under_way.gotcha_id, event.session, run_step(goal, under_way.root))

    async def _lay(self, root: str, gotcha_id: str, session: str, purpose: RunStep | None) -> None:
        files = CheckoutFiles(root, self._app.part(Privacy).redactor)
        trail = self._app.part(Trail).of(files)
        with suppress(StorageError):  # The lesson stands without it.
            await self._app.db.write(_store, gotcha_id, purpose, trail, session, files)


def erase_from_groundwork(db: Db, forgotten: Gotcha) -> None:
    """Other lessons may hold copies of a forgotten fix's steps."""
    marks = set(map(mark_of, forgotten.steps))
    for lesson in gotchas.with_key(db, forgotten.project, SETS_UP, limit=-1):
        kept = tuple(step for step in lesson.groundwork if mark_of(step) not in marks)
        if kept != lesson.groundwork:
            gotchas.save(db, replace(lesson, groundwork=kept))


def _store(
    db: Db, gotcha_id: str, purpose: RunStep | None, trail: list[Done], session: str, files: CheckoutFiles
) -> None:
    if known := gotchas.get(db, gotcha_id):
        lessons = gotchas.with_key(db, known.project, SETS_UP, MAX_LESSONS)
        gotcha = with_groundwork(replace(known, purpose=purpose or known.purpose), trail, session, files, lessons)
        gotchas.save(db, gotcha)
