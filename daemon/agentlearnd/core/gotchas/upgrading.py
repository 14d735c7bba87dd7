"""Gives a gotcha from an earlier release, an export or a team file what today's learner would have given it."""

from dataclasses import replace

from agentlearnd.core.commands import parse_line
from agentlearnd.core.diagnosis import reread
from agentlearnd.core.diagnosis.cause import Fault
from agentlearnd.core.fixes.slots import find_slots
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.gotchas.keys import rule_of
from agentlearnd.core.gotchas.scope import scoped


def retyped(gotcha: Gotcha) -> Gotcha:
    """With its fault, subject and shape read again from its error."""
    if gotcha.kind == "convention":  # Its error is in our words.
        return replace(gotcha, fault=Fault.STYLE, rule=rule_of(gotcha))
    cause = reread(gotcha.error, gotcha.evidence)
    typed = replace(
        gotcha, fault=cause.fault, subject=cause.subject, thing=cause.thing, rule=cause.rule, shape=cause.shape
    )
    if gotcha.slots or gotcha.edited or gotcha.kind != "fix":
        return typed
    return replace(typed, slots=find_slots(gotcha.steps, cause, parse_line(gotcha.command).main, branch=""))


def with_scope(gotcha: Gotcha, now: float) -> Gotcha:
    """For one that was stored without. If it is a one-off, its time to be archived counts from now."""
    return scoped(retyped(gotcha), now)
