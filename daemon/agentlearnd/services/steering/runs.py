"""Transactions and reads for the runs of a session that we started."""

from dataclasses import replace

from agentlearnd.config.control import ControlSettings
from agentlearnd.core.steering.runs import Limits, Run, RunOutcome, limit_passed
from agentlearnd.core.steering.sessions import Session
from agentlearnd.services.steering import delivery, lifecycle
from agentlearnd.store import agent_runs
from agentlearnd.store.database import Db


def limits_of(db: Db, project: str, defaults: ControlSettings) -> Limits:
    """A project's own limit wins, and a 0 there means none."""
    values = defaults.model_dump(include=set(Limits.__slots__)) | agent_runs.limits(db, project)
    return Limits(**{name: value or None for name, value in values.items()})


def fresh_reason(db: Db, session: Session, defaults: ControlSettings, now: float) -> str | None:
    last = _last(db, session)
    return limit_passed(last, limits_of(db, session.project, defaults), now) if last else None


def start(db: Db, generation: int, run: Run) -> None:
    session = delivery.driven(db, run.session, generation)
    if run.conversation != session.conversation:
        session = lifecycle.change_conversation(db, session, run.conversation, run.started_at)
    last = _last(db, session)
    agent_runs.add(db, replace(run, position=last.position + 1 if last else 1))
    lifecycle.set_state(db, session.id, generation, "running", run.started_at)


def end(db: Db, session_id: str, generation: int, outcome: RunOutcome, context_tokens: int | None, now: float) -> None:
    lifecycle.set_state(db, session_id, generation, "idle", now)
    agent_runs.end(db, session_id, outcome, context_tokens, now)


def say(db: Db, session_id: str, generation: int, entry_id: str, kind: str, text: str, now: float) -> None:
    agent_runs.add_output(db, entry_id, delivery.driven(db, session_id, generation).id, kind, text, now)


def _last(db: Db, session: Session) -> Run | None:
    """The latest run of its present conversation."""
    runs = agent_runs.latest(db, session.project, session.id, 1)
    return next((run for run in runs if run.conversation == session.conversation), None)
