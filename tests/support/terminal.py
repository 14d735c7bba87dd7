"""Drives a real shell on a pty, as a user at a terminal would.

with open_shell(user, "zsh", cwd=project) as terminal:
    assert "hello" in terminal.run("echo hello")
"""

import os
import re
import select
import signal
import time
from contextlib import suppress

import pexpect

from agentlearnd.services.setup.shell_init import init_text
from tests.support.user import TOOLS, need, write_files

SHELLS = ("bash", "zsh", "fish")
NEWEST = (*SHELLS, "fish4")
FROM_TOOLS = ("fish4", "bash44", "bash50")
VERSIONS = (*SHELLS, *FROM_TOOLS)
RC_FILES = {"bash": ".bashrc", "zsh": ".zshrc", "fish": ".config/fish/config.fish"}
# Each prompt has a number, because line editors draw the same prompt again and again.
PROMPTS = {
    "bash": "prompts=0; PS1='[$((++prompts))]> '\n",
    "zsh": "setopt prompt_subst; prompts=0; count() { ((++prompts)) }; precmd_functions+=(count); PS1='[$prompts]> '\n",
    "fish": """set -g fish_greeting; set -g fish_autosuggestion_enabled 0; set -g prompts 0
function count_prompts --on-event fish_prompt; set -g prompts (math $prompts + 1); end
function fish_prompt; printf '[%s]> ' $prompts; end
""",
}
_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]P].*?(?:\a|\x1b\\)|[()].|.)", re.S)
# fish 4 waits for the terminal to answer these.
_QUERIES = {b"\x1b[0c": b"\x1b[?62c", b"\x1b[6n": b"\x1b[1;1R"}


def family(shell):
    return shell.rstrip("0123456789")


def program(shell):
    """One of VERSIONS."""
    return need(shell) if shell in SHELLS else need(family(shell), TOOLS / "shells" / shell / "bin")


def plain(data):
    return _ESCAPES.sub("", data.decode(errors="replace")).replace("\r", "")


def write_rc(user, shell, init=True, before="", after="", relay=True, prompt=True):
    """Our init lines (unless `init` is false) and a numbered prompt, with other lines around them."""
    name = family(shell)
    text = "\n".join([before, init_text(name, relay) if init else "", PROMPTS[name] if prompt else "", after, ""])
    write_files(user.home, {RC_FILES[name]: text})
    # Without it, fish starts a Python process that reads every manual page.
    for folder in (".local/share/fish/generated_completions", ".cache/fish/generated_completions"):
        (user.home / folder).mkdir(parents=True, exist_ok=True)


def open_shell(user, shell, cwd=None, env=None, args=(), **rc):
    """A hooked shell at its first prompt. `rc` goes to `write_rc`."""
    write_rc(user, shell, **rc)
    terminal = Terminal(user, [program(shell), *args], cwd, env)
    terminal.prompt()
    return terminal


