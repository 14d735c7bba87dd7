"""Serves each connection in order, so that a slow or broken client holds up no one else."""

import asyncio
import os
import resource
from contextlib import suppress
from dataclasses import dataclass, field

from agentlearnd.server.heap import return_memory
from agentlearnd.server.rpc import INVALID_REQUEST, REFUSED, Dispatcher, error_line
from agentlearnd_client.system import peer_uid

MAX_REQUEST_BYTES = 16 << 20
MAX_UNFINISHED_BYTES = 64 << 20  # of all clients together
MAX_CLIENTS = 4000
SPARE_FILES = 128  # for the database, git and the agents' processes
READ_BYTES = 1 << 17
UNREAD_BYTES = 4096  # of replies, beyond what the kernel holds, before the client's next request waits
LARGE_BYTES = 1 << 20
_TOO_LARGE = error_line(None, INVALID_REQUEST, f"the request is larger than the limit of {MAX_REQUEST_BYTES >> 20} MiB")
_NO_ROOM = error_line(
    None, REFUSED, f"unfinished requests fill the limit of {MAX_UNFINISHED_BYTES >> 20} MiB; send it again"
)


@dataclass(slots=True, eq=False)
class _Client:
    writer: asyncio.StreamWriter
    line: bytearray | None = field(default_factory=bytearray)  # None while the rest of a refused line goes by
    is_served: bool = False  # a method is running for it


class Clients:
    def __init__(self, dispatcher: Dispatcher, socket_path: str) -> None:
        self._dispatcher = dispatcher
        self._socket_path = socket_path
        self._tasks: dict[_Client, asyncio.Task[None]] = {}  # the longest silent first
        self._unfinished = 0
        self._most = max(_raise_file_limit(MAX_CLIENTS + SPARE_FILES) - SPARE_FILES, 16)

    def accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if peer_uid(writer.get_extra_info("socket"), self._socket_path) != os.getuid():
            writer.close()
            return
        if len(self._tasks) >= self._most and (idle := next((c for c in self._tasks if not c.is_served), None)):
            self._tasks.pop(idle).cancel()
            idle.writer.transport.abort()
        writer.transport.set_write_buffer_limits(UNREAD_BYTES)
        client = _Client(writer)
        self._tasks[client] = asyncio.create_task(self._serve(reader, client))

    async def close(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)

    async def _serve(self, reader: asyncio.StreamReader, client: _Client) -> None:
        try:
            while chunk := await reader.read(READ_BYTES):
                self._tasks[client] = self._tasks.pop(client)
                start = 0
                while (end := chunk.find(b"\n", start)) >= 0:
                    self._add(client, chunk[start:end])
                    await self._answer(client)
                    start = end + 1
                self._add(client, chunk[start:])
            await self._answer(client)
        except OSError:
            pass
        finally:
            self._take(client)
            self._tasks.pop(client, None)
            client.writer.close()

    def _add(self, client: _Client, piece: bytes) -> None:
        if client.line is None or not piece:
            return
        client.line += piece
        self._unfinished += len(piece)
        if len(client.line) > MAX_REQUEST_BYTES:
            self._refuse(client, _TOO_LARGE)
        while self._unfinished > MAX_UNFINISHED_BYTES:
            self._refuse(max(self._tasks, key=lambda other: len(other.line or b"")), _NO_ROOM)

    def _take(self, client: _Client) -> bytearray | None:
        line, client.line = client.line, bytearray()
        self._unfinished -= len(line or b"")
        return line

    def _refuse(self, client: _Client, reply: bytes) -> None:
        self._take(client)
        client.line = None
        _send(client, reply)

    async def _answer(self, client: _Client) -> None:
        if (line := self._take(client)) and not line.isspace():
            client.is_served = True
            reply = await self._dispatcher.answer(line)
            client.is_served, size, line = False, len(line) + len(reply or b""), None
            if size > LARGE_BYTES:
                asyncio.get_running_loop().call_later(1, return_memory)
            if reply and _send(client, reply):
                with suppress(OSError):
                    await client.writer.drain()
        await asyncio.sleep(0)  # A client with many lines queued must take turns.


def _send(client: _Client, reply: bytes) -> bool:
    """A hook that gave up waiting has gone, but what else it sent still counts."""
    if client.writer.is_closing():
        return False
    client.writer.write(reply)
    return True


def _raise_file_limit(wanted: int) -> int:
    """Returns how many of the wanted files may be open."""
    soft, hard = (wanted if n == resource.RLIM_INFINITY else n for n in resource.getrlimit(resource.RLIMIT_NOFILE))
    if soft < min(wanted, hard):
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(wanted, hard), resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    return min(wanted, hard)
