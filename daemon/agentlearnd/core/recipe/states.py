"""Which steps of a recipe are done in one checkout and shell. A step is done only on evidence."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from agentlearnd.core.commands import Effect
from agentlearnd.core.commands.footprint import footprint_of
from agentlearnd.core.diagnosis.cause import Cause
from agentlearnd.core.fixes.paths import environment_of, is_within, paths_made_executable, paths_needed
from agentlearnd.core.fixes.steps import PatchStep, RunStep, Step, VariableStep
from agentlearnd.core.hints import fitting
from agentlearnd.core.hints.occasion import Files, Occasion
from agentlearnd.core.recipe.groundwork import Done
from agentlearnd.core.recipe.kinds import main_call
from agentlearnd.core.recipe.merging import Entry
from agentlearnd.core.recipe.ordering import inputs_of, products_of, runs_in_an_environment
from agentlearnd.core.redaction import REDACTED

State = Literal["done", "todo", "unknown"]

_NO_FAILURE = Cause(error="", fingerprint="", evidence="")
_AS_FITTED: dict[fitting.State, State] = {fitting.State.DONE: "done", fitting.State.TODO: "todo"}
# Not those inside a function or a condition, which are indented.
_ASSIGNED = re.compile(r"^(?:export +|set -\w*x\w* +)?([A-Z_][A-Z\d_]*)[= ]", re.M)


class DatedFiles(Files, Protocol):
    def changed_at(self, path: str) -> float:
        """0 for a file that is not there."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Here:
    files: DatedFiles
    variables: Mapping[str, str] | None = None  # all of the shell's, or None where they cannot be seen
    runs: Mapping[str, Done] = field(default_factory=dict)  # the latest of each step in this checkout, by mark


def states_of(entries: Sequence[Entry], here: Here) -> list[State]:
    states: list[State] = []
    for index, entry in enumerate(entries):
        match entry.step:
            case VariableStep() as step:
                states.append(_of_variable(step, here))
            case PatchStep() as step:
                states.append(_of_patch(step, here))
            case RunStep(in_shell=True) as step:
                states.append(_of_shell_step(step, here))
            case RunStep() as step:
                states.append(_of_command(step, here.runs.get(entry.mark), entries[:index], here))
            case _:
                states.append("unknown")
    return states


def _as_for_a_hint(step: Step, here: Here, variables: Mapping[str, str | None]) -> State:
    occasion = Occasion(project="", cause=_NO_FAILURE, files=here.files, now=0, variables=variables)
    return _AS_FITTED.get(fitting.states_of([step], occasion)[0], "unknown")


def _of_variable(step: VariableStep, here: Here) -> State:
    if here.variables is None:
        return "unknown"
    current = here.variables.get(step.name)
    if REDACTED in (step.value or ""):
        return "done" if current else "todo"
    return _as_for_a_hint(step, here, {step.name: current})


def _of_patch(step: PatchStep, here: Here) -> State:
    if not here.files.exists(step.path):
        return "todo"
    return "done" if step.change == "create" else _as_for_a_hint(step, here, {})


def _of_shell_step(step: RunStep, here: Here) -> State:
    scripts = paths_needed(step)
    if not all(map(here.files.exists, scripts)):
        return "todo"
    if here.variables is None:
        return "unknown"
    if folder := environment_of(step):
        return "done" if f"{here.files.root}/{folder}/bin" in here.variables.get("PATH", "").split(":") else "todo"
    names = [name for script in scripts for name in _ASSIGNED.findall(here.files.text(script) or "")]
    if not all(name in here.variables for name in names):
        return "todo"
    # Every shell has a search path, so having one shows nothing.
    return "done" if names and not any(name.endswith("PATH") for name in names) else "unknown"


def _of_command(step: RunStep, run: Done | None, before: Sequence[Entry], here: Here) -> State:
    files, call, earlier = here.files, main_call(step), [entry.step for entry in before]
    products, ground = products_of(step), _ground_of(step, earlier)
    if not all(map(files.exists, (*products, *ground))) or (run and not run.has_passed):
        return "todo"
    if executables := paths_made_executable(step):
        return "done" if all(map(files.is_executable, executables)) else "todo"
    footprint = footprint_of(call)
    if step.stays_up or footprint.starts_service:
        return "unknown"
    shares_its_products = any(not set(products).isdisjoint(products_of(each)) for each in earlier)
    if products and (call.effect is Effect.FILES or not (footprint.packages or shares_its_products)):
        return "done"
    if run and all(_renewed_at(path, before, here) <= run.at for path in (*ground, *paths_needed(step))):
        return "done"
    return "unknown"


def _renewed_at(path: str, before: Sequence[Entry], here: Here) -> float:
    """A folder's own time moves with all work in it, so there the last run of the step that makes it counts."""
    if not here.files.names_in(path):
        return here.files.changed_at(path)
    runs = (here.runs.get(entry.mark) for entry in before if path in products_of(entry.step))
    return max((run.at for run in runs if run), default=0)


def _ground_of(step: RunStep, earlier: Sequence[Step]) -> list[str]:
    """What earlier steps make and this one reads or works in. With that gone or made anew, so is its effect."""
    products = [path for each in earlier for path in products_of(each)]
    ground = [product for product in products if any(is_within(path, product) for path in inputs_of(step))]
    if runs_in_an_environment(step):
        ground += [
            path for each in earlier if isinstance(each, RunStep) and environment_of(each) for path in each.needs
        ]
    return ground
