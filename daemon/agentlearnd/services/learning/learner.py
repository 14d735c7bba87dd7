"""The live learner: answers each report at once, and queues the learning that follows from it."""

import asyncio
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from agentlearnd.core.commands import Line
from agentlearnd.core.commands.moves import MOVES
from agentlearnd.core.diagnosis.cause import Cause
from agentlearnd.core.events import CommandFinished, CommandStarted, FileChanged, Verdict
from agentlearnd.core.fixes.rendering import render_fix, render_step
from agentlearnd.core.hints.lines import hint_lines
from agentlearnd.core.learning.closure import Closure
from agentlearnd.core.learning.journal import Edit
from agentlearnd.core.learning.pending import GivenHint, Pending, pending_id
from agentlearnd.core.learning.runs import Run, goals_of, may_have_failed, read_line, read_run
from agentlearnd.core.learning.speakers import prints_only_its_work
from agentlearnd.core.project import Project, relative_to
from agentlearnd.core.text.terminal import clipped, condensed
from agentlearnd.services.app import LIGHT_CHARS, App
from agentlearnd.services.gotchas.catalog import view_of_offer
from agentlearnd.services.hints import outcomes
from agentlearnd.services.hints.aftermath import Aftermath
from agentlearnd.services.hints.flakiness import Flakiness
from agentlearnd.services.hints.hinter import Hint, Hinter
from agentlearnd.services.hints.last_failures import LastFailures
from agentlearnd.services.hints.notes import note_for
from agentlearnd.services.hints.recall import bring_up_to_date, has_a_known_fix
from agentlearnd.services.hints.repeats import Repeats
from agentlearnd.services.learning.checkout import Checkout
from agentlearnd.services.learning.checkouts import MAX_BACKLOG, Checkouts
from agentlearnd.services.learning.harmless import HarmlessMemory
from agentlearnd.services.privacy import Privacy
from agentlearnd.services.recipe.trail import verdicts_of
from agentlearnd.store.database import StorageError
from agentlearnd.workspace.identity import identify, identify_real

# How long a failure's reply waits for the pass before it, which may have just taught its fix.
CATCH_UP_S = 0.025
MAX_RUNNING = 1000
MAX_VARIABLES = 200
MAX_VALUE_CHARS = 8192
# Comparing and redacting more file text than this is heavy work.
MAX_LIGHT_EDIT_CHARS = 16_000
_NOT_UTF8 = re.compile("[\udc80-\udcff]")


@dataclass(frozen=True, slots=True)
class Answer:
    hint: dict[str, Any] | None = None
    message: list[str] = field(default_factory=list)
    verdict: Verdict = Verdict.UNKNOWN
    cause: Cause | None = None
    hint_id: int | None = None
    flaky: str = ""  # a notice with no captured text, which is in `message` too


