"""What differs between Linux and other systems, and between builds of Python. Hooks import it, so it stays light."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    import _socket

IS_LINUX = sys.platform == "linux"

_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER, _SIGKILL = 1, 36, 9


def max_socket_path_bytes() -> int:
    return 107 if IS_LINUX else 103


def peer_uid(sock: _socket.socket, path: str) -> int:
    """Elsewhere it is the owner of the socket's file, whose folder lets no one else in."""
    import _socket

    if IS_LINUX:
        return int.from_bytes(sock.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 12)[4:8], sys.byteorder)
    return os.stat(path).st_uid


def quiet_send_flags() -> int:
    """With these, sending to a closed socket raises no SIGPIPE, even in a process that does not ignore it."""
    import _socket

    return getattr(_socket, "MSG_NOSIGNAL", 0)


def try_lock(fd: int) -> bool:
    """Takes a lock that `is_locked` can test without taking it.

    Off Linux it belongs to the process, which loses it by closing any descriptor of that file.
    """
    import fcntl
    import struct

    try:
        if IS_LINUX:
            fcntl.fcntl(fd, fcntl.F_OFD_SETLK, struct.pack("hhqqi4x", fcntl.F_WRLCK, os.SEEK_SET, 0, 0, 0))
        else:
            fcntl.lockf(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def is_locked(fd: int) -> bool:
    try:
        os.lockf(fd, os.F_TEST, 0)
    except (BlockingIOError, PermissionError):
        return True
    return False


def spawn_detached(argv: list[str], env: dict[str, str]) -> int:
    """Starts a program in a session of its own, with no terminal. Some builds' `posix_spawn` cannot do that."""
    import _signal  # type: ignore[import-not-found]

    detached, detaching = os.pipe()
    if (pid := os.fork()) == 0:
        try:
            os.setsid()
            os.close(detaching)
            _signal.pthread_sigmask(_signal.SIG_SETMASK, ())
            silence = os.open(os.devnull, os.O_RDWR)
            for fd in (0, 1, 2):
                os.dup2(silence, fd)
                os.set_inheritable(fd, True)
            os.execve(argv[0], argv, env)
        finally:
            os._exit(127)
    os.close(detaching)
    os.read(detached, 1)  # From here on, what ends our process group spares it.
    os.close(detached)
    return pid


def close_inherited() -> None:
    """Some builds would try each number up to the limit, which may be a billion, or none at all."""
    try:
        highest = max(map(int, os.listdir("/dev/fd")))
    except OSError:
        highest = 1 << 16
    os.closerange(3, highest + 1)


def exit_handle(pid: int) -> int | None:
    """A descriptor that is readable once the process has ended. Without one, look now and then."""
    try:
        return os.pidfd_open(pid)
    except (AttributeError, OSError):  # Not Linux, an old kernel, or a Python built for one.
        return None


def widen_pipe(fd: int, size: int) -> int:
    """Returns the new size, or 0 if it stays as it was."""
    import fcntl

    try:
        return fcntl.fcntl(fd, fcntl.F_SETPIPE_SZ, size) if IS_LINUX else 0
    except OSError:  # It is past the user's allowance.
        return 0


def adopt_orphans() -> bool:
    """Whether processes below this one become its children when their parents end."""
    return _prctl(_PR_SET_CHILD_SUBREAPER, 1)


def die_with_parent() -> None:
    _prctl(_PR_SET_PDEATHSIG, _SIGKILL)


def _prctl(option: int, value: int) -> bool:
    import ctypes

    return IS_LINUX and ctypes.CDLL(None).prctl(option, value, 0, 0, 0) == 0
