"""What was made of the last failure."""

from typing import Any

from agentlearnd.core.fixes.rendering import render_fix
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.learning.closure import EXPLANATIONS, Diagnosis, Weighed
from agentlearnd.core.project import Project
from agentlearnd.core.text.terminal import one_line
from agentlearnd.server.methods.fix import Session
from agentlearnd.server.methods.gotchas import OfProject, project_of
from agentlearnd.server.rpc import method
from agentlearnd.services.app import App
from agentlearnd.services.gotchas.catalog import view
from agentlearnd.services.hints.current import terminal_failure
from agentlearnd.services.hints.last_failures import LastFailure
from agentlearnd.services.learning.learner import Learner
from agentlearnd.services.privacy import Privacy
from agentlearnd.store import diagnoses, gotchas, weighings

Account = dict[str, Any]


class Why(OfProject):
    session: Session | None = None  # of a hooked terminal


@method("why")
async def why(app: App, params: Why) -> Account:
    app.part(Privacy).require_rules()
    project = await project_of(app, params)
    waiting = await app.compute(True, app.part(Learner).pending, project)  # It compares the edited files.
    failure = terminal_failure(app, project, params.session) if params.session else None
    own = _of_terminal(app, project, waiting, params.session, failure) if params.session else None
    account = own or _latest(app, waiting, diagnoses.latest(app.db.reader, project.id))
    if account is None:
        return {"state": "none", "watching": app.part(Privacy).allows(params.cwd or project.root)}
    hinted = failure.gotcha_id if own and failure else None
    known = None if account.get("gotcha") else _known_fix(app, project, account["fingerprint"], hinted)
    return {
        **account,
        "elsewhere": bool(params.session) and own is None,
        "known_fix": known and view(known, app.clock(), universal=known.project != project.id),
    }


def _of_terminal(
    app: App, project: Project, waiting: list[Account], session: str, failure: LastFailure | None
) -> Account | None:
    if failure is None:
        own = [pending for pending in waiting if session in pending["sessions"]]
        return _latest(app, own, diagnoses.latest(app.db.reader, project.id, session=session))
    if failure.root != project.root:
        return None
    for pending in waiting:
        if (pending["root"], pending["fingerprint"]) == (failure.root, failure.fingerprint):
            return {"state": "pending", **pending, "command": failure.command}
    closed = diagnoses.latest(app.db.reader, project.id, fingerprint=failure.fingerprint)
    return {**_of_closed(app, closed), "command": failure.command} if closed else None


def _latest(app: App, waiting: list[Account], closed: Diagnosis | None) -> Account | None:
    if waiting and (not closed or waiting[0]["last_failed_at"] >= closed.failed_at):
        return {"state": "pending", **waiting[0]}
    return _of_closed(app, closed) if closed else None


def _of_closed(app: App, diagnosis: Diagnosis) -> Account:
    gotcha = diagnosis.gotcha_id and gotchas.get(app.db.reader, diagnosis.gotcha_id)
    explanations: dict[Any, str] = EXPLANATIONS
    return {
        "state": "learned" if diagnosis.status == "supported" else "dropped",
        "error": diagnosis.root_cause,
        "fingerprint": diagnosis.fingerprint,
        "command": diagnosis.command,
        "failures": diagnosis.failures,
        "failed_at": diagnosis.failed_at,
        "reason": diagnosis.reason,
        "explanation": explanations.get(diagnosis.reason, diagnosis.reason),
        "diagnosis": diagnosis.id,
        "gotcha": view(gotcha, app.clock()) if gotcha else None,
        "weighed": [_weighed_view(weighed) for weighed in weighings.of_diagnosis(app.db.reader, diagnosis.id)],
    }


def _weighed_view(weighed: Weighed) -> Account:
    signals = sorted(weighed.signals, key=lambda signal: -abs(signal[1]))
    return {
        "change": one_line(render_fix([weighed.step])),
        "verdict": weighed.verdict,
        "score": weighed.score,
        "signals": [{"reason": reason, "weight": weight} for reason, weight in signals],
    }


def _known_fix(app: App, project: Project, fingerprint: str, hinted_id: str | None) -> Gotcha | None:
    """The one that was hinted, or else the project's best for this very error."""
    hinted = gotchas.get(app.db.reader, hinted_id) if hinted_id else None
    stored = [gotcha for gotcha in gotchas.for_failure(app.db.reader, project.id, fingerprint) if not gotcha.vague]
    return next((gotcha for gotcha in (hinted, *stored) if gotcha and gotcha.is_live(app.clock())), None)
