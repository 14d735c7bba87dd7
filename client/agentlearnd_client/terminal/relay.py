"""The relay: one pty for a whole shell. Whatever goes wrong in reporting, it goes on relaying."""

from __future__ import annotations

import _signal as signal  # type: ignore[import-not-found]
import os
import select
import time

from agentlearnd_client.terminal.marks import Marks
from agentlearnd_client.terminal.pump import Pump, shell_status
from agentlearnd_client.terminal.records import Records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from agentlearnd_client.terminal.observer import Observer
    from agentlearnd_client.terminal.session import Session
    from agentlearnd_client.terminal.title import Title
    from agentlearnd_client.terminal.tty import Pty, Terminal

HALF_MARK_WAIT_S = 0.05
RECORD_WAIT_S = 0.002
LOAD_AFTER_QUIET_S = 0.02
MAX_BACKLOG = 100
KEY_SIGNALS = (signal.SIGINT, signal.SIGQUIT, signal.SIGTSTP)


class Relay(Pump):
    def __init__(
        self, session: Session, terminal: Terminal, pty: Pty, child: int, outer_pid: int, title: Title
    ) -> None:
        # Like an interactive shell, it outlasts all of these but the hang-up.
        super().__init__(terminal, pty, child, (signal.SIGHUP, signal.SIGTERM, *KEY_SIGNALS))
        self._session, self._outer_pid, self._title = session, outer_pid, title
        self._marks = Marks(session.name)
        self._records = Records(session.fd, session.name)
        self._pieces: list[bytes | str] = []  # read, but held back until the hint is in
        self._read_at = 0.0
        self._record_under_way = False
        self._observer: Observer | None = None
        # The first prompt does not wait for the observer to load. What it would have been told is kept for it.
        self._backlog: list[Callable[[Observer], None]] | None = []

    def run_to_the_end(self) -> None:
        try:
            self.run()
            self.show(self._marks.release())
            if self.status is not None:
                self.pty.give_back_unread(self.terminal)
        finally:
            self.terminal.restore()
            self._title.show_shell()
            os.close(self.pty.master)  # This hangs up whatever is still inside.
            self._observe(lambda observer: observer.close())
        self._session.remove()  # First, since the outer shell exits at the status and may hang us up.
        os.write(1, b"%d\n" % (128 + signal.SIGHUP if self.status is None else shell_status(self.status)))

    def on_output(self, data: bytes) -> None:
        self._pieces += self._marks.split(data)
        self._read_at = time.monotonic()
        self._advance()

    def is_plain(self, data: bytes) -> bool:
        return not self._pieces and self._marks.are_absent(data)

    def on_shown(self, data: bytes) -> None:
        self._observe(lambda observer: observer.output(data))

    def on_input(self, data: bytes) -> None:
        if b"\r" in data or not data.startswith(b"\x1b"):  # Otherwise it may be the terminal's answer to the shell.
            self._load_observer()
        self._observe(lambda observer: observer.typed(data))
        if b"\r" in data and (self._observer is None or self._title.has_missed_prompt()):
            self._session.set_heard(False)

    def on_signal(self, number: int) -> None:
        self.hung_up |= number == signal.SIGHUP
        # An editor's terminal may signal the foreground group in place of typing the key.
        if number in KEY_SIGNALS:
            self._title.pass_on(number)

    def on_child_stopped(self) -> None:
        """`suspend`, or a stop that the shell's parent waits for."""
        self._read_output()
        self.terminal.restore()
        self._title.stop_with(self._outer_pid)
        self.terminal.join(self.terminal.first_group)
        self.terminal.enter_raw_mode(self.pty)
        self.pty.copy_size(self.terminal)
        os.killpg(self.child, signal.SIGCONT)

    def wait(self, readers: list[int], writers: list[int]) -> tuple[list[int], list[int]]:
        expects_rest = bool(self._marks.held) and self.pty.master in readers
        timeout = HALF_MARK_WAIT_S if expects_rest else None
        if self._record_under_way:  # A shell writes it a line at a time, and its mark will wake us.
            timeout = RECORD_WAIT_S
        elif not (self._observer and self._title.has_just_started and self._records.has_room):
            readers.append(self._records.fd)  # A quick command's record is read at its mark, which saves a turn.
        if self._observer:
            try:
                readable, writable = self._observer.wait(readers, writers, timeout)
            except Exception:
                self._observer, readable, writable = None, [], []
        elif self._backlog is None:
            readable, writable, _ = select.select(readers, writers, [], timeout)
        else:
            readable, writable, _ = select.select(readers, writers, [], LOAD_AFTER_QUIET_S)
            if not (readable or writable) or len(self._backlog) > MAX_BACKLOG:
                self._load_observer()
        self._record_under_way = self._records.fd in readable
        if self._record_under_way:
            self._records.drain()
        if expects_rest and self.pty.master not in readable and time.monotonic() > self._read_at + HALF_MARK_WAIT_S:
            self._pieces.append(self._marks.release())
        if self.holding or self._pieces or self._has_hints():
            self._advance()
        return readable, writable

    def _advance(self) -> None:
        """Pass pieces on, but stop at a failure's end until its hint is in: stream order puts it before the prompt."""
        while not (self._observer and self._observer.link.awaiting):
            self.holding = False
            if self._has_hints():
                self._observe(lambda observer: self.show(observer.hints_to_show()))
            if not self._pieces:
                return
            self._pass_on(self._pieces.pop(0))
        self.holding = True

    def _has_hints(self) -> bool:
        return self._observer is not None and bool(self._observer.link.questions.hints)

    def _pass_on(self, piece: bytes | str) -> None:
        if isinstance(piece, str):
            if not piece.endswith((".0", ".1")):  # Those come before a shell's first command.
                self._load_observer()
            self._observe(lambda observer: observer.mark(piece))
            is_broken = self._observer is None and self._backlog is None
            if is_broken:
                self._records.waiting.clear()
            self._session.set_heard(not is_broken)
        else:
            self.show(piece)
            self._observe(lambda observer: observer.output(piece))

    def _load_observer(self) -> None:
        if (backlog := self._backlog) is None:
            return
        self._backlog = None
        try:
            from agentlearnd_client.terminal import observer

            self._observer = observer.Observer(self._session, self._records, self.pty, self._title)
        except Exception:
            return
        for action in backlog:
            self._observe(action)

    def _observe(self, action: Callable[[Observer], None]) -> None:
        if self._backlog is not None:
            self._backlog.append(action)
        elif self._observer:
            try:
                action(self._observer)
            except Exception:
                self._observer = None
