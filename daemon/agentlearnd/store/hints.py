"""Each hint that was given, and what came of it."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import cache

import orjson
from pydantic import TypeAdapter

from agentlearnd.core.fixes.steps import Step
from agentlearnd.core.gotchas.gotcha import Outcome
from agentlearnd.store import state
from agentlearnd.store.database import Db


@dataclass(frozen=True, slots=True)
class Fitted:
    steps: tuple[Step, ...]
    is_filled: bool  # they hold a value from a program's output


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
    sequel: Outcome | None = None  # its outcome, under the name that exports give it


def total(db: Db) -> int:
    """Hints ever given, which is also the latest id: retention and `forget` do not lower it."""
    return int(state.get(db, "hints_given") or 0)


def add(db: Db, hint: HintRecord) -> None:
    db.execute("INSERT INTO hints VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", astuple(hint))
    state.put(db, "hints_given", str(max(hint.id, total(db))))  # Hints can be shown out of order.


def get(db: Db, hint_id: int) -> HintRecord | None:
    row = db.execute("SELECT * FROM hints WHERE id = ?", (hint_id,)).fetchone()
    return row and HintRecord(**row)


def latest(db: Db, project: str, gotcha_id: str | None = None) -> HintRecord | None:
    query = "SELECT * FROM hints WHERE project = ? AND ? IN (gotcha_id, '') ORDER BY id DESC LIMIT 1"
    row = db.execute(query, (project, gotcha_id or "")).fetchone()
    return row and HintRecord(**row)


def settle(db: Db, hint_id: int, outcome: Outcome) -> None:
    db.execute("UPDATE hints SET sequel = ? WHERE id = ?", (outcome, hint_id))


def add_steps(db: Db, hint_id: int, steps: Sequence[Step], is_filled: bool) -> None:
    db.execute("INSERT INTO hint_steps VALUES (?, ?, ?)", (hint_id, orjson.dumps(steps).decode(), is_filled))


def steps_of(db: Db, hint_id: int) -> Fitted | None:
    """Returns None when the hint said its gotcha's fix as that is stored."""
    row = db.execute("SELECT steps, is_filled FROM hint_steps WHERE hint = ?", (hint_id,)).fetchone()
    return row and Fitted(_steps_adapter().validate_json(row[0]), bool(row[1]))


@cache
def _steps_adapter() -> TypeAdapter[tuple[Step, ...]]:
    return TypeAdapter(tuple[Step, ...])
