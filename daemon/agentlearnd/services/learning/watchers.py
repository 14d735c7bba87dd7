"""Stands before the learner, and tells it of watchers and servers in the failures and passes that it knows."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace

from agentlearnd.core.diagnosis import diagnose
from agentlearnd.core.diagnosis.cause import Cause, Fault
from agentlearnd.core.events import CommandFinished, CommandStarted
from agentlearnd.core.learning.round_signs import asks_to_serve, asks_to_watch, may_be_a_client, may_stay_up
from agentlearnd.core.learning.rounds import Failure, Pass, Rounds, pieces_of
from agentlearnd.core.learning.speakers import shows_only_its_work
from agentlearnd.core.text.terminal import bounded, condensed, plain_text
from agentlearnd.services.app import LIGHT_CHARS, App
from agentlearnd.services.hints.recall import has_a_known_fix
from agentlearnd.services.hints.repeats import Repeats
from agentlearnd.services.learning.checkouts import Checkouts
from agentlearnd.services.learning.harmless import HarmlessMemory
from agentlearnd.services.learning.learner import Answer, Learner
from agentlearnd.services.learning.ports import note_stop
from agentlearnd.services.learning.running import Running
from agentlearnd.services.privacy import Privacy
from agentlearnd.services.recent import Recent
from agentlearnd.workspace.identity import identify

MAX_RUNNING = 200
# How long after a client's failure its server's error may still arrive, and how far their clocks may disagree.
SERVER_LAG_S = 0.6
SLACK_S = 0.3
# A command that fails this long after its hint has printed much since.
SCROLLED_S = 5.0
_CTRL_C = 130
_SIGNALLED = 128
# These are what a client sees of a fault in its server.
_SECOND_HAND = (Fault.ASSERTION, Fault.CODE, Fault.TRANSIENT, Fault.OTHER)


@dataclass(frozen=True, slots=True, kw_only=True)
class Stretch:
    text: str  # raw
    began_at: float
    at: float
    is_whole: bool  # no output before it went unexamined


class Watchers:
    def __init__(self, app: App) -> None:
        self._app = app
        self._learner, self._checkouts, self._privacy = app.part(Learner), app.part(Checkouts), app.part(Privacy)
        self._running: Recent[str, Running] = Recent(MAX_RUNNING)
        self._commands = 0
        self._news = asyncio.Event()  # Set, and replaced, when output has been read.

    async def started(self, event: CommandStarted, sends_output: bool) -> None:
        """An empty command says that the last one was suspended, or lost its terminal."""
        earlier = self._running.pop(event.session, None)
        if earlier and not event.command:
            note_stop(self._app, earlier, "")
        if self._may_follow(event):
            self._running[event.session] = Running(event, self._privacy.redactor, sends_output)
        await self._learner.started(event)

    def follows(self, session: str) -> bool:
        running = self._running.get(session)
        return bool(running and running.rounds and running.rounds.awaits_pass)

    async def output(self, start: CommandStarted, stretch: Stretch, *, confirms: bool) -> Answer | None:
        """None when no more of this command's output is wanted."""
        if not self._may_follow(start):
            return None
        running = self._running.get(start.session)
        if running is None or running.start.command != start.command:
            running = self._running[start.session] = Running(start, self._privacy.redactor, sends_output=True)
        if not shows_only_its_work(running.line):
            return None
        async with self._checkouts.arrivals.turn(start.session, start.cwd):
            failures = await self._read(running, stretch)
        answer = Answer()
        for failure in failures:
            answer = await self._report_failure(running, failure, confirms) or answer
        self._news.set()
        self._news = asyncio.Event()
        self._await_passes(running)
        return answer

    async def finished(self, event: CommandFinished, *, confirms: bool, ctrl_c: bool = False) -> Answer:
        self._commands += 1
        running = self._running.pop(event.session, None)
        was_stopped = ctrl_c or event.exit_code == _CTRL_C
        if was_stopped and self._may_follow(start := _start_of(event)):
            note_stop(self._app, running or Running(start, self._privacy.redactor, False), event.output)
        if running and running.rounds:
            event = await self._conclude(running, running.rounds, event, was_stopped)
        elif event.exit_code and not was_stopped and self._running:
            event = await self._with_its_servers_error(event)
        return await self._learner.finished(event, confirms=confirms)

    def _may_follow(self, start: CommandStarted) -> bool:
        is_on = self._app.settings.learning.watchers and 0 < len(start.command) <= LIGHT_CHARS
        return is_on and self._privacy.allows(start.cwd, start.command)

    async def _read(self, running: Running, stretch: Stretch) -> list[Failure]:
        project, call = running.project, running.line.main
        checkout = self._checkouts.get(project.root)
        rounds = running.rounds = running.rounds or Rounds(
            running.start.at,
            stays_up=asks_to_watch(call) or asks_to_serve(call),
            failed_before=checkout is not None and checkout.tracker.awaits(running.goal),
        )

        def is_familiar(cause: Cause) -> bool:
            is_pending = checkout is not None and checkout.tracker.find(cause, running.goal) is not None
            return not cause.vague and (is_pending or has_a_known_fix(self._app, project, cause))

        harmless, redactor = self._app.part(HarmlessMemory).of(project), self._privacy.redactor
        is_heavy = len(stretch.text) > LIGHT_CHARS
        pieces = await self._app.compute(is_heavy, pieces_of, stretch.text, project.root, redactor, harmless)
        found = [rounds.read(piece, stretch.began_at, stretch.at, is_familiar) for piece in pieces]
        if not stretch.is_whole:
            rounds.missed_output()
        if (error := rounds.latest_error) and not error.request and is_familiar(error.cause):
            self._learner.doubt_uptime(running.start.session)
        return [failure for failure in found if failure]

    async def _report_failure(self, running: Running, failure: Failure, confirms: bool) -> Answer | None:
        """Returns the answer if it has a hint that this command has not had."""
        occasion = (failure.cause.fingerprint, self._commands)
        if failure.request and running.reported.get(failure.request) == occasion:
            return None  # Nothing has been tried on it since.
        running.reported[failure.request] = occasion
        answer = await self._learner.finished(_event_of(running, failure), confirms=True)
        if answer.hint is None or answer.hint_id is None or answer.hint["fix"] in running.told:
            return None
        running.told, running.told_at = [*running.told, answer.hint["fix"]][-MAX_RUNNING:], self._app.clock()
        if not confirms:
            self._app.part(Repeats).shown(running.start.session, answer.hint_id)
        return answer

    def _await_passes(self, running: Running) -> None:
        async def await_passes(rounds: Rounds) -> None:
            while rounds.passes and self._running.get(running.start.session) is running:
                passed = min(rounds.passes.values(), key=lambda each: each.due_at)
                if (left := passed.due_at - self._app.clock()) > 0:
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self._news.wait(), left)
                else:
                    await self._report_pass(running, rounds, passed)

        if running.rounds and running.rounds.passes and (running.timer is None or running.timer.done()):
            running.timer = self._app.spawn(await_passes(running.rounds))

    async def _report_pass(self, running: Running, rounds: Rounds, passed: Pass) -> None:
        rounds.settle(passed)
        running.reported.pop(passed.request, None)
        if not rounds.awaits_pass:
            running.told.clear()
        await self._learner.finished(_event_of(running, passed))

    async def _conclude(
        self, running: Running, rounds: Rounds, event: CommandFinished, was_stopped: bool
    ) -> CommandFinished:
        """Neither the status of a watcher that is stopped nor the time that it stayed up says how its work went."""
        if not was_stopped and 0 < (event.exit_code or 0) <= _SIGNALLED:
            if running.told and event.at - running.told_at > SCROLLED_S:
                self._app.part(Repeats).scrolled_away(event.session)
            return event
        for passed in [passed for passed in rounds.passes.values() if passed.is_stated]:
            await self._report_pass(running, rounds, passed)
        error = rounds.latest_error
        if not rounds.stays_up and was_stopped and error and has_a_known_fix(self._app, running.project, error.cause):
            return replace(event, exit_code=1, output=error.text)
        if rounds.has_failed or (error and was_stopped and not rounds.stays_up):
            return replace(event, exit_code=None, interrupted=True, output="", duration_ms=0)
        return replace(event, output="") if error and rounds.stays_up else event  # Its old errors are not harmless.

    async def _with_its_servers_error(self, event: CommandFinished) -> CommandFinished:
        """A client that fails while a server of its checkout prints an error has that error for its cause."""
        began_at = event.at - (event.duration_ms or 0) / 1000 - SLACK_S
        if not (servers := self._servers_beside(event)):
            return event

        def served_error() -> Failure | None:
            errors = [server.rounds.error_in_service for server in servers if server.rounds]
            return next((error for error in errors if error and began_at <= error.at <= event.at + SERVER_LAG_S), None)

        async with self._checkouts.arrivals.turn(event.session, event.cwd):
            if not await self._app.compute(len(event.output) > LIGHT_CHARS, self._is_second_hand, event.output):
                return event
            with suppress(TimeoutError):
                async with asyncio.timeout(event.at + SERVER_LAG_S - self._app.clock()):
                    while not served_error():
                        await self._news.wait()
        error = served_error()
        return replace(event, output=error.text, output_seen=True) if error else event

    def _servers_beside(self, event: CommandFinished) -> list[Running]:
        others = [
            running
            for running in self._running.values()
            if running.sends_output and may_stay_up(running.line.main) and running.start.at < event.at
        ]
        if not others or not self._may_follow(start := _start_of(event)):
            return []
        if not may_be_a_client(Running(start, self._privacy.redactor, False).line.main):
            return []
        root = identify(event.cwd).root
        return [running for running in others if running.project.root == root]

    def _is_second_hand(self, output: str) -> bool:
        cause = diagnose(bounded(plain_text(condensed(output))), redactor=self._privacy.redactor)
        return cause is None or cause.vague or cause.fault in _SECOND_HAND


def _start_of(event: CommandFinished) -> CommandStarted:
    at = 0.0 if event.duration_ms is None else event.at - event.duration_ms / 1000
    return CommandStarted(session=event.session, cwd=event.cwd, at=at, source=event.source, command=event.command)


def _event_of(running: Running, outcome: Failure | Pass) -> CommandFinished:
    start = running.start
    return CommandFinished(
        session=start.session,
        cwd=start.cwd,
        source=start.source,
        command=start.command,
        at=outcome.at,
        duration_ms=max(outcome.at - outcome.began_at, 0) * 1000,
        exit_code=1 if isinstance(outcome, Failure) else 0,
        output=outcome.text if isinstance(outcome, Failure) else "",
        request=outcome.request,
    )
