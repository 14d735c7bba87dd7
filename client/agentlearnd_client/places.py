"""Where the daemon keeps things. A test holds these equal to the daemon's own, which come from platformdirs."""

import os
import sys

from agentlearnd_client import system

NAME = "agentlearnd"
ALIAS = "ald"  # which `setup` offers
SOCKET_NAME = "agentlearnd.sock"
LOCK_NAME = "agentlearnd.lock"


def private_home() -> str | None:
    home = os.environ.get("AGENTLEARND_HOME")
    return os.path.abspath(os.path.expanduser(home)) if home else None


def data_dir() -> str:
    return private_home() or _under("XDG_DATA_HOME", "~/.local/share")


def config_dir() -> str:
    return private_home() or _under("XDG_CONFIG_HOME", "~/.config")


def runtime_dir() -> str:
    if home := private_home():
        return home
    uid = os.getuid()
    base = os.environ.get("XDG_RUNTIME_DIR", "").rstrip("/")
    if _is_private(base) or _can_be_made(base) or _is_private(base := f"/run/user/{uid}"):
        return os.path.join(base, NAME)
    if sys.platform == "darwin":
        return os.path.expanduser(f"~/Library/Caches/TemporaryItems/{NAME}")
    named = (os.environ.get(name, "") for name in ("TMPDIR", "TEMP", "TMP"))
    shared = next((path for path in named if os.path.isabs(path) and os.path.isdir(path)), "/tmp")
    temporary = os.path.join(shared, f"runtime-{uid}")
    # Anyone can take that name first.
    is_ours = _is_private(temporary, may_be_read=True) or not os.path.lexists(temporary)
    return os.path.join(temporary, NAME) if is_ours else data_dir()


def lock_record() -> tuple[int, str, str] | None:
    """The pid, socket and build of the daemon that holds the lock: (0, "", "") while it is yet to write them."""
    try:
        fd = os.open(os.path.join(data_dir(), LOCK_NAME), os.O_RDONLY)
    except OSError:
        return None
    try:
        if not system.is_locked(fd):
            return None
        pid, path, build, *_ = *os.fsdecode(os.read(fd, 4096)).split("\n"), "", ""
        return int(pid or 0), path, build
    finally:
        os.close(fd)


def running_daemon() -> tuple[int, str] | None:
    """The pid and socket from the lock."""
    record = lock_record()
    return record and record[:2]


def current_socket() -> str:
    """The running daemon's socket, which may be in another session's runtime directory, else the default."""
    daemon = running_daemon()
    return (daemon and daemon[1]) or os.path.join(runtime_dir(), SOCKET_NAME)


def _under(variable: str, default: str) -> str:
    base = os.environ.get(variable, "")
    if not os.path.isabs(base):
        base = os.path.expanduser("~/Library/Application Support" if sys.platform == "darwin" else default)
    return os.path.join(base, NAME)


def _is_private(directory: str, may_be_read: bool = False) -> bool:
    try:
        info = os.lstat(directory)
    except OSError:
        return False
    mode = info.st_mode & ~0o055 if may_be_read else info.st_mode
    return os.path.isabs(directory) and info.st_uid == os.getuid() and mode == 0o40700


def _can_be_made(directory: str) -> bool:
    if not os.path.isabs(directory) or os.path.lexists(directory):
        return False
    parent = os.path.dirname(directory)
    return os.access(parent, os.W_OK | os.X_OK) or _can_be_made(parent)
