"""Passes that the exit status does not settle."""

import re

from agentlearnd.core.commands import Call, Effect
from agentlearnd.core.commands.goals import Goal
from agentlearnd.core.diagnosis import verdict_of
from agentlearnd.core.diagnosis.cause import Cause, Fault, Thing
from agentlearnd.core.events import Verdict
from agentlearnd.core.learning.pending import Pending
from agentlearnd.core.learning.runs import Run
from agentlearnd.core.tools import Role, has_role

# A server that lives this long, and this many times as long as it took to fail, has started.
MIN_UPTIME_S = 5.0
UPTIME_FACTOR = 3

_SERVES = re.compile(r"\b(serve|server|runserver|start|dev|up|watch|daemon)\b")
_DID_NOTHING = re.compile(
    r"dry.?run|simulat|^\W*would \w|no tests|\b0 (tests|examples)|debug mode|check mode", re.I | re.M
)


def tests_counted(said: str) -> int:
    """How many tests a runner's summary says that it ran, or 0."""
    ending = re.sub(r"running 0 tests|\b0 passed; 0 failed", "", said)  # Some runners say so of each empty part.
    if totals := re.findall(r"\b(\d{1,6}) (?:tests?|examples?|specs?|total)\b", ending):
        return int(totals[-1])
    return sum(map(int, re.findall(r"\b(\d{1,6}) (?:pass|fail)(?:ed|ing)\b", ending)))


def may_have_skipped(pending: Pending, goal: Goal, run: Run) -> bool:
    """No table knows every option that makes a tool do less, so after a new option the output has a say."""
    covered = pending.covered_by(goal)
    if covered is None:
        return False
    difference, counted = covered[1], tests_counted(run.said)
    did_nothing = _DID_NOTHING.search(run.said) is not None and not counted
    if not any(word.startswith("-") and not word.startswith("-m ") for word in difference.added):
        return did_nothing and difference.indirect
    if did_nothing or 0 < counted < pending.tests_run:
        return True
    is_test = pending.cause.category == "test" and goal.call.effect is Effect.CHECK
    return is_test and verdict_of(run.said) is not Verdict.PASSED


def would_have_shown(pending: Pending, run: Run) -> bool:
    """With no status to go by, only an error that would have been plain to see is known to be gone."""
    call = run.focus.goal.call
    if pending.cause.vague:
        return False
    if call.shows_its_end:
        return run.shows_all or pending.ends_in_error
    was_seen_through_them = any(goal.call.filters == call.filters for goal in pending.goals)
    # `head` could now be cutting it off.
    return bool(call.filters) and was_seen_through_them and "head" not in call.filters


def has_reached_its_checks(pending: Pending, goal: Goal, cause: Cause) -> bool:
    """Whether work that lacked a program or a package now fails only on what it checks."""
    was_lacking = pending.cause.fault is Fault.MISSING and pending.cause.thing in (Thing.PROGRAM, Thing.PACKAGE)
    if not was_lacking or pending.got_past is None or cause.fault not in (Fault.ASSERTION, Fault.STYLE):
        return False
    covered = pending.covered_by(goal)
    return covered is not None and not covered[1].indirect


def uptime_needed(pending: Pending, goal: Goal) -> float | None:
    """How long this call must run to count as a pass. Returns None unless it looks like a server."""
    if not _may_serve(goal.call, pending.cause) or not pending.covered_by(goal):
        return None
    return max(MIN_UPTIME_S, UPTIME_FACTOR * (pending.seconds_to_fail or 0))


def has_started(pending: Pending, goal: Goal, uptime: float) -> bool:
    needed = uptime_needed(pending, goal)
    return needed is not None and uptime >= needed


def _may_serve(call: Call, cause: Cause) -> bool:
    if call.effect not in (Effect.SETUP, Effect.UNKNOWN):
        return False
    if cause.fault is Fault.IN_USE or cause.thing is Thing.PORT or has_role(call.tool, Role.SERVER):
        return True
    is_own_program = call.script is not None and call.effect is Effect.UNKNOWN
    return is_own_program or _SERVES.search(call.text) is not None
