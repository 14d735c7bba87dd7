"""How linters' findings were mended, and the rules of which no convention is wanted."""

from collections.abc import Callable
from functools import cache

import orjson
from pydantic import TypeAdapter, ValidationError

from agentlearnd.core.learning.mends import Mend
from agentlearnd.core.project import digest
from agentlearnd.store.connections import Db

MAX_A_RULE = 24


@cache
def _adapter() -> TypeAdapter[Mend]:
    return TypeAdapter(Mend)


def _parse(body: str) -> Mend | None:
    try:
        return _adapter().validate_json(body)
    except ValidationError:
        return None


def add(db: Db, project: str, mend: Mend) -> None:
    db.execute("INSERT INTO mends VALUES (?, ?, ?, ?)", (project, mend.rule, mend.at, orjson.dumps(mend).decode()))
    oldest = "SELECT rowid FROM mends WHERE project = ? AND rule = ? ORDER BY at DESC LIMIT -1 OFFSET ?"
    db.execute(f"DELETE FROM mends WHERE rowid IN ({oldest})", (project, mend.rule, MAX_A_RULE))


def of_rule(db: Db, project: str, rule: str) -> list[Mend]:
    """The latest first."""
    query = "SELECT body FROM mends WHERE project = ? AND rule = ? ORDER BY at DESC, rowid DESC"
    return [mend for (body,) in db.execute(query, (project, rule)) if (mend := _parse(body))]


def erase(db: Db, project: str, is_meant: Callable[[Mend], bool]) -> list[Mend]:
    """Returns those that went. Damaged rows go too, since nobody can tell what they hold."""
    erased = []
    for rowid, body in db.execute("SELECT rowid, body FROM mends WHERE project = ?", (project,)).fetchall():
        mend = _parse(body)
        if mend is None or is_meant(mend):
            db.execute("DELETE FROM mends WHERE rowid = ?", (rowid,))
            erased.append(mend)
    return [*filter(None, erased)]


def forget_rule(db: Db, project: str, rule: str) -> None:
    db.execute("DELETE FROM mends WHERE project = ? AND rule = ?", (project, rule))
    db.execute("INSERT OR IGNORE INTO forgotten_rules VALUES (?, ?)", (project, digest(rule)))


def is_forgotten(db: Db, project: str, rule: str) -> bool:
    query = "SELECT 1 FROM forgotten_rules WHERE project = ? AND rule = ?"
    return db.execute(query, (project, digest(rule))).fetchone() is not None
