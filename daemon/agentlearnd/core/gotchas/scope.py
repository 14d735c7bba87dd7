"""How far a gotcha reaches: no further than the failure that taught it, its project, or all of its user's."""

from collections.abc import Sequence
from dataclasses import replace

from agentlearnd.core import filekinds
from agentlearnd.core.commands import Effect, parse_line
from agentlearnd.core.diagnosis import reread
from agentlearnd.core.diagnosis.cause import Fault, Thing
from agentlearnd.core.fixes.portability import is_portable, stands_alone
from agentlearnd.core.fixes.steps import PatchStep, RerunStep, RunStep, Step
from agentlearnd.core.gotchas.gotcha import DAY, Gotcha, Scope

ONE_OFF_DAYS = 30
# The fault lies in what the user is writing, and not in what surrounds it.
OWN_WORK = (Fault.ASSERTION, Fault.CODE, Fault.STYLE)
_TOOLS_HABITS = (Fault.REPOSITORY, Fault.USAGE, Fault.DENIED)


def scoped(gotcha: Gotcha, now: float, *, is_flaky: bool = False) -> Gotcha:
    """`is_flaky`: the same failure has also passed with nothing changed."""
    scope = scope_of(gotcha, is_flaky=is_flaky)
    return replace(gotcha, scope=scope, archives_at=now + ONE_OFF_DAYS * DAY if scope == "one-off" else None)


def scope_of(gotcha: Gotcha, *, is_flaky: bool = False) -> Scope:
    if gotcha.edited:
        return "project"
    if gotcha.vague and reread(gotcha.error, gotcha.evidence).anonymous:  # No failure will ever match it.
        return "one-off"
    was_needed_again = gotcha.occurrences > 1
    if is_flaky and gotcha.fault in (Fault.ASSERTION, Fault.TRANSIENT):
        return "one-off"
    if gotcha.kind == "fix" and not was_needed_again and _is_a_piece_of_work(gotcha):
        return "one-off"
    if _is_about_the_machine(gotcha) and all(map(is_portable, gotcha.steps)):
        return "user"
    return "project"


def work_edits(steps: Sequence[Step]) -> list[PatchStep]:
    """The edits to what the user is writing, as against its settings."""
    return [step for step in steps if isinstance(step, PatchStep) and not filekinds.is_settings(step.path)]


def _is_a_piece_of_work(gotcha: Gotcha) -> bool:
    edits = work_edits(gotcha.steps)
    if any(step.change == "edit" or filekinds.is_source(step.path) for step in edits):
        return True
    if gotcha.fault not in OWN_WORK:
        return False
    return bool(edits) or any(map(_redrafts, gotcha.steps)) or all(map(_moves_the_work, gotcha.steps))


def _redrafts(step: Step) -> bool:
    """Whether a query, filter or script that was typed on the line was typed again differently."""
    return isinstance(step, RerunStep) and any(" " in word.partition(" ")[2] for word in step.removed)


def _moves_the_work(step: Step) -> bool:
    """Whether it renames or removes a source file, which is an edit by other means."""
    if not isinstance(step, RunStep):
        return False
    call = parse_line(step.command).main
    return call.effect in (Effect.FILES, Effect.EDIT) and any(map(filekinds.is_source, call.words))


def _is_about_the_machine(gotcha: Gotcha) -> bool:
    if gotcha.vague:
        return False
    if gotcha.fault is Fault.MISSING and gotcha.thing is Thing.PROGRAM:
        return True
    return gotcha.fault in _TOOLS_HABITS and stands_alone(parse_line(gotcha.command).main)
