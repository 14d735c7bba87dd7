"""What a command leaves behind that bears on later hints, whether or not any error is pending."""

from collections.abc import Sequence
from contextlib import suppress

from agentlearnd.core.commands import Effect, Line
from agentlearnd.core.events import CommandFinished, Verdict
from agentlearnd.core.fixes.paths import paths_needed
from agentlearnd.core.fixes.steps import RunStep
from agentlearnd.core.hints.occasion import Sourced
from agentlearnd.core.hints.warnings import keys_at_risk, would_meet
from agentlearnd.core.learning.changes import changes_of
from agentlearnd.core.learning.runs import Run
from agentlearnd.core.project import Project
from agentlearnd.services.app import App
from agentlearnd.services.hints import outcomes
from agentlearnd.services.hints.shells import Shells
from agentlearnd.services.privacy import Privacy
from agentlearnd.services.recent import Recent
from agentlearnd.services.recipe.groundwork import Groundwork
from agentlearnd.services.recipe.trail import Trail
from agentlearnd.store import gotchas, projects, sourced
from agentlearnd.store.database import Db, StorageError
from agentlearnd.workspace.identity import identify

MAX_LINES = 256


class Aftermath:
    def __init__(self, app: App) -> None:
        self._app = app
        self._shells = app.part(Shells)
        # By a line's hash: the count of writes at which no gotcha was about it. It spares most passes a query.
        self._not_at_risk: Recent[int, int] = Recent(MAX_LINES)

    async def note_command(self, event: CommandFinished, line: Line, *, has_passed: bool) -> None:
        self._shells.note_command(event)
        if has_passed:
            await self.note_set_up(event, line, [Verdict.PASSED] * len(line.calls))
        if has_passed:
            with suppress(StorageError):
                await self._end_warnings(event, line)

    async def note_set_up(self, event: CommandFinished, line: Line, verdicts: Sequence[Verdict]) -> None:
        """`verdicts` are those of the line's calls, as far as they ran."""
        self._app.part(Trail).note(event, line, verdicts)
        if event.exit_code == 0 and Verdict.FAILED not in verdicts:
            await self._app.part(Groundwork).passed(event, line)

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
        writes, command = self._app.db.writes, hash(event.command)
        if self._not_at_risk.get(command) == writes:
            return
        keys, db = keys_at_risk(line), self._app.db.reader
        if not gotchas.has_any_key(db, keys):
            self._not_at_risk[command] = writes
            return
        project = identify(event.cwd).id
        found = {gotcha.id: gotcha for key in keys for gotcha in gotchas.with_key(db, project, key)}
        if needless := [gotcha for gotcha in found.values() if would_meet(gotcha, line.main)]:
            await self._app.db.write(outcomes.passed_uncorrected, needless, event.at)


def _store_sourced(db: Db, project: Project, file: Sourced, variables: list[str], now: float) -> None:
    projects.remember(db, project, now)
    sourced.add(db, project.id, file, variables, now)
