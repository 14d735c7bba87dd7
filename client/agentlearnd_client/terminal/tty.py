"""The user's terminal, and the pty that stands in for it."""

import _signal as signal  # type: ignore[import-not-found]  # `signal` imports `enum`, which costs 3 ms.
import fcntl
import os
import sys
import termios

IFLAG, OFLAG, LFLAG, CC = 0, 1, 3, 6
LINE_LIMIT = 4000  # A tty holds 4095 bytes of unread input.
# Python ignores the first two, and a shell may ignore the others in a substitution.
PYTHON_SIGNALS = (signal.SIGPIPE, signal.SIGXFSZ)
SHELL_SIGNALS = (*PYTHON_SIGNALS, signal.SIGINT, signal.SIGQUIT, signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU)


class Terminal:
    def __init__(self, fd: int = 0, group: int = 0) -> None:
        # Opened afresh, so that no one else's reads and writes become non-blocking.
        flags = os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK
        try:
            self.fd = os.open(os.ttyname(fd), flags)
        except OSError:
            self.fd = os.open("/dev/tty", flags)  # After `su`, the device still belongs to the first user.
        self.modes = termios.tcgetattr(self.fd)
        self.first_group = group or os.getpgrp()

    def enter_raw_mode(self, pty: "Pty") -> None:
        """Hands what was typed ahead to the pty, without echoing it a second time."""
        typed = b""
        while self.modes[LFLAG] & termios.ICANON and len(typed) < LINE_LIMIT and (line := read(self.fd)) is not None:
            typed += line or self.modes[CC][termios.VEOF]
        raw = termios.tcgetattr(self.fd)
        raw[IFLAG] &= ~(termios.BRKINT | termios.ICRNL | termios.INLCR | termios.IGNCR | termios.ISTRIP | termios.IXON)
        raw[OFLAG] &= ~termios.OPOST
        raw[LFLAG] &= ~(termios.ECHO | termios.ECHONL | termios.ICANON | termios.IEXTEN | termios.ISIG)
        raw[CC][termios.VMIN], raw[CC][termios.VTIME] = 1, 0
        termios.tcsetattr(self.fd, termios.TCSANOW, raw)
        if len(typed) < LINE_LIMIT:
            typed += read(self.fd, LINE_LIMIT - len(typed)) or b""
        if typed:
            pty.type_silently(typed)

    def restore(self) -> None:
        try:
            termios.tcsetattr(self.fd, termios.TCSANOW, self.modes)
        except termios.error:
            return  # It has hung up.

    def join(self, group: int) -> None:
        """Make that group the foreground, with us in it so that we can read."""
        signal.signal(signal.SIGTTOU, signal.SIG_IGN)
        try:
            os.setpgid(0, group)
            os.tcsetpgrp(self.fd, group)
        except OSError:
            return  # It has hung up, or is not our controlling terminal.


class Pty:
    """The slave stays open here, to look at its unread input."""

    def __init__(self, terminal: Terminal) -> None:
        self.master, self.slave = os.openpty()
        self.name = os.ttyname(self.slave)
        os.set_blocking(self.master, False)
        termios.tcsetattr(self.slave, termios.TCSANOW, terminal.modes)
        self.copy_size(terminal)

    def copy_size(self, terminal: Terminal) -> None:
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, fcntl.ioctl(terminal.fd, termios.TIOCGWINSZ, bytes(8)))

    def become_controlling_terminal(self, fds: tuple[int, ...]) -> None:
        os.setsid()
        fcntl.ioctl(self.slave, termios.TIOCSCTTY, 0)
        for fd in fds:
            os.dup2(self.slave, fd)

    def start_shell(self, program: str, argv: list[str], env: dict[str, str]) -> int:
        """Not `posix_spawn`: in a Python that was built for old systems, as conda's is, it cannot start a session."""
        failure, failing = os.pipe()
        if (child := os.fork()) == 0:
            try:
                self.become_controlling_terminal((0, 1, 2))
                default_signals(*SHELL_SIGNALS)
                os.execve(program, argv, env)
            finally:
                os.write(failing, b"!")
                os._exit(127)
        os.close(failing)
        has_failed = os.read(failure, 1)  # A start closes the pipe.
        os.close(failure)
        if has_failed:  # Taken for the shell's own exit, it would close the user's terminal.
            raise OSError(f"{program} could not be started")
        return child

    def type_silently(self, typed: bytes) -> None:
        import select  # Not before the inner shell has started, if it can be helped.

        modes = termios.tcgetattr(self.slave)
        termios.tcsetattr(self.slave, termios.TCSANOW, [*modes[:LFLAG], modes[LFLAG] & ~termios.ECHO, *modes[4:]])
        os.write(self.master, typed)
        select.select([self.slave], [], [], 0)  # The kernel takes input in later, or when asked like this.
        termios.tcsetattr(self.slave, termios.TCSANOW, modes)

    def give_back_unread(self, terminal: Terminal) -> None:
        """What was typed ahead is for whoever reads the terminal next. Not every kernel lets it be put back."""
        try:
            modes = termios.tcgetattr(self.slave)
            modes[LFLAG] &= ~termios.ICANON
            termios.tcsetattr(self.slave, termios.TCSANOW, modes)
            os.set_blocking(self.slave, False)
            if unread := read(self.slave):
                for key in unread + (read(terminal.fd) or b""):
                    fcntl.ioctl(terminal.fd, termios.TIOCSTI, bytes([key]))
        except (OSError, termios.error):
            return

    def local_modes(self) -> int:
        return int(termios.tcgetattr(self.slave)[LFLAG])

    def would_interrupt(self, typed: bytes) -> bool:
        modes = termios.tcgetattr(self.slave)
        return bool(modes[LFLAG] & termios.ISIG) and modes[CC][termios.VINTR] in typed

    def unread(self) -> int:
        return int.from_bytes(fcntl.ioctl(self.slave, termios.FIONREAD, bytes(4)), sys.byteorder)

    def foreground(self) -> int:
        try:
            return os.tcgetpgrp(self.master)
        except OSError:
            return 0


def read(fd: int, size: int = 1 << 16) -> bytes | None:
    """None when there is nothing yet."""
    try:
        return os.read(fd, size)
    except BlockingIOError:
        return None


def signal_pipe(*numbers: int) -> int:
    """A descriptor from which the number of each signal that arrives can be read."""
    read_end, write_end = os.pipe()
    os.set_blocking(write_end, False)
    signal.set_wakeup_fd(write_end, warn_on_full_buffer=False)
    for number in numbers:
        signal.signal(number, lambda *_: None)
    return read_end


def default_signals(*numbers: int) -> None:
    for number in numbers:
        signal.signal(number, signal.SIG_DFL)


def recover(shell_pid: int) -> None:
    """After a relay was killed: give the terminal back to the outer shell, fit to type in."""
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    os.tcsetpgrp(0, os.getpgid(shell_pid))
    os.execvp("stty", ["stty", "sane"])
