"""What `fix` needs to know, and `wrong`. `fix` applies the steps itself, outside the daemon."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import StringConstraints

from agentlearnd.core.errors import UserError
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.project import Project
from agentlearnd.server.methods.gotchas import OfProject, project_of
from agentlearnd.server.rpc import InProject, method
from agentlearnd.services.app import App
from agentlearnd.services.gotchas.catalog import find, view, view_of_offer
from agentlearnd.services.hints import current
from agentlearnd.services.hints.last_failures import LastFailure
from agentlearnd.services.hints.outcomes import as_hinted
from agentlearnd.store import gotchas, hints
from agentlearnd.store.database import Db

Session = Annotated[str, StringConstraints(max_length=256)]


class Which(InProject):
    id: str | None = None
    session: Session | None = None  # of a hooked terminal


@method("fix_plan")
async def fix_plan(app: App, params: Which) -> dict[str, Any]:
    project = await project_of(app, OfProject(cwd=params.cwd))
    failure: LastFailure | None
    if params.id:
        gotcha = find(app, params.id)
        failure = _failure_here(app, project, params.session, gotcha)
    else:
        failure, gotcha = current.hinted_failure(app, project, params.session)
        _refuse_if_settled(app, project, failure, gotcha)
    hint = _own_hint(app, failure, gotcha) if failure else _open_hint(app, project, gotcha)
    offer, failed = as_hinted(app.db.reader, gotcha, hint), failure or hint or gotcha
    return {
        "gotcha": view_of_offer(offer, app.clock(), universal=gotcha.project != project.id),
        "is_filled": offer.is_filled,
        "root": project.root,
        "error": _error_of(app, project, failure) or gotcha.error,
        "command": failed.command,
        "cwd": failed.cwd,
        "failed_here": failure is not None,
    }


def _refuse_if_settled(app: App, project: Project, failure: LastFailure, gotcha: Gotcha) -> None:
    anyway = f"`agentlearnd fix {gotcha.id}` applies it all the same"
    if not current.is_pending(app, project, failure):
        raise UserError(f"this terminal's last failure is settled, and its fix is not needed; {anyway}")
    if not gotcha.is_live(app.clock()):
        raise UserError(f"the fix that was hinted here is no longer offered; {anyway}")
    if current.outcome_of(app, failure) is not None:
        raise UserError(f"the fix that was hinted here has been tried; {anyway}")


def _failure_here(app: App, project: Project, session: str | None, gotcha: Gotcha) -> LastFailure | None:
    """This terminal's last failure, if it is open and is the one that the gotcha is about."""
    failure = current.terminal_failure(app, project, session) if session else None
    if failure is None or not current.is_pending(app, project, failure):
        return None
    return failure if failure.gotcha_id == gotcha.id or failure.fingerprint == gotcha.fingerprint else None


def _error_of(app: App, project: Project, failure: LastFailure | None) -> str:
    """A fix may have been learned for an error in other words, or with another name in it."""
    errors = {each.cause.fingerprint: each.cause.error for each in current.pending_in(app, project)}
    return errors.get(failure.fingerprint, "") if failure else ""


def _own_hint(app: App, failure: LastFailure, gotcha: Gotcha) -> hints.HintRecord | None:
    return hints.get(app.db.reader, failure.hint_id) if failure.hint_id and failure.gotcha_id == gotcha.id else None


def _open_hint(app: App, project: Project, gotcha: Gotcha) -> hints.HintRecord | None:
    """The steps of any other were fitted to a failure that is over."""
    return next((hint for hint, _ in current.open_hints(app, project) if hint.gotcha_id == gotcha.id), None)


@method("wrong")
async def wrong(app: App, params: Which) -> dict[str, Any]:
    """Unlike `fix`, it also takes a hint that was followed in vain, or after which something else helped."""
    project = await project_of(app, OfProject(cwd=params.cwd))
    if params.id:
        gotcha = find(app, params.id)
    else:
        failure, gotcha = current.hinted_failure(app, project, params.session)
        if current.outcome_of(app, failure) == "worked":
            raise UserError(f"the last hint here worked; `agentlearnd wrong {gotcha.id}` marks it all the same")
    marked = await app.db.write(_mark_wrong, gotcha)
    return view(marked, app.clock(), universal=gotcha.project != project.id)


def _mark_wrong(db: Db, gotcha: Gotcha) -> Gotcha:
    marked = replace(gotchas.get(db, gotcha.id) or gotcha, archived=True)
    gotchas.save(db, marked)
    return marked
