"""Each request to the token analyst, and what came of it."""

from typing import Any

import orjson

from agentlearnd.store.database import Db

MAX_ANALYSES = 1000


def start(db: Db, project: str, session: str, now: float, seconds: float) -> int:
    insert = "INSERT INTO analyses VALUES (NULL, ?, ?, ?, ?, NULL)"
    analysis_id = db.execute(insert, (project, session, now, now + seconds)).lastrowid
    assert analysis_id is not None
    db.execute("DELETE FROM analyses WHERE id <= ?", (analysis_id - MAX_ANALYSES,))
    return analysis_id


def finish(db: Db, analysis_id: int, result: dict[str, Any]) -> None:
    db.execute("UPDATE analyses SET result = ? WHERE id = ?", (orjson.dumps(result).decode(), analysis_id))


def latest(db: Db, project: str, limit: int, now: float) -> list[dict[str, Any]]:
    query = "SELECT * FROM analyses WHERE project = ? ORDER BY id DESC LIMIT ?"
    lost = {"state": "failed", "error": "its process ended without a result"}
    return [
        {"id": row["id"], "session": row["session"], "started_at": row["started_at"]}
        | {"state": "running", "source": None, "hints": [], "limits": {}, "cost_usd": None, "error": None}
        | (orjson.loads(row["result"]) if row["result"] else lost if now > row["deadline"] else {})
        for row in db.execute(query, (project, limit))
    ]
