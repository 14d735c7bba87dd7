"""One session's loop: claim a command, have the daemon check it and store `delivering`, and hand it to the agent."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar

from agentlearnd import harnesses
from agentlearnd.cli.runner.link import Line, Link
from agentlearnd.cli.runner.reporter import Reporter
from agentlearnd.core.errors import UserError
from agentlearnd.core.steering.runs import fresh_prompt
from agentlearnd.harnesses.driving.driver import Driver, Message, Refused
from agentlearnd.harnesses.driving.process import Launch

T = TypeVar("T")

OPEN_S = 120.0
SEND_S = 60.0
INTERRUPT_S = 20.0  # after which the agent's process is replaced
LAST_WORDS_S = 10.0


class Stopped(UserError):
    """The session cannot go on. The message is the reason."""


class Unresponsive(Stopped):
    """The agent lives, but a call to it took too long."""


class Runner:
    def __init__(self, harness: str, launch: Launch, idle_s: float) -> None:
        self._harness, self._launch, self._idle_s = harness, launch, idle_s
        self._reporter = Reporter()
        self._make: type[Driver] = harnesses.load(harness, "control").Agent
        self._agent = self._make(self._reporter, launch)
        self._stop: asyncio.Future[str] = asyncio.get_running_loop().create_future()

    def stop(self, reason: str) -> None:
        if not self._stop.done():
            self._stop.set_result(reason)

    async def run(
        self,
        token: str,
        task: str | None,
        session: str | None,
        conversation: str | None,
        attached: Callable[[dict[str, Any]], None],
    ) -> None:
        try:
            await self._watched(self._agent.open(conversation), OPEN_S)
            order = {"harness": self._harness, "cwd": self._launch.cwd, "live_steer": self._make.live_steer}
            name = session or self._agent.conversation
            attaching = Line().call("agent.runner.attach", session=name, runner=token, task=task, **order)
            view = await self._watched(attaching, SEND_S)
        except BaseException:
            await self._agent.close()
            raise
        self._link = self._reporter.link = Link(view["id"], view["generation"])
        serving = asyncio.create_task(self._serve_link())
        with suppress(OSError):  # Whoever started it may have left already.
            attached(view)
        try:
            await self._deliver_all()
        except Exception as error:
            await self._agent.close()
            reason = str(error) if isinstance(error, UserError) else f"its runner failed with {error!r}"
            self._link.post("stopped", reason=reason)
        last_words = asyncio.create_task(self._link.flushed())
        await asyncio.wait([last_words, serving], timeout=LAST_WORDS_S, return_when=asyncio.FIRST_COMPLETED)

    async def _serve_link(self) -> None:
        try:
            await self._link.serve()
        except UserError as error:
            self.stop(str(error))

    async def _deliver_all(self) -> None:
        """Returns when the user ends the session; any other end is an error."""
        while True:
            claimed = await self._claim()
            if not (command := await self._watched(self._link.post("begin", id=claimed["id"]))):
                continue
            report = self._reporter.report_for(command)
            match command["effect"]:
                case "decision":
                    self._reporter.decide(command)
                case "end":
                    await self._agent.close()
                    report("accepted")
                    return
                case "interruption":
                    await self._interrupt()
                    report("accepted")
                case effect:
                    if effect == "replacement":
                        await self._interrupt()
                    await self._send(command["kind"], Message(command["text"], report))

    async def _claim(self) -> dict[str, Any]:
        """Only this wait can be idle time: an agent may be slow to start with a message in hand."""
        idling = asyncio.create_task(self._stop_when_idle())
        try:
            return await self._watched(self._link.claim())
        finally:
            idling.cancel()

    async def _send(self, kind: str, message: Message) -> None:
        self._reporter.say("note", f"{kind}: {message.text}")
        try:
            if self._agent.idle.is_set():
                message = await self._within_limits(message)
        except UserError as error:
            message.report("failed", str(error))
            raise
        await self._watched(self._agent.send(message), SEND_S)

    async def _within_limits(self, message: Message) -> Message:
        """Past a limit, move to a new conversation, which must be told what the old one knew."""
        plan = await self._watched(self._link.post("next_run"))
        if not plan["fresh"]:
            return message
        briefing = await self._watched(self._link.briefing(self._launch.cwd))
        self._reporter.say("note", f"past {plan['fresh']}: this run starts a new conversation")
        await self._reopen(None)
        self._reporter.fresh = plan["fresh"]
        return Message(fresh_prompt(plan["task"], briefing, message.text), message.report)

    async def _interrupt(self) -> None:
        if self._agent.idle.is_set():
            return
        try:
            await self._watched(self._agent.interrupt(), INTERRUPT_S)
        except (Unresponsive, Refused):
            self._reporter.say("note", "the agent did not end its turn, so its process is replaced")
            await self._reopen(self._agent.conversation)

    async def _reopen(self, conversation: str | None) -> None:
        await self._agent.close()
        self._agent = self._make(self._reporter, self._launch)
        await self._watched(self._agent.open(conversation), OPEN_S)

    async def _watched(self, work: Awaitable[T], timeout: float | None = None) -> T:
        """The result of `work`, unless the agent dies or the runner is told to stop first."""
        task: asyncio.Future[T] = asyncio.ensure_future(work)
        ends: list[asyncio.Future[Any]] = [self._stop, self._agent.broken]
        await asyncio.wait([task, *ends], timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
        if task.done() and not isinstance(task.exception(), OSError):
            return task.result()
        if task.done():  # The agent hung up, and how it exits will say why.
            await asyncio.wait(ends, timeout=LAST_WORDS_S, return_when=asyncio.FIRST_COMPLETED)
        task.cancel()
        if reasons := [end.result() for end in ends if end.done()]:
            raise Stopped(reasons[0])
        raise Unresponsive(f"{self._harness} does not answer")

    async def _stop_when_idle(self) -> None:
        now = asyncio.get_running_loop().time
        await asyncio.sleep(self._idle_s)
        while (left := (self._reporter.quiet_since or now()) + self._idle_s - now()) > 0:
            await asyncio.sleep(left)
        self.stop("it was idle for longer than `idle_minutes`")
