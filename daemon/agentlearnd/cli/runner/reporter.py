"""Passes what the agent does on to the daemon, and the user's decisions back."""

import asyncio
import secrets
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from agentlearnd.cli.runner.link import Link
from agentlearnd.core.steering.receipts import NO_LONGER_ASKED, Effect, Outcome
from agentlearnd.core.steering.runs import RunOutcome
from agentlearnd.core.text.terminal import bounded
from agentlearnd.harnesses.driving.driver import Answer, Report, Request, Said

MAX_SENT_CHARS = 100_000  # The daemon redacts, and only then cuts the text to its final size.


@dataclass(frozen=True, slots=True)
class _Open:
    request: Request
    stored: asyncio.Future[Any]  # the decision as the daemon keeps it, with its choices redacted
    answer: asyncio.Future[Answer]


class Reporter:
    """The driver's `Listener`."""

    link: Link

    def __init__(self) -> None:
        self.fresh: str | None = None  # the limit that gave the next run a new conversation
        self.turns = 0
        self.quiet_since: float | None = asyncio.get_running_loop().time()
        self._open: dict[str, _Open] = {}

    def turn_began(self, conversation: str) -> None:
        self.turns += 1
        self.link.post("run_started", id=secrets.token_hex(8), conversation=conversation, fresh=self.fresh)
        self.fresh = self.quiet_since = None

    def turn_ended(self, outcome: RunOutcome, context_tokens: int | None) -> None:
        if outcome == "interrupted":
            self.say("note", "the turn was interrupted")
        self.link.post("run_ended", outcome=outcome, context_tokens=context_tokens)
        self.quiet_since = asyncio.get_running_loop().time()

    def say(self, kind: Said, text: str) -> None:
        if text.strip() and not self.link.congested:
            self.link.post("say", id=secrets.token_hex(8), kind=kind, text=bounded(text, MAX_SENT_CHARS))

    async def ask(self, requests: Sequence[Request]) -> list[Answer]:
        asked = {f"d-{secrets.token_hex(4)}": request for request in requests}
        for key, request in asked.items():
            stored = self.link.post(
                "ask", id=key, **asdict(request) | {"prompt": request.prompt[: 10 * MAX_SENT_CHARS]}
            )
            self._open[key] = _Open(request, stored, asyncio.get_running_loop().create_future())
        try:
            return [await self._open[key].answer for key in asked]
        except asyncio.CancelledError:
            for key in asked:
                if (answer := self._open[key].answer).done() and not answer.cancelled():
                    answer.result().report("failed", NO_LONGER_ASKED)
                self.link.post("withdraw", id=key)
            raise
        finally:
            for key in asked:
                del self._open[key]

    def decide(self, command: dict[str, Any]) -> None:
        waiting, report = self._open.get(command["decision"]), self.report_for(command)
        if waiting is None or waiting.answer.done():
            report("failed", NO_LONGER_ASKED)
            return
        choice = waiting.request.choices[waiting.stored.result()["choices"].index(command["choice"])]
        waiting.answer.set_result(Answer(choice, command["text"], report))

    def report_for(self, command: dict[str, Any]) -> Report:
        turn = self.turns

        def report(outcome: Outcome, error: str | None = None) -> None:
            effect: Effect = command["effect"]
            if effect == "live_steer" and outcome == "accepted" and self.turns != turn:
                effect = "next_turn"  # The turn ended under it.
            self.link.post("settle", id=command["id"], outcome=outcome, error=error, effect=effect)

        return report
