"""Gotchas, and their full-text index."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

import orjson
from pydantic import TypeAdapter, ValidationError

from agentlearnd.core.diagnosis.likeness import opening
from agentlearnd.core.fixes.rendering import render_fix
from agentlearnd.core.gotchas.gotcha import LOWEST_LISTED_RANK, Gotcha
from agentlearnd.core.gotchas.keys import keys_of
from agentlearnd.core.gotchas.search_words import search_words
from agentlearnd.store.connections import Db

MAX_SEARCH_WORDS = 20
RANKED_MATCHES = 2000
MAX_A_KEY = 8


@cache
def adapter() -> TypeAdapter[Gotcha]:
    return TypeAdapter(Gotcha)


def parse(body: str | bytes | None) -> Gotcha | None:
    """Returns None for a damaged row, which must not take the others with it."""
    try:
        return adapter().validate_json(body or "")
    except ValidationError:
        return None


def field(name: str) -> str:
    """SQL for one field of a row's body, which is NULL when the row is damaged."""
    return f"CASE WHEN json_valid(body) THEN json_extract(body, '$.{name}') END"


def _select(db: Db, clause: str, values: Iterable[object]) -> list[Gotcha]:
    rows = db.execute(f"SELECT CAST(body AS BLOB) FROM gotchas {clause}", (*values,))
    return [gotcha for (body,) in rows if (gotcha := parse(body))]


def get(db: Db, gotcha_id: str) -> Gotcha | None:
    return next(iter(_select(db, "WHERE id = ?", [gotcha_id])), None)


def with_prefix(db: Db, prefix: str) -> list[Gotcha]:
    return _select(db, "WHERE id >= ? AND id < ? ORDER BY id LIMIT 5", [prefix, prefix + "\uffff"])


def ids_with_prefix(db: Db, prefix: str) -> list[str]:
    """Those of damaged rows too."""
    rows = db.execute(
        "SELECT id FROM gotchas WHERE id >= ? AND id < ? ORDER BY id LIMIT 5", (prefix, prefix + "\uffff")
    )
    return [row[0] for row in rows]


def of_project(
    db: Db, project: str, now: float, *, limit: int = -1, offset: int = 0, archived: bool = False, one_offs: bool = True
) -> list[Gotcha]:
    """Best first, and one-offs last. With `archived`, those that are no longer offered come too."""
    clause = "INDEXED BY gotchas_by_standing WHERE project = ? AND retires_at > ? AND standing > ?"
    bounds = [-1e18 if archived else now, -1e18 if one_offs else LOWEST_LISTED_RANK]
    return _select(db, f"{clause} ORDER BY standing DESC, id LIMIT ? OFFSET ?", [project, *bounds, limit, offset])


def for_failure(db: Db, project: str, fingerprint: str) -> list[Gotcha]:
    """The alternative fixes for one failure, best first, archived ones included."""
    clause = "INDEXED BY gotchas_by_fingerprint WHERE fingerprint = ? AND project = ? ORDER BY standing DESC LIMIT 50"
    return _select(db, clause, [fingerprint, project])


def with_key(db: Db, project: str, key: str, limit: int = MAX_A_KEY) -> list[Gotcha]:
    """The best few, archived ones included."""
    numbers = "SELECT number FROM gotcha_keys WHERE key = ? AND project = ? ORDER BY standing DESC LIMIT ?"
    return _select(db, f"WHERE number IN ({numbers}) ORDER BY standing DESC", [key, project, limit])


def is_found_by(db: Db, gotcha_id: str, key: str) -> bool:
    number = "SELECT number FROM gotchas WHERE id = ?"
    query = f"SELECT 1 FROM gotcha_keys INDEXED BY gotcha_keys_by_gotcha WHERE number = ({number}) AND key = ?"
    return db.execute(query, (gotcha_id, key)).fetchone() is not None


def with_key_elsewhere(db: Db, project: str, key: str, now: float) -> list[Gotcha]:
    numbers = f"SELECT number FROM gotcha_keys WHERE key = ? AND project != ? LIMIT {MAX_A_KEY}"
    return _select(db, f"WHERE number IN ({numbers}) AND scope = 'user' AND retires_at > ?", [key, project, now])


def has_any_key(db: Db, keys: Sequence[str]) -> bool:
    """In any project."""
    marks = ", ".join("?" * len(keys))
    return db.execute(f"SELECT 1 FROM gotcha_keys WHERE key IN ({marks}) LIMIT 1", keys).fetchone() is not None


def guesses(db: Db) -> list[Gotcha]:
    return _select(db, "WHERE kind != 'fix'", [])


def without_scope(db: Db) -> list[Gotcha]:
    return _select(db, "WHERE scope IS NULL", [])


def count_one_offs(db: Db, project: str, now: float) -> int:
    """The live ones that a default list leaves out."""
    query = "SELECT count(*) FROM gotchas WHERE project = ? AND standing < ? AND retires_at > ?"
    return int(db.execute(query, (project, LOWEST_LISTED_RANK, now)).fetchone()[0])


