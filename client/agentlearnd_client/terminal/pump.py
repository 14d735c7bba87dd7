"""Moves bytes between the terminal and a pty, and never blocks on either."""

import _signal as signal  # type: ignore[import-not-found]
import os
import select
import termios

from agentlearnd_client.terminal.tty import Pty, Terminal, read, signal_pipe

BATCH = 1 << 16
PTY_READ = 1 << 12
FLOOD = 1 << 10
# After this many large reads in a row, output is poured: passed on at once, and looked at in batches.
FLOOD_READS = 16
POUR_READS = 48
SIP_WAIT_S = 0.002
# More than a pty can hold. What comes after it is from a background job that would never let the terminal close.
LAST_OUTPUT = 96 << 10


class Pump:
    """Relays until the child ends. A subclass sees the bytes in `on_output` and `on_input`."""

    def __init__(self, terminal: Terminal, pty: Pty, child: int, signals: tuple[int, ...]) -> None:
        self.terminal, self.pty, self.child = terminal, pty, child
        self.status: int | None = None  # as from waitpid
        self.hung_up = False
        self.holding = False  # While set, no more output is read.
        self._to_terminal = bytearray()
        self._to_pty = bytearray()
        self._last_output = LAST_OUTPUT
        self._signals = signal_pipe(signal.SIGCHLD, signal.SIGWINCH, *signals)
        self._large_reads = 0

    def on_output(self, data: bytes) -> None:
        raise NotImplementedError

    def is_plain(self, data: bytes) -> bool:
        """Whether `on_output` would only show it. If so, it may be shown first, and come to `on_shown` in a batch."""
        return True

    def on_shown(self, data: bytes) -> None:
        raise NotImplementedError

    def on_input(self, data: bytes) -> None:
        raise NotImplementedError

    def on_signal(self, number: int) -> None:
        raise NotImplementedError

    def on_child_stopped(self) -> None:
        raise NotImplementedError

    def wait(self, readers: list[int], writers: list[int]) -> tuple[list[int], list[int]]:
        """A subclass adds its own descriptors and timers here."""
        return select.select(readers, writers, [])[:2]

    def show(self, data: bytes) -> None:
        fd, rest = self.terminal.fd, memoryview(data)
        while not self._to_terminal and (rest := rest[self._write(fd, rest) :]):
            # A terminal takes a flood in sips. While it keeps up and no key is pressed, the main loop can wait.
            if self.hung_up or select.select([fd], [fd], [], SIP_WAIT_S)[:2] != ([], [fd]):
                break
        self._to_terminal += rest

    def run(self) -> None:
        self._handle(bytes([signal.SIGWINCH, signal.SIGCHLD]))  # Either may have come before we listened.
        outer, inner = self.terminal.fd, self.pty.master
        while not self.hung_up:
            readers = [self._signals]
            if self.status is None and len(self._to_pty) < BATCH:
                readers.append(outer)
            if not (self._to_terminal or self.holding):
                if self.status is not None:
                    if self._last_output <= 0 or not (count := self._read_output()):
                        return
                    self._last_output -= count
                    continue
                readers.append(inner)
            writers = [fd for fd, queued in ((outer, self._to_terminal), (inner, self._to_pty)) if queued]
            readable, writable = self.wait(readers, writers)
            if self._signals in readable:
                self._handle(os.read(self._signals, 256))
            if outer in writable:
                del self._to_terminal[: self._write(outer, self._to_terminal)]
            if inner in writable:
                del self._to_pty[: self._write(inner, self._to_pty)]
            if inner in readable and self._large_reads >= FLOOD_READS and not self._to_pty:
                self._pour()
            elif inner in readable:
                self._read_output()
            if outer in readable and self.status is None:
                self._read_input()

    def _read_output(self) -> int:
        try:
            data = os.read(self.pty.master, PTY_READ)
        except OSError:
            return 0  # Nothing for now.
        self._large_reads = self._large_reads + 1 if len(data) > FLOOD else 0
        if data:
            self.on_output(data)
        return len(data)

    def _pour(self) -> None:
        """A pty gives 4 KB a read, and a turn of the main loop for each would cost more than the copying."""
        inner, outer = self.pty.master, self.terminal.fd
        shown: list[bytes] = []
        data = b""
        while len(shown) < POUR_READS and not (self._to_terminal or self.hung_up):
            try:
                data = os.read(inner, PTY_READ)
            except BlockingIOError:
                if select.select([inner, outer], [], [], SIP_WAIT_S)[0] == [inner]:
                    continue
            except OSError:
                pass
            if not data or not self.is_plain(data):
                self._large_reads = 0
                break
            if (written := self._write(outer, data)) < len(data):
                self.show(data[written:])
            shown.append(data)
            data = b""
        if shown:
            self.on_shown(b"".join(shown))
        if data:
            self.on_output(data)

    def _read_input(self) -> None:
        try:
            data = read(self.terminal.fd)
        except OSError:
            data = b""
        if data == b"":
            self.hung_up = True
        elif data:
            if self._to_terminal and self.pty.would_interrupt(data):
                # As the kernel does at Ctrl-C: a slow terminal need not show the backlog first.
                self._to_terminal.clear()
                termios.tcflush(self.terminal.fd, termios.TCOFLUSH)
            self.on_input(data)
            self._to_pty += data if self._to_pty else data[self._write(self.pty.master, data) :]

    def _write(self, fd: int, data: bytes | bytearray | memoryview) -> int:
        try:
            return os.write(fd, data)
        except OSError as error:
            self.hung_up |= not isinstance(error, BlockingIOError)
            return 0

    def _handle(self, numbers: bytes) -> None:
        for number in numbers:
            if number == signal.SIGWINCH:
                self.pty.copy_size(self.terminal)
            elif number != signal.SIGCHLD:
                self.on_signal(number)
            elif self.status is None:
                pid, status = os.waitpid(self.child, os.WNOHANG | os.WUNTRACED)
                if pid and os.WIFSTOPPED(status):
                    self.on_child_stopped()
                elif pid:
                    self.status = status


def shell_status(wait_status: int) -> int:
    code = os.waitstatus_to_exitcode(wait_status)
    return code if code >= 0 else 128 - code
