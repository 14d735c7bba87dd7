"""How the changes before a pass were weighed, kept beside its diagnosis."""

from collections.abc import Sequence
from functools import cache

import orjson
from pydantic import TypeAdapter, ValidationError

from agentlearnd.core.learning.closure import Weighed
from agentlearnd.store.connections import Db


@cache
def _adapter() -> TypeAdapter[list[Weighed]]:
    return TypeAdapter(list[Weighed])


def add(db: Db, diagnosis_id: str, weighed: Sequence[Weighed]) -> None:
    if weighed:
        db.execute("INSERT OR REPLACE INTO weighings VALUES (?, ?)", (diagnosis_id, orjson.dumps(weighed).decode()))


def of_diagnosis(db: Db, diagnosis_id: str) -> list[Weighed]:
    row = db.execute("SELECT body FROM weighings WHERE diagnosis = ?", (diagnosis_id,)).fetchone()
    try:
        return _adapter().validate_json(row[0]) if row else []
    except ValidationError:  # A damaged row explains nothing, and costs nothing else.
        return []


def of_last_tie(db: Db, project: str, fingerprint: str) -> list[Weighed]:
    query = """SELECT id FROM diagnoses WHERE project = ? AND fingerprint = ? AND reason = 'tie'
        ORDER BY closed_at DESC LIMIT 1"""
    row = db.execute(query, (project, fingerprint)).fetchone()
    return of_diagnosis(db, row[0]) if row else []
