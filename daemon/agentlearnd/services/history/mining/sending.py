"""Hands results to the daemon in batches, small enough that its other clients never wait long behind one."""

import math
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import orjson

from agentlearnd_client.connection import Connection

BATCH_BYTES = 48_000
LAST = math.inf


class Sender:
    """One batch is on its way while the next is gathered. Batches arrive in order, and so do a batch's tables."""

    def __init__(self, daemon: Connection, settings: str) -> None:
        self._daemon, self._settings = daemon, settings
        self._thread = ThreadPoolExecutor(1, "mining-sender")
        self._sent: Future[Any] | None = None
        self._tables: dict[str, list[bytes]] = {}
        self._size = 0
        self._held: list[tuple[float, str, bytes]] = []
        self.learned: dict[str, dict[str, Any]] = {}  # gotchas, by id

    def add(self, table: str, rows: Iterable[object], at: float | None = None) -> None:
        """Rows that are given a time wait until all is read, and then go in time order."""
        for encoded in map(orjson.dumps, rows):
            if at is None:
                self._gather(table, encoded)
            else:
                self._held.append((at, table, encoded))

    def _gather(self, table: str, encoded: bytes) -> None:
        self._tables.setdefault(table, []).append(encoded)
        self._size += len(encoded)
        if self._size >= BATCH_BYTES:
            self._send(last=False)

    def finish(self) -> None:
        for _, table, encoded in sorted(self._held, key=lambda held: held[0]):
            self._gather(table, encoded)
        self._send(last=True)
        self._collect()
        self._thread.shutdown()

    def _send(self, last: bool) -> None:
        # As one string, which the client's own encoder passes on quickly and the daemon's event loop need not parse.
        tables = b",".join(b'"%b":[%b]' % (name.encode(), b",".join(rows)) for name, rows in self._tables.items())
        self._tables, self._size = {}, 0
        self._collect()
        params = {"settings": self._settings, "batch": f"{{{tables.decode()}}}", "last": last}
        self._sent = self._thread.submit(self._daemon.call, "history.record", **params)

    def _collect(self) -> None:
        if self._sent:
            self.learned |= {gotcha["id"]: gotcha for gotcha in self._sent.result()}
            self._sent = None
