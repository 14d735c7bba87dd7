"""The mode without a relay: a helper beside the shell reads the hooks' records, and sees no output of its own."""

import _signal as signal  # type: ignore[import-not-found]
import os

from agentlearnd_client import system, wire
from agentlearnd_client.terminal.link import Link
from agentlearnd_client.terminal.pane import Pane
from agentlearnd_client.terminal.records import Record, Records
from agentlearnd_client.terminal.session import Session, is_alive, sweep
from agentlearnd_client.terminal.tracker import UNSAID, Tracker, may_have_failed
from agentlearnd_client.terminal.tty import signal_pipe
from agentlearnd_client.terminal.watch import Watch

LOOK_FOR_SHELL_S = 5


class Helper:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._records = Records(session.fd, session.name)
        self._link = Link(session.inbox)
        self._tracker = Tracker(session, self._link)
        self._waiting_hook = ""  # its record's key

    def run(self, shell_pid: int) -> None:
        handle = system.exit_handle(shell_pid)
        gone = [] if handle is None else [handle]
        wake = signal_pipe(signal.SIGCHLD)  # to reap the daemon
        self._link.open()
        sweep()
        while True:
            readable, _ = self._link.wait([self._records.fd, wake, *gone], [], None if gone else LOOK_FOR_SHELL_S)
            if wake in readable:
                os.read(wake, 256)
            self._records.drain()
            while not self._link.awaiting and (self._waiting_hook or self._records.waiting):
                self._answer_hook()
                if self._records.waiting:
                    self._handle(self._records.waiting.pop(0))
            if not self._link.awaiting and (gone[0] in readable if gone else not is_alive(str(shell_pid))):
                self._link.deliver_in_background()
                return

    def _handle(self, record: Record) -> None:
        if record["kind"] == "start":
            self._tracker.start(record.pid, record, Watch())
            return
        if record["started"]:
            self._tracker.start(record.pid, Record.of_bash(record["key"], record["started"], UNSAID), Watch())
        pane = Pane()
        if ended := self._tracker.end(record, lambda: pane.prompt_line(record)):
            command, report = ended
            if may_have_failed(report):
                report["output"] = pane.output_of(command.typed)
            self._link.report(report, wants_hint=bool(record["waits"]))
        self._waiting_hook = record["key"] if record["waits"] else ""

    def _answer_hook(self) -> None:
        key, message = self._waiting_hook, self._link.message
        self._waiting_hook, self._link.message = "", []
        if key:
            try:
                os.write(self._session.replies, wire.encode([key, message]).encode() + b"\n")
            except BlockingIOError:
                return
