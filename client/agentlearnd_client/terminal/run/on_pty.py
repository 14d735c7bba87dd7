"""On a terminal, the command gets a pty of its own."""

import os
import signal
from typing import NamedTuple, NoReturn

from agentlearnd_client.terminal import tty
from agentlearnd_client.terminal.following import Follower
from agentlearnd_client.terminal.link import Link
from agentlearnd_client.terminal.origin import own_environment
from agentlearnd_client.terminal.pump import Pump
from agentlearnd_client.terminal.run.child import FORWARDED, become, end_as, forwarded
from agentlearnd_client.terminal.screen import at_line_start
from agentlearnd_client.terminal.tracker import Command
from agentlearnd_client.terminal.watch import Watch


class Followed(NamedTuple):
    """What is needed to tell the daemon of the command's output while it runs."""

    link: Link
    session: str
    line: str
    cwd: str
    started_at: float


class OnPty(Pump):
    def __init__(self, argv: list[str], followed: Followed | None) -> None:
        terminal, env = tty.Terminal(), own_environment()
        pty = tty.Pty(terminal)
        terminal.enter_raw_mode(pty)
        signal.pthread_sigmask(signal.SIG_BLOCK, FORWARDED)
        if not (child := os.fork()):
            try:
                _lead(pty, argv, env)
            finally:
                os._exit(126)
        super().__init__(terminal, pty, child, forwarded())
        signal.pthread_sigmask(signal.SIG_UNBLOCK, FORWARDED)
        self._watch = Watch(pty)
        self._latest = b""
        self._following: tuple[Link, Follower] | None = None
        if followed is None:
            self._watch.stretches.stop()
            return
        command = Command(followed.line, followed.line, followed.cwd, followed.started_at, self._watch)
        command.announced = followed.line
        self._following = followed.link, (follower := Follower(followed.session, followed.link))
        follower.start(command)

    def wait(self, readers: list[int], writers: list[int]) -> tuple[list[int], list[int]]:
        if self._following is None:
            return super().wait(readers, writers)
        link, follower = self._following
        try:
            follower.tick()
            if link.questions.hints:
                self.show(follower.hints_to_show(self._latest, colour=not os.environ.get("NO_COLOR")))
            return link.wait(readers, writers, follower.timeout())
        except Exception:  # The command goes on, whatever happens to reporting.
            self._following = None
            return [], []

    def finish(self) -> tuple[int, Watch]:
        try:
            self.run()
            self.pty.give_back_unread(self.terminal)
        finally:
            self.terminal.restore()
        os.close(self.pty.master)
        self._watch.ends_in_line = not at_line_start(self._latest)
        return os.waitpid(self.child, 0)[1] if self.status is None else self.status, self._watch

    def on_output(self, data: bytes) -> None:
        self.show(data)
        self.on_shown(data)

    def on_shown(self, data: bytes) -> None:
        self._watch.output(data)
        self._latest = (self._latest + data[-256:])[-256:]

    def on_input(self, data: bytes) -> None:
        self._watch.typed(data)

    def on_signal(self, number: int) -> None:
        if self.status is None:
            os.kill(self.child, number)
        else:  # Only the command's last output keeps us, and its pid may be another's by now.
            self.hung_up = True

    def on_child_stopped(self) -> None:
        self.terminal.restore()
        os.killpg(0, signal.SIGTSTP)
        self.terminal.enter_raw_mode(self.pty)  # After `bg` this stops us again, until `fg`.
        self.pty.copy_size(self.terminal)
        os.kill(self.child, signal.SIGCONT)


def _lead(pty: tty.Pty, argv: list[str], env: dict[str, str]) -> NoReturn:
    """Stand in for a shell on the new pty: the kernel ignores Ctrl-Z for a group that has no parent in its session."""
    pty.become_controlling_terminal((0, 1, 2))
    os.close(pty.master)
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    if not (command := os.fork()):
        os.setpgid(0, 0)
        os.tcsetpgrp(0, os.getpid())
        tty.default_signals(signal.SIGTTOU)
        become(argv, env)
    for number in forwarded():
        signal.signal(number, lambda received, _: os.kill(command, received))
    signal.pthread_sigmask(signal.SIG_UNBLOCK, FORWARDED)
    while os.WIFSTOPPED(status := os.waitpid(command, os.WUNTRACED)[1]):
        os.kill(os.getpid(), signal.SIGSTOP)
        os.killpg(command, signal.SIGCONT)
    os.tcsetpgrp(0, os.getpgrp())  # Or our exit would hang up what the command left running.
    end_as(status)
