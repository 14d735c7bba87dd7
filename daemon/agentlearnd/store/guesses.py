"""Keeps guesses and the gotchas that they were drawn from in step, when one of them is forgotten."""

from dataclasses import replace

from agentlearnd.core.fixes.steps import RunStep
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.store import gotchas, sourced
from agentlearnd.store.connections import Db


def forget_kin(db: Db, forgotten: Gotcha) -> None:
    """A forgotten guess must not be drawn again, and a forgotten fix must not live on as a guess's example."""
    for example in forgotten.examples:
        if source := gotchas.get(db, example.id):
            gotchas.save(db, replace(source, generalises=False))
    for guess in gotchas.guesses(db):
        if any(example.id == forgotten.id for example in guess.examples):
            gotchas.erase(db, guess.id)
    sourced.erase(db, forgotten.project, [step.command for step in forgotten.steps if isinstance(step, RunStep)])
