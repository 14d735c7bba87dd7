"""The daemon's side of mining: stores what a miner in another process sends."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from agentlearnd.config.settings import Settings, describe_invalid
from agentlearnd.core.errors import UserError
from agentlearnd.core.fixes.rendering import render_fix
from agentlearnd.core.history.corrections import Finding
from agentlearnd.core.learning.closure import Closure
from agentlearnd.core.learning.mends import Mend
from agentlearnd.core.project import Project, digest
from agentlearnd.services.learning import lessons
from agentlearnd.store import corrections, projects, sessions
from agentlearnd.store.database import Db
from agentlearnd_client import __version__


@dataclass(frozen=True, slots=True)
class Batch:
    # Each with whether it is foreign: from a transcript that anyone may have written.
    closures: tuple[tuple[Project, Closure, bool], ...] = ()
    mends: tuple[tuple[Project, Mend, bool], ...] = ()
    sessions: tuple[tuple[Project, str, float, str], ...] = ()  # with its id, its end and its digest
    findings: tuple[Finding, ...] = ()
    stamps: tuple[tuple[str, str, str], ...] = ()


@cache
def _adapter() -> TypeAdapter[Batch]:
    return TypeAdapter(Batch)


def settings_stamp(settings: Settings) -> str:
    """Changes with whatever makes mining the same files give another result."""
    return digest(__version__, repr(settings.privacy), settings.history.model_dump_json(exclude={"follow", "hooked"}))


def record_batch(db: Db, encoded: str, settings: str, last: bool) -> list[dict[str, Any]]:
    """Returns the gotchas that were learned or strengthened."""
    try:
        batch = _adapter().validate_json(encoded)
    except ValidationError as error:
        raise UserError(f"not a batch: {describe_invalid(error)}") from None
    learned = {}
    for outcomes in (batch.closures, batch.mends):
        for project, closure, is_foreign in outcomes:
            if gotcha := lessons.record(db, project, closure, is_foreign=is_foreign):
                learned[gotcha.id] = project, gotcha
    for project, session, ended_at, session_digest in batch.sessions:
        if not projects.exists(db, project.id):
            projects.remember(db, project, ended_at)
        sessions.save(db, project.id, session, ended_at, session_digest)
    corrections.add(db, batch.findings)
    sessions.stamp(db, settings, batch.stamps)
    if last:
        sessions.prune(db)
    return [
        {"id": gotcha.id, "project": project.name, "error": gotcha.error, "fix": render_fix(gotcha.steps)}
        | {"occurrences": gotcha.occurrences, "scope": gotcha.scope}
        for project, gotcha in learned.values()
    ]
