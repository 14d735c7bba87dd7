"""Makes the processes on the user's terminal look like those inside the relay, to the programs that watch them.

At a prompt, the foreground is the outer shell, which follows the inner one's directory. While a command runs, it is a
stand-in with that command's name and directory. The relay takes no such name, or `pkill -9 -f node` would end it.
"""

import _signal as signal  # type: ignore[import-not-found]
import fcntl
import os
import termios
import time

from agentlearnd_client.terminal.origin import has_proc, words
from agentlearnd_client.terminal.tty import Pty, Terminal

# A command takes a moment to exec, and a wrapper script another to exec the real one. The last is repeated.
_PAUSES_S = (0.03, 0.3, 1.2, 2.0)
_RESUME_AFTER_S = 3
_OUTER = 1  # The outer shell reads our stdout.


class Title:
    """`twin` is the inner shell's pid, or 0 if what waits for us is not a shell."""

    def __init__(self, terminal: Terminal, pty: Pty, twin: int, shell: str) -> None:
        self._terminal, self._pty, self._twin = terminal, pty, twin
        self._idle_name = f"{shell} (agentlearnd relay)"  # An IDE takes a child that is no shell for a running command.
        self._looks = self._shell_pid = 0
        self._next_look: float | None = None
        self._directory = ""
        self._shown = (0, "", "")  # whom the stand-in stands for: a pid, name and directory
        self._stand_in = self._lifeline = 0
        self._has_proc = has_proc()
        if self._has_proc:
            _write("/proc/self/comm", b"agentlearnd")  # Out of the way of `killall python`.
            _rename(self._idle_name)

    def timeout(self) -> float | None:
        return None if self._next_look is None else max(self._next_look - time.monotonic(), 0)

    def at_prompt(self, directory: str, shell_pid: int) -> None:
        self._next_look, self._shell_pid = None, shell_pid
        self._follow(directory, shell_pid)

    def at_start(self) -> None:
        self._looks, self._next_look = 0, time.monotonic() + _PAUSES_S[0]

    def tick(self) -> None:
        if self._next_look is not None and time.monotonic() >= self._next_look:
            self._looks = min(self._looks + 1, len(_PAUSES_S) - 1)
            self._next_look = time.monotonic() + _PAUSES_S[self._looks]
            leader = self._pty.foreground()
            try:
                directory = os.readlink(f"/proc/{leader}/cwd") if self._has_proc else self._directory
            except OSError:
                directory = self._directory  # It has gone, or is another user's.
            self._follow(directory, leader)

    @property
    def has_just_started(self) -> bool:
        """Whether a command is running whose first look is yet to come."""
        return self._next_look is not None and not self._looks

    def has_missed_prompt(self) -> bool:
        """Whether the shell's line editor is reading, though the last command has not been seen to end."""
        is_editing = self._next_look is not None and not self._pty.local_modes() & termios.ICANON
        return is_editing and self._pty.foreground() == self._shell_pid

    def show_shell(self) -> None:
        if self._stand_in:
            self._join(self._terminal.first_group)
            os.close(self._lifeline)
            os.kill(self._stand_in, signal.SIGKILL)
            os.waitpid(self._stand_in, 0)
            self._stand_in, self._shown = 0, (0, "", "")
            _rename(self._idle_name)

    def pass_on(self, number: int) -> None:
        """Send a signal to the running command, if there is one."""
        if self._next_look is not None and (group := self._pty.foreground()):
            try:
                os.killpg(group, number)
            except OSError:
                return

    def stop_with(self, outer_pid: int) -> None:
        """Stop the outer shell, and return once it is continued."""
        self.show_shell()
        if self._terminal.first_group != os.getsid(outer_pid):
            os.killpg(self._terminal.first_group, signal.SIGSTOP)  # It is a job, and we are part of it.
            return
        # A parent continues only the pid that it knows, and a terminal emulator nothing at all.
        os.kill(outer_pid, signal.SIGSTOP)
        _tell_outer(b"\n\n")  # It may yet read one as it stops.
        deadline = time.monotonic() + _RESUME_AFTER_S
        while any(fcntl.ioctl(_OUTER, termios.FIONREAD, bytes(4))) and time.monotonic() < deadline:
            time.sleep(0.002)
        os.kill(outer_pid, signal.SIGCONT)

    def _follow(self, directory: str, pid: int) -> None:
        if directory != self._directory:
            self._directory = directory
            _enter(directory)
            if directory.startswith("/") and "\n" not in directory:
                _tell_outer(os.fsencode(directory) + b"\n")
        if pid == self._twin:
            self.show_shell()
        elif (wanted := (pid, self._name_of(pid), directory)) != self._shown:
            self.show_shell()
            self._show(wanted[1])
            self._shown = wanted

    def _name_of(self, pid: int) -> str:
        try:
            name = os.path.basename(words(pid, "cmdline")[0]) if self._has_proc else ""
        except (OSError, IndexError):
            return self._shown[1] or "agentlearnd"  # The first process of a pipeline has ended.
        # The space keeps it from `pidof`. A terminal that announces itself may compare the name, and gets it exactly.
        return name if "TERM_PROGRAM" in os.environ or "TMUX" in os.environ else f"{name} "

    def _show(self, name: str) -> None:
        read_end, self._lifeline = os.pipe()
        self._stand_in = os.fork()
        if not self._stand_in:
            _stand_in(name, read_end)
        os.close(read_end)
        os.setpgid(self._stand_in, 0)
        self._join(self._stand_in)
        _rename("agentlearnd relay")

    def _join(self, group: int) -> None:
        self._terminal.join(group)
        self._pty.copy_size(self._terminal)  # A resize during the move would have been signalled to others.


def _stand_in(name: str, lifeline: int) -> None:
    """Do nothing under that name, for as long as the relay lives."""
    try:
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        os.dup2(lifeline, 0)
        os.closerange(1, 1024)
        _rename(name)
        os.read(0, 1)
    finally:
        os._exit(0)


def _enter(directory: str) -> None:
    try:
        os.chdir(directory)
    except OSError:
        return  # It has gone.


def _tell_outer(line: bytes) -> None:
    os.set_blocking(_OUTER, False)
    try:
        os.write(_OUTER, line)
    except OSError:
        return  # It has been stopped for long, or killed.
    finally:
        os.set_blocking(_OUTER, True)


def _rename(name: str) -> None:
    """The kernel reads a command line from the process's own memory."""
    if has_proc():
        with open("/proc/self/stat", "rb") as stat:
            start, end = map(int, stat.read().rpartition(b")")[2].split()[45:47])
        _write("/proc/self/mem", os.fsencode(name)[: end - start - 1].ljust(end - start, b"\0"), start)


def _write(path: str, data: bytes, offset: int = 0) -> None:
    try:
        with open(path, "r+b", buffering=0) as file:
            if offset:
                file.seek(offset)
            file.write(data)
    except OSError:
        return  # A hardened kernel refuses, and only the name is lost.
