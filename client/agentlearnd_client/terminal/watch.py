"""One running command's output, without what the user typed meanwhile."""

import termios

from agentlearnd_client.terminal.capture import Capture
from agentlearnd_client.terminal.screen import visible
from agentlearnd_client.terminal.stretches import Stretches
from agentlearnd_client.terminal.tty import LINE_LIMIT, OFLAG, Pty

_SHORTEST_SECRET = 4
_REPL_PROMPTS = (b">>> ", b"... ", b"=> ", b"=# ", b"sqlite> ", b"mysql> ", b"~$ ", b"/# ")


class Watch:
    """A command that reads keys one by one (a REPL, ssh) is interactive, and nothing of it is kept.

    Keys for a full-screen program do not count, so that the error after `git commit`'s editor is still seen.
    """

    def __init__(self, pty: Pty | None = None, shell_pid: int = 0) -> None:
        self.interactive = False
        self.first_line = ""
        self.ends_in_line = False  # Set by `run`: the cursor is not at the start of a line.
        self.interrupted = False  # by Ctrl-C
        self.stretches = Stretches()
        self._capture = Capture()
        self._pty = pty
        self._shell_pid = shell_pid
        self._has_input = bool(pty and pty.unread())
        self._line_typed = False
        self._echo = b""
        self._hidden = b""
        self._line = b""  # typed so far
        self._was_told = False  # something longer than a watcher's `rs` or a `y`

    def output(self, data: bytes) -> None:
        if "\n" not in self.first_line and len(self.first_line) < LINE_LIMIT:
            text, newline, _ = data[:LINE_LIMIT].partition(b"\n")
            self.first_line += (text + newline).decode(errors="replace")
        if self.interactive:
            return
        if self._echo and (at := 0 if data.startswith(self._echo) else data.rfind(self._echo)) >= 0:
            data, self._echo = data[:at] + data[at + len(self._echo) :], b""
        self.stretches.add(self._capture.add(data))
        if self._has_input and self._reads_keys():
            self.interactive = True

    def typed(self, data: bytes) -> None:
        if self._capture.full_screen or self._pty is None:
            return
        self._has_input = True
        self.interrupted |= b"\x03" in data
        modes = self._pty.local_modes()
        if not modes & termios.ICANON:
            if self._reads_keys():
                self.interactive = True
            elif not modes & termios.ECHO:  # The shell itself reads them, as in fish's `read -s`.
                self._hide(data)
            return
        if self._line_typed and not self._pty.unread():
            self._capture.clear()  # It took the last line and wants another: a dialogue.
        self._line_typed = b"\r" in data or b"\n" in data
        data = data.replace(b"\r", b"\n")
        *lines, self._line = (self._line + data)[-LINE_LIMIT:].split(b"\n")
        if modes & termios.ECHO:
            self._was_told |= any(len(line.strip()) >= _SHORTEST_SECRET for line in lines)
            self._echo = (self._echo + data.replace(b"\n", b"\r\n").replace(b"\x7f", b"\b \b"))[-LINE_LIMIT:]
        else:
            self._hide(data)

    def is_private(self) -> bool:
        """Whether it holds a dialogue, or passes on another terminal, as ssh does."""
        return self.interactive or self._was_told or (self._reads_keys() and self._passes_a_terminal_on())

    def waits_for_keys(self) -> bool:
        return self._pty is not None and ~self._pty.local_modes() & (termios.ICANON | termios.ECHO) != 0

    def may_be_written_to(self) -> bool:
        """Whether a line of ours would disturb neither the program nor anyone typing to it."""
        if self._pty is None or self._capture.full_screen or self._line or self.is_private():
            return False
        asks_password = self._pty.local_modes() & (termios.ICANON | termios.ECHO) == termios.ICANON
        return not asks_password

    def look_for_replayed(self, keys: bytes) -> None:
        """A REPL that was fed from a paste can be over before we see it. It leaves the lines after its prompts."""
        lines = [line for line in keys.splitlines()[:100] if line.strip()]
        output = self._capture.value() if lines else b""
        self.interactive |= any(prompt + line + b"\r\n" in output for line in lines for prompt in _REPL_PROMPTS)

    def continue_with(self, later: "Watch") -> None:
        """Add what was seen after `fg`, less the line in which the shell names the job."""
        self.interactive |= later.interactive
        self._hidden += later._hidden
        self._capture.add(later._capture.value().partition(b"\n")[2])

    def text(self) -> str:
        return "" if self.interactive else without(self.passwords(), self._capture.value().decode(errors="replace"))

    def passwords(self) -> list[str]:
        """The lines that were typed unseen, as the program got them."""
        lines = map(_edited, visible(self._hidden.decode(errors="replace")).split("\n"))
        return [line for line in lines if len(line) >= _SHORTEST_SECRET]

    def _passes_a_terminal_on(self) -> bool:
        return self._pty is not None and not termios.tcgetattr(self._pty.slave)[OFLAG] & termios.OPOST

    def _hide(self, keys: bytes) -> None:
        self._hidden = (self._hidden + keys.replace(b"\r", b"\n"))[-LINE_LIMIT:]

    def _reads_keys(self) -> bool:
        """The shell's own line editor does too, but then the command is over."""
        return (
            self._pty is not None
            and not self._capture.full_screen
            and not self._pty.local_modes() & termios.ICANON
            and self._pty.foreground() != self._shell_pid
        )


def without(passwords: list[str], text: str) -> str:
    for password in sorted(passwords, key=len, reverse=True):
        text = text.replace(password, "[redacted]")
    return text


def _edited(keys: str) -> str:
    """What Ctrl-U, Backspace and Ctrl-W leave of a line."""
    line = ""
    for key in keys.rpartition("\x15")[2]:
        if key in "\x7f\b":
            line = line[:-1]
        elif key == "\x17":
            kept, space, _ = line.rstrip().rpartition(" ")
            line = kept + space
        elif key != "\x04":
            line += key
    return line
