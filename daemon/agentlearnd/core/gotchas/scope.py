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
MAX_CORRECTED_CHARS = 300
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


def is_a_conflict(gotcha: Gotcha) -> bool:
    """A source file that was in git's way: how that was settled says nothing about the next time."""
    return gotcha.fault is Fault.REPOSITORY and gotcha.thing is Thing.FILE and filekinds.is_source(gotcha.subject)


def _is_a_piece_of_work(gotcha: Gotcha) -> bool:
    edits = work_edits(gotcha.steps)
    if any(step.change == "edit" or filekinds.is_source(step.path) for step in edits):
        return True
    if is_a_conflict(gotcha) or any(map(_is_a_draft, gotcha.steps)):
        return True
    if gotcha.fault not in OWN_WORK:
        return False
    return bool(edits) or any(map(_redrafts, gotcha.steps)) or all(map(_edits_by_command, gotcha.steps))


def _is_a_draft(step: Step) -> bool:
    """A changed line this long holds a text or a script of its own. Another program or route for it is no draft."""
    if not isinstance(step, RerunStep) or len(step.command) <= MAX_CORRECTED_CHARS:
        return False
    return all(word.startswith("-") or len(word.split()) > 1 for word in step.removed)


def _redrafts(step: Step) -> bool:
    """Whether a query, filter or script that was typed on the line was typed again differently."""
    return isinstance(step, RerunStep) and any(" " in word.partition(" ")[2] for word in step.removed)


def _edits_by_command(step: Step) -> bool:
    """Whether it rewrites, renames or removes source files by name."""
    if not isinstance(step, RunStep):
        return False
    changes_files = any(call.effect in (Effect.FILES, Effect.EDIT) for call in parse_line(step.command).calls)
    return changes_files and any(map(filekinds.is_source, step.command.split()))


def _is_about_the_machine(gotcha: Gotcha) -> bool:
    if gotcha.vague:
        return False
    if gotcha.fault is Fault.MISSING and gotcha.thing is Thing.PROGRAM:
        return True
    return gotcha.fault in _TOOLS_HABITS and stands_alone(parse_line(gotcha.command).main)
