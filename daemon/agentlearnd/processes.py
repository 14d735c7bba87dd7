"""Other processes. Linux has /proc, which spares the idle daemon a library; elsewhere psutil is asked."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from agentlearnd_client import system

_TCP_LISTEN = "0A"


class Process(NamedTuple):
    pid: int
    started: int  # tells it from a later process with that pid
    parent: int
    name: str
    has_ended: bool


def find(pid: int) -> Process | None:
    """Returns None once it has ended, even if its parent is yet to collect it."""
    process = _read(pid)
    return None if process is None or process.has_ended else process


def _read(pid: int) -> Process | None:
    if system.IS_LINUX:
        with suppress(OSError, IndexError):
            head, _, rest = Path(f"/proc/{pid}/stat").read_text(errors="replace").rpartition(")")
            fields = rest.split()
            return Process(pid, int(fields[19]), int(fields[1]), head.partition("(")[2], fields[0] == "Z")
        return None
    import psutil

    with suppress(psutil.Error):
        found = psutil.Process(pid)
        has_ended = found.status() == psutil.STATUS_ZOMBIE
        return Process(pid, round(found.create_time() * 100), found.ppid(), found.name(), has_ended)
    return None


def is_running(pid: int, started: int) -> bool:
    process = find(pid)
    return process is not None and process.started == started


def command_line(pid: int) -> list[str]:
    if system.IS_LINUX:
        with suppress(OSError):
            return os.fsdecode(Path(f"/proc/{pid}/cmdline").read_bytes()).split("\0")
        return []
    import psutil

    with suppress(psutil.Error):
        return list(psutil.Process(pid).cmdline())
    return []


def every_process() -> list[Process]:
    """With those that have ended: until its last thread is gone, such a one is still its children's parent."""
    if system.IS_LINUX:
        pids = [int(name) for name in os.listdir("/proc") if name.isdigit()]
    else:
        import psutil

        pids = psutil.pids()
    return [process for pid in pids if (process := _read(pid))]


def listener_on(ports: list[int]) -> tuple[int, Process] | None:
    """The first of these TCP ports that has a listener, with its process. Another user's cannot be seen."""
    for port in ports:
        for pid in _listening_on(port):
            if process := find(pid):
                return port, process
    return None


def _listening_on(port: int) -> Iterator[int]:
    if system.IS_LINUX:
        sockets = {f"socket:[{inode}]" for inode in _listening_inodes(port)}
        pids = [int(name) for name in os.listdir("/proc") if name.isdigit()] if sockets else []
        yield from (pid for pid in pids if not sockets.isdisjoint(_open_files(pid)))
        return
    import psutil

    for process in psutil.process_iter():  # macOS gives the list of all connections only to root.
        with suppress(psutil.Error):
            listening = (each for each in process.net_connections("tcp") if each.status == psutil.CONN_LISTEN)
            if any(each.laddr.port == port for each in listening):
                yield process.pid


def _listening_inodes(port: int) -> Iterator[str]:
    for table in ("tcp", "tcp6"):
        with suppress(OSError):
            for fields in map(str.split, Path("/proc/net", table).read_text().splitlines()[1:]):
                if fields[1].endswith(f":{port:04X}") and fields[3] == _TCP_LISTEN:
                    yield fields[9]


def _open_files(pid: int) -> Iterator[str]:
    with suppress(OSError):
        for name in os.listdir(f"/proc/{pid}/fd"):
            with suppress(OSError):
                yield os.readlink(f"/proc/{pid}/fd/{name}")


async def exited(pid: int, started: int, look_every_s: float) -> None:
    import asyncio  # Here, to keep it out of an agent's keeper.

    loop, gone = asyncio.get_running_loop(), asyncio.Event()
    if (handle := system.exit_handle(pid)) is None:
        while is_running(pid, started):
            await asyncio.sleep(look_every_s)
        return
    loop.add_reader(handle, gone.set)
    try:
        if is_running(pid, started):
            await gone.wait()
    finally:
        loop.remove_reader(handle)
        os.close(handle)
