"""The files that a command step needs and makes, as paths from the checkout's root."""

import posixpath
from collections.abc import Callable, Iterable
from functools import lru_cache

from agentlearnd.core.commands import parse_line
from agentlearnd.core.commands.footprint import Footprint, footprint_of
from agentlearnd.core.fixes.steps import ROOT, RunStep, Step

_NOT_LITERAL = frozenset("$`*?[{~")


def paths_needed(step: RunStep) -> list[str]:
    """Less those that the step makes itself."""
    made = paths_made(step)
    needed = _paths(step, lambda footprint: footprint.needs)
    return [path for path in needed if not any(is_within(path, folder) for folder in made)]


def paths_made(step: RunStep) -> list[str]:
    return _paths(step, lambda footprint: footprint.creates)


def paths_made_executable(step: RunStep) -> list[str]:
    return _paths(step, lambda footprint: footprint.changes_mode)


@lru_cache(maxsize=256)
def environment_of(step: Step) -> str | None:
    """The folder of the environment that it activates, if it does."""
    if isinstance(step, RunStep) and step.in_shell:
        for path in paths_needed(step):
            if posixpath.basename(path).partition(".")[0] == "activate":
                return posixpath.dirname(posixpath.dirname(path)) or None
    return None


def is_within(path: str, folder: str) -> bool:
    return folder in (".", path) or path.startswith(f"{folder}/")


def _paths(step: RunStep, pick: Callable[[Footprint], Iterable[str]]) -> list[str]:
    """Those that are spelled out and lie inside the checkout."""
    found = []
    for call in parse_line(step.command).calls:
        folder = posixpath.join(step.cwd, call.directory)
        found += [_from_root(path, folder) for path in pick(footprint_of(call))]
    inside = (path for path in found if not path.startswith(("/", "..")) and path != ".")
    return list(dict.fromkeys(filter(_NOT_LITERAL.isdisjoint, inside)))


def _from_root(path: str, folder: str) -> str:
    if path.startswith(ROOT):
        return posixpath.normpath("." + path.removeprefix(ROOT))
    return posixpath.normpath(posixpath.join(folder, path))
