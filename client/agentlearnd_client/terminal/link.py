"""A connection to the daemon that never blocks, and starts the daemon when there is none."""

from __future__ import annotations

import os
import select
import time

from agentlearnd_client import places, wire
from agentlearnd_client.autostart import start_daemon
from agentlearnd_client.connection import connect
from agentlearnd_client.places import ALIAS, NAME
from agentlearnd_client.terminal.hint import Hint, patience
from agentlearnd_client.terminal.questions import Question, Questions
from agentlearnd_client.terminal.session import detach

TYPE_CHECKING = False
if TYPE_CHECKING:
    import _socket

# For a failure in a new terminal's first moments, while the daemon that it started is still loading.
FIRST_HINT_WAIT_S = 1.0
START_PATIENCE_S = 20
RETRY_S = 0.03
MAX_NEWS_ROUNDS = 250
# A daemon that is dying can still take a connection, and drop it.
MAX_RESENDS = 2
MAX_QUEUED_BYTES = 2 << 20


class Link:
    """Its owner calls `wait` in place of `select`, and looks at `awaiting` and `questions` afterwards.

    It starts the daemon only while `permit` exists: `uninstall` removes a terminal's files, and is not to be undone.
    """

    def __init__(self, permit: str = "/", hint_wait: float = 0, start_wait: float = 0) -> None:
        """`start_wait` is for a daemon that has to be started, at any time."""
        self.awaiting = False
        self.questions = Questions()
        self._permit = permit
        self._socket: _socket.socket | None = None
        self._queue: list[bytes] = []
        self._sent = 0  # of the first in the queue
        self._received = b""
        self._awaited: Question | None = None
        self._last_report: tuple[Question, bytes] | None = None  # while nothing has been sent after it
        self._deadline = self._retry_until = self._next_attempt = self._cold_until = 0.0
        self._resends = 0
        self._expects_news = False  # A failure of this terminal may still be open.
        self._news: tuple[Question, dict[str, object], int] | None = None  # with its params and round
        self._may_spawn = False
        self._daemon: int | None = None
        self._hint_wait, self._start_wait = max(hint_wait, patience()), start_wait

    def open(self) -> None:
        """Start the daemon now, so that it is there for the first failure."""
        if not self._connect():
            self._start()
            self._cold_until = time.monotonic() + 3 * FIRST_HINT_WAIT_S

    def notify(self, method: str, /, **params: object) -> None:
        self._send(wire.request(method, params, None))

    def ask(self, method: str, params: dict[str, object], waits: bool = False) -> Question:
        """With `waits`, `awaiting` is set until the answer is in or the deadline has passed."""
        return self._ask(method, params, waits)[0]

    def report(self, report: dict[str, object], wants_hint: bool, waits: bool = True) -> None:
        while self._socket and select.select([self._socket], [], [], 0)[0]:
            self._receive()  # The daemon may have gone since the last `wait`.
        # `agentlearnd stop` and `status` must not bring the daemon back.
        may_start = {NAME, ALIAS}.isdisjoint(map(os.path.basename, str(report["command"]).split()))
        if not self._connect() and may_start:
            self._start()
        self._look_after_daemon()
        report = report | {"confirms": True}
        if not wants_hint:
            self.notify("report", **report)
            return
        asked = self._ask("report", report, waits)
        self._last_report, self._resends = asked if may_start else None, 0

    def confirm(self, session: str, hint: Hint) -> None:
        if hint.id:
            self.notify("shown", session=session, hint_id=hint.id)

    def follow_up(self, report: dict[str, object]) -> None:
        """After a pass, asks whether it taught anything. Nothing waits for the answer, which comes as a late hint."""
        if report["exit_code"] == 0 and self._expects_news and self._socket:
            self._ask_for_news({"session": report["session"]}, 1)
        self._expects_news |= report["exit_code"] != 0 or "|" in str(report["command"])

    def wake_daemon(self) -> None:
        if not self._connect():
            self._start()

    def hurry(self) -> None:
        """The user is typing, and has no time for a daemon that is still loading."""
        self._deadline = min(self._deadline, time.monotonic() + self._hint_wait)

    def wait(self, readers: list[int], writers: list[int], timeout: float | None) -> tuple[list[int], list[int]]:
        timeouts = [] if timeout is None else [timeout]
        if self.awaiting:
            timeouts.append(max(self._deadline - time.monotonic(), 0))
        own = [self._socket.fileno()] if self._socket else []
        if not own and time.monotonic() < self._retry_until:
            timeouts.append(RETRY_S)
        writers = writers + own if self._queue else writers
        readable, writable, _ = select.select(readers + own, writers, [], min(timeouts, default=None))
        if own and own[0] in readable:
            self._receive()
        if not own and time.monotonic() < self._retry_until:
            self._connect()
        if self._socket and self._queue:
            self._flush()
        if self.awaiting and time.monotonic() >= self._deadline:
            self.awaiting = False
        if not self._socket:
            self._look_after_daemon()
        return readable, writable

    def deliver_in_background(self) -> None:
        """At the end: what the daemon has not dealt with yet is left to a detached process."""
        unfinished = self._queue or self.questions.open
        if not (unfinished and (self._socket or time.monotonic() < self._retry_until)) or os.fork():
            return
        try:
            keep = self._socket.fileno() if self._socket else 2
            detach()
            os.closerange(3, keep)
            os.closerange(keep + 1, 1024)
            deadline = time.monotonic() + START_PATIENCE_S
            while not self._connect() and time.monotonic() < deadline:
                time.sleep(RETRY_S)
            self._daemon = None
            # A daemon that finds us gone when it answers may not read on.
            while self._socket and (self._queue or self.questions.open) and time.monotonic() < deadline:
                self.wait([], [], 1)
        finally:
            os._exit(0)

    def _ask(self, method: str, params: dict[str, object], waits: bool) -> tuple[Question, bytes]:
        now = time.monotonic()
        # A daemon that is overdue with an answer is frozen or swamped, and is not waited for until it has caught up.
        keeps_up = not self.questions.open or now < self.questions.open[0].asked_at + self._hint_wait
        question = self.questions.ask(str(params.get("command", "")), is_running=method == "output")
        self._send(line := wire.request(method, params, question.number))
        if waits:
            self._awaited = question
            self.awaiting = keeps_up and (self._socket is not None or now < self._retry_until)
            self._deadline = now + max(self._hint_wait, min(self._cold_until - now, FIRST_HINT_WAIT_S))
            if self._socket is None or now < self._cold_until:
                self._deadline = max(self._deadline, now + self._start_wait)
        return question, line

    def _ask_for_news(self, params: dict[str, object], number: int) -> None:
        last_report = self._last_report
        self._news = (self.ask("news", params), params, number)
        self._last_report = last_report or self._last_report

    def _hear_news(self) -> None:
        """The daemon answers in slices of time, so that no report has to wait behind this question."""
        if self._news is None or (result := self._news[0].result) is None:
            return
        (_, params, number), self._news = self._news, None
        if result.get("again") and number < MAX_NEWS_ROUNDS:
            self._ask_for_news(params, number + 1)
        elif not self.questions.open:  # Otherwise a newer failure may be on its way.
            self._expects_news = bool(result.get("expects"))

    def _start(self) -> None:
        """One attempt in START_PATIENCE_S, so that a daemon that cannot start is not tried at every prompt."""
        if time.monotonic() >= self._next_attempt and os.path.exists(self._permit):
            self._retry_until = self._next_attempt = time.monotonic() + START_PATIENCE_S
            self._may_spawn = True
            self._look_after_daemon()

    def _look_after_daemon(self) -> None:
        if self._daemon and os.waitpid(self._daemon, os.WNOHANG)[0]:
            self._daemon = None
        # One that holds the lock is starting, or is stopping and will need a successor.
        if self._retry_until and self._daemon is None and places.running_daemon() is None:
            if self._may_spawn and time.monotonic() < self._retry_until:
                self._daemon, self._may_spawn = start_daemon(), False
            else:
                self._retry_until, self.awaiting = 0, False

    def _connect(self) -> bool:
        if self._socket is None:
            try:
                self._socket = connect(0)
            except OSError:
                return False
            self._retry_until = self._next_attempt = 0
        return True

    def _send(self, line: bytes) -> None:
        self._last_report = None
        self._queue.append(line)
        # The first may be half sent.
        while len(self._queue) > 2 and (len(self._queue) > 1000 or sum(map(len, self._queue)) > MAX_QUEUED_BYTES):
            del self._queue[1]
        if self._connect():
            self._flush()

    def _flush(self) -> None:
        try:
            while self._socket and self._queue:
                self._sent += self._socket.send(memoryview(self._queue[0])[self._sent :])
                if self._sent == len(self._queue[0]):
                    del self._queue[0]
                    self._sent = 0
        except BlockingIOError:
            return
        except OSError:
            self._disconnect()

    def _receive(self) -> None:
        try:
            data = self._socket.recv(1 << 16) if self._socket else b""
        except OSError:
            data = b""
        if not data:
            self._disconnect()
            return
        *lines, self._received = (self._received + data).split(b"\n")
        for reply in map(wire.decode, lines):
            self._cold_until = 0
            self.questions.answer(reply, self._awaited if self.awaiting else None)
            if self._awaited and self._awaited.result is not None:
                self.awaiting = False
            self._hear_news()

    def _disconnect(self) -> None:
        """A report that the daemon left unanswered, as it does when it restarts, goes to its successor."""
        if self._socket:
            self._socket.close()
        self._socket, self._sent, self._received = None, 0, b""
        last, self._resends = self._last_report, self._resends + 1
        if last is None or last[0].result is not None or self._resends > MAX_RESENDS:
            self.questions.give_up(but=None)
            self.awaiting = False
            return
        self.questions.give_up(but=last[0])
        self._queue = self._queue or [last[1]]
        self._start()
