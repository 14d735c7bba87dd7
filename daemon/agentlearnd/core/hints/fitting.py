"""Fits a stored fix to here and now: its slots filled, what is done left out, and nothing if it has gone stale."""

import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import Enum, auto

from agentlearnd.core import filekinds
from agentlearnd.core.commands import Effect, parse_line
from agentlearnd.core.commands.footprint import footprint_of
from agentlearnd.core.diagnosis.cause import Fault, Thing
from agentlearnd.core.fixes.patches import apply_hunks
from agentlearnd.core.fixes.paths import is_within, paths_needed
from agentlearnd.core.fixes.slots import filled, new_values
from agentlearnd.core.fixes.steps import (
    ROOT,
    DirectoryStep,
    NoteStep,
    PatchStep,
    RerunStep,
    RunStep,
    Step,
    VariableStep,
)
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.gotchas.scope import is_a_conflict, work_edits
from agentlearnd.core.hints.carrying import carried_over
from agentlearnd.core.hints.environments import Installed, activated_by, is_active, is_installed_already
from agentlearnd.core.hints.occasion import Occasion, Offer
from agentlearnd.core.learning.merging import includes


class State(Enum):
    DONE = auto()
    TODO = auto()  # visibly not done
    UNKNOWN = auto()
    OUTDATED = auto()  # an edit that says what to do, and no longer applies as it is
    DOUBTFUL = auto()  # it may not be possible here, or not needed
    STALE = auto()  # what it needs is gone


def fit(gotcha: Gotcha, occasion: Occasion) -> Offer | None:
    failed = occasion.goal.call if occasion.goal else None
    branch = occasion.files.branch() if gotcha.slots else ""
    values = new_values(gotcha, occasion.cause, failed, branch)
    if values is None or (steps := filled(gotcha.steps, values)) is None:
        return None
    if steps and isinstance(steps[-1], RerunStep):
        return _fit_changed_line(gotcha, steps[:-1], steps[-1], values, occasion)
    if len(steps) == 1 and _rewrites_other_files(gotcha, steps[0], occasion):
        return None
    return fit_steps(gotcha, steps, occasion, is_filled=bool(values))


def _rewrites_other_files(gotcha: Gotcha, step: Step, occasion: Occasion) -> bool:
    """A tool that was pointed at the files it complained of does nothing for its complaints about others."""
    if not isinstance(step, RunStep) or not occasion.cause.paths:
        return False
    call = parse_line(step.command).main
    if call.tool != gotcha.tool:
        return False
    operands = [posixpath.normpath(posixpath.join(step.cwd, word)) for word in call.words]

    def reaches(paths: Sequence[str]) -> bool:
        return any(is_within(path, operand) for path in paths for operand in operands)

    return reaches(gotcha.paths) and not reaches(occasion.cause.paths)


def fit_steps(gotcha: Gotcha, steps: Sequence[Step], occasion: Occasion, *, is_filled: bool = False) -> Offer | None:
    """For steps whose slots are filled already."""
    states = states_of(steps, occasion)
    left = tuple(step for step, state in zip(steps, states, strict=True) if state is not State.DONE)
    if not left or State.STALE in states:
        return None
    if not gotcha.is_listed and not _is_needed_again(gotcha, steps, states, occasion):
        return None
    if includes(occasion.tried, left) and State.TODO not in states:
        return None
    how_well = -1 if State.DOUBTFUL in states else int(State.TODO in states)
    return Offer(gotcha, left, is_filled, fit=how_well, is_outdated=State.OUTDATED in states)


def states_of(steps: Sequence[Step], occasion: Occasion) -> list[State]:
    states: list[State] = []
    to_come: list[Step] = []  # the earlier steps that will have been done by then
    for step in steps:
        states.append(_state_of(step, to_come, step is steps[-1], occasion))
        if states[-1] is not State.DONE:
            to_come.append(step)
    return states


def _fit_changed_line(
    gotcha: Gotcha, earlier: Sequence[Step], last: RerunStep, values: Mapping[str, str], occasion: Occasion
) -> Offer | None:
    (wrong,) = filled([RerunStep(command=gotcha.command)], values) or [RerunStep(command=gotcha.command)]
    assert isinstance(wrong, RerunStep)
    step = carried_over(last, wrong.command, gotcha.cwd, occasion)
    if step is None and any(isinstance(before, DirectoryStep) for before in earlier):
        step = NoteStep(text="spell the line's paths from there")
    is_carried = step is not last
    if values and not is_carried:
        step = replace(last, replaces=wrong.command)
    if step is None or (is_carried and not gotcha.is_listed):
        return None
    offer = fit_steps(gotcha, [*earlier, step], occasion, is_filled=is_carried or bool(values))
    return offer and replace(offer, is_carried=is_carried)


def _is_needed_again(one_off: Gotcha, steps: Sequence[Step], states: list[State], occasion: Occasion) -> bool:
    """Whether the very code or line that a one-off mended is back."""
    edits = work_edits(steps)
    if edits:
        return all(state is State.TODO for step, state in zip(steps, states, strict=True) if step in edits)
    if any(isinstance(step, RerunStep) for step in steps):
        return occasion.goal is not None and occasion.goal.call.words == parse_line(one_off.command).main.words
    return one_off.fault not in (Fault.ASSERTION, Fault.TRANSIENT) and not is_a_conflict(one_off)


