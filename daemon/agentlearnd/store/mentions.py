"""Takes forgotten words out of what is kept of agents' sessions in a project."""

import orjson

from agentlearnd.core.gotchas.mentions import FORGOTTEN, Mentions
from agentlearnd.store.database import Db

_OF_PROJECT = "project = ?"
_OF_ITS_SESSIONS = "session IN (SELECT id FROM agent_sessions WHERE project = ?)"
_JSON = (("mined_sessions", "digest"), ("analyses", "result"))
# What an agent has yet to be told, or to be answered on, must stay whole.
_TEXT = (
    ("agent_output", "text", _OF_ITS_SESSIONS),
    ("agent_decisions", "prompt", f"{_OF_ITS_SESSIONS} AND state != 'open'"),
    ("agent_commands", "text", f"{_OF_PROJECT} AND state NOT IN ('persisted', 'claimed', 'delivering')"),
)


def erase(db: Db, project: str, mentions: Mentions) -> None:
    def rows(table: str, columns: str, condition: str) -> list[tuple[int, str]]:
        return db.execute(f"SELECT rowid, {columns} FROM {table} WHERE {condition}", (project,)).fetchall()

    for table, column in _JSON:
        for rowid, text in rows(table, column, f"{_OF_PROJECT} AND {column} NOT NULL"):
            if (cleaned := mentions.removed_from(value := orjson.loads(text))) != value:
                db.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", (orjson.dumps(cleaned).decode(), rowid))
    for table, column, condition in _TEXT:
        found = [(FORGOTTEN, rowid) for rowid, text in rows(table, column, condition) if mentions.within(text)]
        db.executemany(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", found)
    findings = rows("findings", "subject || ' ' || detail || ' ' || fix", _OF_PROJECT)
    db.executemany("DELETE FROM findings WHERE rowid = ?", [(n,) for n, text in findings if mentions.within(text)])
