"""The immutable record of each closed failure."""

from collections.abc import Iterable
from dataclasses import astuple
from hashlib import sha256
from typing import Any

from agentlearnd.core.learning.closure import Diagnosis
from agentlearnd.store.database import Db


def _select(db: Db, clause: str, values: Iterable[object]) -> list[Diagnosis]:
    rows = db.execute(f"SELECT * FROM diagnoses {clause}", (*values,))
    return [Diagnosis(**{**row, "hinted": bool(row["hinted"])}) for row in rows]


def add(db: Db, diagnosis: Diagnosis) -> None:
    values = astuple(diagnosis)
    db.execute(f"INSERT OR IGNORE INTO diagnoses VALUES ({', '.join('?' * len(values))})", values)


def get(db: Db, diagnosis_id: str) -> Diagnosis | None:
    return next(iter(_select(db, "WHERE id = ?", [diagnosis_id])), None)


def with_prefix(db: Db, prefix: str) -> list[Diagnosis]:
    return _select(db, "WHERE id >= ? AND id < ? ORDER BY id LIMIT 5", [prefix, prefix + "\uffff"])


def erase(db: Db, diagnosis_id: str, project: str, fingerprint: str) -> None:
    """With the other records of the same failure that taught nothing, and the hints that it got."""
    chosen = "FROM diagnoses WHERE id = ?1 OR (project = ?2 AND fingerprint = ?3 AND gotcha_id IS NULL)"
    values = (diagnosis_id, project, fingerprint)
    db.execute(
        f"DELETE FROM hints WHERE project = ?2 AND (session, command) IN (SELECT session, command {chosen})", values
    )
    db.execute(f"DELETE {chosen}", values)


def of_project(db: Db, project: str, limit: int = -1, offset: int = 0) -> list[Diagnosis]:
    """The latest failure first."""
    return _select(db, "WHERE project = ? ORDER BY failed_at DESC, id LIMIT ? OFFSET ?", [project, limit, offset])


def latest(db: Db, project: str, *, fingerprint: str = "", session: str = "") -> Diagnosis | None:
    clause = "WHERE project = ? AND ? IN (fingerprint, '') AND ? IN (session, '') ORDER BY failed_at DESC, id LIMIT 1"
    return next(iter(_select(db, clause, [project, fingerprint, session])), None)


def unfixed(db: Db, project: str, limit: int) -> list[dict[str, Any]]:
    """Flaky and never-fixed failures, the most frequent first."""
    query = """SELECT id, root_cause AS error, command, reason, count(*) AS times, sum(failures) AS failures,
            max(failed_at) AS last_at
        FROM diagnoses WHERE project = ? AND reason IN ('flaky', 'never_fixed')
        GROUP BY fingerprint, reason ORDER BY times DESC, last_at DESC LIMIT ?"""
    return [dict(row) for row in db.execute(query, (project, limit))]


def times_flaky(db: Db, project: str, fingerprint: str) -> int:
    """How often this failure has passed with nothing changed."""
    query = "SELECT count(*) FROM diagnoses WHERE project = ? AND fingerprint = ? AND reason = 'flaky'"
    return int(db.execute(query, (project, fingerprint)).fetchone()[0])


def add_fluke(db: Db, diagnosis_id: str) -> None:
    db.execute("INSERT OR IGNORE INTO flukes VALUES (?)", (diagnosis_id,))


def count_flukes(db: Db, project: str, fingerprint: str) -> int:
    """Those of `times_flaky` that leave no doubt."""
    query = """SELECT count(*) FROM diagnoses JOIN flukes ON diagnosis = id
        WHERE project = ? AND fingerprint = ? AND reason = 'flaky'"""
    return int(db.execute(query, (project, fingerprint)).fetchone()[0])


def count_once(db: Db, call_ids: Iterable[str], taught: bool, now: float) -> bool:
    """Mark failing calls as counted, and say whether they were new.

    A failure that was left open at the end of a growing transcript may still teach its lesson later.
    """
    digests = [sha256(call_id.encode()).digest()[:12] for call_id in call_ids]
    seen = "SELECT 1 FROM counted_calls WHERE digest = ? AND taught >= ?"
    is_new = not any(db.execute(seen, (digest, taught)).fetchone() for digest in digests)
    mark = """INSERT INTO counted_calls VALUES (?, ?, ?)
        ON CONFLICT (digest) DO UPDATE SET taught = max(taught, excluded.taught)"""
    db.executemany(mark, [(digest, taught, now) for digest in digests])
    return is_new
