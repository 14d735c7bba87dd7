"""Runs the steps of a recipe that are not done, and then the command that it was learned for."""

import os
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from pydantic import TypeAdapter
from rich.text import Text

from agentlearnd.cli.common import console, here, say
from agentlearnd.cli.steps.consent import ask_to, harms_of, warnings_about
from agentlearnd.cli.steps.display import in_words, show_steps
from agentlearnd.cli.steps.running import carry_out, check, hand_over
from agentlearnd.cli.steps.trial import Messages, conclude, run_trial
from agentlearnd.core.errors import UserError
from agentlearnd.core.fixes.applying import why_by_hand
from agentlearnd.core.fixes.plan import FOREIGN
from agentlearnd.core.fixes.steps import RunStep, Step
from agentlearnd.core.text.wording import counted
from agentlearnd.workspace.step_shell import StepShell
from agentlearnd_client.autostart import call


@dataclass(frozen=True, slots=True)
class _Plan:
    root: str
    steps: list[Step]  # those that are not done
    lessons: dict[str, str]  # whose fix is among them: each one's fingerprint, by its id
    doubts: list[str]
    purpose: RunStep | None
    purpose_doubts: list[str]

    @property
    def has_manual_steps(self) -> bool:
        return any(map(why_by_hand, self.steps))


def apply(recipe: dict[str, Any], yes: bool) -> int:
    plan = _plan_of(recipe)
    _show(plan, done=len(recipe["steps"]) - len(plan.steps))
    check(plan.steps, plan.root)
    shell, was_shown = StepShell(plan.root, here(), os.environ), False
    try:
        if not all(map(why_by_hand, plan.steps)):
            warnings = [*plan.doubts, *warnings_about(plan.steps, plan.root)]
            if not ask_to("Run them?", warnings, yes=yes).agreed:
                raise UserError("nothing was changed")
            was_shown = bool(warnings)
            _carry_out(plan, shell, warnings)
        if plan.purpose and _wants_to_try(plan, plan.purpose, shell, yes, has_typed_yes=was_shown):
            return _try(plan, plan.purpose, shell)
        say("the steps to do by hand are left" if plan.has_manual_steps else "all steps are done")
        return 0
    finally:
        hand_over(shell)


def _plan_of(recipe: dict[str, Any]) -> _Plan:
    left, purpose = [step for step in recipe["steps"] if step["state"] != "done"], recipe["purpose"]
    return _Plan(
        root=recipe["root"],
        steps=TypeAdapter(list[Step]).validate_python([each["step"] for each in left]),
        lessons={lesson["id"]: lesson["fingerprint"] for each in left for lesson in each["prevents"]},
        doubts=_doubts_about([each for each in left if not each["by_hand"]]),
        purpose=purpose and TypeAdapter(RunStep).validate_python(purpose["step"]),
        purpose_doubts=_doubts_about([purpose] if purpose else []),
    )


def _doubts_about(views: Sequence[dict[str, Any]]) -> list[str]:
    return list(dict.fromkeys(FOREIGN[each["origin"]] for each in views if each["origin"] in FOREIGN))


def _show(plan: _Plan, done: int) -> None:
    out = console()
    if done:
        out.print(Text(f"Done already: {counted(done, 'step')}.", "dim"))
    show_steps(plan.steps, plan.root)
    if plan.purpose:
        out.print(Text.assemble(("\n  to try then: ", "dim"), in_words(plan.purpose, plan.root)), soft_wrap=True)
    out.print()


def _carry_out(plan: _Plan, shell: StepShell, accepted: Collection[str]) -> None:
    def begin(number: int, step: Step) -> None:
        why = why_by_hand(step)
        say(f"step {number} of {len(plan.steps)}" + (f" is left to you: {why}" if why else ""))
        if isinstance(step, RunStep) and not why:
            call("recipe_step", cwd=plan.root, step=asdict(step))

    try:
        carry_out(plan.steps, shell, accepted, begin)
    except UserError as error:
        raise UserError(f"{error}; `agentlearnd recipe --apply` goes on from there") from None


def _wants_to_try(plan: _Plan, purpose: RunStep, shell: StepShell, yes: bool, *, has_typed_yes: bool) -> bool:
    """The command stood below the steps, so a typed yes to those has answered for where it comes from."""
    if shell.unknown_program(purpose.command):
        return False
    warnings = [*(() if has_typed_yes else plan.purpose_doubts), *(f"it {h}" for h in harms_of(purpose, plan.root))]
    question = f"Run {in_words(purpose, plan.root)}"
    question += ", once you have done the steps by hand?" if plan.has_manual_steps else "?"
    return ask_to(question, warnings, yes=yes).agreed


def _try(plan: _Plan, purpose: RunStep, shell: StepShell) -> int:
    trial = run_trial(purpose, purpose.cwd, shell, plan.lessons)
    messages = Messages(
        worked="it passes; recorded that the recipe worked" if plan.lessons else "it passes",
        did_not_work="it fails with an error that a step was to prevent; recorded that this step did not work",
        lacks_manual_steps="it fails; the steps to do by hand may be what it lacks",
        other_error="it fails with an error that these steps were not learned for",
    )
    return conclude(trial, messages, has_manual_steps=plan.has_manual_steps)
