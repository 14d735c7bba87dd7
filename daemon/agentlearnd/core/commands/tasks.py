"""The commands behind a task: as its runner echoes them, or as the project defines them."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from configparser import ConfigParser
from configparser import Error as IniError
from itertools import islice
from typing import Any

from agentlearnd.core.commands.arguments import arguments_of
from agentlearnd.core.commands.goals import Goal
from agentlearnd.core.commands.line import Call
from agentlearnd.core.text.scanning import regex
from agentlearnd.core.tools import is_known, tool_named
from agentlearnd.core.tools.rows import TaskFormat

MAX_COMMANDS = 8
MAX_COMMAND_CHARS = 400
MAX_DEFINITION_CHARS = 100_000

_STARTS_A_COMMAND = re.compile(r"[A-Z_]+=\S*|\./[\w./-]+")
_PLAIN_VARIABLE = re.compile(r"(?m)^(?:export +)?(\w+) *[:?]?= *+[\"']?([^\n\"'$`]{0,200})[\"']? *$")
_REFERENCE = re.compile(r"\$[({](\w+)[)}]|\{\{ *(\w+) *\}\}|\{posargs[^}]{0,200}\}")
_FIRST_TARGET = re.compile(r"(?m)^(\w[\w-]*+)[^\n:=]*:(?!=)")


def echoed(call: Call, output: str) -> list[str]:
    """The command lines that a task runner printed before it ran them, in order."""
    pattern = tool_named(call.tool).echo
    if not pattern or call.script:
        return []
    lines = output.lstrip("\n").split("\n")
    found = filter(None, map(regex(pattern).fullmatch, reversed(lines)))
    echoes = list(islice((echo for echo in found if _is_a_command(echo, lines[0])), MAX_COMMANDS))[::-1]
    # Tasks that run side by side are told apart by their labels, and the last word goes to the one that ended the run.
    if len({echo.groupdict().get("label") for echo in echoes}) > 1:
        last_line = output.rstrip().rpartition("\n")[2]
        echoes = [echo for echo in echoes if last_line.startswith(echo["label"])]
    return [echo["command"] for echo in echoes]


def definition_files(goal: Goal) -> list[str]:
    """Where its runner looks for tasks, from the checkout's root."""
    names = tool_named(goal.call.tool).task_files if goal.is_inside and not goal.call.script else {}
    return [goal.resolve(name) for name in names]


def defined(goal: Goal, text_of: Callable[[str], str | None]) -> list[str]:
    """The command lines of the one task that the call names. A call that gives options may mean another file."""
    arguments = arguments_of(goal.call)
    tasks = [word for word in arguments.targets if word != "run"]
    if len(tasks) > 1 or any(option.startswith("-") and " " in option for option in arguments.options):
        return []
    formats = tool_named(goal.call.tool).task_files.values()
    for path, task_format in zip(definition_files(goal), formats, strict=False):
        if text := text_of(path):
            text = text[:MAX_DEFINITION_CHARS].removeprefix("\ufeff").replace("\r\n", "\n")
            lines = _READERS[task_format](text, tasks[0] if tasks else "")
            return [line for line in lines if 0 < len(line) <= MAX_COMMAND_CHARS][:MAX_COMMANDS]
    return []


def _is_a_command(echo: re.Match[str], first_line: str) -> bool:
    """Some runners echo a line bare, among all that their commands print."""
    if len(echo["command"]) > MAX_COMMAND_CHARS:
        return False
    first = echo["command"].partition(" ")[0]
    if "bare" not in echo.re.groupindex or is_known(first.rstrip("0123456789.")):
        return True
    return _STARTS_A_COMMAND.fullmatch(first) is not None or (echo.string == first_line and first.isalnum())


def _recipe(text: str, task: str) -> list[str]:
    """The indented lines under `task:`."""
    first = _FIRST_TARGET.search(text)
    name = re.escape(task or (first[1] if first else ""))
    found = re.search(rf"(?m)^@?{name}(?: [^\n:]*)?:(?!=).*\n((?:[ \t].*\n?)*)", text.replace("\\\n", " "))
    values = dict(_PLAIN_VARIABLE.findall(text))
    lines = [_expanded(line, values).strip().lstrip("@+") for line in found[1].split("\n")] if found else []
    return [line for line in lines if not line.startswith("-")]  # The failure of such a line is ignored.


def _expanded(line: str, values: dict[str, str]) -> str:
    return _REFERENCE.sub(lambda found: values.get(found[1] or found[2], ""), line)


def _script(text: str, task: str) -> list[str]:
    try:
        return list(_lines_at(json.loads(text), ("scripts", task)))
    except (ValueError, RecursionError):
        return []


def _table_task(text: str, task: str) -> list[str]:
    try:
        tables = tomllib.loads(text)
    except (ValueError, RecursionError):
        return []
    return [*_lines_at(tables, ("tasks", task)), *_lines_at(tables, ("tasks", task, "run"))]


def _environment(text: str, _task: str) -> list[str]:
    sections = ConfigParser(interpolation=None)
    try:
        sections.read_string(text)
    except IniError:
        return []
    return [_expanded(line, {}).strip() for line in sections.get("testenv", "commands", fallback="").split("\n")]


def _lines_at(value: Any, keys: Sequence[str]) -> Iterator[str]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, str):
            yield from item.strip().split("\n")


_READERS: dict[TaskFormat, Callable[[str, str], list[str]]] = {
    "recipes": _recipe,
    "scripts": _script,
    "tables": _table_task,
    "environments": _environment,
}
