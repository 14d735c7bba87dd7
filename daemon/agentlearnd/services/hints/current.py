"""Finds the failure and the hint that someone means who names none. Call these once the project has settled."""

from dataclasses import replace

from agentlearnd.core.errors import UserError
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.learning.changes import line_to_rerun
from agentlearnd.core.learning.pending import Pending
from agentlearnd.core.project import Project
from agentlearnd.services.app import App
from agentlearnd.services.hints.last_failures import LastFailure, LastFailures
from agentlearnd.services.learning.checkouts import Checkouts
from agentlearnd.store import diagnoses, gotchas, hints

_PICK_ONE = "pick one from `agentlearnd list` and give its id"


def terminal_failure(app: App, project: Project, session: str) -> LastFailure | None:
    """It may be in another project. After a restart it is found only if it is still pending here."""
    if known := app.part(LastFailures).of(session):
        same = [each for each in pending_in(app, project) if each.cause.fingerprint == known.fingerprint]
        is_old = bool(same) and not any(
            given.id == known.hint_id for each in same for given in each.hints
        )  # It was for an earlier time.
        return replace(known, hint_id=None, gotcha_id=None) if is_old else known
    own = [pending for pending in pending_in(app, project) if session in pending.sessions]
    closed = diagnoses.latest(app.db.reader, project.id, session=session)
    if not own or (closed and closed.failed_at > own[0].last_failed_at):
        return None
    given = [hint for hint in _hints_for(app, own[0]) if hint.session == session]
    if not given and own[0].sessions != [session]:
        return None  # Which of the failing lines was this terminal's is not known.
    return _as_failure(project, own[0], given[-1] if given else None)


def hinted_failure(app: App, project: Project, session: str | None) -> tuple[LastFailure, Gotcha]:
    """This terminal's last failure, or without a `session` the project's last whose hint is open, with its hint."""
    failure = terminal_failure(app, project, session) if session else _last_open(app, project)
    if failure is None and session:
        raise UserError(f"no failure is open in this terminal; to name a fix, {_PICK_ONE}")
    if failure is None:
        raise UserError(f"no fix has been hinted in this project for a failure that is still open; {_PICK_ONE}")
    if failure.root != project.root:
        raise UserError(f"this terminal's last failure was in another project, {failure.root}")
    if failure.gotcha_id is None:
        raise UserError(f"no fix has been hinted for this terminal's last failure; {_PICK_ONE}")
    if (gotcha := gotchas.get(app.db.reader, failure.gotcha_id)) is None:
        raise UserError("the fix that was last hinted here is gone; see `agentlearnd list`")
    return failure, gotcha


def outcome_of(app: App, failure: LastFailure) -> str | None:
    """What came of its hint, if that is known."""
    hint = hints.get(app.db.reader, failure.hint_id) if failure.hint_id else None
    return hint.sequel if hint else None


def is_pending(app: App, project: Project, failure: LastFailure) -> bool:
    pending = pending_in(app, project) if failure.root == project.root else []
    return any(each.cause.fingerprint == failure.fingerprint for each in pending)


def pending_in(app: App, project: Project) -> list[Pending]:
    """Of this checkout, the latest failure first."""
    checkout = app.part(Checkouts).get(project.root)
    return sorted(checkout.tracker.pending if checkout else [], key=lambda pending: -pending.last_failed_at)


def open_hints(app: App, project: Project) -> list[tuple[hints.HintRecord, Pending]]:
    """Of this checkout, the latest first."""
    given = [(hint, pending) for pending in pending_in(app, project) for hint in _hints_for(app, pending)]
    return sorted((pair for pair in given if pair[0].sequel is None), key=lambda pair: -pair[0].id)


def _last_open(app: App, project: Project) -> LastFailure | None:
    for hint, pending in open_hints(app, project):
        if (gotcha := gotchas.get(app.db.reader, hint.gotcha_id)) and gotcha.is_live(app.clock()):
            return _as_failure(project, pending, hint)
    return None


def _hints_for(app: App, pending: Pending) -> list[hints.HintRecord]:
    return [hint for given in pending.hints if (hint := hints.get(app.db.reader, given.id))]


def _as_failure(project: Project, pending: Pending, hint: hints.HintRecord | None) -> LastFailure:
    return LastFailure(
        root=project.root,
        fingerprint=pending.cause.fingerprint,
        command=hint.command if hint else line_to_rerun(pending.goals[-1]),
        cwd=hint.cwd if hint else pending.goals[-1].inside,
        hint_id=hint.id if hint else None,
        gotcha_id=hint.gotcha_id if hint else None,
    )
