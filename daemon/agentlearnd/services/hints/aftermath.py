"""What a command leaves behind that bears on later hints, whether or not any error is pending."""

from contextlib import suppress

from agentlearnd.core.commands import Effect, Line
from agentlearnd.core.events import CommandFinished
from agentlearnd.core.fixes.paths import paths_needed
from agentlearnd.core.fixes.steps import RunStep
from agentlearnd.core.gotchas.keys import line_key
from agentlearnd.core.hints.occasion import Sourced
from agentlearnd.core.learning.changes import changes_of
from agentlearnd.core.learning.runs import Run
from agentlearnd.core.project import Project
from agentlearnd.services.app import App
from agentlearnd.services.hints import outcomes
from agentlearnd.services.hints.shells import Shells
from agentlearnd.services.privacy import Privacy
from agentlearnd.store import gotchas, projects, sourced
from agentlearnd.store.database import Db, StorageError
from agentlearnd.workspace.identity import identify


class Aftermath:
    def __init__(self, app: App) -> None:
        self._app = app
        self._shells = app.part(Shells)

    async def note_command(self, event: CommandFinished, line: Line, *, has_passed: bool) -> None:
        self._shells.note_command(event)
        if has_passed and line.main.role == "work":
            with suppress(StorageError):
                await self._end_warnings(event, line)

    async def note_variables(self, project: Project, run: Run) -> None:
        if not run.env:
            return
        redactor = self._app.part(Privacy).redactor
        changes = [change for part in run.parts for change in changes_of(part.goal, run, project.root, redactor)]
        steps = [c.step for c in changes if c.effect is Effect.SHELL and isinstance(c.step, RunStep)]
        step = steps[0] if len(steps) == 1 else None
        self._shells.note_variables(run.session, project.root, run.env, step)
        if step and (paths := paths_needed(step)):
            names = [name for name, value in run.env.items() if value is not None]
            with suppress(StorageError):
                await self._app.db.write(_store_sourced, project, Sourced(step, paths[0]), names, run.at)

    async def _end_warnings(self, event: CommandFinished, line: Line) -> None:
        key = line_key(line.main)
        if gotchas.has_key(self._app.db.reader, key):
            correcting = gotchas.with_key(self._app.db.reader, identify(event.cwd).id, key)
            await self._app.db.write(outcomes.passed_uncorrected, correcting, event.at)


def _store_sourced(db: Db, project: Project, file: Sourced, variables: list[str], now: float) -> None:
    projects.remember(db, project, now)
    sourced.add(db, project.id, file, variables, now)
