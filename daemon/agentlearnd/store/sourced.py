"""Which variables each sourced file of a project was seen to set."""

from collections.abc import Iterable

import orjson

from agentlearnd.core.fixes.steps import RunStep
from agentlearnd.core.hints.occasion import Sourced
from agentlearnd.store.connections import Db

MAX_A_PROJECT = 1000


def add(db: Db, project: str, sourced: Sourced, variables: Iterable[str], now: float) -> None:
    step = orjson.dumps(sourced.step).decode()
    rows = [(project, variable, sourced.path, step, now) for variable in variables]
    db.executemany("INSERT OR REPLACE INTO sourced_variables VALUES (?, ?, ?, ?, ?)", rows)
    edge = "SELECT at FROM sourced_variables WHERE project = ?1 ORDER BY at DESC LIMIT 1 OFFSET ?2"
    db.execute(f"DELETE FROM sourced_variables WHERE project = ?1 AND at <= ({edge})", (project, MAX_A_PROJECT))


def setting(db: Db, project: str, variable: str) -> list[Sourced]:
    """The one that was sourced last comes first."""
    query = "SELECT step, path FROM sourced_variables WHERE project = ? AND variable = ? ORDER BY at DESC LIMIT 3"
    rows = [(orjson.loads(step), path) for step, path in db.execute(query, (project, variable))]
    return [Sourced(RunStep(command=step["command"], cwd=step["cwd"], in_shell=True), path) for step, path in rows]


def erase(db: Db, project: str, commands: Iterable[str]) -> None:
    query = "DELETE FROM sourced_variables WHERE project = ? AND json_extract(step, '$.command') = ?"
    db.executemany(query, [(project, command) for command in commands])
