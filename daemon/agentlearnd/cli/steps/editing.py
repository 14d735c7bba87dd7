"""Lets the user change one step in their editor. The stored fix stays as it is."""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from agentlearnd.cli.common import ask
from agentlearnd.cli.steps.display import code_of
from agentlearnd.core.commands import parse_line
from agentlearnd.core.errors import UserError
from agentlearnd.core.fixes.steps import RerunStep, RunStep, Step


def can_edit(steps: Sequence[Step], root: str) -> bool:
    return any(code_of(step, root) is not None for step in steps)


def edit_a_step(steps: Sequence[Step], root: str) -> tuple[Step, ...]:
    """A step whose text is deleted is left out."""
    codes = {str(number): code for number, step in enumerate(steps, 1) if (code := code_of(step, root)) is not None}
    number = next(iter(codes)) if len(codes) == 1 else ask(f"Which step? [{'/'.join(codes)}]")
    if number not in codes:
        raise UserError(f"the steps that can be edited are {', '.join(codes)}; nothing was changed")
    index, text = int(number) - 1, _edited(codes[number])
    if text == codes[number]:
        return tuple(steps)
    return (*steps[:index], *([_with_text(steps[index], text)] if text else []), *steps[index + 1 :])


def _with_text(step: Step, text: str) -> Step:
    if isinstance(step, RerunStep):
        return RerunStep(command=text)
    changes_shell = any(call.role == "shell" for call in parse_line(text).calls[-1:])
    if isinstance(step, RunStep):
        return replace(step, command=text, in_shell=step.in_shell or changes_shell)
    return RunStep(command=text, in_shell=True)


def _edited(text: str) -> str:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "step.sh")
        file.write_text(f"{text}\n", encoding="utf-8")
        # As for git, the variable is shell code, so that it may hold options.
        if status := subprocess.run(["/bin/sh", "-c", f'{editor} "$1"', "sh", file]).returncode:
            raise UserError(f"{editor} exited with {status}; nothing was changed")
        return file.read_text(encoding="utf-8-sig", errors="surrogateescape").strip()
