"""What a closed failure means for the gotchas: a new one, or more evidence for a known one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from agentlearnd.core.fixes.rendering import render_step
from agentlearnd.core.fixes.steps import NoteStep, Step
from agentlearnd.core.gotchas.gotcha import MAX_SESSIONS_KEPT, Gotcha
from agentlearnd.core.learning.closure import Closure
from agentlearnd.core.learning.merging import fix_key, includes, shared_steps, step_key
from agentlearnd.core.project import digest

MAX_ATTEMPTS_KEPT = 10


def gotcha_id(project: str, fingerprint: str, goal: str, steps: Sequence[Step]) -> str:
    return digest(project, fingerprint, goal, fix_key(steps), length=12)


def learn(project: str, known: Sequence[Gotcha], lesson: Closure) -> Gotcha:
    """`known` are the project's gotchas for the same failure, best first."""
    cause = lesson.cause
    # A team's gotcha mirrors a file, so what this user proves goes into one of their own.
    own = [gotcha for gotcha in known if gotcha.origin != "team" and (not gotcha.vague or gotcha.goal == lesson.goal)]
    same = max(own, key=lambda gotcha: len(shared_steps(gotcha.steps, lesson.steps)), default=None)
    if same is None or not (shared := shared_steps(same.steps, lesson.steps)):
        new_id = gotcha_id(project, cause.fingerprint, lesson.goal, lesson.steps)
        taken = any(gotcha.id == new_id for gotcha in known)  # by one whose fix has been rewritten since
        return Gotcha(
            id=digest(new_id, str(lesson.closed_at), length=12) if taken else new_id,
            project=project,
            fingerprint=cause.fingerprint,
            error=cause.error,
            evidence=cause.evidence,
            steps=lesson.steps,
            command=lesson.command,
            cwd=lesson.cwd,
            tool=lesson.tool,
            goal=lesson.goal,
            vague=cause.vague,
            attempts=lesson.attempts,
            paths=lesson.paths,
            category=cause.category,
            severity=cause.severity,
            sessions=(_anonymous(lesson.session),),
            created_at=lesson.closed_at,
            confirmed_at=lesson.closed_at,
        )
    steps = same.steps if same.edited else shared
    attempts = {step_key(step): step for step in (*same.attempts, *lesson.attempts) if not includes(steps, [step])}
    return replace(
        same,
        steps=steps,
        origin=same.origin if same.edited else "learned",
        attempts=tuple(attempts.values())[-MAX_ATTEMPTS_KEPT:],
        occurrences=same.occurrences + 1,
        sessions=tuple(dict.fromkeys((*same.sessions, _anonymous(lesson.session))))[-MAX_SESSIONS_KEPT:],
        confirmed_at=max(same.confirmed_at, lesson.closed_at),
    )


def sequel_of(hinted: Gotcha, closure: Closure) -> Literal["worked", "failed", "ignored"] | None:
    """None when it cannot be told."""
    if all(isinstance(step, NoteStep) for step in hinted.steps):
        advice = " ".join(map(render_step, hinted.steps))
        return "worked" if any(render_step(step) in advice for step in closure.steps) else None
    if shared_steps(hinted.steps, closure.steps):
        return "worked"
    if includes(closure.attempts, hinted.steps):
        return "failed"
    return "ignored" if closure.reason in ("fixed", "flaky") else None


def _anonymous(session: str) -> str:
    return digest(session, length=8)
