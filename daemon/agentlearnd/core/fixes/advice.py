"""A step is what ran, or it is advice. Whatever shows or runs a fix asks here which it is.

It is told from the step's text, so the same holds for steps that an earlier release stored or a teammate wrote.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from agentlearnd.core.commands.leftovers import leftovers
from agentlearnd.core.commands.syntax import ELLIPSIS
from agentlearnd.core.fixes.hazards import overwritten
from agentlearnd.core.fixes.shell_text import as_one_command, quote_path
from agentlearnd.core.fixes.steps import ROOT, NoteStep, RerunStep, RunStep, Step, VariableStep
from agentlearnd.core.text.visible import has_hidden, visible

# Earlier releases cut a long line without a mark, and nobody reads a longer command before saying yes.
MAX_RUNNABLE_CHARS = 2000

_SOME_ROOT = "/PROJECT_ROOT"
_CUT = re.compile(rf"(?<![^\s<])(?:{ELLIPSIS}|\[\.\.\.\])(?![^\s;)])|\S{ELLIPSIS}$")
_SCROLLS_AWAY = re.compile(r"\s{200}|(?:\n[ \t]*+){8}")
_HAS_GUARD = re.compile(r"\|\||(?:^|[;&]) *(?:\[|test |if )", re.M)
_EXPORT = re.compile(r"\b(?:export |set -\w*x\w* )(\w+)[= ]")
_SOURCES = re.compile(r"(?:^|[;&]) *(?:source|\.) ", re.M)
# A refusal inside a substitution does not stop the command, and these expansions have no such form.
_MAY_CARRY_ON = re.compile(r"`|\$[^A-Za-z{]|\$\{(?!\w+\})|\$(status|pipestatus|last_pid|argv)\b| -\w*c ")


def vetted(steps: Sequence[Step]) -> tuple[Step, ...]:
    """The same steps, but with advice in place of each command that would not do what it did."""
    return tuple(
        _vetted(step, steps[:index]) if isinstance(step, RunStep | RerunStep) else step
        for index, step in enumerate(steps)
    )


def _vetted(step: RunStep | RerunStep, earlier: Sequence[Step]) -> Step:
    if not (doubt := doubt_about(step.command)):
        return step
    command = step.command[:MAX_RUNNABLE_CHARS] + (f" {ELLIPSIS}" if len(step.command) > MAX_RUNNABLE_CHARS else "")
    insisting = _insisting_on_variables(command)
    in_shell = "\n".join(each.command for each in earlier if isinstance(each, RunStep) and each.in_shell)
    variables = (each.name for each in earlier if isinstance(each, VariableStep) and each.value)
    is_provided_for = not doubt_about(command, frozenset((*variables, *_EXPORT.findall(in_shell))))
    # Even then it insists, since whoever copies the steps may run each in a new shell, as agents do.
    can_insist = not _MAY_CARRY_ON.search(command) and not doubt_about(insisting)
    if can_insist and (is_provided_for or _SOURCES.search(f"{in_shell}\n{command}")):
        return replace(step, command=insisting)
    where = f" in {step.cwd}" if isinstance(step, RunStep) and step.cwd != "." else ""
    return NoteStep(text=f"by hand{where} ({doubt}): " + visible(insisting).replace("\n", " ⏎ "))


def guarded(step: Step) -> Step:
    """For text that is copied and run with no question: a step that may have lost a guard replaces no file."""
    if not isinstance(step, RunStep) or step.guards_kept or _HAS_GUARD.search(step.command):
        return step
    paths = overwritten(step.command.replace(ROOT, _SOME_ROOT))
    if not paths:
        return step
    tests = "".join(f"[ -e {quote_path(path).replace(_SOME_ROOT, ROOT)} ] || " for path in paths)
    return replace(step, command=tests + as_one_command(step.command))


def doubt_about(command: str, exported: frozenset[str] = frozenset()) -> str | None:
    """Why running this text may not do what it did, or None. `exported` are the variables that will be set."""
    if len(command) > MAX_RUNNABLE_CHARS:
        return "it is too long to check"
    return _doubt_about(command, exported)


@lru_cache(maxsize=1024)
def _doubt_about(command: str, exported: frozenset[str]) -> str | None:
    if _CUT.search(command):
        return "it was not kept whole"
    if has_hidden(command) or _SCROLLS_AWAY.search(command):
        return "it holds characters that do not show"
    if needed := dict.fromkeys(leftover.what for leftover in leftovers(command, exported)):
        return f"it needs {' and '.join(needed)}"
    return None


def _insisting_on_variables(command: str) -> str:
    """With `${NAME:?}` for each variable that may be gone, so that a shell which lacks it refuses the command."""
    text, position = "", 0
    for leftover in leftovers(command):
        if leftover.name and leftover.start >= position:
            name = leftover.name if leftover.name.isidentifier() else "VALUE"
            text += f"{command[position : leftover.start]}${{{name}:?}}"
            position = leftover.end
    return text + command[position:]
