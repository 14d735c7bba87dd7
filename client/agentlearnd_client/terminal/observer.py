"""The relay's reporting half: it sees a shell's output, keys and marks, and touches none of them."""

import os
import termios

from agentlearnd_client.terminal import bash_history, screen
from agentlearnd_client.terminal.following import Follower
from agentlearnd_client.terminal.hint import Hint, without_repeats
from agentlearnd_client.terminal.insertion import insert_above
from agentlearnd_client.terminal.link import Link
from agentlearnd_client.terminal.records import Record, Records
from agentlearnd_client.terminal.session import Session, sweep
from agentlearnd_client.terminal.title import Title
from agentlearnd_client.terminal.tracker import UNSAID, Tracker, add_output, may_have_failed
from agentlearnd_client.terminal.tty import Pty
from agentlearnd_client.terminal.watch import Watch

ECHO_BYTES = 16 << 10
_ZSH_PARTIAL_LINE_END = "\r \r"


class Observer:
    def __init__(self, session: Session, records: Records, pty: Pty, title: Title) -> None:
        self.link = Link(session.inbox)
        self._title = title
        self._tracker = Tracker(session, self.link, sees_output=True)
        self._follower = Follower(session.name, self.link)
        self._session, self._records, self._pty = session, records, pty
        self._echo = b""  # the prompt and the line being edited
        self._keys = b""  # the first that were typed at this prompt
        self._recent_keys = b""
        self._idle_size: os.terminal_size | None = None  # Set while the prompt stands untouched.
        self._latest = b""
        self._colour = True
        self._prompt = ""
        self._opened = False
        self._has_ended = False  # A command has, and nothing has been passed on since.

    def wait(self, readers: list[int], writers: list[int], timeout: float | None) -> tuple[list[int], list[int]]:
        self._title.tick()
        self._follower.tick()
        timeouts = [each for each in (timeout, self._title.timeout(), self._follower.timeout()) if each is not None]
        return self.link.wait(readers, writers, min(timeouts, default=None))

    def close(self) -> None:
        self._tracker.hang_up()
        self.link.deliver_in_background()

    def output(self, data: bytes) -> None:
        self._has_ended = False
        self._latest = data[-256:] if len(data) >= 256 else (self._latest + data)[-256:]
        if command := self._tracker.current:
            command.watch.output(data)
        else:
            self._echo = (self._echo + data)[-ECHO_BYTES:]

    def typed(self, data: bytes) -> None:
        self.link.hurry()
        if not screen.is_answer(data):
            self._idle_size = None
        self._recent_keys = (self._recent_keys + data)[-ECHO_BYTES:]
        if not (command := self._tracker.current):
            self._keys = (self._keys + data)[:16]
            return
        self._records.drain()
        if not self._records.waiting:  # Otherwise it has ended, and these keys are for the next prompt.
            command.watch.typed(data)
            command.suspended |= b"\x1a" in data and bool(self._pty.local_modes() & termios.ISIG)

    def mark(self, payload: str) -> None:
        if payload.startswith("go;"):  # bash's PS0, which can print but cannot write a record
            _, pid, time = payload.split(";")
            if not self._tracker.current:  # bash marks each line of a paste, and they end together.
                self._start(Record.of_bash(pid, time, self._guess_line()))
            return
        for record in self._records.take_through(payload):
            if record["kind"] == "start":
                self._start(record)
            else:
                self._end(record)

    def hints_to_show(self) -> bytes:
        """The hints that have come, if showing them now disturbs no program and no line being typed."""
        if self._tracker.current:
            return self._follower.hints_to_show(self._latest, self._colour)
        if not (text := self._place(without_repeats(self.link.questions.hints))):
            return b""
        for hint in self.link.questions.take_hints():
            self.link.confirm(self._session.name, hint)
        return text

    def _place(self, hints: list[Hint]) -> bytes | None:
        if self._has_ended:
            text = b"".join(hint.render(self._colour, "\r\n") for hint in hints)
            if not screen.at_line_start(self._latest):
                text = b"\r\n" + text
            self._latest = b"\n"
            return text
        size = os.get_terminal_size(self._pty.slave)
        if size != self._idle_size or len(self._echo) >= ECHO_BYTES:
            return None
        return insert_above(self._echo, [line for hint in hints for line in hint.lines(self._colour)], *size)

    def _start(self, record: Record) -> None:
        self._tracker.start(record.pid, record, Watch(self._pty, record.pid))
        self._follower.start(self._tracker.current)
        self._title.at_start()
        self._idle_size, self._has_ended = None, False

    def _end(self, record: Record) -> None:
        self._follower.end()
        self._title.at_prompt(record["cwd"], record.pid)
        self._colour, self._prompt = not record["no_color"], record["prompt"]
        if ended := self._tracker.end(record, self._screen_line):
            command, report = ended
            _, found, after = self._recent_keys.replace(b"\n", b"\r").rpartition(os.fsencode(command.typed) + b"\r")
            command.watch.look_for_replayed(after if found else b"")
            add_output(report, _without_partial_line_mark(command.watch.text()), command.watch.interactive)
            was_stopped = command.watch.stretches.has_sent and (command.watch.interrupted or command.watch.interactive)
            if not may_have_failed(report) and not was_stopped:
                self.link.questions.passed(str(report["command"]))
            self.link.report(
                report, wants_hint=(may_have_failed(report) or was_stopped) and not command.watch.interactive
            )
            self.link.follow_up(report)
        self._echo = self._keys = b""
        self._idle_size = os.get_terminal_size(self._pty.slave)
        self._has_ended = True
        if not self._opened:
            self._opened = True
            self.link.open()
            sweep()

    def _guess_line(self) -> str:
        """Empty where the screen does not show the whole of the line that bash is starting."""
        if self._began_with_space():
            return UNSAID
        typed = self._recent_keys.rstrip(b"\r").rpartition(b"\r")[2]
        if b"!" in typed or typed.startswith(b"^"):  # bash may have printed its expansion, without a prompt.
            return ""
        return bash_history.after_prompt(self._screen_line(), self._prompt)

    def _began_with_space(self) -> bool:
        return self._keys.removeprefix(b"\x1b[200~").startswith(b" ")

    def _screen_line(self) -> str:
        if self._began_with_space():
            return UNSAID
        return screen.last_line(self._echo, os.get_terminal_size(self._pty.slave).columns or 80)


def _without_partial_line_mark(output: str) -> str:
    """Before its hooks run, zsh prints a sign and a row of spaces that would overwrite the output's last line."""
    if not output.endswith(_ZSH_PARTIAL_LINE_END):
        return output
    body = output.removesuffix(_ZSH_PARTIAL_LINE_END).rstrip(" ")
    sign = body.rfind("\x1b[1m\x1b[7m", -40)
    return body[:sign] if sign >= 0 else body
