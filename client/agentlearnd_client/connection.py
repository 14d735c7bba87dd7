"""A blocking JSON-RPC connection to the daemon."""

from __future__ import annotations

import _socket
import os
import time

from agentlearnd_client import places, system, wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class DaemonError(Exception):
    """The daemon answered with an error, or could not be started. The message is fit to show."""


class NotSent(ConnectionResetError):
    """The daemon went before it had the whole request, so another may be given it."""


def connect(timeout: float | None) -> _socket.socket:
    """Open the daemon's socket. Raises OSError when there is none, or when another user holds it."""
    sock = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    try:
        sock.settimeout(timeout)
        path = places.current_socket()
        sock.connect(path)
        if system.peer_uid(sock, path) != os.getuid():
            raise PermissionError(f"{path} belongs to another user")
    except OSError:
        sock.close()
        raise
    return sock


class Connection:
    """`timeout` bounds each whole call; past it, and when the daemon goes away, calls raise OSError."""

    def __init__(self, timeout: float | None = 30.0) -> None:
        self.timeout = timeout
        self._socket = connect(timeout)
        self._received = bytearray()
        self._last_id = 0

    def call(self, method: str, /, **params: Any) -> Any:
        deadline = None if self.timeout is None else time.monotonic() + self.timeout
        self._last_id += 1
        self._send(wire.request(method, params, self._last_id))
        # A reply to a call that timed out earlier may still be on its way.
        while (reply := wire.decode(self._read_line(deadline)))["id"] not in (self._last_id, None):
            pass
        if "error" in reply:
            raise DaemonError(reply["error"]["message"])
        return reply["result"]

    def notify(self, method: str, /, **params: Any) -> None:
        self._send(wire.request(method, params, None))

    def close(self) -> None:
        self._socket.close()

    def __enter__(self) -> Connection:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _send(self, line: bytes) -> None:
        self._socket.settimeout(self.timeout)
        try:
            self._socket.sendall(line, system.quiet_send_flags())
        except ConnectionError:  # To a command, a BrokenPipeError means that the reader of its output has left.
            raise NotSent("the daemon closed the connection") from None

    def _read_line(self, deadline: float | None) -> bytes:
        searched = 0
        while (end := self._received.find(b"\n", searched)) < 0:
            searched = len(self._received)
            if deadline is not None:
                self._socket.settimeout(max(deadline - time.monotonic(), 1e-6))
            chunk = self._socket.recv(1 << 18)
            if not chunk:
                raise ConnectionResetError("the daemon closed the connection")
            self._received += chunk
        line = bytes(self._received[:end])
        del self._received[: end + 1]
        return line