class Learner:
    def __init__(self, app: App) -> None:
        self._app = app
        self._checkouts, self._hinter, self._privacy = app.part(Checkouts), app.part(Hinter), app.part(Privacy)
        self._repeats, self._aftermath = app.part(Repeats), app.part(Aftermath)
        self._harmless = app.part(HarmlessMemory)
        self._running: dict[str, CommandStarted] = {}  # by session

    async def finished(self, event: CommandFinished, *, confirms: bool = False) -> Answer:
        """A caller that `confirms` tells `Repeats` itself when the hint has been shown."""
        self._repeats.count_command(event.session)
        async with self._checkouts.arrivals.turn(event.session, event.cwd):
            read = await self._read(event)
            if isinstance(read, Answer):
                return read
            project, run, cwd = read
            hint, flaky, notices = await self._recall(project, run)
            if hint and not confirms:
                self._repeats.shown(run.session, hint.id)
            self._app.part(LastFailures).note(project, run, hint)
            work = self._queue_learning(project, run, hint)
        if work and self._checkouts.backlog > MAX_BACKLOG:
            await asyncio.wait([work])
        answer = _answer(project, run, cwd, hint, flaky, notices)
        return _with_note(answer, await note_for(self._app, project, run, hint.offer)) if hint else answer

    async def _recall(self, project: Project, run: Run) -> tuple[Hint | None, str, list[str]]:
        """The hint for a failure or else a word on its flakiness, and any notices for a person."""
        if run.verdict is not Verdict.FAILED or run.cause is None:
            return None, "", []
        earlier = self._checkouts.get(project.root)
        if earlier and earlier.latest_non_failure and not earlier.latest_non_failure.done():
            await asyncio.wait([earlier.latest_non_failure], timeout=CATCH_UP_S)
        try:
            if project.former_ids:
                await self._app.project(project.root)
            person = run.session if run.is_by_a_person else ""
            notices = await bring_up_to_date(self._app, project, person)
            hint = self._hinter.hint(project, run, run.cause)
            return hint, "" if hint else self._app.part(Flakiness).notice(project, run.session, run.cause), notices
        except Exception as error:
            if not isinstance(error, StorageError) and not self._app.db.explain(error):
                raise
            return None, "", []  # With a fault of the disk there is just no hint, and `status` shows the problem.

    def _queue_learning(self, project: Project, run: Run, hint: Hint | None) -> asyncio.Task[None] | None:
        """It starts once the reply has gone."""
        has_failed = run.verdict is Verdict.FAILED and run.cause is not None
        earlier = self._checkouts.get(project.root)
        if not has_failed and earlier is None:
            return None
        given = GivenHint(hint.id, hint.offer.steps) if hint else None
        work = self._checkouts.queue(project, lambda checkout: self._learn(checkout, run, given))
        if earlier and not has_failed:
            earlier.latest_non_failure = work
        return work

    async def started(self, event: CommandStarted) -> None:
        async with self._checkouts.arrivals.turn(event.session, event.cwd):
            self._running.pop(event.session, None)
            if self._privacy.allows(event.cwd, event.command):
                # Only its start is of use, and a thousand of these may be held.
                self._note_start(replace(event, command=clipped(event.command, LIGHT_CHARS)))

    def doubt_uptime(self, session: str) -> None:
        """Its running command has printed an error, so that staying up is no pass."""
        self._running.pop(session, None)

    async def _read(self, event: CommandFinished) -> tuple[Project, Run, str] | Answer:
        """The run with its project and real directory, or the answer when there is nothing to learn from it."""
        start, redactor = self._running.pop(event.session, None), self._privacy.redactor
        if not self._privacy.allows(event.cwd, event.command):
            return Answer()
        line = await self._app.compute(len(event.command) > LIGHT_CHARS, read_line, event.command, redactor)
        reads_output = may_have_failed(line, event.exit_code, event.output)
        is_news = reads_output or bool(event.env)
        await self._aftermath.note_command(event, line, has_passed=event.exit_code == 0 and not reads_output)
        if event.exit_code == 0 and not reads_output and prints_only_its_work(line):
            self._harmless.note_pass(event.output, lambda: _project_of(os.path.realpath(event.cwd), line))
        if not is_news and not self._checkouts.pending and not self._checkouts.backlog:
            return Answer(verdict=Verdict.PASSED if event.exit_code == 0 else Verdict.UNKNOWN)
        cwd = os.path.realpath(event.cwd)
        project = _project_of(cwd, line)
        if _NOT_UTF8.search(cwd + project.root):  # A symlink led there. Such a path cannot be stored or sent.
            return Answer()
        if not is_news and event.exit_code == 0 and not self._checkouts.get(project.root):
            return Answer(verdict=Verdict.PASSED)
        duration = event.duration_ms
        if duration is None and start and start.command in (clipped(event.command, LIGHT_CHARS), ""):
            duration = max(event.at - start.at, 0) * 1000
        event = replace(event, cwd=cwd, duration_ms=duration, env=event.env and _short_variables(event.env))
        size = len(event.command) + sum(map(len, filter(None, event.env.values())))
        if reads_output:
            size += len(event.output)

        def read() -> Run:
            short = replace(event, output=condensed(event.output)) if reads_output else event
            return read_run(short, project.root, redactor, self._harmless.of(project))

        run = await self._app.compute(size > LIGHT_CHARS, read)
        if reads_output and run.verdict is Verdict.PASSED and prints_only_its_work(line):
            self._harmless.note_pass(event.output, lambda: project)
        if run.cause and run.verdict is Verdict.UNKNOWN and has_a_known_fix(self._app, project, run.cause):
            run = run.as_failure()
        await self._aftermath.note_variables(project, run)
        if reads_output:
            await self._aftermath.note_set_up(event, line, verdicts_of(run, event.exit_code))
        return project, run, cwd

    def _note_start(self, event: CommandStarted) -> None:
        self._running[event.session] = event
        if len(self._running) > MAX_RUNNING:
            del self._running[next(iter(self._running))]
        if not self._checkouts.pending and not self._checkouts.backlog:
            return
        line, cwd = read_line(event.command, self._privacy.redactor), os.path.realpath(event.cwd)
        project = _project_of(cwd, line)
        goal = goals_of(line, cwd, project.root)[line.calls.index(line.main)]
        # In `pip install x; python app.py` the time may go on the install, which is not yet among the changes.
        is_timed = not any(call.role != "look" and call.tool not in MOVES for call in line.calls if call != line.main)

        async def note(checkout: Checkout) -> list[Closure]:
            if (seconds := checkout.tracker.started(goal, event.session)) and is_timed:
                self._app.spawn(await_uptime(seconds))
            return []

        async def await_uptime(seconds: float) -> None:
            await asyncio.sleep(seconds)
            if self._running.get(event.session) is event and self._checkouts.get(project.root):
                self._checkouts.queue(project, lambda checkout: stayed_up(checkout, seconds))

        async def stayed_up(checkout: Checkout, seconds: float) -> list[Closure]:
            now = self._app.clock()
            for edit in await checkout.edits_until(event.at, event.at):
                checkout.tracker.edited(edit)
            return checkout.tracker.stayed_up(goal, event.session, seconds, now)

        if self._checkouts.get(project.root):
            self._checkouts.queue(project, note)

    async def changed(self, event: FileChanged) -> None:
        """An agent's edit. The snapshot usually sees it too, but not who made it."""
        if not self._checkouts.pending and not self._checkouts.backlog:
            return
        project = identify(event.cwd)
        path = relative_to(project.root, os.path.realpath(event.path))

        async def claim(checkout: Checkout) -> list[Closure]:
            assert path is not None
            for edit in await checkout.edits_until(event.at, event.at):
                checkout.tracker.edited(edit)
            before, after, session = event.before, event.after, event.session
            checkout.tracker.claim(
                Edit(path=path, before=before, after=after, whole=event.whole, at=event.at, session=session)
            )
            return []

        if path and self._checkouts.get(project.root) and self._privacy.allows(event.path):
            self._checkouts.queue(project, claim)

    async def settled(self, project: Project) -> None:
        await self._checkouts.settle(project)

    def pending(self, project: Project) -> list[dict[str, Any]]:
        """The latest failure first."""
        found = [_pending_view(c, pending) for c in self._checkouts.all(project) for pending in c.tracker.pending]
        return sorted(found, key=lambda pending: -pending["last_failed_at"])

    async def _learn(self, checkout: Checkout, run: Run, hint: GivenHint | None) -> list[Closure]:
        tracker, failed = checkout.tracker, run.verdict is Verdict.FAILED and run.cause is not None
        if not failed and not tracker.pending:
            return []
        edits = await checkout.edits_during(run, failed, self._checkouts.pace)
        is_heavy = checkout.edited_chars(edits) > MAX_LIGHT_EDIT_CHARS
        closures = await self._app.compute(is_heavy, tracker.finished, run, edits, hint)
        pending = tracker.find(run.cause, run.focus.goal) if failed and run.cause else None
        if pending and (earlier := [given.id for given in pending.hints if given != hint]):
            tried = await self._app.compute(is_heavy, tracker.attempts, pending)
            with suppress(StorageError):  # The closures matter more.
                await self._app.db.write(outcomes.failure_returned, earlier, tried, run.at)
        return closures


