"""Chooses the hint for a failure, and keeps a session that is retrying from hearing it again."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field

from agentlearnd.core.diagnosis.cause import Cause
from agentlearnd.core.fixes.steps import Step
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.learning.merging import includes
from agentlearnd.core.learning.runs import Run
from agentlearnd.core.project import Project
from agentlearnd.services.app import App
from agentlearnd.services.hints.recall import fixes_that_apply
from agentlearnd.services.timekeeping import Jump
from agentlearnd.store import hints

MAX_RETRYING = 1000
# After this long without the failure, its return is no retry.
RETRY_S = 1800


@dataclass(frozen=True, slots=True)
class Hint:
    id: int
    gotcha: Gotcha
    is_alternative: bool


@dataclass(slots=True)
class _Told:
    at: float
    fixes: list[tuple[Step, ...]] = field(default_factory=list)


class Hinter:
    def __init__(self, app: App) -> None:
        self._app = app
        self.given = 0
        self._read_total()
        app.db.on_reopen.append(self._read_total)
        app.timekeeper.on_jump.append(self._follow_clock)
        # By checkout and fingerprint, and then by session.
        self._told: OrderedDict[tuple[str, str], dict[str, _Told]] = OrderedDict()

    async def hint(self, project: Project, run: Run, cause: Cause, done: Sequence[Step]) -> Hint | None:
        """`done` is what has been tried on this failure so far. The next fix comes once the last was followed."""
        key = (project.root, cause.fingerprint)
        told = self._told.get(key, {}).get(run.session)
        if told is None or run.at - told.at > RETRY_S:
            told = _Told(run.at)
        told.at = run.at
        if told.fixes and not includes(done, told.fixes[-1]):
            return None
        async for gotcha in fixes_that_apply(self._app, project, cause, run.focus.goal):
            if not any(includes(fix, gotcha.steps) for fix in told.fixes):
                told.fixes.append(gotcha.steps)
                self._remember(key, run.session, told)
                return Hint(self._record(project, run, gotcha), gotcha, len(told.fixes) > 1)
        return None

    def closed(self, root: str, fingerprint: str, at: float) -> None:
        sessions = self._told.pop((root, fingerprint), {})
        if later := {session: told for session, told in sessions.items() if told.at > at}:
            self._told[root, fingerprint] = later

    def _read_total(self) -> None:
        self.given = max(self.given, hints.total(self._app.db.reader))

    def _follow_clock(self, jump: Jump) -> None:
        for sessions in self._told.values():
            for told in sessions.values():
                told.at += jump.seconds

    def _remember(self, key: tuple[str, str], session: str, told: _Told) -> None:
        sessions = self._told.setdefault(key, {})
        sessions[session] = told
        if len(sessions) > 20:
            del sessions[next(iter(sessions))]
        self._told.move_to_end(key)
        if len(self._told) > MAX_RETRYING:
            self._told.popitem(last=False)

    def _record(self, project: Project, run: Run, gotcha: Gotcha) -> int:
        self.given += 1
        goal = run.focus.goal
        record = hints.HintRecord(
            id=self.given,
            gotcha_id=gotcha.id,
            project=project.id,
            session=run.session,
            source=run.source,
            command=goal.call.text,
            cwd=goal.inside,
            at=run.at,
        )
        self._app.spawn(self._store(record))  # If that fails, the hint was given all the same.
        return record.id

    async def _store(self, record: hints.HintRecord) -> None:
        await self._app.db.write(hints.add, record)
