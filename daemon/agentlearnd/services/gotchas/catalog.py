"""Showing gotchas, and changing them by hand."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import orjson

from agentlearnd.core.commands import Effect, parse_line
from agentlearnd.core.diagnosis import diagnose
from agentlearnd.core.diagnosis.cause import Cause
from agentlearnd.core.errors import UserError
from agentlearnd.core.fixes.rendering import render_diff, render_evidence, render_fix, render_step
from agentlearnd.core.fixes.slots import general_steps
from agentlearnd.core.fixes.steps import NoteStep, RunStep, Step
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.gotchas.upgrading import retyped
from agentlearnd.core.hints.occasion import Offer
from agentlearnd.core.hints.wording import opening_of
from agentlearnd.core.learning.lessons import gotcha_id
from agentlearnd.core.project import Project
from agentlearnd.core.text.terminal import bounded, condensed, one_line, plain_text
from agentlearnd.services.app import LIGHT_CHARS, App
from agentlearnd.services.privacy import Privacy
from agentlearnd.store import gotchas, projects
from agentlearnd.store.database import Db


def view(gotcha: Gotcha, now: float, *, universal: bool = False) -> dict[str, Any]:
    """The Gotcha of the socket's replies."""
    return {
        **orjson.loads(orjson.dumps(gotcha)),
        "fix": one_line(render_fix(general_steps(gotcha))),
        "basis": gotcha.basis,
        "opening": opening_of(gotcha, universal=universal),
        "confidence": round(gotcha.confidence(now), 3),
        "archived": not gotcha.is_live(now),
        "diff": plain_text(render_diff(gotcha.steps)),
        "track_record": render_evidence(gotcha),
        "tried": [one_line(render_step(step)) for step in gotcha.attempts],
        "universal": universal,
    }


def view_of_offer(offer: Offer, now: float, *, universal: bool = False) -> dict[str, Any]:
    """A hint: its `fix` is what to do here and now."""
    return view(offer.fitted, now, universal=universal)


def find(app: App, id_or_prefix: str) -> Gotcha:
    wanted = id_or_prefix.strip().lower()
    found = gotchas.with_prefix(app.db.reader, wanted) if wanted else []
    if not found:
        raise UserError(f"no gotcha has the id {one_line(id_or_prefix)[:40]!r}; `agentlearnd list` shows them")
    if len(found) > 1 and found[0].id != wanted:
        raise UserError(f"{wanted!r} is the start of several ids: {', '.join(gotcha.id for gotcha in found)}")
    return found[0]


async def cause_of(app: App, project: Project, text: str) -> Cause | None:
    """Of an error that someone pasted."""
    redactor = app.part(Privacy).redactor
    return await app.compute(
        len(text) > LIGHT_CHARS,
        lambda: diagnose(bounded(plain_text(condensed(text))), root=project.root, redactor=redactor),
    )


def written_steps(app: App, advice: str | None, commands: Sequence[str]) -> tuple[Step, ...]:
    redact = app.part(Privacy).redactor.text
    lines = [redact(plain_text(command)).strip() for command in commands]
    steps: list[Step] = [
        RunStep(command=line, in_shell=parse_line(line).main.effect is Effect.SHELL, guards_kept=True)
        for line in lines
        if line
    ]
    if advice and (text := one_line(redact(plain_text(advice)))):
        steps.append(NoteStep(text=text))
    if not steps:
        raise UserError("the fix is empty")
    return tuple(steps)


async def add(app: App, project: Project, error: str, steps: tuple[Step, ...], **fields: Any) -> Gotcha:
    """Adding the same one twice changes only the given `fields`."""
    cause, now = await cause_of(app, project, error), app.clock()
    if cause is None:
        raise UserError("the error is empty")
    new = Gotcha(
        id=gotcha_id(project.id, cause.fingerprint, "", steps),
        project=project.id,
        fingerprint=cause.fingerprint,
        error=cause.error,
        evidence=cause.evidence,
        steps=steps,
        category=cause.category,
        severity=cause.severity,
        origin=fields.pop("origin"),
        occurrences=0,
        edited=True,
        created_at=now,
        confirmed_at=now,
    )

    def store(db: Db) -> Gotcha:
        projects.remember(db, project, now)
        gotcha = replace(gotchas.get(db, new.id) or retyped(new), **fields)
        gotchas.save(db, gotcha)
        return gotcha

    return await app.db.write(store)


async def edit(app: App, id_or_prefix: str, **fields: Any) -> Gotcha:
    found, now = find(app, id_or_prefix), app.clock()
    if "error" in fields:
        cause = await cause_of(app, Project(id=found.project, name="", root=""), fields["error"])
        if cause is None:
            raise UserError("the error is empty")
        fields |= {"error": cause.error, "fingerprint": cause.fingerprint, "evidence": cause.evidence, "vague": False}
    if "steps" in fields:  # What the old fix did says nothing of the new one.
        fields |= {"edited": True, "failed": 0, "ignored": 0, "worked": 0, "occurrences": 0, "confirmed_at": now}
        fields |= {"observations": (), "slots": (), "kind": "fix", "scope": "project", "archives_at": None}
    if fields.get("archived") is False and not found.is_live(now):
        fields = {"expires_at": None, "archives_at": None, "failed": 0, "ignored": 0, "confirmed_at": now} | fields
    if fields.get("archived") is False:
        fields["observations"] = ()  # They may have silenced it.

    def store(db: Db) -> Gotcha:
        gotcha = replace(gotchas.get(db, found.id) or found, **fields)
        if "error" in fields:
            gotcha = retyped(gotcha)
        gotchas.save(db, gotcha)
        return gotcha

    return await app.db.write(store)
