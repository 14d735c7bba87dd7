"""Checks of the config, the database and the daemon."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from agentlearnd.config.places import Places
from agentlearnd.config.settings import load_settings
from agentlearnd.core.errors import UserError
from agentlearnd.core.text.wording import counted
from agentlearnd.services.doctor.findings import RUN_SETUP, Finding
from agentlearnd.services.doctor.scratch import scratch_home
from agentlearnd.services.setup import service
from agentlearnd.services.setup.plans import tilde
from agentlearnd_client import __version__
from agentlearnd_client.autostart import call, stop_daemon
from agentlearnd_client.connection import Connection, DaemonError
from agentlearnd_client.places import running_daemon


def check_environment(places: Places) -> Iterator[Finding]:
    if os.environ.get("AGENTLEARND_DISABLE", "") not in ("", "0"):
        yield Finding("environment", "failed", "AGENTLEARND_DISABLE turns every hook off", "unset it")
    if not shutil.which("git"):
        yield Finding("environment", "note", "git is not on PATH, so fewer file changes are seen", "install git")
    try:
        rules = load_settings(places.config_file).privacy
    except UserError as error:
        yield Finding("config", "failed", str(error), "correct the file; a daemon that starts on it records nothing")
    else:
        state = "is valid" if places.config_file.exists() else "does not exist, so the defaults apply"
        yield Finding("config", "ok", f"{tilde(places.config_file)} {state}")
        yield from (Finding("config", "failed", problem, "correct the pattern") for problem in rules.idle_patterns())
        yield from (Finding("config", "note", problem, "check its spelling") for problem in rules.absent_directories())


def check_daemon(places: Places) -> Iterator[Finding]:
    if running_daemon() is None:
        yield Finding("daemon", "ok", "not running; it starts when it is needed")
        yield from _check_stored(places)
        return
    try:
        status = _status()
    except (OSError, DaemonError) as error:
        yield Finding("daemon", "failed", f"it runs, but does not answer: {error}", "run `agentlearnd stop`")
        return
    if status["version"] == __version__:
        yield Finding("daemon", "ok", f"version {__version__} answers, with pid {status['pid']}")
    else:
        yield Finding("daemon", "failed", f"it runs version {status['version']}, not {__version__}", RUN_SETUP)
    for problem in status["problems"]:
        if str(places.config_file) not in problem:
            yield Finding("daemon", "failed", problem, "remove the cause, and run `agentlearnd stop`")
    yield from _describe_stored(places, status)


def check_activation() -> Finding:
    """A daemon that the check had to start is stopped again."""
    if not service.is_listening():
        return Finding("systemd", "failed", f"{service.SOCKET} is not enabled and active", RUN_SETUP)
    if running_daemon():
        return Finding("systemd", "ok", f"{service.SOCKET} is enabled and active")
    try:
        _status()
    except (OSError, DaemonError) as error:
        mend = f"see `journalctl --user -u {service.SERVICE}`"
        return Finding("systemd", "failed", f"a connection did not start the daemon: {error}", mend)
    stop_daemon()
    return Finding("systemd", "ok", "a connection started the daemon")


def _status() -> Any:
    with Connection(timeout=10) as daemon:
        return daemon.call("status")


def _check_stored(places: Places) -> Iterator[Finding]:
    """A scratch daemon opens a copy, since opening may migrate a database or set it aside."""
    nearest = next(path for path in (places.database, *places.database.parents) if path.exists())
    if not os.access(nearest, os.R_OK | os.W_OK):
        yield Finding("database", "failed", f"{tilde(nearest)} is not writable", "make yourself its owner")
    elif nearest != places.database:
        yield Finding("database", "ok", "there is none yet")
    else:
        try:
            status, is_corrupt = _open_copy(places.database)
        except DaemonError:
            detail = f"the daemon cannot start on {tilde(places.database)}"
            yield Finding("database", "failed", detail, "run `agentlearnd serve` to see why")
            return
        if is_corrupt:
            mend = "restore a backup; otherwise the next daemon sets it aside and starts afresh"
            yield Finding("database", "failed", f"{tilde(places.database)} is corrupt", mend)
        else:
            yield from _describe_stored(places, status)


def _open_copy(database: Path) -> tuple[Any, bool]:
    with scratch_home() as home:
        for suffix in ("", "-wal"):
            with suppress(FileNotFoundError):
                shutil.copy(f"{database}{suffix}", home)
        return call("status"), any(home.glob("*.corrupt-*"))


def _describe_stored(places: Places, status: dict[str, Any]) -> Iterator[Finding]:
    count = status["gotchas"]
    yield Finding("database", "ok", f"{tilde(places.database)} opens, and holds {counted(count, 'gotcha')}")
    if status["paused"]:
        yield Finding("learning", "note", "it is paused", "run `agentlearnd unpause`")
