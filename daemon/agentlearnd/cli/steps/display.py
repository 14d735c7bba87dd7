"""Shows steps whole: this is what the user agrees to."""

from collections.abc import Sequence

from rich.text import Text

from agentlearnd.cli.common import DIFF_STYLES, console
from agentlearnd.core.fixes.applying import why_by_hand
from agentlearnd.core.fixes.rendering import render_diff, render_step
from agentlearnd.core.fixes.shell_text import assignment, extension, with_root
from agentlearnd.core.fixes.steps import ROOT, NoteStep, RerunStep, RunStep, Step, VariableStep
from agentlearnd.core.text.visible import visible


def show_steps(steps: Sequence[Step], root: str) -> None:
    out = console()
    for number, step in enumerate(steps, 1):
        why = why_by_hand(step)
        says_so = isinstance(step, NoteStep) and step.text.startswith("by hand")
        remark = f"  (by hand: {why})" if why and not says_so else ""
        out.print(Text.assemble(f"{number:3}. ", (in_words(step, root), "bold"), (remark, "yellow")), soft_wrap=True)
        for line in render_diff([step]).split("\n")[2:]:
            out.print(Text(f"     {line}", DIFF_STYLES.get(line[:1], "")), soft_wrap=True)


def in_words(step: Step, root: str) -> str:
    """A command of several lines starts on a line of its own, and is not indented: that would change it."""
    code = code_of(step, root)
    if code is None:
        return visible(render_step(step, root))
    where = f"in {step.cwd}" if isinstance(step, RunStep) and step.cwd != "." else ""
    if "\n" in code:
        heading = f"these {len(code.splitlines())} lines {where}".strip()
        return visible(f"{heading}:\n{code}")
    return visible(f"{code}  ({where})" if where else code)


def code_of(step: Step, root: str) -> str | None:
    """None for a step that is not shell code."""
    match step:
        case RunStep() | RerunStep():
            return with_root(step.command, root, "sh")
        case VariableStep(extends=None):
            return assignment(step.name, step.value and step.value.replace(ROOT, root), "sh")
        case VariableStep():
            return extension(step, root, "sh")
    return None
