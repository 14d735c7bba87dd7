"""Shows a fix, and judges the rerun of the command that failed."""

import time

from rich.text import Text

from agentlearnd.cli.common import console, say
from agentlearnd.cli.steps.display import in_words, show_steps
from agentlearnd.cli.steps.running import report
from agentlearnd.config.places import find_places
from agentlearnd.config.settings import load_settings
from agentlearnd.core.events import CommandFinished, Verdict
from agentlearnd.core.fixes.plan import Fix
from agentlearnd.core.fixes.rendering import render_evidence
from agentlearnd.core.fixes.shell_text import with_root
from agentlearnd.core.fixes.steps import RerunStep
from agentlearnd.core.learning.runs import Run, read_run
from agentlearnd.core.redaction import Redactor
from agentlearnd.core.text.terminal import one_line
from agentlearnd.workspace.step_shell import StepShell
from agentlearnd_client.autostart import call


def show(fix: Fix) -> None:
    out, gotcha = console(), fix.gotcha
    whose = ""
    if gotcha.origin == "team":
        whose = "the team's"
    elif fix.universal:
        whose = "from another project of yours"
    out.print(Text(one_line(gotcha.error), "bold red"), soft_wrap=True)
    out.print(Text(" · ".join(filter(None, (gotcha.id, whose, render_evidence(gotcha)))) + "\n", "dim"))
    show_steps(gotcha.steps, fix.root)
    if fix.failed_line and fix.automatic:
        line = in_words(fix.failed_line, fix.root)
        out.print(Text.assemble(("\n  to rerun: ", "dim"), line), soft_wrap=True)
    out.print()


def read_outcome(command: str, cwd: str, status: int, output: str, root: str) -> Run:
    event = CommandFinished(session="", cwd=cwd, at=time.time(), command=command, exit_code=status, output=output)
    return read_run(event, root, Redactor(load_settings(find_places().config_file).privacy.redact))


def rerun(fix: Fix, step: RerunStep, shell: StepShell, *, is_edited: bool = False) -> int:
    """What edited steps do says nothing of the stored fix, so it goes to the learner like any other run."""
    command, cwd = with_root(step.command, fix.root, "sh"), shell.directory(fix.rerun_directory)
    say(f"running {in_words(step, fix.root)}")
    status, output = shell.run_watched(step.command, cwd)
    run = read_outcome(command, cwd, status, output, fix.root)
    is_same = run.cause is not None and fix.gotcha.fingerprint in (run.cause.fingerprint, *run.cause.others)
    passes = run.verdict is Verdict.PASSED or (run.silent_pass and not is_same)
    if is_edited:
        say(report(command, cwd, status, output) or ("it passes" if passes else "it does not pass"))
        return 0 if passes else 1
    if passes:
        call("feedback", id=fix.gotcha.id, helped=True, cwd=fix.root)
        say("it passes; recorded that the fix worked")
        return 0
    if is_same and not fix.has_manual_steps:
        call("feedback", id=fix.gotcha.id, helped=False, cwd=fix.root)
        say("it fails as before; recorded that the fix did not work")
    elif is_same:
        say("it fails as before; the steps to do by hand may be what it lacks")
    elif run.verdict is Verdict.FAILED:
        say(report(command, cwd, status, output) or "it now fails with another error")
    else:
        say("cannot tell whether it passed; nothing was recorded")
        return int(status != 0)
    return 1
