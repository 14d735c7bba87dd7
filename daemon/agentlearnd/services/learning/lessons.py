"""Stores what a closed failure leaves: its diagnosis, any lesson, and the sequels of its hints."""

from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.learning.closure import Closure, Diagnosis
from agentlearnd.core.learning.lessons import learn, sequel_of
from agentlearnd.core.project import Project, digest
from agentlearnd.store import diagnoses, gotchas, hints, projects
from agentlearnd.store.database import Db


def record(db: Db, project: Project, closure: Closure) -> Gotcha | None:
    """Run it through `Database.write`. Returns the gotcha that was learned or strengthened, if any."""
    now, is_lesson = closure.closed_at, closure.reason == "fixed"
    for hint_id in closure.hint_ids:
        hint = hints.get(db, hint_id)
        if hint and (hinted := gotchas.get(db, hint.gotcha_id)) and (sequel := sequel_of(hinted, closure)):
            hints.settle(db, hint_id, sequel, now)
    if not diagnoses.count_once(db, closure.call_ids, is_lesson, now):
        return None
    projects.remember(db, project, now)
    gotcha = None
    if closure.steps:
        gotcha = learn(project.id, gotchas.for_failure(db, project.id, closure.cause.fingerprint), closure)
        gotchas.save(db, gotcha)
    cause = closure.cause
    diagnosis = Diagnosis(
        id=digest(project.id, cause.fingerprint, closure.session, repr(closure.failed_at), closure.reason),
        project=project.id,
        status="supported" if is_lesson else "inconclusive",
        type=cause.category,
        root_cause=cause.error,
        evidence=cause.evidence,
        reason=closure.reason,
        fingerprint=cause.fingerprint,
        command=closure.command,
        session=closure.session,
        source=closure.source,
        failures=closure.failures,
        failed_at=closure.failed_at,
        closed_at=now,
        gotcha_id=gotcha.id if gotcha else None,
        hinted=bool(closure.hint_ids),
    )
    diagnoses.add(db, diagnosis)
    return gotcha
