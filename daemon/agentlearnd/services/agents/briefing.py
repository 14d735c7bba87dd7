"""What an agent should know before it fails: the briefing, and the warning before a command."""

import os
import posixpath
from contextlib import suppress
from typing import Any

from agentlearnd.core.fixes.steps import PatchStep
from agentlearnd.core.gotchas.gotcha import DAY, Gotcha
from agentlearnd.core.hints import agent_texts
from agentlearnd.core.hints.warnings import keys_at_risk, warning_for
from agentlearnd.core.learning.runs import goals_of, read_line
from agentlearnd.core.project import relative_to
from agentlearnd.core.sharing.memory import learnings
from agentlearnd.services.app import App
from agentlearnd.services.gotchas.catalog import view
from agentlearnd.services.hints.recall import bring_up_to_date
from agentlearnd.services.privacy import Privacy
from agentlearnd.store import corrections, gotchas
from agentlearnd.store.known import StoredGotchas
from agentlearnd.workspace.checkout_files import CheckoutFiles

CANDIDATES = 100
MAX_WARNED_CHARS = 500


async def briefing(app: App, cwd: str, prompt: str = "") -> dict[str, Any]:
    """`text` is empty when nothing is proven."""
    if not app.settings.agents.briefing or not app.part(Privacy).allows(cwd):
        return {"text": ""}
    project, now = await app.project(cwd), app.clock()
    await bring_up_to_date(app, project)  # Its notices are for people, and are dropped.
    proven = learnings(await app.db.query(gotchas.of_project, project.id, now, limit=CANDIDATES, one_offs=False), now)
    here = relative_to(project.root, os.path.realpath(cwd)) or "."

    def rank(gotcha: Gotcha) -> tuple[bool, float]:
        return gotcha.pinned, gotcha.confidence(now) * _relevance(gotcha, project.root, here, prompt, now)

    ranked = [view(gotcha, now) for gotcha in sorted(proven, key=rank, reverse=True)]
    return {"text": agent_texts.briefing(ranked, await app.db.query(corrections.recurring, project.id))}


async def warning_before(app: App, cwd: str, command: str) -> Gotcha | None:
    """The proven replacement for a line that has twice failed in the same way, fitted to this line."""
    if len(command) > MAX_WARNED_CHARS:
        return None
    redactor = app.part(Privacy).redactor
    line = read_line(command, redactor)
    if not gotchas.has_any_key(app.db.reader, keys_at_risk(line)):
        return None
    project, now = await app.project(cwd), app.clock()
    await bring_up_to_date(app, project)  # A team file that has changed loses its trust here.
    goals = goals_of(line, os.path.realpath(cwd), project.root)
    known = StoredGotchas(app.db.reader, project.id, now, borrows=False)
    return warning_for(goals, project.id, known, CheckoutFiles(project.root, redactor), now)


def _relevance(gotcha: Gotcha, root: str, here: str, prompt: str, now: float) -> float:
    """A file is in play if the prompt names it, if it lies below the session's directory, or if it changed today."""
    paths = [*gotcha.paths, *(step.path for step in gotcha.steps if isinstance(step, PatchStep))][:5]
    named = any(posixpath.basename(path) in prompt for path in paths)
    nearby = here != "." and any(relative_to(here, path) for path in (gotcha.cwd, *paths))
    return 1 + named + nearby + 0.5 * any(_changed_since(f"{root}/{path}", now - DAY) for path in paths)


def _changed_since(path: str, time: float) -> bool:
    with suppress(OSError, ValueError):
        return os.lstat(path).st_mtime > time
    return False
