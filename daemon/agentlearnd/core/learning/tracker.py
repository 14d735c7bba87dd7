"""One checkout's pending errors: opens them, follows them, and closes each exactly once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from agentlearnd.core import filekinds
from agentlearnd.core.commands import Effect
from agentlearnd.core.commands.goals import Goal
from agentlearnd.core.diagnosis.cause import Cause
from agentlearnd.core.events import Verdict
from agentlearnd.core.fixes.steps import PatchStep, Step
from agentlearnd.core.learning.attribution import Finding, attempts_at, attribute
from agentlearnd.core.learning.changes import changes_of, line_to_rerun, run_step
from agentlearnd.core.learning.closure import Closure, Reason, Weighed
from agentlearnd.core.learning.flakiness import is_fluke
from agentlearnd.core.learning.journal import Change, Edit, Journal
from agentlearnd.core.learning.mends import Mend, Report, follow_findings
from agentlearnd.core.learning.merging import step_key
from agentlearnd.core.learning.ownership import assign_writers, give_to_author
from agentlearnd.core.learning.passes import (
    has_reached_its_checks,
    has_started,
    may_have_skipped,
    tests_counted,
    uptime_needed,
    would_have_shown,
)
from agentlearnd.core.learning.pending import GivenHint, Pending, named_files
from agentlearnd.core.learning.reruns import rerun, reruns
from agentlearnd.core.learning.runs import Part, Run
from agentlearnd.core.learning.stand_ins import stand_in
from agentlearnd.core.learning.task_runs import with_task_commands
from agentlearnd.core.learning.words import telling_words
from agentlearnd.core.redaction import Redactor

T = TypeVar("T")

MAX_PENDING = 20
MAX_GOALS = 8
MAX_SOURCE_CHARS = 20_000
MAX_REMEMBERED = 50
MAX_COMMANDS_TO_RETYPE = 2


@dataclass(frozen=True, slots=True)
class Limits:
    seconds: float = 24 * 3600
    commands: int = 200


@dataclass(slots=True)
class TrackerState:
    pending: list[Pending] = field(default_factory=list)
    journal: Journal = field(default_factory=Journal)
    reports: list[Report] = field(default_factory=list)


class Tracker:
    def __init__(self, root: str, redactor: Redactor, state: TrackerState | None = None) -> None:
        self.text_of: Callable[[str], str | None] = lambda path: None  # a file's text, where the owner has a copy
        self.root = root
        self.redactor = redactor
        self.limits = Limits()
        self.state = state or TrackerState()
        self.pending, self._journal = self.state.pending, self.state.journal
        self._mends: list[Mend] = []

    def take_mends(self) -> list[Mend]:
        """Those that were seen since the last call."""
        mends, self._mends = self._mends, []
        return mends

    def find(self, cause: Cause, goal: Goal) -> Pending | None:
        return next((pending for pending in self.pending if pending.is_same(cause, goal)), None)

    def awaits(self, goal: Goal) -> bool:
        return any(pending.covered_by(goal) for pending in self.pending)

    def attempts(self, pending: Pending) -> tuple[Step, ...]:
        return attempts_at(pending, self._journal, self.root, self.redactor)

    def done_since(self, pending: Pending, failing: Run) -> list[Step]:
        """What has been tried on it, up to and including the line that is failing now."""
        changes = [change for change in self._journal.changes if change.order > pending.opened]
        steps = [c.step for c in changes if c.effect is not Effect.SHELL or c.session == failing.session]
        return [*steps, *reruns(pending, [failing.focus.goal], self.root)]

    def claim(self, edit: Edit) -> None:
        """An edit that its author reports."""
        if not give_to_author(edit, self._journal.edits):
            self.edited(edit)

    def edited(self, edit: Edit) -> None:
        if self.pending and not filekinds.is_litter(edit.path):
            self._journal.add_edit(edit)

    def started(self, goal: Goal, session: str) -> float | None:
        """Notes a command that is running. Returns the seconds after which `stayed_up` should be called, if any."""
        self._journal.drop_running(session)
        if not self.pending or goal.call.effect not in (Effect.SETUP, Effect.UNKNOWN):
            return None
        step = run_step(goal, self.root, stays_up=True)
        self._journal.add_change(Change(session=session, goal=goal, step=step, effect=Effect.SETUP))
        return min(filter(None, (uptime_needed(pending, goal) for pending in self.pending)), default=None)

    def stayed_up(self, goal: Goal, session: str, seconds: float, now: float) -> list[Closure]:
        """A server that failed to start has now run for this long."""
        proven = [pending for pending in self.pending if has_started(pending, goal, seconds)]
        return self._passed(proven, goal, session, now)

    def finished(self, run: Run, edits: Sequence[Edit] = (), hint: GivenHint | None = None) -> list[Closure]:
        """`edits` are the changes to files that were noticed at the end of this run."""
        self._journal.drop_running(run.session)
        closures = self.expire(run.at)
        for pending in self.pending:
            pending.commands_since += 1
            pending.own_commands_since += run.session in pending.sessions
        if (
            run.verdict is Verdict.UNKNOWN
            and run.cause
            and not run.cause.vague
            and self.find(run.cause, run.focus.goal)
        ):
            run = run.as_failure()
        run = with_task_commands(run, self.text_of, self.root, self.redactor)
        is_goal = bool(edits) and (run.verdict is Verdict.FAILED or self.awaits(run.focus.goal))
        written = assign_writers(edits, run, is_goal=is_goal)
        for edit in edits:
            self.edited(edit)
        self._mends += follow_findings(self.state.reports, run, self._journal, self.redactor)
        for part in run.parts:
            closures += self._replaced(part, run)
            closures += self._follow(part, run, written)
        if run.verdict is Verdict.FAILED and run.cause:
            closures += self._failed(run, run.cause, hint)
            closures += self._set_up_since(run, run.cause)
        return closures + self.expire(run.at)

    def forget(self, fingerprint: str) -> None:
        """Drops a failure without closing it, and its commands from what was tried on the others."""
        commands = {goal.call.text for p in self.pending if p.cause.fingerprint == fingerprint for goal in p.goals}
        self.pending[:] = [pending for pending in self.pending if pending.cause.fingerprint != fingerprint]
        self._journal.changes = [change for change in self._journal.changes if change.goal.call.text not in commands]
        self.state.reports = [report for report in self.state.reports if report.cause.fingerprint != fingerprint]

    def expire(self, now: float) -> list[Closure]:
        return [
            self.close(pending, "never_fixed", now)
            for pending in list(self.pending)
            if now - pending.last_failed_at > self.limits.seconds or pending.commands_since >= self.limits.commands
        ]

    def close(
        self,
        pending: Pending,
        reason: Reason,
        now: float,
        steps: tuple[Step, ...] = (),
        weighed: tuple[Weighed, ...] = (),
    ) -> Closure:
        goal, in_fix = pending.goals[0], set(map(step_key, steps))
        closure = Closure(
            reason=reason,
            cause=pending.cause,
            command=line_to_rerun(goal),
            cwd=goal.inside,
            tool=goal.call.tool,
            goal=goal.key,
            session=pending.sessions[0],
            source=pending.source,
            failed_at=pending.failed_at,
            closed_at=now,
            failures=pending.failures,
            call_ids=tuple(pending.call_ids),
            steps=steps,
            attempts=tuple(step for step in self.attempts(pending) if step_key(step) not in in_fix),
            paths=tuple(path for path in pending.cause.paths if not path.startswith(("/", "..", "<")))[:5],
            weighed=weighed,
            hint_ids=tuple(hint.id for hint in pending.hints),
        )
        self.pending.remove(pending)
        if not self.pending:  # Edits are no longer followed.
            self.state.reports.clear()
        self._journal.drop_until(min((other.opened for other in self.pending), default=self._journal.order))
        return closure

    def _replaced(self, part: Part, run: Run) -> list[Closure]:
        closures = []
        for pending in list(self.pending):
            if found := stand_in(pending, part, run, self._journal):
                closures.append(self.close(pending, "fixed", run.at, (rerun(*found, self.root),)))
        return closures

    def _follow(self, part: Part, run: Run, written: list[tuple[Goal, str]]) -> list[Closure]:
        goal, closures = part.goal, []
        if not self.pending or part.verdict is Verdict.FAILED:
            return []
        if part.verdict is Verdict.INTERRUPTED:
            return self.stayed_up(goal, run.session, run.at - (run.started_at or run.at), run.at)
        if goal.call.role != "work" and part is run.focus:
            slips = [pending for pending in self.pending if _was_a_slip(pending, goal)]
            closures = [self.close(pending, "typo", run.at) for pending in slips]
        closures += self._passed(self._shown_gone(part, run), goal, run.session, run.at)
        for change in changes_of(goal, run, self.root, self.redactor) if self.pending else ():
            change.wrote = [path for writer, path in written if writer is goal]
            if part is run.focus:
                errors = (pending.cause.error for pending in self.pending)
                change.echoes = telling_words(run.said) & telling_words(*errors)
            self._journal.add_change(change)
        return closures

    def _shown_gone(self, part: Part, run: Run) -> list[Pending]:
        """The errors that this part would have met again, if it does their work."""
        has_passed = part.verdict is Verdict.PASSED
        if part.goal.call.role != "work":
            return [pending for pending in self.pending if has_passed and pending.goals[0].call.role != "work"]
        if has_passed:
            return [pending for pending in self.pending if not may_have_skipped(pending, part.goal, run)]
        if part is run.focus and run.silent_pass:
            return [pending for pending in self.pending if would_have_shown(pending, run)]
        return []

    def _passed(self, among: list[Pending], goal: Goal, session: str, now: float) -> list[Closure]:
        return [closure for pending in among if (closure := self._settle(pending, goal, session, now))]

    def _settle(self, pending: Pending, goal: Goal, session: str, now: float) -> Closure | None:
        covered = pending.covered_by(goal)
        if covered is None:
            return None
        finding = self._attribute(pending, goal, session)
        if finding is None or (covered[1].indirect and not finding.steps):
            return None
        unproven = [known for known in pending.goals if known.program != goal.program]
        if finding.reason in ("flaky", "unattributed") and unproven and goal.call.effect is not Effect.CHECK:
            pending.goals = unproven  # It met the same error, and running it may be the fix for the others.
            return None
        if finding.steps or session in pending.sessions or finding.reason in ("left_behind", "typo"):
            fluke = finding.reason == "flaky" and is_fluke(pending, self._journal, goal, now)
            return replace(self.close(pending, finding.reason, now, finding.steps, finding.weighed), is_fluke=fluke)
        pending.passed_elsewhere = True  # That it works in another shell says nothing about the one where it fails.
        return None

    def _attribute(self, pending: Pending, goal: Goal, session: str) -> Finding | None:
        texts = map(self.text_of, named_files(pending.cause, pending.goals[0]))
        with_sources = replace(pending, sources="\n".join(text[:MAX_SOURCE_CHARS] for text in texts if text))
        return attribute(with_sources, self._journal, goal, session, self.root, self.redactor)

    def _set_up_since(self, run: Run, cause: Cause) -> list[Closure]:
        """A suite may never be green, so set-up is proven once the checks that it blocked have run."""
        goal, closures = run.focus.goal, []
        for pending in [pending for pending in self.pending if has_reached_its_checks(pending, goal, cause)]:
            found = self._attribute(pending, goal, run.session)
            if found and found.steps and not any(isinstance(step, PatchStep) for step in found.steps):
                closures.append(self.close(pending, found.reason, run.at, found.steps, found.weighed))
        return closures

    def _failed(self, run: Run, cause: Cause, hint: GivenHint | None) -> list[Closure]:
        goal, order = run.focus.goal, self._journal.tick()
        same = self.find(cause, goal)
        for other in self.pending:
            if other is same or not other.covered_by(goal):
                continue
            if other.cause.fingerprint in cause.others:
                other.got_past = other.got_past_with = None
            elif other.got_past is None:
                other.got_past, other.got_past_with = order, goal
        if same is None:
            same = Pending(
                cause=cause,
                goals=[],
                sessions=[],
                source=run.source,
                failed_at=run.at,
                last_failed_at=run.at,
                opened=order,
                repeated=order,
                failures=0,
            )
            self.pending.append(same)
        same.failures += 1
        same.last_failed_at, same.repeated = run.at, order
        same.commands_since = same.own_commands_since = 0
        if same.got_past is not None and run.session not in same.sessions:
            same.helped_until = same.got_past
        same.got_past = same.got_past_with = None
        same.ends_in_error, same.tests_run = run.ends_in_error, tests_counted(run.said)
        same.seconds_to_fail = None if run.started_at is None else run.at - run.started_at
        _remember(same.goals, [goal], MAX_GOALS)
        _remember(same.sessions, [run.session], MAX_GOALS)
        _remember(same.call_ids, [run.call_id] if run.call_id else [], MAX_REMEMBERED)
        _remember(same.hints, [hint] if hint else [], MAX_REMEMBERED)
        if same.failures == 1:
            _remember(same.preludes, [part.goal.call.text for part in run.parts[:-1]], MAX_GOALS)
        if len(self.pending) <= MAX_PENDING:
            return []
        return [self.close(min(self.pending, key=lambda pending: pending.repeated), "never_fixed", run.at)]


def _was_a_slip(pending: Pending, later: Goal) -> bool:
    covered = pending.covered_by(later) if pending.commands_since <= MAX_COMMANDS_TO_RETYPE else None
    return covered is not None and covered[1].typo


def _remember(known: list[T], items: Sequence[T], limit: int) -> None:
    """Past the limit the first entry stays, and the oldest after it goes."""
    known += [item for item in items if item not in known]
    del known[1 : max(len(known) - limit + 1, 1)]
