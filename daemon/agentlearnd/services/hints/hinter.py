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

MAX_CONVENTIONS_AT_ONCE = 3


@dataclass(frozen=True, slots=True)
class Hint:
    id: int
    offer: Offer
    is_alternative: bool
    further: tuple[Offer, ...] = ()  # the conventions for other rules that the same run reports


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
        offers = offers_for(self._app, occasion)
        fresh = [offer for offer in offers if not any(includes(fix, offer.steps) for fix in in_sight)]
        if not fresh:
            return None
        # An agent mends all that a run reports in one go. A prompt has room for one.
        has_room = fresh[0].gotcha.kind == "convention" and not run.is_by_a_person
        further = tuple(fresh[1:MAX_CONVENTIONS_AT_ONCE]) if has_room else ()
        return Hint(self._number(project, run, failure, fresh[0], further), fresh[0], is_alternative, further)

    def _read_total(self) -> None:
        self.given = max(self.given, hints.total(self._app.db.reader))

    def _number(self, project: Project, run: Run, failure: Failure, offer: Offer, further: tuple[Offer, ...]) -> int:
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
            for other in further:
                await self._app.db.write(outcomes.observe, other.gotcha.id, "hinted", run.at, run.session)

        unconfirmed = Unconfirmed(failure, offer.steps, run.at, on_shown=lambda: self._app.spawn(store()))
        self._repeats.offer(run.session, record.id, unconfirmed)
        return record.id
