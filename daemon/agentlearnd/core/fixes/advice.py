"""A step is what ran, or it is advice. Whatever shows or runs a fix asks here which it is.

It is told from the step's text, so the same holds for steps that an earlier release stored or a teammate wrote.
"""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

from agentlearnd.core.commands.leftovers import leftovers
from agentlearnd.core.commands.syntax import ELLIPSIS
from agentlearnd.core.fixes.steps import NoteStep, RerunStep, RunStep, Step, VariableStep
from agentlearnd.core.text.visible import has_hidden, visible

# Earlier releases cut a long line without a mark, and nobody reads a longer command before saying yes.
MAX_RUNNABLE_CHARS = 2000

_CUT = re.compile(rf"(?<![^\s<])(?:{ELLIPSIS}|\[\.\.\.\])(?![^\s;)])|\S{ELLIPSIS}$")


def vetted(steps: Sequence[Step]) -> tuple[Step, ...]:
    """The same steps, but with advice in place of each command that would not do what it did."""
    result, exported = [], set()
    for step in steps:
        if isinstance(step, VariableStep) and step.value:
            exported.add(step.name)
        if isinstance(step, RunStep | RerunStep):
            if doubt := doubt_about(step.command, frozenset(exported)):
                step = _as_advice(step, doubt, exported)
            elif isinstance(step, RunStep) and step.in_shell:
                exported.update(re.findall(r"\b(?:export |set -\w*x\w* )(\w+)[= ]", step.command))
        result.append(step)
    return tuple(result)


def doubt_about(command: str, exported: frozenset[str] = frozenset()) -> str | None:
    """Why running this text may not do what it did, or None. `exported` are the variables that will be set."""
    if len(command) > MAX_RUNNABLE_CHARS:
        return "it is too long to check"
    return _doubt_about(command, exported)


@lru_cache(maxsize=1024)
def _doubt_about(command: str, exported: frozenset[str]) -> str | None:
    if _CUT.search(command):
        return "it was not kept whole"
    if has_hidden(command):
        return "it holds characters that do not show"
    if needed := dict.fromkeys(leftover.what for leftover in leftovers(command, exported)):
        return f"it needs {' and '.join(needed)}"
    return None


def _as_advice(step: RunStep | RerunStep, doubt: str, exported: Collection[str]) -> NoteStep:
    """`${NAME:?}` stands for a variable that is gone, so that whoever copies the command cannot run it without."""
    command = step.command[:MAX_RUNNABLE_CHARS] + f" {ELLIPSIS}" * (len(step.command) > MAX_RUNNABLE_CHARS)
    text, position = "", 0
    for leftover in leftovers(command, exported):
        if leftover.name and leftover.start >= position:
            name = leftover.name if leftover.name.isidentifier() else "VALUE"
            text += f"{command[position : leftover.start]}${{{name}:?}}"
            position = leftover.end
    where = f" in {step.cwd}" if isinstance(step, RunStep) and step.cwd != "." else ""
    lines = visible(text + command[position:]).replace("\n", " ⏎ ")
    return NoteStep(text=f"by hand{where} ({doubt}): {lines}")
