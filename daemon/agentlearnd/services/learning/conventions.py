"""Stores mends, and keeps conventions in step with them. Each function runs through `Database.write`."""

from dataclasses import replace

from agentlearnd.core.fixes.rendering import render_diff
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.gotchas.keys import rule_key, rule_of
from agentlearnd.core.guesses.conventions import after_mend
from agentlearnd.core.learning.mends import Mend
from agentlearnd.core.project import Project
from agentlearnd.store import diagnoses, gotchas, mends, projects
from agentlearnd.store.database import Db


def record(db: Db, project: Project, mend: Mend, *, is_foreign: bool = False) -> Gotcha | None:
    """Returns the convention that was drawn or changed, if any."""
    call_ids = [f"{mend.call_id} {mend.rule} {mend.path}"] if mend.call_id else []
    if not diagnoses.count_once(db, call_ids, True, mend.at):
        return None
    projects.remember(db, project, mend.at)
    if mends.is_forgotten(db, project.id, mend.rule):
        return None
    mend = replace(mend, is_foreign=is_foreign)
    mends.add(db, project.id, mend)
    known = next(iter(_conventions(db, project.id, mend.rule)), None)
    if convention := after_mend(project.id, known, mends.of_rule(db, project.id, mend.rule), mend):
        if known is None and gotchas.get(db, convention.id):  # A person has rewritten it as a fix of their own.
            return None
        gotchas.save(db, convention)
    return convention


def forget(db: Db, project: str, fingerprint: str, gotcha: Gotcha | None) -> None:
    """A forgotten convention is not drawn again, and a forgotten failure or fix does not live on as an example."""
    if gotcha and gotcha.kind == "convention":
        mends.forget_rule(db, project, rule_of(gotcha))
        return
    diff = render_diff(gotcha.steps) if gotcha else ""

    def is_meant(mend: Mend) -> bool:
        is_in_the_fix = mend.path in diff and any(line in diff for line in mend.rewrite.after)
        return mend.failure == fingerprint or is_in_the_fix

    failures = {fingerprint, *(mend.failure for mend in mends.erase(db, project, is_meant))}
    for guess in gotchas.guesses(db):
        if guess.project == project and any(example.id in failures for example in guess.examples):
            gotchas.erase(db, guess.id)


def _conventions(db: Db, project: str, rule: str) -> list[Gotcha]:
    """A team's mirrors a file, so what this user does goes into one of their own."""
    return [gotcha for gotcha in gotchas.with_key(db, project, rule_key(rule)) if gotcha.origin != "team"]
