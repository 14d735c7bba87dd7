"""One terminal's name and its private files."""

import fcntl
import os

from agentlearnd_client import places
from agentlearnd_client.terminal.origin import has_proc

UNHEARD = "unheard"  # While this file exists, what is typed in the terminal is not reported.
_FILES = ("channel", "replies", "inbox", UNHEARD)
# Should we be killed and our pid reused, the hooks must not find some other pipe under our path in /proc.
_UNUSUAL_FD = 217


class Session:
    """With `fork`, a new process owns the session, and `is_mine` tells the two apart."""

    def __init__(self, fork: bool = False) -> None:
        umask = os.umask(0o077)  # `makedirs` gives its mode only to the last folder.
        try:
            os.makedirs(_root(), exist_ok=True)
        finally:
            os.umask(umask)
        nonce = os.urandom(6).hex()
        self.directory = os.path.join(_root(), f"{os.getpid()}-{nonce}")
        os.mkdir(self.directory, 0o700)
        os.mkfifo(f"{self.directory}/channel", 0o600)
        os.mkfifo(f"{self.directory}/replies", 0o600)
        os.close(os.open(f"{self.directory}/inbox", os.O_CREAT | os.O_EXCL, 0o600))
        # Read-write, so that neither end ever waits for the other to open it.
        opened = os.open(f"{self.directory}/channel", os.O_RDWR | os.O_NONBLOCK)
        self.fd = fcntl.fcntl(opened, fcntl.F_DUPFD_CLOEXEC, _UNUSUAL_FD)
        os.close(opened)
        self.replies = os.open(f"{self.directory}/replies", os.O_RDWR | os.O_NONBLOCK)
        owner = os.fork() if fork else 0
        self.is_mine = owner == 0
        owner = owner or os.getpid()
        self.name = f"{owner}-{nonce}"
        made, self.directory = self.directory, os.path.join(_root(), self.name)
        if not self.is_mine:
            os.rename(made, self.directory)
        self._is_heard = True
        self.inbox = f"{self.directory}/inbox"
        # This path vanishes with its reader, and cannot be deleted or created as a file.
        through_proc = f"/proc/{owner}/fd/{self.fd}"
        self.channel = through_proc if has_proc() and os.path.exists(through_proc) else f"{self.directory}/channel"

    def variables(self, mode: str, tty: str) -> dict[str, str]:
        values = {"MODE": mode, "SESSION": self.name, "CHANNEL": self.channel, "INBOX": self.inbox, "TTY": tty}
        return {f"AGENTLEARND_{name}": value for name, value in values.items()}

    def post(self, code: str) -> None:
        """Have the shell run this at its next prompt."""
        try:
            inbox = os.open(self.inbox, os.O_WRONLY | os.O_APPEND)
        except FileNotFoundError:
            return
        os.write(inbox, os.fsencode(code))
        os.close(inbox)

    def set_heard(self, is_heard: bool) -> None:
        """For `doctor`."""
        if is_heard != self._is_heard:
            self._is_heard, path = is_heard, f"{self.directory}/{UNHEARD}"
            try:
                os.unlink(path) if is_heard else os.close(os.open(path, os.O_CREAT, 0o600))
            except OSError:
                return

    def remove(self) -> None:
        _remove(self.directory)


def is_alive(name: str) -> bool:
    try:
        os.kill(int(name.partition("-")[0]), 0)
    except (OSError, ValueError):
        return False
    return True


def sweep() -> None:
    """Remove what killed relays left behind. A folder that is still being set up is named for its maker."""
    for name in os.listdir(_root()):
        if not is_alive(name):
            _remove(os.path.join(_root(), name))


def detach() -> None:
    """Let go of the terminal, and of the pipe that the shell is reading."""
    os.setsid()
    os.chdir("/")
    null = os.open(os.devnull, os.O_RDWR)
    for fd in (0, 1, 2):
        os.dup2(null, fd)
    os.close(null)


def _root() -> str:
    return os.path.join(places.runtime_dir(), "terminals")


def _remove(directory: str) -> None:
    try:
        for name in set(_FILES) & set(os.listdir(directory)):
            os.unlink(f"{directory}/{name}")
        os.rmdir(directory)
    except OSError:
        pass
