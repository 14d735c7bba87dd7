"""Finds the known fixes for a failure."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import replace

from agentlearnd.core import filekinds
from agentlearnd.core.commands.goals import Goal
from agentlearnd.core.diagnosis import FINGERPRINT_PREFIX, refingerprint
from agentlearnd.core.diagnosis.cause import Cause
from agentlearnd.core.diagnosis.likeness import Account, is_same_fault
from agentlearnd.core.fixes.patches import apply_hunks
from agentlearnd.core.fixes.rendering import render_step
from agentlearnd.core.fixes.steps import DirectoryStep, PatchStep, RerunStep
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.hints.universal import universal_among
from agentlearnd.core.project import Project
from agentlearnd.core.redaction import Redactor
from agentlearnd.services.app import App
from agentlearnd.services.privacy import Privacy
from agentlearnd.store import gotchas
from agentlearnd.store.database import Db
from agentlearnd.workspace.files import read_text


async def bring_up_to_date(app: App, project: Project, session: str = "") -> list[str]:
    """Lets outside gotchas in, and returns any notices. Those are for a person's session alone."""
    return [notice for refresh in app.before_recall if (notice := await refresh(project, session))]


def known_fixes(app: App, project: Project, cause: Cause, goal: Goal | None = None) -> list[Gotcha]:
    """The project's own, best first, and then universal ones."""
    now = app.clock()
    stored = gotchas.for_failure(app.db.reader, project.id, cause.fingerprint)
    for other in cause.others:  # Which of several errors ranks first can differ from one run to the next.
        stored = stored or gotchas.for_failure(app.db.reader, project.id, other)
    if not stored and not cause.vague:
        stored = [g for g in gotchas.opening_like(app.db.reader, project.id, cause.error) if _is_alike(g, cause, goal)]
    found = [g for g in stored if g.is_live(now) and (not g.vague or _same_place(g, cause, goal))]
    if app.settings.learning.universal and not stored:
        found += universal_among(gotchas.elsewhere(app.db.reader, project.id, cause.fingerprint, now))
    return found


async def fixes_that_apply(app: App, project: Project, cause: Cause, goal: Goal | None) -> AsyncIterator[Gotcha]:
    redactor = app.part(Privacy).redactor
    for gotcha in known_fixes(app, project, cause, goal):
        if goal is not None and _already_done(gotcha, goal):
            continue
        edits = [step for step in gotcha.steps if isinstance(step, PatchStep) and filekinds.is_source(step.path)]
        has_more = len(edits) < len(gotcha.steps)
        if not edits or await asyncio.to_thread(_would_apply, project.root, edits, has_more, redactor):
            yield gotcha


async def universal_gotchas(app: App, project: Project) -> list[Gotcha]:
    """Those on offer here: for failures that the project has no gotcha of its own for."""
    if not app.settings.learning.universal:
        return []
    shared = await app.db.query(gotchas.in_several_projects, app.clock())
    own = {gotcha.fingerprint for gotcha in shared if gotcha.project == project.id}
    return universal_among(gotcha for gotcha in shared if gotcha.fingerprint not in own)


def renew_fingerprints(db: Db) -> None:
    """Recomputes those of an earlier normaliser, so that old gotchas are still found."""
    for gotcha in gotchas.with_other_version(db, FINGERPRINT_PREFIX):
        gotchas.save(db, replace(gotcha, fingerprint=refingerprint(gotcha.error, gotcha.evidence, tool=gotcha.tool)))


def _is_alike(gotcha: Gotcha, cause: Cause, goal: Goal | None) -> bool:
    # A corrected line repeats the failing one's operands, so only what it added counts.
    fix = " ".join(" ".join(step.added) if isinstance(step, RerunStep) else render_step(step) for step in gotcha.steps)
    known = Account(gotcha.error, gotcha.evidence, gotcha.command)
    return is_same_fault(known, Account(cause.error, cause.evidence, goal.call.text if goal else ""), fix)


def _same_place(gotcha: Gotcha, cause: Cause, goal: Goal | None) -> bool:
    """An error that identifies nothing by itself must come from the same goal, or be about the same file."""
    return (goal is not None and gotcha.goal == goal.key) or (bool(cause.paths) and gotcha.paths[:1] == cause.paths[:1])


def _already_done(gotcha: Gotcha, goal: Goal) -> bool:
    """Whether the fix is only a way of running the command, and the one that just failed was run that way."""
    return all(
        (isinstance(step, DirectoryStep) and step.path == goal.directory)
        or (isinstance(step, RerunStep) and step.command == goal.call.text)
        for step in gotcha.steps
    )


def _would_apply(root: str, edits: list[PatchStep], has_more: bool, redactor: Redactor) -> bool:
    """With `has_more` the fix has other steps, which may be needed though the edits are in."""
    for step in edits:
        text = read_text(f"{root}/{step.path}")
        if step.change != "edit":
            fits = has_more or (text is None) == (step.change == "create")
        else:
            text = redactor.text(text or "")
            is_in = has_more and all(hunk.after in text for hunk in step.hunks)
            fits = is_in or (bool(step.hunks) and apply_hunks(text, step.hunks) is not None)
        if not fits:
            return False
    return True
