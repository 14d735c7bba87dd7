"""Tells the daemon what a command prints while it runs, for watchers and servers, which never end by themselves."""

import time

from agentlearnd_client.terminal.hint import without_repeats
from agentlearnd_client.terminal.insertion import is_on_a_new_row
from agentlearnd_client.terminal.link import Link
from agentlearnd_client.terminal.questions import Question
from agentlearnd_client.terminal.tracker import Command
from agentlearnd_client.terminal.watch import without

MAX_FAILED = 16


class Follower:
    def __init__(self, session: str, link: Link) -> None:
        self._session, self._link = session, link
        self._command: Command | None = None
        self._question: Question | None = None
        self._failed: list[str] = []  # lines whose last run showed an error

    def start(self, command: Command | None) -> None:
        """A line that the daemon was not told of, such as a private one, is not followed."""
        self._command, self._question = command if command and command.announced else None, None
        if command and not command.announced:
            command.watch.stretches.stop()
        elif command:
            command.watch.stretches.follows = command.announced in self._failed  # A clean start is news then.

    def end(self) -> None:
        if command := self._command:
            self._failed = [line for line in self._failed[-MAX_FAILED:] if line != command.announced]
            if command.watch.stretches.has_sent and command.watch.stretches.follows:
                self._failed.append(command.announced)
        self._command = self._question = None

    def hints_to_show(self, latest: bytes, colour: bool) -> bytes:
        """The running command's own hints, if a line can be put after its `latest` output."""
        command, questions = self._command, self._link.questions
        if not (command and is_on_a_new_row(latest) and command.watch.may_be_written_to()):
            return b""
        own = [hint for hint in questions.hints if hint.is_of_running and hint.command == command.announced]
        questions.hints = [hint for hint in questions.hints if hint not in own]
        for hint in (hints := without_repeats(own)):
            hint.is_late = False
            self._link.confirm(self._session, hint)
        return b"".join(hint.render(colour, "\r\n") for hint in hints)

    def timeout(self) -> float | None:
        due = self._command.watch.stretches.next_look() if self._command else None
        return None if due is None else max(due - time.monotonic(), 0)

    def tick(self) -> None:
        if not (command := self._command):
            return
        watch = command.watch
        if self._question and (result := self._question.result) is not None:
            self._question, watch.stretches.follows = None, result.get("follow", False)
            if result.get("stop"):
                watch.stretches.stop()
        if self.timeout() != 0:
            return
        if watch.is_private():
            watch.stretches.stop()
        elif taken := watch.stretches.take(may_be_a_prompt=watch.waits_for_keys()):
            text, began_at, at, is_whole = taken
            params: dict[str, object] = {
                "command": command.announced,
                "cwd": command.cwd,
                "session": self._session,
                "started_at": command.started_at,
                "text": without(watch.passwords(), text.decode(errors="replace")),
                "began_at": began_at,
                "at": at,
                "whole": is_whole,
                "confirms": True,
            }
            self._link.wake_daemon()
            self._question = self._link.ask("output", params)