def _answer(project: Project, run: Run, cwd: str, hint: Hint | None, flaky: str, notices: list[str]) -> Answer:
    cause = run.cause if run.verdict is Verdict.FAILED else None
    if hint is None:
        return Answer(None, [*filter(None, [flaky]), *notices[:1]], run.verdict, cause, flaky=flaky)
    universal = hint.offer.gotcha.project != project.id
    lines = hint_lines(
        hint.offer, run.focus.goal, project.root, cwd, universal=universal, is_alternative=hint.is_alternative
    )
    shown = view_of_offer(hint.offer, run.at, universal=universal)
    if hint.further:
        shown["further"] = [render_fix(offer.steps) for offer in hint.further]
    return Answer(shown, lines + notices[:1], run.verdict, cause, hint.id)


def _with_note(answer: Answer, note: str) -> Answer:
    if not note or answer.hint is None:
        return answer
    return replace(answer, hint=answer.hint | {"note": note}, message=[*answer.message, note])


def _short_variables(env: Mapping[str, str | None]) -> dict[str, str | None]:
    """A longer value could be no part of a hint."""
    return dict([item for item in env.items() if len(item[1] or "") <= MAX_VALUE_CHARS][:MAX_VARIABLES])


def _project_of(cwd: str, line: Line) -> Project:
    """`cd ../other && make` belongs to the other project. `cwd` has no symlinks."""
    if line.main.directory != "." and os.path.isdir(
        other := os.path.join(cwd, os.path.expanduser(line.main.directory))
    ):
        return identify(other)
    return identify_real(cwd)


def _pending_view(checkout: Checkout, pending: Pending) -> dict[str, Any]:
    return {
        "id": pending_id(checkout.project.id, pending),
        "error": pending.cause.error,
        "fingerprint": pending.cause.fingerprint,
        "category": pending.cause.category,
        "command": pending.goals[0].call.text,
        "root": checkout.project.root,
        "session": pending.sessions[0],
        "sessions": pending.sessions,
        "failures": pending.failures,
        "failed_at": pending.failed_at,
        "last_failed_at": pending.last_failed_at,
        "provisional": pending.got_past is not None,
        "attempts": [render_step(step) for step in checkout.tracker.attempts(pending)],
    }
