"""A run is one turn of a session that we started. Past a limit, the next one gets a new conversation."""

from dataclasses import dataclass
from typing import Literal

RunOutcome = Literal["completed", "interrupted", "failed"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Limits:
    max_context: int | None = None
    max_session_runs: int | None = None
    cache_window: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    id: str
    session: str
    conversation: str
    position: int  # in its conversation, from 1
    fresh: str | None = None  # the limit that made it start a new conversation
    started_at: float
    ended_at: float | None = None
    outcome: RunOutcome | None = None
    context_tokens: int | None = None  # the size of the latest request and its reply


def limit_passed(last: Run, limits: Limits, now: float) -> str | None:
    """The name of a limit that forbids going on in the conversation of `last`."""
    if limits.max_context and (last.context_tokens or 0) > limits.max_context:
        return "max_context"
    if limits.max_session_runs and last.position >= limits.max_session_runs:
        return "max_session_runs"
    if limits.cache_window and now - (last.ended_at or now) > limits.cache_window:
        return "cache_window"
    return None


def fresh_prompt(task: str, briefing: str, message: str) -> str:
    opening = "You are continuing earlier work in a new conversation. The files hold what has been done so far."
    parts = (opening, task and f"The task:\n{task}", briefing, f"The latest message:\n{message}")
    return "\n\n".join(part for part in parts if part)
