"""Shows a fix, and judges the rerun of the command that failed."""

from rich.text import Text

from agentlearnd.cli.common import console, say
from agentlearnd.cli.steps.display import in_words, show_steps
from agentlearnd.cli.steps.trial import Messages, conclude, run_trial
from agentlearnd.core.fixes.plan import Fix
from agentlearnd.core.fixes.rendering import render_evidence
from agentlearnd.core.fixes.steps import RerunStep
from agentlearnd.core.text.terminal import one_line
from agentlearnd.workspace.step_shell import StepShell


def show(fix: Fix) -> None:
    out, gotcha = console(), fix.gotcha
    whose = ""
    if gotcha.origin == "team":
        whose = "the team's"
    elif fix.universal:
        whose = "from another project of yours"
    out.print(Text(one_line(fix.error or gotcha.error), "bold red"), soft_wrap=True)
    out.print(Text(" · ".join(filter(None, (gotcha.id, whose, render_evidence(gotcha)))) + "\n", "dim"))
    show_steps(gotcha.steps, fix.root)
    if fix.failed_line and fix.automatic:
        line = in_words(fix.failed_line, fix.root)
        out.print(Text.assemble(("\n  to rerun: ", "dim"), line), soft_wrap=True)
    out.print()


def rerun(fix: Fix, step: RerunStep, shell: StepShell, *, is_edited: bool = False) -> int:
    """What edited steps do says nothing of the stored fix, so it goes to the learner like any other run."""
    trial = run_trial(step, fix.rerun_directory, shell, {fix.gotcha.id: fix.gotcha.fingerprint})
    if is_edited:
        say(trial.report() or ("it passes" if trial.passes else "it does not pass"))
        return 0 if trial.passes else 1
    messages = Messages(
        worked="it passes; recorded that the fix worked",
        did_not_work="it fails as before; recorded that the fix did not work",
        lacks_manual_steps="it fails as before; the steps to do by hand may be what it lacks",
        other_error="it now fails with another error",
    )
    return conclude(trial, messages, has_manual_steps=fix.has_manual_steps)