def _state_of(step: Step, to_come: list[Step], is_last: bool, occasion: Occasion) -> State:
    goal = occasion.goal
    match step:
        case VariableStep():
            return _of_variable(step, occasion)
        case PatchStep():
            return _of_patch(step, to_come, occasion)
        case RunStep():
            return _of_command(step, to_come, is_last, occasion)
        case DirectoryStep() if goal and step.path == goal.directory:
            return State.DONE
        case RerunStep() if goal and step.command == goal.call.text:
            return State.DONE
    return State.UNKNOWN


def _of_variable(step: VariableStep, occasion: Occasion) -> State:
    if includes(occasion.in_effect, [step]):
        return State.DONE
    if step.name not in occasion.variables:
        return State.DOUBTFUL if step.value is None else State.UNKNOWN
    current = occasion.variables[step.name]
    wanted = step.value and step.value.replace(ROOT, occasion.files.root)
    is_among = step.extends and f":{wanted}:" in f":{current}:"
    return State.DONE if current == wanted or is_among else State.TODO


def _of_patch(step: PatchStep, to_come: list[Step], occasion: Occasion) -> State:
    exists = occasion.files.exists(step.path)
    if step.change == "delete":
        return State.TODO if exists else State.DONE
    if step.change == "create" and not exists:
        return State.TODO
    if not exists:
        return State.UNKNOWN if _may_be_made(step.path, to_come) or not work_edits([step]) else State.STALE
    text = occasion.files.text(step.path) or ""
    if step.change == "edit" and step.hunks and apply_hunks(text, step.hunks) is not None:
        return State.TODO
    if step.hunks and all(hunk.after in text for hunk in step.hunks):
        return State.DONE
    # The summary of a setting still says what to do in a file that has changed. That of an edit to code does not.
    is_a_slip_in_it = occasion.cause.fault is Fault.CODE and step.path in occasion.cause.paths
    return State.STALE if filekinds.is_source(step.path) or is_a_slip_in_it else State.OUTDATED


def _of_command(step: RunStep, to_come: list[Step], is_last: bool, occasion: Occasion) -> State:
    files, cause = occasion.files, occasion.cause
    # A file that was sourced may have gained the variable since.
    may_lack_a_variable = step.in_shell and cause.thing is Thing.VARIABLE and cause.subject not in occasion.variables
    if includes(occasion.in_effect, [step]) and not to_come and not may_lack_a_variable:
        return State.DONE
    if not to_come and (environment := activated_by(step, files)):
        return _of_activation(environment, is_last, occasion)
    if is_installed_already(step, occasion) and not _undoes_installs(to_come):
        return State.DONE
    leaves_are_there = bool(step.leaves) and all(map(files.exists, step.leaves))
    if leaves_are_there and _is_shown_by_its_files(step, to_come, is_last, occasion):
        return State.DONE
    absent = [path for path in paths_needed(step) if not files.exists(path) and not _may_be_made(path, to_come)]
    if not set(absent).isdisjoint(step.needs):
        return State.STALE
    if any(posixpath.basename(path) in step.command for path in absent):  # A tool may find its manifest further up.
        return State.DOUBTFUL
    return State.TODO if step.leaves and not leaves_are_there else State.UNKNOWN


def _of_activation(environment: Installed, is_last: bool, occasion: Occasion) -> State:
    if is_active(environment.folder, occasion):
        return State.DONE
    if environment.holds_what_is_missing(occasion):
        return State.TODO
    lacks_a_program = (occasion.cause.fault, occasion.cause.thing) == (Fault.MISSING, Thing.PROGRAM)
    is_made_whole = environment.has_program("python")
    return State.STALE if is_last and lacks_a_program and is_made_whole else State.UNKNOWN


def _undoes_installs(steps: list[Step]) -> bool:
    """Whether one of them removes what was installed, or may change what is to be."""
    return any(isinstance(step, PatchStep) or _removes(step) for step in steps)


def _is_shown_by_its_files(step: RunStep, to_come: list[Step], is_last: bool, occasion: Occasion) -> bool:
    """A copy or a folder is done once it is there. What a tool made may be out of date, if all hangs on that step."""
    if _undoes_installs(to_come):
        return False
    cause = occasion.cause
    if cause.fault is Fault.MISSING and any(posixpath.basename(path) in cause.error for path in step.leaves):
        return cause.thing is not Thing.FILE
    return not is_last or parse_line(step.command).main.effect is Effect.FILES


def _removes(step: Step) -> bool:
    calls = parse_line(step.command).calls if isinstance(step, RunStep) else ()
    return any(call.effect is Effect.CLEAN or footprint_of(call).removes for call in calls)


def _may_be_made(path: str, to_come: list[Step]) -> bool:
    for step in to_come:
        if isinstance(step, PatchStep) and step.path == path:
            return True
        if isinstance(step, RunStep) and not step.in_shell:
            is_below = any(path == made or path.startswith(f"{made}/") for made in step.leaves)
            if is_below or not step.leaves:
                return True
    return False
