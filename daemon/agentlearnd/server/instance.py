"""One daemon a user: the lock, and the socket that goes with it. Light to import, since most starts lose the race."""

import os
import socket
import sys
from contextlib import suppress
from pathlib import Path

import agentlearnd_client
from agentlearnd.config.places import Places, make_private
from agentlearnd.core.errors import UserError
from agentlearnd.server import activation
from agentlearnd_client import system
from agentlearnd_client.autostart import stop_daemon, stop_older_daemon
from agentlearnd_client.builds import this_build

# "LOCK_FD,LISTENER_FD". One release sets it and the next reads it, so its form may not change.
HANDOVER = "AGENTLEARND_HANDOVER"
# Every installation writes the first anew, except an editable one, which writes the second.
_INSTALLED_FILES = (agentlearnd_client.__file__, os.path.join(os.path.dirname(sys.executable), "agentlearnd"))


class Instance:
    """Holds the lock and the listening socket until the process ends."""

    def __init__(self, places: Places) -> None:
        self.places = places
        self.activated = activation.is_activated()
        self._installed = [_identity(path) for path in _INSTALLED_FILES]
        if inherited := os.environ.pop(HANDOVER, None):
            self._lock, listener_fd = map(int, inherited.split(","))
            self.listener = socket.socket(fileno=listener_fd)
        elif self.activated:
            self.listener = activation.passed_socket()
            self._lock = _seize_lock(places)
        else:
            stop_older_daemon()
            if (lock := _take_lock(places)) is None:
                raise UserError("a daemon is already running; see `agentlearnd status`")
            self._lock = lock
            self._record(str(places.socket))
            self.listener = listen(places.socket)
        self._set_inheritable(False)
        self.socket_path: str = self.listener.getsockname()
        self._record(self.socket_path)
        self._own_files = {path: _inode(path) for path in (self.socket_path, str(places.lock))}

    def is_outdated(self) -> bool:
        """Whether the package was upgraded, reinstalled or removed since this process loaded it."""
        return self._installed != [_identity(path) for path in _INSTALLED_FILES]

    def is_cut_off(self) -> bool:
        """Whether clients can no longer find it, as when a logout cleared the runtime directory."""
        return any(_inode(path) != inode for path, inode in self._own_files.items())

    def hand_over(self, options: list[str]) -> None:
        """Become the newly installed code, keeping the lock and the waiting clients. Returns if there is none."""
        if any(before and not _identity(path) for path, before in zip(_INSTALLED_FILES, self._installed, strict=True)):
            return
        self._set_inheritable(True)
        flags = ["-P", "-E"] if sys.flags.ignore_environment else ["-P"]
        env = {**os.environ, HANDOVER: f"{self._lock},{self.listener.fileno()}"}
        with suppress(OSError):
            os.execve(sys.executable, [sys.executable, *flags, "-m", "agentlearnd", "serve", *options], env)

    def release(self) -> None:
        """Remove the socket, unless it is systemd's, or systemd has since put its own in that place."""
        if not self.activated and _inode(self.socket_path) == self._own_files[self.socket_path]:
            Path(self.socket_path).unlink(missing_ok=True)

    def _record(self, socket_path: str) -> None:
        # A newer copy gains nothing by stopping systemd's daemon: the unit would start this copy again.
        record = os.fsencode(f"{os.getpid()}\n{socket_path}\n{'' if self.activated else this_build()}\n")
        os.pwrite(self._lock, record, 0)
        os.ftruncate(self._lock, len(record))

    def _set_inheritable(self, inheritable: bool) -> None:
        for fd in (self._lock, self.listener.fileno()):
            os.set_inheritable(fd, inheritable)


def listen(path: Path) -> socket.socket:
    """Bind a fresh socket, in place of one that a killed daemon left."""
    if len(bytes(path)) > (limit := system.max_socket_path_bytes()):
        raise UserError(f"{path} is too long for a socket, whose limit is {limit} bytes")
    make_private(path.parent)
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        if probe.connect_ex(str(path)) == 0:
            raise UserError(
                f"{path} is in use, by systemd (`systemctl --user stop agentlearnd.socket` frees it) "
                "or by a daemon with another data directory"
            )
    path.unlink(missing_ok=True)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(str(path))
    path.chmod(0o600)
    listener.listen(1024)
    return listener


def _take_lock(places: Places) -> int | None:
    make_private(places.data)
    fd = os.open(places.lock, os.O_RDWR | os.O_CREAT, 0o600)
    if not system.try_lock(fd):
        os.close(fd)
        return None
    return fd


def _seize_lock(places: Places) -> int:
    """Clients are waiting on systemd's socket, where a daemon that a hook started would never hear them."""
    for _ in range(5):
        if (lock := _take_lock(places)) is not None:
            return lock
        stop_daemon()
    raise UserError("other daemons keep taking the lock")


def _identity(path: str) -> tuple[int, int] | None:
    try:
        info = os.stat(path)
    except OSError:
        return None
    return info.st_ino, info.st_mtime_ns


def _inode(path: str) -> int | None:
    identity = _identity(path)
    return identity and identity[0]
