"""A known fix, as `fix` is about to apply it in one checkout."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from pydantic import TypeAdapter

from agentlearnd.core.commands.goals import Goal
from agentlearnd.core.fixes.advice import doubt_about, vetted
from agentlearnd.core.fixes.applying import call_in, suited_steps, why_by_hand
from agentlearnd.core.fixes.hazards import hazard
from agentlearnd.core.fixes.steps import DirectoryStep, RerunStep, Step
from agentlearnd.core.gotchas.gotcha import Gotcha

_FOREIGN = {
    "team": "it comes from the repository, not from your own history",
    "imported": "it was imported, and is not from your own history",
    "agent": "an agent recorded it",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Fix:
    gotcha: Gotcha
    root: str
    command: str  # the line that failed
    cwd: str  # where it ran, relative to the root
    universal: bool
    is_filled: bool = False  # a step holds a value that was taken from a program's output

    @classmethod
    def of(cls, plan: Mapping[str, Any]) -> "Fix":
        """From the result of the `fix_plan` method."""
        fix = TypeAdapter(cls).validate_python({**plan, "universal": plan["gotcha"]["universal"]})
        failed = Goal(call_in(fix.command, fix.root), fix.cwd)
        steps = suited_steps(fix.gotcha, failed, fix.root, universal=fix.universal)
        # Where the fix is to run another line, the one that failed is not run, even if that other is only advice.
        command = "" if any(isinstance(step, RerunStep) for step in steps) else fix.command
        return replace(fix, command=command, gotcha=replace(fix.gotcha, steps=vetted(steps)))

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
    def can_rerun(self) -> bool:
        """Not when the line was stored only in part, or when the fix is to run another."""
        is_whole = bool(self.command) and not (
            doubt_about(self.command) or why_by_hand(RerunStep(command=self.command))
        )
        return is_whole and not any(isinstance(step, RerunStep) for step in self.gotcha.steps)

    @property
    def rerun_directory(self) -> str:
        moves = [step.path for step in self.automatic if isinstance(step, DirectoryStep)]
        # The paths in a corrected line start from where that line ran.
        return moves[-1] if moves else self.gotcha.cwd if self.corrected and not self.universal else self.cwd

    @property
    def warnings(self) -> list[str]:
        """The reasons for a typed yes."""
        found = [_FOREIGN[self.gotcha.origin]] if self.gotcha.origin in _FOREIGN else []
        if self.is_filled:
            found.append("it was filled in from the command's output, and you have never run it in this form")
        for number, step in enumerate(self.gotcha.steps, 1):
            if not why_by_hand(step) and (what := hazard(step)):
                found.append(f"step {number} {what}")
        return found
