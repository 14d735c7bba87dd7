"""`forget`: erases gotchas and failures, with every copy of their text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from agentlearnd.core.errors import UserError
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.gotchas.mentions import Mentions
from agentlearnd.core.learning.closure import Closure
from agentlearnd.core.learning.pending import pending_id
from agentlearnd.core.text.terminal import one_line
from agentlearnd.services.app import App
from agentlearnd.services.gotchas.catalog import view
from agentlearnd.services.learning import conventions
from agentlearnd.services.learning.checkout import Checkout
from agentlearnd.services.learning.checkouts import Checkouts
from agentlearnd.services.recipe.groundwork import erase_from_groundwork
from agentlearnd.services.recipe.trail import Trail
from agentlearnd.store import diagnoses, gotchas, guesses, mentions
from agentlearnd.store.database import Db


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    """Whatever an id names. A failure that taught a gotcha is named by both, and they go together."""

    id: str
    kind: Literal["gotcha", "failure"]
    error: str = "(damaged)"
    command: str = ""
    project: str = ""
    fingerprint: str = ""
    gotcha: Gotcha | None = None


async def forget(app: App, ids: Sequence[str]) -> list[dict[str, Any]]:
    """Each may be the start of an id. If one names nothing, nothing is erased."""
    await app.part(Checkouts).settle()
    records = list({record.id: record for record in (_find(app, given) for given in ids)}.values())
    for record in records:
        await _drop_pending(app, record)
        await app.db.write(_erase, record)
        if record.gotcha:
            app.part(Trail).forget(Mentions.of_gotcha(record.gotcha))
    await app.db.scrub()
    return [_view(record, app.clock()) for record in records]


def _find(app: App, given: str) -> Record:
    start = given.strip().lower()
    found = {record.id: record for record in _starting_with(app, start)} if start else {}
    if not found:
        listed = "`agentlearnd list` and `agentlearnd list --failures` show them"
        raise UserError(f"no gotcha has the id {one_line(given)[:40]!r}, and no failure; {listed}")
    if len(found) > 1 and start not in found:
        raise UserError(f"{start!r} is the start of several ids: {', '.join(sorted(found)[:5])}")
    return found.get(start) or found.popitem()[1]


def _starting_with(app: App, start: str) -> list[Record]:
    db, found = app.db.reader, []
    for gotcha_id in gotchas.ids_with_prefix(db, start):
        gotcha = gotchas.get(db, gotcha_id)
        known = {name: getattr(gotcha, name) for name in ("error", "project", "fingerprint")} if gotcha else {}
        found.append(Record(id=gotcha_id, kind="gotcha", gotcha=gotcha, **known))
    found += [
        Record(
            id=diagnosis.id,
            kind="failure",
            error=diagnosis.root_cause,
            command=diagnosis.command,
            project=diagnosis.project,
            fingerprint=diagnosis.fingerprint,
            gotcha=gotchas.get(db, diagnosis.gotcha_id or ""),
        )
        for diagnosis in diagnoses.with_prefix(db, start)
    ]
    found += [
        Record(
            id=pending_id(checkout.project.id, pending),
            kind="failure",
            error=pending.cause.error,
            command=pending.goals[0].call.text,
            project=checkout.project.id,
            fingerprint=pending.cause.fingerprint,
        )
        for checkout in app.part(Checkouts).all()
        for pending in checkout.tracker.pending
    ]
    return [record for record in found if record.id.startswith(start)]


async def _drop_pending(app: App, record: Record) -> None:
    """A gotcha may be forgotten because it is wrong, while its failure waits for the right fix: that one stays."""

    async def drop(checkout: Checkout) -> list[Closure]:
        checkout.tracker.forget(record.fingerprint)
        return []

    checkouts = app.part(Checkouts)
    for checkout in checkouts.all():
        if record.kind == "failure" and checkout.project.id == record.project:
            await checkouts.queue(checkout.project, drop)


def _erase(db: Db, record: Record) -> None:
    conventions.forget(db, record.project, record.fingerprint, record.gotcha)
    if gotcha := record.gotcha:
        mentions.erase(db, gotcha.project, Mentions.of_gotcha(gotcha))
        guesses.forget_kin(db, gotcha)
        erase_from_groundwork(db, gotcha)
        gotchas.erase(db, gotcha.id)
    if record.kind == "failure":
        mentions.erase(db, record.project, Mentions.of_failure(record.error, record.command))
        diagnoses.erase(db, record.id, record.project, record.fingerprint)
    elif gotcha is None:
        gotchas.erase(db, record.id)


def _view(record: Record, now: float) -> dict[str, Any]:
    if record.gotcha and record.kind == "gotcha":
        return view(record.gotcha, now)
    taught = record.gotcha.id if record.gotcha else None
    return {"id": record.id, "error": record.error, "command": record.command, "gotcha_id": taught}
