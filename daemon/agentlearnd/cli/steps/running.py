"""Carries out steps that the user has agreed to."""

import os
import sys
from collections.abc import Callable, Collection, Sequence

from agentlearnd.cli.common import say, session
from agentlearnd.cli.steps.consent import ask_to, harms_of
from agentlearnd.cli.steps.display import in_words
from agentlearnd.core.errors import UserError
from agentlearnd.core.fixes.applying import why_by_hand
from agentlearnd.core.fixes.shell_text import with_root
from agentlearnd.core.fixes.steps import DirectoryStep, PatchStep, RerunStep, RunStep, Step, VariableStep
from agentlearnd.core.text.terminal import one_line
from agentlearnd.workspace.patching import apply_edits, inside, plan_edits
from agentlearnd.workspace.step_shell import OnlyInOwnShellError, StepShell
from agentlearnd_client.autostart import call


def check(steps: Sequence[Step], root: str) -> None:
    """Refuse before anything has run, as far as can be known now: a command may make the file that is then edited."""
    patches, has_run = [], False
    for step in steps:
        match None if why_by_hand(step) else step:
            case PatchStep() as patch if os.path.exists(inside(root, patch.path)) or not has_run:
                patches.append(patch)
            case RunStep(cwd=path):
                inside(root, path)
                has_run = True
            case DirectoryStep(path=path):
                inside(root, path)
    try:
        plan_edits(root, patches)
    except UserError as error:
        raise UserError(f"{error}; nothing was changed") from None


def carry_out(
    steps: Sequence[Step],
    shell: StepShell,
    accepted: Collection[str],
    before_each: Callable[[int, Step], None] = lambda number, step: None,
) -> None:
    """All but a corrected line. `accepted` are the warnings that got a typed yes; a new one is asked about.

    All edits go in together, at the first of them for which every file to edit is there.
    """
    root = shell.root
    patches = [step for step in steps if isinstance(step, PatchStep) and not why_by_hand(step)]
    for number, step in enumerate(steps, 1):
        before_each(number, step)
        match None if why_by_hand(step) else step:
            case PatchStep() if patches and (step is patches[-1] or _are_there(root, patches)):
                edits = plan_edits(root, patches)
                apply_edits(edits)
                names = ", ".join(one_line(os.path.relpath(edit.path, root)) for edit in edits)
                say(f"changed {names}" if edits else "the files have these edits already")
                patches = []
            case VariableStep() as variable:
                shell.set_variable(variable)
            case DirectoryStep(path=path):
                shell.change_directory(path)
            case RunStep() as command:
                check_just_before(command, number, shell, accepted)
                _run(command, number, shell, is_last=number == len(steps))


def check_just_before(
    step: RunStep | RerunStep, number: int, shell: StepShell, accepted: Collection[str], rerun_directory: str = "."
) -> None:
    """Earlier steps, or the time spent at the question, may have changed what this one would do."""
    if name := shell.unknown_program(step.command):
        raise UserError(
            f"step {number} calls {name}, which is not installed or only your own shell has; it was not run"
        )
    warnings = (f"step {number} {harm}" for harm in harms_of(step, shell.root, rerun_directory))
    if (new := [warning for warning in warnings if warning not in accepted]) and not ask_to("Run it?", new).agreed:
        raise UserError(f"step {number} was not run, so the fix stops here")


def hand_over(shell: StepShell) -> None:
    """Passes variables and the directory on to the user's shell. Call it however the steps ended."""
    if shell.lasting:
        say("now in effect in this shell:" if shell.hand_over() else "to have the same in your shell, type:")
        print("\n".join(f"    {line}" for line in shell.shown), file=sys.stderr)


def report(command: str, cwd: str, status: int, output: str = "") -> str:
    """No hook sees what runs in here, and the learner would take a later pass for luck. Returns any hint."""
    answer = call("report", command=command, exit_code=status, output=output, cwd=cwd, session=session(), source="run")
    return "\n".join(answer["message"])


def _run(step: RunStep, number: int, shell: StepShell, *, is_last: bool) -> None:
    say(f"running {in_words(step, shell.root)}")
    try:
        status = shell.run(step)
    except OnlyInOwnShellError:
        rest = "rerun the command" if is_last else "do the later steps there, and rerun the command"
        raise UserError(f"step {number} works only in your own shell; {rest}") from None
    if status:
        raise UserError(f"step {number} exited with {status}, so the fix stops here")
    report(with_root(step.command, shell.root, "sh"), shell.directory(step.cwd), 0)


def _are_there(root: str, patches: Sequence[PatchStep]) -> bool:
    return all(step.change != "edit" or os.path.exists(inside(root, step.path)) for step in patches)
