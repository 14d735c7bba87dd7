"""Chooses the hint for a failure."""

from collections.abc import Sequence
from dataclasses import dataclass

from agentlearnd.core.diagnosis.cause import Cause
from agentlearnd.core.fixes.steps import Step
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.learning.changes import line_to_rerun
from agentlearnd.core.learning.merging import includes
from agentlearnd.core.learning.runs import Run
from agentlearnd.core.project import Project
from agentlearnd.services.app import App
from agentlearnd.services.hints.recall import fixes_that_apply
from agentlearnd.services.hints.repeats import Failure, Offer, Repeats
from agentlearnd.store import hints


@dataclass(frozen=True, slots=True)
class Hint:
    id: int
    gotcha: Gotcha
    is_alternative: bool


class Hinter:
    def __init__(self, app: App) -> None:
        self._app = app
        self._repeats = app.part(Repeats)
        self.given = 0
        self._read_total()
        app.db.on_reopen.append(self._read_total)

    async def hint(self, project: Project, run: Run, cause: Cause, done: Sequence[Step]) -> Hint | None:
        """`done` is what has been tried on this failure so far. The next fix comes once the last was followed."""
        failure = (project.root, cause.fingerprint)
        in_sight = self._repeats.in_sight(run.session, failure, run.at)
        if in_sight and not includes(done, in_sight[-1]):
            return None
        spent = in_sight + [fix for fix in self._repeats.said(run.session, failure) if includes(done, fix)]
        async for gotcha in fixes_that_apply(self._app, project, cause, run.focus.goal):
            if not any(includes(fix, gotcha.steps) for fix in spent):
                return Hint(self._offer(project, run, failure, gotcha), gotcha, bool(spent))
        return None

    def _read_total(self) -> None:
        self.given = max(self.given, hints.total(self._app.db.reader))

    def _offer(self, project: Project, run: Run, failure: Failure, gotcha: Gotcha) -> int:
        """The hint is stored, and so can be judged, only once it is shown."""
        self.given += 1
        goal = run.focus.goal
        record = hints.HintRecord(
            id=self.given,
            gotcha_id=gotcha.id,
            project=project.id,
            session=run.session,
            source=run.source,
            command=line_to_rerun(goal),
            cwd=goal.inside,
            at=run.at,
        )
        offer = Offer(failure, gotcha.steps, run.at, on_shown=lambda: self._app.spawn(self._store(record)))
        self._repeats.offer(run.session, record.id, offer)
        return record.id

    async def _store(self, record: hints.HintRecord) -> None:
        await self._app.db.write(hints.add, record)
