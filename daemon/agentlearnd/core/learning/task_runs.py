"""Gives a task runner's goal the commands of its task, so that either can settle a failure of the other."""

import posixpath
from collections.abc import Callable
from dataclasses import replace

from agentlearnd.core.commands import tasks
from agentlearnd.core.commands.arguments import arguments_of
from agentlearnd.core.commands.goals import Goal
from agentlearnd.core.diagnosis import complaints
from agentlearnd.core.events import Verdict
from agentlearnd.core.learning.runs import Part, Run, goals_of, read_line
from agentlearnd.core.redaction import Redactor

_MOVING_OPTIONS = ("-C", "--directory", "--prefix", "--cwd", "--dir")


def with_task_commands(run: Run, text_of: Callable[[str], str | None], root: str, redactor: Redactor) -> Run:
    """A task that passed has run all of its commands. Of one that failed, only the failing command is kept."""
    parts = list(run.parts)
    for index, part in enumerate(run.parts):
        is_judged = part is run.focus or part.verdict is Verdict.PASSED
        if is_judged and (commands := _commands(part, run, text_of, root, redactor)):
            parts[index] = Part(replace(part.goal, runs=tuple(commands)), part.verdict)
    if all(old is new for old, new in zip(run.parts, parts, strict=True)):
        return run
    focus = next(new for old, new in zip(run.parts, parts, strict=True) if old is run.focus)
    return replace(run, parts=tuple(parts), focus=focus)


def _commands(part: Part, run: Run, text_of: Callable[[str], str | None], root: str, redactor: Redactor) -> list[Goal]:
    goal, has_failed = part.goal, part.verdict is Verdict.FAILED
    echoes = tasks.echoed(goal.call, run.task_output) if part is run.focus else []
    if not (echoes or tasks.definition_files(goal)) or not _runs_the_whole_task(goal):
        return []
    # A runner stops at the command that fails.
    lines = echoes[-1:] if has_failed and echoes else [*echoes, *tasks.defined(goal, text_of)]
    cwd = posixpath.join(root, _directory(goal))
    commands = [inner for line in dict.fromkeys(lines) for inner in goals_of(read_line(line, redactor), cwd, root)]
    commands = [inner for inner in commands if inner.call.role == "work" and inner.call.then not in ("||", "&")]
    if has_failed and run.cause and len(commands) > 1:
        commands = [inner for inner in commands if complaints.prints(run.cause, inner.call.tool)]
        return commands if len(commands) == 1 else []
    return commands[: tasks.MAX_COMMANDS]


def _runs_the_whole_task(goal: Goal) -> bool:
    arguments = arguments_of(goal.call)
    return not arguments.selectors and not arguments.rehearsals and goal.call.role == "work"


def _directory(goal: Goal) -> str:
    for option in arguments_of(goal.call).options:
        name, _, value = option.replace("=", " ", 1).partition(" ")
        if name in _MOVING_OPTIONS:
            return goal.resolve(value)
    return goal.directory
