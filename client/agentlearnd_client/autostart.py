"""Starts the daemon in the background, and stops it."""

from __future__ import annotations

import os
import sys
import time

from agentlearnd_client import agents, places, system
from agentlearnd_client.builds import outranks, this_build
from agentlearnd_client.connection import Connection, DaemonError, NotSent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The daemon outlives the shell that started it, and must not keep that shell's secrets.
_KEPT_NAMES = ("HOME", "PATH", "LANG", "TZ", "TMPDIR", "USER", *agents.HOME_VARIABLES)
_KEPT_PREFIXES = ("XDG_", "LC_")
STOP_PATIENCE_S = 10


def start_daemon() -> int:
    """Spawn a detached daemon and return its pid at once. If another wins the lock, this one exits."""
    env = {name: value for name, value in os.environ.items() if name in _KEPT_NAMES or name.startswith(_KEPT_PREFIXES)}
    if home := places.private_home():
        env["AGENTLEARND_HOME"] = home
    return system.spawn_detached([sys.executable, "-E", "-P", "-m", "agentlearnd", "serve", "--background"], env)


def connect_or_start(timeout: float | None = 30.0, patience: float = 30.0) -> Connection:
    """Connect, starting the daemon first if there is none. For commands, not hooks: it waits."""
    stop_older_daemon()
    deadline = time.monotonic() + patience
    child, may_start = None, True
    while time.monotonic() < deadline:
        try:
            return _answering_connection(timeout)
        except (FileNotFoundError, ConnectionError, BlockingIOError):
            pass
        if child is not None and os.waitpid(child, os.WNOHANG)[0]:
            child = None
        if child is None and places.running_daemon() is None:
            if not may_start:
                break
            child, may_start = start_daemon(), False
        time.sleep(0.01)
    raise DaemonError("the daemon did not start; run `agentlearnd serve` to see why")


def call(method: str, /, **params: Any) -> Any:
    """One request to the daemon, which is started if need be."""
    try:
        with connect_or_start() as daemon:
            return daemon.call(method, **params)
    except NotSent:
        with connect_or_start() as daemon:
            return daemon.call(method, **params)


def _answering_connection(timeout: float | None) -> Connection:
    """A daemon that is leaving, or is about to fail at start-up, still takes connections, and then drops them."""
    connection = Connection(timeout)
    try:
        connection.call("status")
    except OSError:
        connection.close()
        raise
    return connection


def stop_older_daemon() -> None:
    """One that runs from an older copy of the package, installed somewhere else, cannot notice this copy itself."""
    if (record := places.lock_record()) and outranks(this_build(), record[2]):
        _end(record)


def stop_daemon() -> bool:
    """Whether there was one to stop. Returns once it has gone."""
    if places.lock_record() is None:
        return False
    time.sleep(0.02)  # A daemon that has only just taken the lock is yet to write its pid there.
    if record := places.lock_record():
        _end(record)
    return True


def _end(record: tuple[int, str, str]) -> None:
    import signal
    from contextlib import suppress

    pid = record[0]
    if pid and _is_another_program(pid) and places.lock_record() == record:
        raise DaemonError(f"the daemon that holds {places.data_dir()} runs in another container or on another machine")
    for signals in ((signal.SIGTERM, signal.SIGCONT), (signal.SIGKILL,)):
        with suppress(ProcessLookupError):
            for number in signals if pid else ():
                os.kill(pid, number)
        deadline = time.monotonic() + STOP_PATIENCE_S
        while time.monotonic() < deadline:
            if (holder := places.lock_record()) is None or holder[0] != pid:
                return
            time.sleep(0.01)
    raise DaemonError("the daemon did not stop")


def _is_another_program(pid: int) -> bool:
    """The data folder may be shared with a system on which that pid means another process."""
    try:
        with open(f"/proc/{pid}/cmdline", "rb") as file:
            words = file.read()
    except OSError:
        return False
    return bool(words) and not (b"agentlearnd" in words and b"serve" in words)  # It is empty while a process ends.
