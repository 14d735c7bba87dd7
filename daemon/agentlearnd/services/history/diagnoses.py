"""Fetching diagnoses by id, and recording the ones that an agent makes itself."""

from collections import Counter
from dataclasses import replace
from typing import Literal

from agentlearnd.core.errors import UserError
from agentlearnd.core.fixes.rendering import render_fix
from agentlearnd.core.fixes.slots import general_steps
from agentlearnd.core.history.patterns import AgentFailure, Mined, Pattern, normalise, pattern_fingerprint
from agentlearnd.core.learning.closure import Diagnosis
from agentlearnd.core.project import Project, digest
from agentlearnd.core.text.terminal import one_line, plain_text
from agentlearnd.services.app import App
from agentlearnd.services.privacy import Privacy
from agentlearnd.store import diagnoses, gotchas, projects
from agentlearnd.store.database import Db


def fetch(app: App, ids: list[str]) -> list[Diagnosis]:
    """All of them or an error, since a pattern mined from fewer than were asked for would mislead."""
    if repeated := [given for given, times in Counter(ids).items() if times > 1]:
        raise UserError(f"diagnosis ids must be distinct; repeated: {', '.join(repeated)}")
    found = {given: diagnoses.get(app.db.reader, given) for given in ids}
    if unknown := [given for given in ids if found[given] is None]:
        raise UserError(f"no diagnosis has the id {', '.join(unknown)}")
    return list(filter(None, found.values()))


def with_fixes(db: Db, mined: Mined) -> Mined:
    def with_fix(pattern: Pattern) -> Pattern:
        gotcha = gotchas.get(db, pattern.gotcha_id or "")
        return replace(pattern, fix=render_fix(general_steps(gotcha)), vague=gotcha.vague) if gotcha else pattern

    return replace(mined, patterns=tuple(map(with_fix, mined.patterns)))


async def record(
    app: App,
    *,
    cwd: str,
    type: AgentFailure,
    status: Literal["supported", "inconclusive"],
    root_cause: str,
    evidence: str,
    command: str,
    session: str,
) -> Diagnosis:
    """Saying the same again in one session, as a retried call does, gives the first record."""
    privacy = app.part(Privacy)
    privacy.require_rules()
    if not privacy.allows(cwd, command):
        raise UserError("nothing was recorded: learning is paused, or this directory or command is ignored")
    root_cause, evidence, command, session = (
        privacy.redactor.text(plain_text(text)).strip() for text in (root_cause, evidence, command, session)
    )
    if not root_cause:
        raise UserError("root_cause is empty")
    if status == "supported" and not evidence:
        raise UserError('a supported diagnosis needs evidence; without any, record it as "inconclusive"')
    project, now = await app.project(cwd), app.clock()
    diagnosis = Diagnosis(
        id=digest(project.id, type, status, root_cause, evidence, command, session),
        project=project.id,
        status=status,
        type=type,
        root_cause=one_line(root_cause),
        evidence=evidence,
        reason="recorded",
        fingerprint=pattern_fingerprint(type, normalise(root_cause)),
        command=command,
        session=one_line(session),
        source="agent",
        failures=1,
        failed_at=now,
        closed_at=now,
    )
    return await app.db.write(_store, project, diagnosis)


def _store(db: Db, project: Project, diagnosis: Diagnosis) -> Diagnosis:
    projects.remember(db, project, diagnosis.closed_at)
    diagnoses.add(db, diagnosis)
    return diagnoses.get(db, diagnosis.id) or diagnosis
