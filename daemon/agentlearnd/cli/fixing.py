"""Shows a fix, carries out its steps, and judges the rerun."""

import os
import time
from collections.abc import Sequence

from rich.padding import Padding
from rich.text import Text

from agentlearnd.cli.common import DIFF_STYLES, console, say, session
from agentlearnd.config.places import find_places
from agentlearnd.config.settings import load_settings
from agentlearnd.core.errors import UserError
from agentlearnd.core.events import CommandFinished, Verdict
from agentlearnd.core.fixes.applying import why_by_hand
from agentlearnd.core.fixes.plan import Fix
from agentlearnd.core.fixes.rendering import render_diff, render_evidence, render_step
from agentlearnd.core.fixes.shell_text import with_root
from agentlearnd.core.fixes.steps import DirectoryStep, PatchStep, RerunStep, RunStep, Step, VariableStep
from agentlearnd.core.learning.runs import read_run
from agentlearnd.core.redaction import Redactor
from agentlearnd.core.text.terminal import one_line, plain_text
from agentlearnd.workspace.patching import apply_edits, inside, plan_edits
from agentlearnd.workspace.step_shell import OnlyInOwnShellError, StepShell
from agentlearnd_client.autostart import call


def show(fix: Fix) -> None:
    """Every command is shown whole, with all of its lines: this is what the user agrees to."""
    out, gotcha = console(), fix.gotcha
    whose = "the team's" if gotcha.origin == "team" else "from another project of yours" * fix.universal
    out.print(Text(one_line(gotcha.error), "bold red"), soft_wrap=True)
    out.print(Text(" · ".join(filter(None, (gotcha.id, whose, render_evidence(gotcha)))) + "\n", "dim"))
    for number, step in enumerate(gotcha.steps, 1):
        by_hand = f"  (by hand: {why})" if (why := why_by_hand(step)) else ""
        words = (_in_words(step, fix.root).replace("\n", "\n     "), "bold")
        out.print(Text.assemble(f"{number:3}. ", words, (by_hand, "yellow")), soft_wrap=True)
        for line in render_diff([step]).split("\n")[2:]:
            out.print(Padding(Text(plain_text(line), DIFF_STYLES.get(line[:1], "")), (0, 0, 0, 5), expand=False))
    if fix.can_rerun and fix.automatic:
        out.print(Text.assemble(("\n  to rerun: ", "dim"), _spelled(fix.command, fix.root)), soft_wrap=True)
    out.print()


def check(fix: Fix) -> None:
    """Refuse before anything has run, as far as can be known now: a command may make the file that is then edited."""
    patches, has_run = [], False
    for step in fix.automatic:
        if isinstance(step, PatchStep):
            if os.path.exists(inside(fix.root, step.path)) or not has_run:
                patches.append(step)
        elif isinstance(step, RunStep):
            inside(fix.root, step.cwd)
            has_run = True
        elif isinstance(step, DirectoryStep):
            inside(fix.root, step.path)
    try:
        plan_edits(fix.root, patches)
    except UserError as error:
        raise UserError(f"{error}; nothing was changed") from None


def carry_out(fix: Fix, shell: StepShell) -> None:
    """All edits go in together, at the first of them for which every file to edit is there."""
    patches = [step for step in fix.automatic if isinstance(step, PatchStep)]
    for number, step in enumerate(fix.gotcha.steps, 1):
        match None if why_by_hand(step) else step:
            case PatchStep() if patches and (step is patches[-1] or _are_there(fix.root, patches)):
                edits = plan_edits(fix.root, patches)
                apply_edits(edits)
                names = ", ".join(one_line(os.path.relpath(edit.path, fix.root)) for edit in edits)
                say(f"changed {names}" if edits else "the files have these edits already")
                patches = []
            case VariableStep() as variable:
                shell.set_variable(variable)
            case DirectoryStep(path=path):
                shell.change_directory(path)
            case RunStep() as command:
                say(f"running {_in_words(command, fix.root)}")
                try:
                    status = shell.run(command)
                except OnlyInOwnShellError:
                    rest = "do the later steps there, and " * (number < len(fix.gotcha.steps))
                    raise UserError(f"step {number} works only in your own shell; {rest}rerun the command") from None
                if status:
                    raise UserError(f"step {number} exited with {status}, so the fix stops here")
                _report(_spelled(command.command, fix.root), shell.directory(command.cwd), 0)


def rerun(fix: Fix, shell: StepShell) -> int:
    command = fix.corrected.command if fix.corrected else fix.command
    cwd = shell.directory(fix.rerun_directory)
    say(f"running {_spelled(command, fix.root)}")
    status, output = shell.run_watched(command, cwd)
    event = CommandFinished(session="", cwd=cwd, at=time.time(), command=command, exit_code=status, output=output)
    run = read_run(event, fix.root, Redactor(load_settings(find_places().config_file).privacy.redact))
    is_same = run.cause is not None and fix.gotcha.fingerprint in (run.cause.fingerprint, *run.cause.others)
    if run.verdict is Verdict.PASSED or (run.silent_pass and not is_same):
        call("feedback", id=fix.gotcha.id, helped=True, cwd=fix.root)
        say("it passes; recorded that the fix worked")
        return 0
    if is_same and not fix.has_manual_steps:
        call("feedback", id=fix.gotcha.id, helped=False, cwd=fix.root)
        say("it fails as before; recorded that the fix did not work")
    elif is_same:
        say("it fails as before; the steps to do by hand may be what it lacks")
    elif run.verdict is Verdict.FAILED:
        say(_report(_spelled(command, fix.root), cwd, status, output) or "it now fails with another error")
    else:
        say("cannot tell whether it passed; nothing was recorded")
        return int(status != 0)
    return 1


def _report(command: str, cwd: str, status: int, output: str = "") -> str:
    """No hook sees what runs in here, and the learner would take a later pass for luck. Returns any hint."""
    answer = call("report", command=command, exit_code=status, output=output, cwd=cwd, session=session(), source="run")
    return "\n".join(answer["message"])


def _are_there(root: str, patches: Sequence[PatchStep]) -> bool:
    return all(step.change != "edit" or os.path.exists(inside(root, step.path)) for step in patches)


def _spelled(command: str, root: str) -> str:
    return plain_text(with_root(command, root, "sh"))


def _in_words(step: Step, root: str) -> str:
    if isinstance(step, RunStep):
        return _spelled(step.command, root) + f"  (in {one_line(step.cwd)})" * (step.cwd != ".")
    return _spelled(step.command, root) if isinstance(step, RerunStep) else plain_text(render_step(step, root))
