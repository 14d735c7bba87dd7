"""The latest commands that may have set a checkout up, whether or not anything had failed. None of it is stored."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from agentlearnd.core.commands import Call, Effect, Line
from agentlearnd.core.commands.moves import MOVES
from agentlearnd.core.events import CommandFinished, Verdict
from agentlearnd.core.fixes.steps import RunStep, VariableStep
from agentlearnd.core.gotchas.mentions import Mentions
from agentlearnd.core.learning.changes import changes_of
from agentlearnd.core.learning.runs import Part, Run, goals_of
from agentlearnd.core.project import relative_to
from agentlearnd.core.recipe.groundwork import Done
from agentlearnd.core.recipe.kinds import mark_of
from agentlearnd.core.tools import Role, has_role
from agentlearnd.services.app import App
from agentlearnd.services.privacy import Privacy
from agentlearnd.services.recent import Recent
from agentlearnd.workspace.checkout_files import CheckoutFiles

MAX_LINES = 200
MAX_LINE_CHARS = 500
_MAY_SET_UP = (Effect.INSTALL, Effect.SETUP, Effect.FILES, Effect.SHELL)

_Marked = tuple[int, str, RunStep | VariableStep]  # with its call's place on the line, and its mark


@dataclass(slots=True)
class _Noted:
    line: Line
    verdicts: Sequence[Verdict] = ()  # of the calls that ran last time
    at: float = 0
    first_passed_at: float | None = None
    steps: dict[str, list[_Marked]] = field(default_factory=dict)  # by root, once they are asked for


class Trail:
    def __init__(self, app: App) -> None:
        self._privacy = app.part(Privacy)
        self._lines: Recent[tuple[str, str, str], _Noted] = Recent(MAX_LINES)  # by session, directory and text
        self._begun: Recent[tuple[str, str], Done] = Recent(MAX_LINES)  # by root and mark

    def note(self, event: CommandFinished, line: Line, verdicts: Sequence[Verdict]) -> None:
        """`line` is redacted. This is on every prompt's path, so it is read only when someone asks."""
        if len(event.command) > MAX_LINE_CHARS or not any(map(_may_set_up, line.calls)):
            return
        text = "\n".join(call.text for call in line.calls)
        noted = self._lines.fetch((event.session, event.cwd, text), lambda: _Noted(line))
        noted.verdicts, noted.at = verdicts, event.at
        if noted.first_passed_at is None and Verdict.PASSED in verdicts:
            noted.first_passed_at = event.at

    def begin(self, root: str, step: RunStep, now: float) -> None:
        """Until it is seen to pass, what it leaves behind may be half made."""
        self._begun[root, mark_of(step)] = Done(step, "", now, has_passed=False)

    def of(self, files: CheckoutFiles) -> list[Done]:
        """In the order in which they first passed."""
        found = sorted(self._in_checkout(files), key=lambda item: item[0])
        return [done for _, _, done in found]

    def latest(self, files: CheckoutFiles) -> dict[str, Done]:
        """The last run of each step, by mark."""
        runs = [(mark, done) for _, mark, done in self._in_checkout(files)]
        runs += [(mark, done) for (root, mark), done in self._begun.items() if root == files.root]
        return dict(sorted(runs, key=lambda run: run[1].at))

    def forget(self, mentions: Mentions) -> None:
        for key in [key for key in self._lines if mentions.within(key[2])]:
            del self._lines[key]

    def _in_checkout(self, files: CheckoutFiles) -> Iterator[tuple[float, str, Done]]:
        cloned_at = files.cloned_at()  # An earlier clone may have been in the same place.
        places = {cwd: os.path.realpath(cwd) for cwd in {cwd for _, cwd, _ in self._lines}}
        for (session, cwd, _), noted in self._lines.items():
            if noted.at < cloned_at or relative_to(files.root, places[cwd]) is None:
                continue
            if files.root not in noted.steps:
                noted.steps[files.root] = self._steps_of(noted.line, places[cwd], files.root)
            for index, mark, step in noted.steps[files.root]:
                if index < len(noted.verdicts) and noted.verdicts[index] is not Verdict.UNKNOWN:
                    done = Done(step, session, noted.at, noted.verdicts[index] is Verdict.PASSED)
                    yield noted.first_passed_at or noted.at, mark, done

    def _steps_of(self, line: Line, cwd: str, root: str) -> list[_Marked]:
        steps: list[_Marked] = []
        for index, goal in enumerate(goals_of(line, cwd, root)):
            if goal.is_inside and _may_set_up(goal.call):
                part = Part(goal, Verdict.PASSED)
                run = Run(session="", source="", at=0, parts=(part,), focus=part)
                changes = changes_of(goal, run, root, self._privacy.redactor)
                runnable = [change.step for change in changes if isinstance(change.step, RunStep | VariableStep)]
                steps += [(index, mark_of(step), step) for step in runnable]
        return steps


def verdicts_of(run: Run, exit_code: int | None) -> list[Verdict]:
    """People pipe a noisy install through `tail`: without an error in view, it counts as done."""
    is_quiet = exit_code == 0 and run.silent_pass
    return [Verdict.PASSED if is_quiet and part is run.focus else part.verdict for part in run.parts]


def _may_set_up(call: Call) -> bool:
    if call.effect is Effect.UNKNOWN:
        return bool(call.script) or has_role(call.tool, Role.TASK_RUNNER | Role.BUILDER)
    return call.effect in _MAY_SET_UP and call.tool not in MOVES
