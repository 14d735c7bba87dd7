"""Sees through what only starts another program: assignments, `sudo`, `uv run`, `npx`, `python -m`, `bash x.sh`."""

import posixpath
import re
from dataclasses import dataclass

from agentlearnd.core.tools import Role, has_role, tool_named, usual_name
from agentlearnd.core.tools.rows import Launcher

ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")

_NO_SCRIPT = re.compile(r"-[a-z]{0,4}[ce]|-[Eprm]?|--eval|--test")
_VERSION = re.compile(r"-?\d[\d.]*$")
_MAX_NAME_CHARS = 40
_INSTALLED = re.compile(r"^/(usr|opt|bin|sbin)/|(^|/)(\.?venv[^/]*|env|vendor|\.local)/bin/|node_modules/\.bin/")


@dataclass(frozen=True, slots=True)
class Launched:
    tool: str  # as in "pytest", or "python" for `python app.py`; "=" for assignments alone
    script: str | None  # the project's own program that it runs, as a path without ".py"
    launch: tuple[str, ...]  # what was typed before the arguments, less the watchers
    words: tuple[str, ...]  # the arguments


def tool_name(word: str) -> str:
    name = posixpath.basename(word)
    unversioned = _VERSION.sub("", name) if len(name) < _MAX_NAME_CHARS else name
    return unversioned if has_role(unversioned, Role.VERSIONED) else usual_name(name)


def see_through(words: list[str]) -> Launched:
    launch, words = _past_launchers(words)
    if not words:
        return Launched("", None, (), ())
    if ASSIGNMENT.match(words[0]):
        return Launched("=", None, (), (*launch, *words))
    program, *rest = words
    name = tool_name(program)
    tool = tool_named(name)
    launch.append(program)
    if tool.hands_over and rest[:1] == [tool.hands_over]:
        return Launched(tool.hands_over, None, (*launch, tool.hands_over), tuple(rest[1:]))
    if tool.stands_for:
        other, *first_words = tool.stands_for.split()
        return Launched(other, None, tuple(launch), (*first_words, *rest))
    if has_role(name, Role.INTERPRETER):
        return _interpreted(name, launch, rest)
    return Launched(name, _script(program) if _is_own(program) else None, tuple(launch), tuple(rest))


def _is_own(program: str) -> bool:
    """Whether the program is a script of the project's, and no installed tool or wrapper of one."""
    if "/" not in program or _INSTALLED.search(program):
        return False
    name = posixpath.basename(program)
    return usual_name(name) == name and not has_role(tool_name(program), Role.ALWAYS_INSTALLED)


def _past_launchers(words: list[str]) -> tuple[list[str], list[str]]:
    """Returns the words of the launchers that matter, and the command that they start."""
    launch: list[str] = []
    while words:
        if ASSIGNMENT.match(words[0]):
            length, matters = 1, True
        elif launcher := _launcher(words):
            length, matters = _length(launcher, words), not launcher.only_watches
        else:
            break
        if length >= len(words):
            break
        if matters:
            launch += words[:length]
        words = words[length:]
    return launch, words


def _launcher(words: list[str]) -> Launcher | None:
    following = words[1] if len(words) > 1 else ""
    for launcher in tool_named(tool_name(words[0])).launchers:
        if launcher.subcommand in ("", following) and following not in launcher.unless.split():
            return launcher
    return None


def _length(launcher: Launcher, words: list[str]) -> int:
    length = 2 if launcher.subcommand else 1
    while length < len(words) and words[length].startswith("-"):
        length += 2 if words[length] in launcher.valued.split() else 1
    return length + launcher.operands


def _interpreted(tool: str, launch: list[str], words: list[str]) -> Launched:
    valued = tool_named(tool).valued.split()
    index = 0
    while index < len(words):
        word, rest = words[index], tuple(words[index + 1 :])
        if not word.startswith("-"):
            return Launched(tool, _script(word), (*launch, *words[: index + 1]), rest)
        if word == "-m" and rest and has_role(tool, Role.RUNS_MODULES):
            return _module(tool, rest[0], (*launch, *words[:index], f"-m {rest[0]}"), rest[1:])
        if word not in valued and _NO_SCRIPT.fullmatch(word):
            break
        index += 2 if word in valued else 1
    return Launched(tool, None, tuple(launch), tuple(words))


def _module(interpreter: str, module: str, launch: tuple[str, ...], words: tuple[str, ...]) -> Launched:
    """A module is the tool of its name, unless it can only be the project's own."""
    if "." in module or has_role(module, Role.LOOKER | Role.SHELL_CHANGER):
        return Launched(interpreter, module.replace(".", "/"), launch, words)
    return Launched(module, None, launch, words)


def _script(path: str) -> str:
    return posixpath.normpath(path).removesuffix(".py")
