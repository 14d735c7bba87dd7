"""A known fix, as `fix` is about to apply it in one checkout."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pydantic import TypeAdapter

from agentlearnd.core.commands.goals import Goal
from agentlearnd.core.fixes.advice import vetted
from agentlearnd.core.fixes.applying import call_in, suited_steps, why_by_hand
from agentlearnd.core.fixes.steps import DirectoryStep, RerunStep, Step
from agentlearnd.core.gotchas.gotcha import Gotcha

FOREIGN = {
    "team": "it comes from the repository, not from your own history",
    "imported": "it was imported, or mined from a transcript outside your agents' folders",
    "agent": "an agent recorded it",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Fix:
    gotcha: Gotcha
    root: str
    command: str  # the line that failed
    cwd: str  # where it ran, relative to the root
    universal: bool
    failed_here: bool  # `command` is the failure that this terminal is working on
    error: str = ""  # as it was printed this time
    is_filled: bool = False  # a step holds a value that was taken from a program's output

    @classmethod
    def of(cls, plan: Mapping[str, Any]) -> "Fix":
        """From the result of the `fix_plan` method."""
        fix = TypeAdapter(cls).validate_python({**plan, "universal": plan["gotcha"]["universal"]})
        failed = Goal(call_in(fix.command, fix.root), fix.cwd)
        steps = suited_steps(fix.gotcha, failed, fix.root, universal=fix.universal)
        # Where the fix is to run another line, the one that failed is not run, even if that other is only advice.
        command = "" if any(isinstance(step, RerunStep) for step in steps) else fix.command
        return replace(fix, command=command).with_steps(steps)

    @property
    def automatic(self) -> list[Step]:
        return [step for step in self.gotcha.steps if why_by_hand(step) is None]

    @property
    def has_manual_steps(self) -> bool:
        return len(self.automatic) < len(self.gotcha.steps)

    @property
    def corrected(self) -> RerunStep | None:
        return next((step for step in self.automatic if isinstance(step, RerunStep)), None)

    @property
    def failed_line(self) -> RerunStep | None:
        """None when running it would not do what it did, or when the fix is to run another."""
        step = vetted([*self.gotcha.steps, RerunStep(command=self.command)])[-1]
        return step if self.command and isinstance(step, RerunStep) and not why_by_hand(step) else None

    @property
    def rerun_directory(self) -> str:
        moves = [step.path for step in self.automatic if isinstance(step, DirectoryStep)]
        # The paths in a corrected line start from where that line ran.
        is_as_stored = self.corrected is not None and not self.corrected.replaces and not self.universal
        return moves[-1] if moves else self.gotcha.cwd if is_as_stored else self.cwd

    @property
    def doubts(self) -> list[str]:
        """The reasons for a typed yes that lie in where it comes from."""
        found = [FOREIGN[self.gotcha.origin]] if self.gotcha.origin in FOREIGN else []
        if self.is_filled:
            found.append("it was filled in from the command or its output, and you have never run it in this form")
        return found

    def with_steps(self, steps: Sequence[Step]) -> "Fix":
        return replace(self, gotcha=replace(self.gotcha, steps=vetted(steps)))
