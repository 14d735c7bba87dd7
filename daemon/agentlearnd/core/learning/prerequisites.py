"""The changes that a chosen one needs before it, or after it to take effect."""

import posixpath
from collections.abc import Sequence

from agentlearnd.core import filekinds
from agentlearnd.core.commands import Effect
from agentlearnd.core.fixes.paths import is_within, paths_needed
from agentlearnd.core.fixes.steps import PatchStep, RunStep, VariableStep
from agentlearnd.core.learning.candidates import Candidate
from agentlearnd.core.learning.clues import holds_name
from agentlearnd.core.learning.words import share, telling_words
from agentlearnd.core.tools import ecosystem_of_file, ecosystem_of_tool, python


def needed_by(chosen: Sequence[Candidate], others: Sequence[Candidate]) -> list[Candidate]:
    """With whatever those need in turn."""
    kept, needed = list(chosen), []
    for step in kept:
        for other in others:
            is_needed = is_prerequisite(other, step) if other.order < step.order else completes(other, step)
            if (is_needed or _is_of_the_same_call(other, step)) and other not in kept:
                kept.append(other)
                needed.append(other)
    return needed


def is_prerequisite(earlier: Candidate, later: Candidate) -> bool:
    if _is_another_go(earlier, later):
        return False
    return any(needs(earlier, later) for needs in _WAYS_TO_NEED)


def completes(later: Candidate, earlier: Candidate) -> bool:
    """Whether it puts the earlier change into effect."""
    if later.tried or later.call is None:
        return False
    if isinstance(earlier.step, PatchStep):
        return _reads(later, earlier.step.path)
    is_in_what_it_made = isinstance(later.step, RunStep) and later.step.in_shell and _makes_what_it_uses(earlier, later)
    fills_it = _prepares_the_shell(earlier, later) and not later.footprint.packages
    return is_in_what_it_made or fills_it or _makes_way(earlier, later)


def _is_of_the_same_call(one: Candidate, other: Candidate) -> bool:
    """As the two variables of `unset A B` are."""
    return one.change is not None and other.change is not None and one.change.goal is other.change.goal


def _is_another_go(earlier: Candidate, later: Candidate) -> bool:
    if earlier.call is None or later.call is None:
        return False
    is_same_program = (earlier.call.tool, earlier.call.script) == (later.call.tool, later.call.script)
    return is_same_program and earlier.call.words[:1] == later.call.words[:1]


def _makes_what_it_uses(earlier: Candidate, later: Candidate) -> bool:
    if isinstance(earlier.step, PatchStep):
        made = [earlier.step.path] if earlier.step.change != "delete" else []
        if made and _reads(later, made[0]):
            return True
        if earlier.step.change == "edit" and not isinstance(later.step, VariableStep):
            return False
    else:
        made = list(earlier.step.leaves) if isinstance(earlier.step, RunStep) else []
    used = paths_needed(later.step) if isinstance(later.step, RunStep) else []
    used += [posixpath.dirname(path) for path in later.paths]
    if isinstance(later.step, PatchStep):
        used.append(later.step.path)
    if isinstance(later.step, VariableStep):  # It may point at the folder of what was made.
        made += [folder for path in made if (folder := posixpath.dirname(path))]
    if any(is_within(path, folder) for path in used for folder in made):
        return True
    return any(holds_name(later.content, path) for path in made)


def _reads(command: Candidate, path: str) -> bool:
    """Whether it takes the file as its input, or installs what that manifest declares."""
    if command.call is None or not isinstance(command.step, RunStep):
        return False
    if command.footprint.installs_declared and filekinds.is_settings(path):
        ecosystem = ecosystem_of_tool(command.call.tool)
        if ecosystem is not None and ecosystem_of_file(path) is ecosystem:
            return True
    if command.effect not in (Effect.INSTALL, Effect.SETUP, Effect.SHELL):
        return False
    return path in paths_needed(command.step) or holds_name(command.content, path)


def _makes_way(earlier: Candidate, later: Candidate) -> bool:
    """As `rm -rf node_modules` does for `npm ci`."""
    if earlier.change is None or later.change is None or earlier.tried:
        return False
    removed = {*map(earlier.change.goal.resolve, earlier.footprint.removes)}
    return not removed.isdisjoint(map(later.change.goal.resolve, later.footprint.creates))


def _prepares_the_shell(earlier: Candidate, later: Candidate) -> bool:
    """As activating an environment does for an install, or `eval $(ssh-agent)` for `ssh-add`."""
    if not isinstance(earlier.step, RunStep) or not earlier.step.in_shell or later.call is None:
        return False
    if later.effect is Effect.INSTALL and "activate" in earlier.step.command:
        return ecosystem_of_tool(later.call.tool) is python.ECOSYSTEM
    is_set_up = later.effect in (Effect.SETUP, Effect.INSTALL)
    return is_set_up and share(telling_words(earlier.step.command), telling_words(later.call.tool))


def _installs_what_it_configures(earlier: Candidate, later: Candidate) -> bool:
    is_a_setting = isinstance(later.step, PatchStep) and filekinds.is_settings(later.step.path)
    return is_a_setting and not later.words.isdisjoint(telling_words(*earlier.footprint.packages))


_WAYS_TO_NEED = (_makes_what_it_uses, _makes_way, _prepares_the_shell, _installs_what_it_configures)
