"""Chooses the hint for a failure."""

from dataclasses import dataclass

from agentlearnd.core.diagnosis.cause import Cause
from agentlearnd.core.hints.occasion import Offer
from agentlearnd.core.learning.changes import line_to_rerun
from agentlearnd.core.learning.merging import includes
from agentlearnd.core.learning.runs import Run
from agentlearnd.core.project import Project
from agentlearnd.services.app import App
from agentlearnd.services.hints import outcomes
from agentlearnd.services.hints.recall import occasion_of_run, offers_for
from agentlearnd.services.hints.repeats import Failure, Repeats, Unconfirmed
from agentlearnd.store import hints


@dataclass(frozen=True, slots=True)
class Hint:
    id: int
    offer: Offer
    is_alternative: bool


class Hinter:
    def __init__(self, app: App) -> None:
        self._app = app
        self._repeats = app.part(Repeats)
        self.given = 0
        self._read_total()
        app.db.on_reopen.append(self._read_total)

    def hint(self, project: Project, run: Run, cause: Cause) -> Hint | None:
        """While a session can still see a hint, the next fix comes only once that one was followed."""
        occasion = occasion_of_run(self._app, project, run, cause)
        failure = (project.root, cause.fingerprint)
        in_sight = self._repeats.in_sight(run.session, failure, run.at)
        if in_sight and not includes(occasion.tried, in_sight[-1]):
            return None
        said = self._repeats.said(run.session, failure)
        is_alternative = any(includes(occasion.tried, fix) for fix in said)
        for offer in offers_for(self._app, occasion):
            if not any(includes(fix, offer.steps) for fix in in_sight):
                return Hint(self._number(project, run, failure, offer), offer, is_alternative)
        return None

    def _read_total(self) -> None:
        self.given = max(self.given, hints.total(self._app.db.reader))

    def _number(self, project: Project, run: Run, failure: Failure, offer: Offer) -> int:
        """The hint is stored, and so can be judged, only once it is shown."""
        self.given += 1
        goal = run.focus.goal
        record = hints.HintRecord(
            id=self.given,
            gotcha_id=offer.gotcha.id,
            project=project.id,
            session=run.session,
            source=run.source,
            command=line_to_rerun(goal),
            cwd=goal.inside,
            at=run.at,
        )

        async def store() -> None:
            await self._app.db.write(outcomes.shown, project, record, offer)

        unconfirmed = Unconfirmed(failure, offer.steps, run.at, on_shown=lambda: self._app.spawn(store()))
        self._repeats.offer(run.session, record.id, unconfirmed)
        return record.id
