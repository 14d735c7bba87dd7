"""What went wrong in each mined session, and the corrections that follow from it."""

from collections.abc import Iterable
from typing import Any

from agentlearnd.core.fixes.rendering import render_fix
from agentlearnd.core.history import corrections
from agentlearnd.core.history.corrections import RECURS_FROM, REMOVE_FROM, Finding, Recurrence
from agentlearnd.store import gotchas
from agentlearnd.store.database import Db

MAX_SUBJECTS = 500


def add(db: Db, findings: Iterable[Finding]) -> None:
    """Each goes to its session's project."""
    insert = "INSERT OR IGNORE INTO findings SELECT project, ?, ?, id, ?, ?, ?, ?, ? FROM mined_sessions WHERE id = ?"
    db.executemany(
        insert, [(f.type, f.subject, f.origin, f.times, f.amount, f.detail, f.fix, f.session) for f in findings]
    )


def recurring(db: Db, project: str) -> list[str]:
    """Advice from the corrections that recur, best first. Captured text in it is already quoted."""
    return corrections.advice(_recurrences(db, project, RECURS_FROM))


def overview(db: Db, project: str) -> dict[str, Any]:
    recurrences = _recurrences(db, project, 1)
    return {
        "corrections": corrections.corrections(recurrences),
        "advice": corrections.advice(recurrences),
        "failure_types": corrections.failure_types(recurrences),
        "remove": [*_unhelpful_hints(db, project), *corrections.unused_context(recurrences)],
    }


def _recurrences(db: Db, project: str, min_sessions: int) -> list[Recurrence]:
    # Beside a lone max(), SQLite takes a bare column from the row that has it: here the fullest, latest wording.
    query = """SELECT type, subject, sessions, times, amount, detail, fix FROM (
            SELECT type, subject, detail, fix, max((fix != '') * 1e15 + (detail != '') * 1e14 + rowid)
            FROM findings WHERE project = :project GROUP BY type, subject
        ) JOIN (
            SELECT type, subject, group_concat(session, char(10)) AS sessions, count(*) AS spread,
                sum(times) AS times, max(amount) AS amount
            FROM findings WHERE project = :project GROUP BY type, subject HAVING spread >= :least
        ) USING (type, subject) ORDER BY spread DESC, times DESC LIMIT :limit"""
    rows = db.execute(query, {"project": project, "least": min_sessions, "limit": MAX_SUBJECTS})
    return [Recurrence(**{**row, "sessions": row["sessions"].split("\n")}) for row in rows]


def _unhelpful_hints(db: Db, project: str) -> list[dict[str, Any]]:
    # A hint with no sequel yet may still be followed, unless its session is one of several that did not.
    query = """SELECT gotcha_id, count(*) AS supplied FROM hints WHERE project = ? GROUP BY gotcha_id
        HAVING total(sequel = 'worked') = 0 AND max(count(sequel), count(DISTINCT session)) >= ?
        ORDER BY supplied DESC"""
    found = [
        (gotchas.get(db, gotcha_id), supplied) for gotcha_id, supplied in db.execute(query, (project, REMOVE_FROM))
    ]
    return [
        corrections.unhelpful_hint(gotcha.id, gotcha.error, render_fix(gotcha.steps), supplied)
        for gotcha, supplied in found
        if gotcha and not gotcha.worked and not gotcha.archived
    ]