def _default_signals():
    """As a terminal emulator leaves them. Python ignores some, and so may whatever started the tests."""
    for number in (signal.SIGPIPE, signal.SIGXFSZ, signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


def is_running(pid):
    try:
        with open(f"/proc/{pid}/stat") as stat:
            return stat.read().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


class Terminal:
    """Any program on a pty."""

    def __init__(self, user, argv, cwd=None, env=None, size=(40, 200)):
        env = {**user.env, **(env or {})}
        self.process = pexpect.spawn(
            str(argv[0]),
            [str(word) for word in argv[1:]],
            cwd=cwd or user.home,
            env=env,
            dimensions=size,
            preexec_fn=_default_signals,
        )
        self.pid, self.fd = self.process.pid, self.process.child_fd
        os.set_blocking(self.fd, False)
        self.received = bytearray()  # every byte so far
        self.prompts = 0  # the number of the last prompt; set it to 0 before a new shell starts
        self._seen = 0
        self._answered = 0

    def send(self, keys):
        data = keys.encode() if isinstance(keys, str) else keys
        while data:
            readable, writable, _ = select.select([self.fd], [self.fd], [], 60)
            assert readable or writable, "the terminal takes no input"
            if writable:
                with suppress(BlockingIOError):
                    data = data[os.write(self.fd, data[:4096]) :]
            if readable:
                self._read(0)

    def expect(self, pattern, timeout=60):
        """Wait for a regular expression in the raw bytes, and return the plain text up to its end."""
        deadline = time.monotonic() + timeout
        wanted = re.compile(pattern.encode() if isinstance(pattern, str) else pattern)
        while not (match := wanted.search(self.received, self._seen)):
            left = deadline - time.monotonic()
            assert left > 0 and self._read(left), f"no {pattern!r} in {bytes(self.received[self._seen :][-3000:])!r}"
        text = plain(self.received[self._seen : match.end()])
        self._seen = match.end()
        return text

    def soon(self, condition, seconds):
        """Whether the condition comes true within this time. What is printed meanwhile is read."""
        deadline = time.monotonic() + seconds
        while not (result := condition()) and time.monotonic() < deadline:
            self._read(0.05)
        return result

    def prompt(self):
        """Wait for the next prompt, and return what came before it."""
        self.prompts += 1
        return self.expect(rf"\[{self.prompts}\]>").removesuffix(f"[{self.prompts}]>")

    def run(self, line):
        """Type a line, and return its echo, its output and any hint."""
        self.send(line + "\r")
        return self.prompt()

    def run_for_hint(self, line, text="agentlearnd: "):
        """Like `run`, for a line that is due a hint with this text, however late that comes."""
        return self.until_hint(text, self.run(line))

    def until_hint(self, text, shown):
        """Adds to `shown`. Without the relay a late hint needs another prompt."""
        deadline = time.monotonic() + 30
        while text not in shown:
            assert time.monotonic() < deadline, f"no {text!r} in {shown[:1000]!r}"
            self._read(0.1)
            shown += self.run(" true")  # fish tells the hook of no empty line. The space keeps it unreported.
        return shown

    def value(self, expression):
        """What the shell makes of an expression such as `$HOME`. The line is not reported."""
        return re.findall(r"<:(.*):>", self.run(f" printf '<%s%s:>\\n' : \"{expression}\""))[-1]

    def resize(self, rows, columns):
        self.process.setwinsize(rows, columns)

    def shell_pid(self):
        return int(self.value("$fish_pid" if "fish" in self.process.command else "$$"))

    def relay_pid(self):
        return int(self.value("$AGENTLEARND_SESSION").partition("-")[0])

    def wait(self):
        """The exit status, or minus the signal's number."""
        deadline = time.monotonic() + 60
        while self.process.isalive():
            assert time.monotonic() < deadline, f"it did not exit: {bytes(self.received[-2000:])!r}"
            if not self._read(0.02):
                time.sleep(0.005)
        while select.select([self.fd], [], [], 0)[0] and self._read(0):
            pass
        return -self.process.signalstatus if self.process.exitstatus is None else self.process.exitstatus

    def close(self):
        """Hang up, as closing the window does."""
        self.process.ptyproc.delayafterclose = 0
        self.process.ptyproc.delayafterterminate = 0.005
        with suppress(pexpect.ExceptionPexpect, OSError):
            self.process.close(force=False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def _read(self, timeout):
        """False at the end of the output."""
        if not select.select([self.fd], [], [], timeout)[0]:
            return True
        try:
            data = os.read(self.fd, 1 << 16)
        except BlockingIOError:
            return True
        except OSError:
            return False
        start = max(len(self.received) - 3, self._answered)
        self.received += data
        for query in re.finditer(b"|".join(map(re.escape, _QUERIES)), bytes(self.received[start:])):
            self._answered = start + query.end()
            os.write(self.fd, _QUERIES[query[0]])
        return bool(data)
