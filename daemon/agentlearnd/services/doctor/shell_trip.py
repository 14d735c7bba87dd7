"""A round trip through a real interactive shell, on a pty, with the user's own rc files."""

import os
import re
import select
import shlex
import signal
import subprocess
import termios
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from agentlearnd.core.errors import UserError
from agentlearnd.services.doctor.scratch import FAILING_COMMAND, teach
from agentlearnd_client.autostart import call

PATIENCE_S = 20
_EDITOR_READY = b"\x1b[?2004h"  # A line editor turns bracketed paste on when it starts to read.
_MODE = re.compile(rb"mode=(relay|direct)")
_ANSWERS = {b"\x1b[0c": b"\x1b[?62c", b"\x1b[c": b"\x1b[?62c", b"\x1b[6n": b"\x1b[1;1R"}
# An rc file that joins a multiplexer's session, unless it is in one, would have us type into the user's work.
_IN_MULTIPLEXER = {"TMUX": "/dev/null,0,0", "STY": "doctor", "ZELLIJ": "0"}


class HookNotLoaded(UserError):
    pass


class _Terminal:
    def __init__(self, argv: list[str], cwd: Path) -> None:
        self.shown = b""
        self._fd, inner = os.openpty()
        termios.tcsetwinsize(inner, (50, 400))
        env = {**os.environ, **_IN_MULTIPLEXER, "TERM": "xterm-256color", "fish_history": ""}
        self._shell = subprocess.Popen(argv, cwd=cwd, env=env, preexec_fn=lambda: os.login_tty(inner))  # noqa: PLW1509
        os.close(inner)

    def type(self, keys: str) -> None:
        os.write(self._fd, keys.encode())

    def wait(self, condition: Callable[[], object], seconds: float = PATIENCE_S) -> bool:
        deadline = time.monotonic() + seconds
        while not condition():
            if time.monotonic() > deadline or self._shell.poll() is not None:
                return False
            if select.select([self._fd], [], [], 0.005)[0]:
                with suppress(OSError):
                    self.shown += (chunk := os.read(self._fd, 1 << 16))
                    os.write(self._fd, b"".join(answer * chunk.count(query) for query, answer in _ANSWERS.items()))
        return True

    def close(self) -> None:
        os.close(self._fd)
        with suppress(subprocess.TimeoutExpired):
            self._shell.wait(3)
        with suppress(ProcessLookupError):
            os.killpg(self._shell.pid, signal.SIGKILL)
        self._shell.wait()


def round_trip(home: Path, argv: list[str]) -> str:
    """Says how far it got, or raises a UserError that says where it stuck."""
    lesson = teach(home)
    earlier = set(home.glob("terminals/*/inbox"))
    terminal = _Terminal(argv, lesson.root)

    def inboxes() -> list[Path]:
        return sorted(set(home.glob("terminals/*/inbox")) - earlier)

    try:
        terminal.wait(lambda: inboxes() or _EDITOR_READY in terminal.shown)
        if not inboxes():
            raise HookNotLoaded("a new shell does not load the hook")
        if not _reach_prompt(terminal, Path(argv[0]).name, inboxes, home):
            raise UserError("a new shell loads the hook, but does not run it at a prompt")
        terminal.type(f"cd {shlex.quote(str(lesson.root))}; echo mode=$AGENTLEARND_MODE\r{FAILING_COMMAND}\r")
        terminal.wait(lambda: _MODE.search(terminal.shown))
        relay = b"mode=relay" in terminal.shown
        if relay and terminal.wait(lambda: lesson.fix.encode() in terminal.shown):
            return "a failure in a new shell got its hint"
        if not terminal.wait(lambda: call("pending", cwd=str(lesson.root)), 0 if relay else PATIENCE_S):
            raise UserError("a failure in a new shell did not reach the daemon")
        if relay:
            raise UserError("a failure in a new shell reached the daemon, but got no hint")
        return "a failure in a new shell reached the daemon; without the relay, output is seen only in tmux"
    finally:
        terminal.close()


def _reach_prompt(terminal: _Terminal, shell: str, inboxes: Callable[[], list[Path]], home: Path) -> bool:
    """Nothing is typed before the prompt, where it could answer an rc file's question, or enter the history."""
    if shell == "fish":  # Its history is off already.
        return terminal.wait(lambda: _EDITOR_READY in terminal.shown)
    terminal.wait(lambda: _EDITOR_READY in terminal.shown, 5)
    if not (inbox := next(iter(inboxes()), None)):
        return False
    inbox.write_text(f"HISTFILE={shlex.quote(str(home / 'history'))}\n")
    terminal.type("\r" if _EDITOR_READY in terminal.shown else "\x03")  # The hook runs its inbox at the next prompt.

    def has_run() -> bool:
        return inbox.exists() and not inbox.stat().st_size

    if shell == "bash" and _EDITOR_READY in terminal.shown and not terminal.wait(has_run, 1):
        terminal.type(" :\r")  # Beside a DEBUG trap it runs only after a command, and before the history is saved.
    return terminal.wait(has_run)