def opening_like(db: Db, project: str, error: str) -> list[Gotcha]:
    """The best few whose error begins as this one does."""
    clause = "INDEXED BY gotchas_by_opening WHERE project = ? AND opening = ? ORDER BY standing DESC LIMIT 8"
    return _select(db, clause, [project, opening(error)])


def elsewhere(db: Db, project: str, fingerprint: str, now: float) -> list[Gotcha]:
    clause = "INDEXED BY gotchas_by_fingerprint WHERE fingerprint = ? AND project != ? AND retires_at > ? LIMIT 50"
    return _select(db, clause, [fingerprint, project, now])


def in_several_projects(db: Db, now: float) -> list[Gotcha]:
    """Live gotchas whose failure is known in more than one project. It reads a whole index."""
    shared = "SELECT fingerprint FROM gotchas GROUP BY fingerprint HAVING min(project) != max(project)"
    return _select(db, f"WHERE fingerprint IN ({shared}) AND retires_at > ? ORDER BY fingerprint", [now])


def with_other_version(db: Db, version_prefix: str) -> list[Gotcha]:
    return _select(db, "WHERE fingerprint < ? OR fingerprint > ?", [version_prefix, version_prefix + "\uffff"])


def search(db: Db, project: str | None, text: str, limit: int) -> list[Gotcha]:
    """Every word must occur, whole or as a prefix. The words are quoted, so FTS5 operators stay text."""
    words = re.findall(r"[^\W_]+", text)[:MAX_SEARCH_WORDS]
    if not words:
        return []
    query = "text: (" + " ".join(f'"{word}"*' for word in words) + ")"
    if project:
        query += f' AND project: "{project}"'
    # Ranking every match of a common word would take time in step with the database.
    matches = f"SELECT rowid FROM gotcha_text WHERE gotcha_text MATCH ? ORDER BY rowid DESC LIMIT {RANKED_MATCHES}"
    return _select(db, f"WHERE number IN ({matches}) ORDER BY standing DESC LIMIT ?", [query, limit])


def count(db: Db, project: str | None = None) -> int:
    """Archived ones included."""
    query = "SELECT coalesce(sum(total), 0) FROM gotcha_counts WHERE ? IN (project, '')"
    return int(db.execute(query, (project or "",)).fetchone()[0])


def save(db: Db, gotcha: Gotcha) -> None:
    """Insert it, or replace the one with its id."""
    delete(db, gotcha.id)
    retires_at = 0 if gotcha.archived else gotcha.retires_at
    keys = (gotcha.id, gotcha.project, gotcha.fingerprint, opening(gotcha.error))
    row = (*keys, gotcha.rank, retires_at, orjson.dumps(gotcha).decode(), gotcha.scope, gotcha.kind)
    number = db.execute("INSERT INTO gotchas VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
    found_by = [(key, gotcha.project, gotcha.rank, number) for key in keys_of(gotcha)]
    db.executemany("INSERT INTO gotcha_keys VALUES (?, ?, ?, ?)", found_by)
    meaning = search_words(gotcha.fault, gotcha.thing)
    text = "\n".join((gotcha.error, render_fix(gotcha.steps), gotcha.command, gotcha.category, meaning))
    db.execute("INSERT INTO gotcha_text (rowid, project, text) VALUES (?, ?, ?)", (number, gotcha.project, text))


def redate(db: Db, first: float, last: float, seconds: float) -> None:
    """Moves those that were confirmed while the clock ran behind, and would now seem to have faded."""
    for gotcha in _select(db, f"WHERE {field('confirmed_at')} BETWEEN ? AND ?", [first, last]):
        created_at = gotcha.created_at
        if first <= created_at <= last:
            created_at += seconds
        save(db, replace(gotcha, created_at=created_at, confirmed_at=gotcha.confirmed_at + seconds))


def delete(db: Db, gotcha_id: str) -> None:
    db.execute("DELETE FROM gotcha_text WHERE rowid = (SELECT number FROM gotchas WHERE id = ?)", (gotcha_id,))
    db.execute("DELETE FROM gotcha_keys WHERE number = (SELECT number FROM gotchas WHERE id = ?)", (gotcha_id,))
    db.execute("DELETE FROM gotchas WHERE id = ?", (gotcha_id,))


def erase(db: Db, gotcha_id: str) -> None:
    """Delete it with every copy of its text: its hints, its diagnoses and its words in the index."""
    if gotcha := get(db, gotcha_id):  # The same failure may also have closed without a lesson.
        unfixed = "DELETE FROM diagnoses WHERE project = ? AND fingerprint = ? AND gotcha_id IS NULL"
        db.execute(unfixed, (gotcha.project, gotcha.fingerprint))
    delete(db, gotcha_id)
    db.execute("DELETE FROM hints WHERE gotcha_id = ?", (gotcha_id,))
    db.execute("DELETE FROM diagnoses WHERE gotcha_id = ?", (gotcha_id,))
    db.execute("INSERT INTO gotcha_text (gotcha_text) VALUES ('optimize')")
