"""The mode without a relay: a helper beside the shell reads the hooks' records, and sees no output of its own."""

import _signal as signal  # type: ignore[import-not-found]
import os

from agentlearnd_client import system
from agentlearnd_client.terminal import replies
from agentlearnd_client.terminal.hint import NAME, PREFIX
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
        self._tracker = Tracker(session, self._link, sees_output=False)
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
            while not self._link.awaiting:
                self._answer_hook()
                if not self._records.waiting:
                    break
                self._handle(self._records.waiting.pop(0))
            if not self._link.awaiting and (gone[0] in readable if gone else not is_alive(str(shell_pid))):
                self._link.deliver_in_background()
                return

    def _handle(self, record: Record) -> None:
        if record["kind"] == "shown":
            for hint_id in record["ids"].split():
                self._link.notify("shown", session=self._session.name, hint_id=int(hint_id))
            return
        if record["kind"] == "start":
            self._tracker.start(record.pid, record, Watch())
            return
        if record["started"]:
            self._tracker.start(record.pid, Record.of_bash(record["key"], record["started"], UNSAID), Watch())
        pane = Pane()
        if ended := self._tracker.end(record, lambda: pane.prompt_line(record)):
            command, report = ended
            if may_have_failed(report):
                shown = pane.output_of(command.typed).partition(f"{PREFIX} for `")[0]  # a late hint
                report["output"] = shown.partition(f"{NAME} learned")[0]
            else:
                self._link.questions.passed(str(report["command"]))
            report["output_seen"] = bool(report["output"])
            wants_hint = bool(record["waits"] or report["output"])
            self._link.report(report, wants_hint, waits=bool(record["waits"]))
            self._link.follow_up(report)
        self._waiting_hook = record["key"] if record["waits"] else ""

    def _answer_hook(self) -> None:
        key, self._waiting_hook = self._waiting_hook, ""
        hints = self._link.questions.take_hints()
        for hint in hints:
            replies.leave(self._session.replies, replies.NO_RECORD if hint.is_late else key, hint)
        if key:
            replies.leave(self._session.replies, key, None)
        if hints:  # Also for one that is in time here: its hook may have given up.
            self._session.post(replies.PRINT_LATE_HINTS)
