"""Which gotchas are about setting a checkout up, and what each gives to the recipe."""

from agentlearnd.core import filekinds
from agentlearnd.core.commands import Effect, parse_line
from agentlearnd.core.commands.footprint import footprint_of
from agentlearnd.core.diagnosis.cause import Fault
from agentlearnd.core.fixes.paths import paths_made
from agentlearnd.core.fixes.steps import DirectoryStep, NoteStep, PatchStep, RerunStep, RunStep, Step, VariableStep
from agentlearnd.core.gotchas.evidence import is_silenced
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.gotchas.scope import work_edits
from agentlearnd.core.recipe.kinds import is_upkeep, main_call, names_its_output
from agentlearnd.core.tools import Role, ecosystem_of_file, has_role

_DAY_TO_DAY = (Fault.IN_USE, Fault.REPOSITORY, Fault.STYLE, Fault.TRANSIENT)
# With one of these, a step belongs to one branch, process or input.
_PASSING_SLOTS = ("branch", "output", "line")


def is_about_set_up(gotcha: Gotcha) -> bool:
    """It does not change with time, so an index can hold it."""
    if gotcha.basis == "guess" or gotcha.scope == "one-off" or gotcha.fault in _DAY_TO_DAY:
        return False
    if any(slot.source in _PASSING_SLOTS for slot in gotcha.slots) or work_edits(_edits_of_old_files(gotcha)):
        return False
    if gotcha.fault is Fault.CODE and len(_edits_of_old_files(gotcha)) == len(gotcha.steps):
        return False  # A slip in a settings file, which no other clone has.
    if gotcha.command and not _is_the_projects_work(gotcha):
        return False
    commands = [step for step in gotcha.steps if isinstance(step, RunStep)]
    if any(is_upkeep(step, may_load_data=gotcha.fault is Fault.MISSING) for step in commands):
        return False
    steps = steps_of(gotcha)
    if all(isinstance(step, NoteStep) for step in steps):
        return bool(steps) and gotcha.fault in (Fault.MISSING, Fault.UNREACHABLE)
    return gotcha.fault is not Fault.ASSERTION or all(map(_changes_the_surroundings, steps))


def stands(gotcha: Gotcha, now: float) -> bool:
    """Whether its record lets it into the recipe."""
    successes = max(gotcha.occurrences, gotcha.worked, gotcha.edited or gotcha.origin == "team")
    return gotcha.is_live(now) and not is_silenced(gotcha) and successes > gotcha.failed


def steps_of(gotcha: Gotcha) -> list[Step]:
    """Its fix, and then the command that failed if that is itself part of the set-up."""
    steps = [step for step in gotcha.steps if _is_for_each_checkout(step)]
    mended = mended_command(gotcha)
    is_changed = any(isinstance(step, RerunStep | DirectoryStep) for step in gotcha.steps)
    return [*steps, mended] if mended and _sets_up(mended) and (steps or is_changed) else steps


def mended_command(gotcha: Gotcha) -> RunStep | None:
    """The command that failed, as and where it then passed."""
    command, cwd = gotcha.command, gotcha.cwd
    for step in gotcha.steps:
        if isinstance(step, RerunStep):
            command = step.command
        elif isinstance(step, DirectoryStep):
            cwd = step.path
    if not command:
        return None
    step = RunStep(command=command, cwd=cwd, guards_kept=True)
    return RunStep(command=command, cwd=cwd, leaves=tuple(paths_made(step)), guards_kept=True)


def _sets_up(step: RunStep) -> bool:
    call = main_call(step)
    if is_upkeep(step):
        return False
    makes_something = (
        call.effect is Effect.SETUP and not call.outputs and not names_its_output(step) and bool(step.leaves)
    )
    return footprint_of(call).installs_declared or makes_something


def _is_the_projects_work(gotcha: Gotcha) -> bool:
    """As against a look at something, or a push."""
    call = parse_line(gotcha.command).main
    if call.role != "work" or has_role(call.tool, Role.VERSION_CONTROL):
        return False
    return not footprint_of(call).sends and (call.effect is not Effect.QUERY or gotcha.fault is Fault.UNREACHABLE)


def _edits_of_old_files(gotcha: Gotcha) -> list[Step]:
    return [step for step in gotcha.steps if isinstance(step, PatchStep) and step.change != "create"]


def _is_for_each_checkout(step: Step) -> bool:
    """An edit to a manifest gets committed, so a clone comes with it."""
    if isinstance(step, PatchStep):
        ecosystem = ecosystem_of_file(step.path)
        is_a_manifest = ecosystem is not None and ecosystem.has_manifest(step.path)
        return step.change != "delete" and not is_a_manifest and not filekinds.is_source(step.path)
    return not isinstance(step, RerunStep | DirectoryStep)


def _changes_the_surroundings(step: Step) -> bool:
    """Any other way to make a test pass is work on the test or the code."""
    if isinstance(step, RunStep):
        call = main_call(step)
        return step.in_shell or call.effect in (Effect.INSTALL, Effect.FILES) or footprint_of(call).starts_service
    return isinstance(step, VariableStep) or (isinstance(step, PatchStep) and filekinds.is_dotenv(step.path))
