"""The requests that the daemon has yet to answer, and the hints that its answers brought."""

from __future__ import annotations

import time

from agentlearnd_client.terminal.hint import Hint, without_repeats

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_OPEN = 1000
MAX_HINTS = 8


class Question:
    def __init__(self, number: int, command: str, is_running: bool) -> None:
        self.number, self.command, self.is_running = number, command, is_running
        self.asked_at = time.monotonic()
        self.result: dict[str, Any] | None = None  # empty when no answer will come
        self.is_stale = False  # Its command has passed since.


class Questions:
    """The daemon answers a connection's requests in order."""

    def __init__(self) -> None:
        self.open: list[Question] = []
        self.hints: list[Hint] = []
        self._count = 0

    def ask(self, command: str, is_running: bool) -> Question:
        self._count += 1
        self.open = [*self.open[-MAX_OPEN:], Question(self._count, command, is_running)]
        return self.open[-1]

    def answer(self, reply: dict[str, Any], awaited: Question | None) -> None:
        """A request that could not be read is answered without its id."""
        number = reply.get("id")
        while self.open and self.open[0].number < (number or 0):
            self.open.pop(0).result = {}
        if not self.open or number not in (None, self.open[0].number):
            return
        question = self.open.pop(0)
        result = question.result = reply.get("result") or {}
        for earlier in result.get("unshown", []):
            self.hints.append(Hint(earlier["command"], earlier["message"], earlier["hint_id"], is_late=True))
        if result.get("message") and not question.is_stale:
            command = result.get("failed_command") or question.command
            self.hints.append(Hint(command, result["message"], result.get("hint_id"), question is not awaited))
            self.hints[-1].is_of_running = question.is_running
            self.hints[-1].is_news = "failed_command" in result
        del self.hints[:-MAX_HINTS]

    def passed(self, command: str) -> None:
        """A hint that has not been shown by now is of no use."""
        self.hints = [hint for hint in self.hints if hint.is_news or hint.command != command]
        for question in self.open:
            question.is_stale |= question.command == command

    def give_up(self, but: Question | None) -> None:
        for question in self.open:
            if question is not but:
                question.result = {}
        self.open = [question for question in self.open if question is but]

    def take_hints(self) -> list[Hint]:
        hints, self.hints = self.hints, []
        return without_repeats(hints)
