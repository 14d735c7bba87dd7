"""What to tell an agent before it runs a line that has twice failed in a way that another line gets round."""

from collections.abc import Iterator
from dataclasses import replace

from agentlearnd.core.commands import Call, Line, parse_line
from agentlearnd.core.commands.goals import Goal
from agentlearnd.core.commands.launchers import ASSIGNMENT
from agentlearnd.core.diagnosis.cause import Cause, Fault, Thing
from agentlearnd.core.fixes.steps import RerunStep
from agentlearnd.core.gotchas.evidence import is_warned_of
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.gotchas.keys import line_key, rejected_key
from agentlearnd.core.guesses.replacements import replacement_id
from agentlearnd.core.hints.fitting import fit
from agentlearnd.core.hints.occasion import Files, Known, Occasion

MAX_CALLS = 6
MAX_WORDS = 12
# These depend on the moment, so the same line may well pass now.
_PASSING_FAULTS = (Fault.REPOSITORY, Fault.TRANSIENT, Fault.IN_USE)


def keys_at_risk(line: Line) -> list[str]:
    """The keys of the gotchas that may say why one of this line's calls would fail."""
    return list(dict.fromkeys(key for call in line.calls[:MAX_CALLS] for key in _keys_of(call)))


def would_meet(gotcha: Gotcha, call: Call) -> bool:
    """Whether the call is the one that failed, or holds the same rejected word under the same verb."""
    failed = parse_line(gotcha.command).main
    if line_key(call) == line_key(failed):
        return True
    if gotcha.thing is Thing.PROGRAM:
        return _program(call) == gotcha.subject
    is_same_verb = (call.tool, call.script, call.subcommand) == (failed.tool, failed.script, failed.subcommand)
    return is_same_verb and rejected_key(gotcha.subject, call.tool) in _keys_of(call)


def warning_for(goals: list[Goal], project: str, known: Known, files: Files, now: float) -> Gotcha | None:
    """Returns the gotcha with its fix fitted to the call that would fail."""
    for goal in goals[:MAX_CALLS]:
        for gotcha in _met_twice(goal, project, known, now):
            occasion = Occasion(project=project, cause=_cause_of(gotcha), files=files, now=now, goal=goal)
            offer = fit(gotcha, occasion)
            if offer and offer.fit >= 0 and isinstance(offer.steps[-1], RerunStep):
                return offer.fitted
    return None


def _met_twice(goal: Goal, project: str, known: Known, now: float) -> Iterator[Gotcha]:
    for key in _keys_of(goal.call):
        for gotcha in known.with_key(key):
            holds_anywhere = gotcha.thing is Thing.PROGRAM or gotcha.subject.startswith("-")
            if gotcha.fault in _PASSING_FAULTS or not (holds_anywhere or gotcha.cwd == goal.inside):
                continue
            guess = known.get(replacement_id(project, gotcha))
            with_its_guess = replace(gotcha, hinted=gotcha.hinted + (guess.hinted if guess else 0))
            if is_warned_of(with_its_guess, now) and would_meet(gotcha, goal.call):
                yield gotcha


def _keys_of(call: Call) -> list[str]:
    words = [word.partition("=")[0] for word in call.words[:MAX_WORDS] if " " not in word]
    return [line_key(call), rejected_key(_program(call), ""), *(rejected_key(word, call.tool) for word in words)]


def _program(call: Call) -> str:
    """The one that the shell looks up."""
    return next((word for word in call.text.split()[:MAX_WORDS] if not ASSIGNMENT.match(word)), "")


def _cause_of(gotcha: Gotcha) -> Cause:
    return Cause(
        error=gotcha.error,
        fingerprint=gotcha.fingerprint,
        evidence=gotcha.evidence,
        paths=gotcha.paths,
        fault=gotcha.fault,
        subject=gotcha.subject,
        thing=gotcha.thing,
    )
