"""Each hint that was given, and what came of it."""

from dataclasses import astuple, dataclass, replace
from typing import Literal

from agentlearnd.store import gotchas, state
from agentlearnd.store.database import Db

Sequel = Literal["worked", "failed", "ignored"]


@dataclass(frozen=True, slots=True, kw_only=True)
class HintRecord:
    id: int
    gotcha_id: str
    project: str
    session: str
    source: str
    command: str  # the line that failed
    cwd: str  # where it ran, relative to the root
    at: float
    sequel: Sequel | None = None


def total(db: Db) -> int:
    """Hints ever given, which is also the latest id: retention and `forget` do not lower it."""
    return int(state.get(db, "hints_given") or 0)


def add(db: Db, hint: HintRecord) -> None:
    db.execute("INSERT INTO hints VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", astuple(hint))
    state.put(db, "hints_given", str(max(hint.id, total(db))))  # Hints can be shown out of order.
    if gotcha := gotchas.get(db, hint.gotcha_id):
        gotchas.save(db, replace(gotcha, hinted=gotcha.hinted + 1))


def get(db: Db, hint_id: int) -> HintRecord | None:
    row = db.execute("SELECT * FROM hints WHERE id = ?", (hint_id,)).fetchone()
    return row and HintRecord(**row)


def latest(db: Db, project: str, gotcha_id: str | None = None) -> HintRecord | None:
    query = "SELECT * FROM hints WHERE project = ? AND ? IN (gotcha_id, '') ORDER BY id DESC LIMIT 1"
    row = db.execute(query, (project, gotcha_id or "")).fetchone()
    return row and HintRecord(**row)


def settle(db: Db, hint_id: int, sequel: Sequel, now: float) -> None:
    """Record a hint's sequel and move its gotcha's counts. Only the first word on a hint counts."""
    for (gotcha_id,) in db.execute(
        "SELECT gotcha_id FROM hints WHERE id = ? AND sequel IS NULL", (hint_id,)
    ).fetchall():
        db.execute("UPDATE hints SET sequel = ? WHERE id = ?", (sequel, hint_id))
        if gotcha := gotchas.get(db, gotcha_id):
            gotcha = replace(gotcha, **{sequel: getattr(gotcha, sequel) + 1})
            gotchas.save(db, replace(gotcha, confirmed_at=now) if sequel == "worked" else gotcha)
