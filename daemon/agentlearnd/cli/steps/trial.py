"""Runs the command that some steps were to mend, and records whether they did."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from agentlearnd.cli.common import say
from agentlearnd.cli.steps.display import in_words
from agentlearnd.cli.steps.running import report
from agentlearnd.config.places import find_places
from agentlearnd.config.settings import load_settings
from agentlearnd.core.events import CommandFinished, Verdict
from agentlearnd.core.fixes.shell_text import with_root
from agentlearnd.core.fixes.steps import RerunStep, RunStep
from agentlearnd.core.learning.runs import Run, read_run
from agentlearnd.core.redaction import Redactor
from agentlearnd.workspace.step_shell import StepShell
from agentlearnd_client.autostart import call


@dataclass(frozen=True, slots=True)
class Messages:
    """What to print for each outcome."""

    worked: str
    did_not_work: str
    lacks_manual_steps: str
    other_error: str


@dataclass(frozen=True, slots=True)
class Trial:
    root: str
    lessons: Mapping[str, str]  # whose steps are on trial: each one's fingerprint, by its id
    command: str
    cwd: str
    status: int
    output: str
    run: Run

    @property
    def in_vain(self) -> list[str]:
        """The ids of the lessons whose error is still there."""
        cause = self.run.cause
        errors = (cause.fingerprint, *cause.others) if cause else ()
        return [lesson for lesson, fingerprint in self.lessons.items() if fingerprint in errors]

    @property
    def passes(self) -> bool:
        return self.run.verdict is Verdict.PASSED or (self.run.silent_pass and not self.in_vain)

    def report(self) -> str:
        """Gives the run to the learner. Returns any hint."""
        return report(self.command, self.cwd, self.status, self.output)


def run_trial(step: RunStep | RerunStep, directory: str, shell: StepShell, lessons: Mapping[str, str]) -> Trial:
    command, cwd = with_root(step.command, shell.root, "sh"), shell.directory(directory)
    say(f"running {in_words(step, shell.root)}")
    status, output = shell.run_watched(step.command, cwd)
    event = CommandFinished(session="", cwd=cwd, at=time.time(), command=command, exit_code=status, output=output)
    run = read_run(event, shell.root, Redactor(load_settings(find_places().config_file).privacy.redact))
    return Trial(shell.root, lessons, command, cwd, status, output, run)


def conclude(trial: Trial, messages: Messages, *, has_manual_steps: bool) -> int:
    """Records and prints what the trial shows of its lessons. Returns our exit status."""
    if trial.passes:
        _record(trial.lessons, trial.root, helped=True)
        say(messages.worked)
        return 0
    if trial.in_vain and not has_manual_steps:
        _record(trial.in_vain, trial.root, helped=False)
        say(messages.did_not_work)
    elif trial.in_vain:
        say(messages.lacks_manual_steps)
    elif trial.run.verdict is Verdict.FAILED:
        say(trial.report() or messages.other_error)
    else:
        say("cannot tell whether it passed; nothing was recorded")
        return 1 if trial.status else 0
    return 1


def _record(lessons: Iterable[str], root: str, *, helped: bool) -> None:
    for lesson in lessons:
        call("feedback", id=lesson, helped=helped, cwd=root)
