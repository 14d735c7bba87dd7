"""Keeps the history bounded, whatever the clock says. Gotchas are never touched."""

from agentlearnd.core.gotchas.gotcha import DAY
from agentlearnd.store import projects, state
from agentlearnd.store.database import Db

# Each table with its time column, and how many rows it may keep for each one that the setting allows.
_BY_COUNT = (("diagnoses", "closed_at", 1), ("hints", "at", 1), ("counted_calls", "at", 5), ("mends", "at", 1))
# Not `counted_calls`, or an old transcript that is mined again would count twice.
_BY_AGE = (
    ("diagnoses", "closed_at"),
    ("hints", "at"),
    ("mined_sessions", "ended_at"),
    ("analyses", "started_at"),
    ("mends", "at"),
)
# Ages count from the earliest of the last few days of use, so a clock that is wrong for less removes nothing.
DAYS_TO_BELIEVE = 3
MAX_EMPTY_PROJECTS = 2000


def prune(db: Db, now: float, days: float, rows: int) -> None:
    for table, column, share in _BY_COUNT:
        query = f"SELECT {column} FROM {table} ORDER BY {column} DESC LIMIT 1 OFFSET ?"
        if surplus := db.execute(query, (rows * share,)).fetchone():
            db.execute(f"DELETE FROM {table} WHERE {column} <= ?", (surplus[0],))
    if (believed := _believed_time(db, now)) is not None:
        for table, column in _BY_AGE:
            # A row that was written after a young one is not old: its clock was wrong, or it was mined just now.
            young = f"SELECT coalesce(min(rowid), 9e18) FROM {table} WHERE {column} BETWEEN :oldest AND :now"
            aged = f"DELETE FROM {table} WHERE {column} < :oldest AND rowid < ({young})"
            db.execute(aged, {"oldest": believed - days * DAY, "now": now})
    projects.drop_empty(db, MAX_EMPTY_PROJECTS)


def _believed_time(db: Db, now: float) -> float | None:
    days = [int(day) for day in (state.get(db, "days_of_use") or "").split()]
    if (today := int(now // DAY)) not in days:
        days = [*days, today][-DAYS_TO_BELIEVE:]
        state.put(db, "days_of_use", " ".join(map(str, days)))
    return min(days) * DAY if len(days) == DAYS_TO_BELIEVE else None
