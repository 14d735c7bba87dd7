"""What a closed failure means for the gotchas: a new one, or more evidence for a known one."""

from collections.abc import Sequence
from dataclasses import replace

from agentlearnd.core.commands import Effect, parse_line
from agentlearnd.core.fixes.paths import paths_needed
from agentlearnd.core.fixes.slots import find_slots, with_blanks
from agentlearnd.core.fixes.steps import PatchStep, RunStep, Step
from agentlearnd.core.gotchas.evidence import observed
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.gotchas.scope import scoped
from agentlearnd.core.hints.occasion import Files
from agentlearnd.core.learning.closure import Closure
from agentlearnd.core.learning.merging import fix_key, includes, step_key
from agentlearnd.core.project import digest

MAX_ATTEMPTS_KEPT = 10


def gotcha_id(project: str, fingerprint: str, goal: str, steps: Sequence[Step]) -> str:
    return digest(project, fingerprint, goal, fix_key(steps), length=12)


def learn(project: str, known: Sequence[Gotcha], lesson: Closure, files: Files, *, is_flaky: bool) -> Gotcha:
    """`known` are the project's gotchas for the same failure, best first."""
    new = _from_lesson(project, lesson, files)
    # A team's gotcha mirrors a file, so what this user proves goes into one of their own.
    own = [gotcha for gotcha in known if gotcha.origin != "team" and gotcha.kind == "fix"]
    same = [gotcha for gotcha in own if (not gotcha.vague or gotcha.goal == lesson.goal) and _is_same_fix(gotcha, new)]
    if same:
        gotcha = _merged(min(same, key=lambda gotcha: abs(len(gotcha.steps) - len(new.steps))), new)
    elif any(gotcha.id == new.id for gotcha in known):  # Its fix has been rewritten since.
        gotcha = replace(new, id=digest(new.id, str(lesson.closed_at), length=12))
    else:
        gotcha = new
    return scoped(observed(gotcha, "fixed", lesson.closed_at, lesson.session), lesson.closed_at, is_flaky=is_flaky)


def _from_lesson(project: str, lesson: Closure, files: Files) -> Gotcha:
    cause = lesson.cause
    return Gotcha(
        id=gotcha_id(project, cause.fingerprint, lesson.goal, lesson.steps),
        project=project,
        fingerprint=cause.fingerprint,
        error=cause.error,
        evidence=cause.evidence,
        steps=tuple(_with_state(step, files) for step in lesson.steps),
        slots=find_slots(lesson.steps, cause, parse_line(lesson.command).main, files.branch()),
        fault=cause.fault,
        subject=cause.subject,
        thing=cause.thing,
        rule=cause.rule,
        shape=cause.shape,
        others=cause.others,
        command=lesson.command,
        cwd=lesson.cwd,
        tool=lesson.tool,
        goal=lesson.goal,
        vague=cause.vague,
        attempts=lesson.attempts,
        paths=lesson.paths,
        category=cause.category,
        severity=cause.severity,
        occurrences=0,
        created_at=lesson.closed_at,
        confirmed_at=lesson.closed_at,
    )


def _with_state(step: Step, files: Files) -> Step:
    """Only files that were really there when the fix worked say anything by their absence."""
    if not isinstance(step, RunStep):
        return step
    needs, leaves = (tuple(filter(files.exists, paths)) for paths in (paths_needed(step), step.leaves))
    return replace(step, needs=needs, leaves=leaves)


def _is_same_fix(known: Gotcha, new: Gotcha) -> bool:
    """Whether one holds all of the other's steps. Fixes that merely overlap are alternatives."""
    was, now = _comparable(known), _comparable(new)
    return includes(was, now) or includes(now, was)


def _comparable(gotcha: Gotcha) -> tuple[Step, ...]:
    """Another branch or file in a slot makes no other fix."""
    return with_blanks(gotcha.steps, {slot.value: slot.source for slot in gotcha.slots})


def _merged(known: Gotcha, new: Gotcha) -> Gotcha:
    attempts = {step_key(step): step for step in (*known.attempts, *new.attempts)}
    if known.edited:
        merged = known
    elif len(new.steps) == len(known.steps):
        merged = replace(new, **{name: getattr(known, name) for name in _RECORD})
    else:
        longer, shorter = sorted((known, new), key=lambda gotcha: -len(gotcha.steps))
        # A step whose effect lasts was not needed because it was done already. Any other was not needed at all.
        pairs = zip(longer.steps, _comparable(longer), strict=True)
        steps = tuple(step for step, blank in pairs if includes(_comparable(shorter), [blank]) or _lasts(step))
        merged = replace(longer, steps=steps, **{name: getattr(known, name) for name in _RECORD})
    kept = [step for step in attempts.values() if not includes(merged.steps, [step])]
    return replace(merged, attempts=tuple(kept[-MAX_ATTEMPTS_KEPT:]))


# What a gotcha keeps when its steps are brought up to date.
_RECORD = (
    "id observations occurrences sessions hinted worked failed ignored created_at confirmed_at generalises category "
    "severity pinned expires_at archived groundwork order purpose"
).split()


def _lasts(step: Step) -> bool:
    if isinstance(step, RunStep):
        effect = parse_line(step.command).main.effect
        return step.in_shell or bool(step.leaves) or effect in (Effect.INSTALL, Effect.SETUP)
    return isinstance(step, PatchStep)
