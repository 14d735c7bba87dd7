"""Asks before steps run, and for a typed yes where they may destroy something."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from agentlearnd.cli.common import ask
from agentlearnd.core.fixes.applying import why_by_hand
from agentlearnd.core.fixes.hazards import hazard, overwritten
from agentlearnd.core.fixes.shell_text import with_root
from agentlearnd.core.fixes.steps import RerunStep, RunStep, Step
from agentlearnd.core.text.visible import visible

EDIT = ("e", "edit")


@dataclass(frozen=True, slots=True)
class Answer:
    agreed: bool
    wants_to_edit: bool = False


def warnings_about(steps: Sequence[Step], root: str, rerun_directory: str = ".") -> list[str]:
    """The reasons for a typed yes, as the files are now."""
    return [
        f"step {number} {harm}"
        for number, step in enumerate(steps, 1)
        for harm in harms_of(step, root, rerun_directory)
    ]


def harms_of(step: Step, root: str, rerun_directory: str = ".") -> list[str]:
    """As in "deletes files" and "overwrites .env"."""
    if why_by_hand(step):
        return []
    harms = [what] if (what := hazard(step)) else []
    if isinstance(step, RunStep | RerunStep):
        directory = os.path.join(root, step.cwd if isinstance(step, RunStep) else rerun_directory)
        command = with_root(step.command, root, "sh")
        taken = (path for path in overwritten(command) if _is_taken(directory, path, command))
        harms += [f"overwrites {visible(path)}" for path in taken]
    return harms


def _is_taken(directory: str, path: str, command: str) -> bool:
    target = os.path.join(directory, os.path.expanduser(path))
    if not os.path.isdir(target):
        return os.path.lexists(target)
    # What is copied into a folder replaces only the entry of its own name.
    words = command.split()
    if any(char in command for char in "*?[{'\"\\$"):
        return True
    return any(os.path.lexists(os.path.join(target, os.path.basename(word))) for word in words if word != path)


def ask_to(question: str, warnings: Sequence[str], *, yes: bool = False, can_edit: bool = False) -> Answer:
    """`yes` is the answer given in advance, which does not count where there are warnings."""
    if yes and not warnings:
        return Answer(True)
    lines = [f"Careful: {'; '.join(warnings)}."] if warnings else []
    if can_edit:
        lines.append("To edit a step first, answer e.")
    lines.append(f"{question} Type yes to go on:" if warnings else f"{question} [y/N]")
    answer = ask("\n".join(lines))
    return Answer(answer == "yes" or (answer == "y" and not warnings), can_edit and answer in EDIT)
