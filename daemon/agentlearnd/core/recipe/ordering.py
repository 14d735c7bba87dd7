"""Puts steps in order: by what each needs, then as they were seen to work, and else as set-up usually goes."""

import posixpath
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise

from agentlearnd.core.commands import Effect
from agentlearnd.core.commands.footprint import footprint_of
from agentlearnd.core.fixes.paths import environment_of, is_within, paths_made, paths_needed
from agentlearnd.core.fixes.steps import PatchStep, RunStep, Step, VariableStep
from agentlearnd.core.recipe.kinds import main_call
from agentlearnd.core.tools import Role, ecosystem_of_tool, has_role, python

Pair = tuple[str, str]  # the marks of an earlier step and a later one

_paths_made = lru_cache(maxsize=256)(paths_made)  # Each step is compared with every other.


def ordered(steps: Mapping[str, Step], fixes: Iterable[Sequence[str]], seen: Iterable[Sequence[str]]) -> list[str]:
    """`steps` are by mark, oldest first. `fixes` and `seen` are runs of marks, of which the earlier count for more."""
    before: dict[str, set[str]] = {mark: set() for mark in steps}
    rules = (_made_first(steps), _in_turn(fixes, steps), _activated_first(steps), _in_turn(seen, steps))
    for earlier, later in (pair for rule in rules for pair in rule):
        if earlier != later and earlier not in before[later] and later not in before[earlier]:
            for mark, known in before.items():
                if mark == later or later in known:
                    known |= {earlier, *before[earlier]}
    left = sorted(steps, key=lambda mark: _phase(steps[mark]))
    order: list[str] = []
    while left:
        order.append(_first_free(left, before))
        left.remove(order[-1])
    return order


def products_of(step: Step) -> list[str]:
    if isinstance(step, PatchStep):
        return [step.path] if step.change == "create" else []
    return list(dict.fromkeys((*step.leaves, *_paths_made(step)))) if isinstance(step, RunStep) else []


def inputs_of(step: Step) -> list[str]:
    if isinstance(step, PatchStep):
        return [step.path] if step.change == "edit" else []
    return [step.cwd, *paths_needed(step)] if isinstance(step, RunStep) else []


def runs_in_an_environment(step: Step) -> bool:
    """Whether what it does depends on the environment that is active."""
    if not isinstance(step, RunStep) or step.in_shell:
        return False
    return ecosystem_of_tool(main_call(step).tool) is python.ECOSYSTEM


def _first_free(left: Sequence[str], before: Mapping[str, set[str]]) -> str:
    """The first that is due, or the first free step that this one waits for."""
    waited_for = before[left[0]].intersection(left)
    return next((mark for mark in left if mark in waited_for and before[mark].isdisjoint(left)), left[0])


def _made_first(steps: Mapping[str, Step]) -> Iterator[Pair]:
    products = [(mark, path) for mark, step in steps.items() for path in products_of(step)]
    for mark, step in steps.items():
        folders = [posixpath.dirname(path) for path in products_of(step)]
        for path in (*inputs_of(step), *filter(None, folders)):
            yield from ((maker, mark) for maker, product in products if is_within(path, product))


def _activated_first(steps: Mapping[str, Step]) -> Iterator[Pair]:
    for activation in (mark for mark, step in steps.items() if environment_of(step)):
        yield from ((activation, mark) for mark, step in steps.items() if runs_in_an_environment(step))


def _in_turn(runs: Iterable[Sequence[str]], steps: Mapping[str, Step]) -> Iterator[Pair]:
    for marks in runs:
        yield from pairwise(mark for mark in marks if mark in steps)


def _phase(step: Step) -> int:
    """The machine, the shell, dependencies, settings, then whatever is generated or started."""
    if isinstance(step, VariableStep | PatchStep):
        return 4
    if not isinstance(step, RunStep):
        return 5
    call = main_call(step)
    if has_role(call.tool, Role.SYSTEM_INSTALLER | Role.VERSION_CONTROL):
        return 0
    if step.in_shell:
        return 1 if environment_of(step) or has_role(call.tool, Role.VERSION_MANAGER) else 4
    if call.effect is Effect.INSTALL:
        return 2 if footprint_of(call).installs_declared else 3
    if step.stays_up:
        return 6
    return 4 if call.effect is Effect.FILES else 5
