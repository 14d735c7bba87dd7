"""The agent's side of a hook: it passes the payload to the daemon and prints the reply.

It fails open. Whatever goes wrong, and at the deadline, it prints nothing and exits 0.
"""

import _signal  # type: ignore[import-not-found]
import os
import time

from agentlearnd_client import agents, places, wire
from agentlearnd_client.connection import connect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _socket import socket
    from typing import Any, NoReturn

DEADLINE = 1.5
MAX_PAYLOAD_BYTES = 15 << 20
LONGEST_HOLD = 600  # seconds that a permission request can be set to wait for `agent decide`
LONGEST_IDLE = 86400  # seconds of one wait for a command, by the background hook
RESTART_PATIENCE = 60  # seconds that it waits for a daemon that has gone
START_PATIENCE = 20  # seconds that a payload waits for a daemon that is starting, after its hook has exited
WAKE_STATUS = 75  # from the background hook alone: it has printed a message for the agent
_FORWARDED_VARIABLES = ("AGENTLEARND_RUNNER", *agents.FORWARDED_VARIABLES)


def main(harness: str, idle: bool = False) -> "NoReturn":
    status = 0
    try:
        _signal.signal(_signal.SIGALRM, lambda *_: os._exit(0))
        _allow(0)
        payload = _read_payload()
        if payload and os.environ.get("AGENTLEARND_DISABLE", "0") in ("", "0"):
            status = _listen(harness, payload) if idle else _forward(harness, payload)
    finally:
        os._exit(status)


def _allow(wait: float) -> float:
    """Set the deadline, on top of a wait that the daemon asked for, and return it."""
    seconds = wait + float(os.environ.get("AGENTLEARND_HOOK_SECONDS") or DEADLINE)
    _signal.setitimer(_signal.ITIMER_REAL, seconds)
    return time.time() + seconds


def _read_payload() -> bytes:
    chunks, size = [], 0
    while chunk := os.read(0, 1 << 20):
        size += len(chunk)
        chunks.append(chunk if size <= MAX_PAYLOAD_BYTES else b"")
    payload = b"".join(chunks).removeprefix(b"\xef\xbb\xbf").strip()
    return payload.replace(b"\n", b" ") if size <= MAX_PAYLOAD_BYTES and payload.startswith(b"{") else b""


def _forward(harness: str, payload: bytes) -> int:
    try:
        _converse(connect(None), harness, payload, idle=False)
    except (FileNotFoundError, ConnectionRefusedError):
        if places.running_daemon() is None:
            from agentlearnd_client.autostart import start_daemon

            start_daemon()
        _defer(harness, payload)
    return 0


def _defer(harness: str, payload: bytes) -> None:
    """Leave the payload with a detached process, so that a failure's hint can come with the session's next hook."""
    if os.fork():
        return
    os.setsid()
    null = os.open(os.devnull, os.O_RDWR)
    for fd in (0, 1, 2):
        os.dup2(null, fd)
    os.closerange(3, 1024)
    _allow(START_PATIENCE)
    while True:
        time.sleep(0.05)
        try:
            daemon = connect(None)
        except (FileNotFoundError, ConnectionRefusedError):
            continue
        facts = _facts(harness, idle=False) | {"deferred": True, "gives_up_at": time.time()}
        daemon.sendall(_request("hook", _with_payload(facts, payload)))
        daemon.recv(1)
        return


def _facts(harness: str, idle: bool) -> "dict[str, object]":
    env = {name: os.environ[name] for name in _FORWARDED_VARIABLES if name in os.environ}
    return {"harness": harness, "listening": idle, "pid": os.getpid(), "env": env, "confirms": True}


def _with_payload(facts: "dict[str, object]", payload: bytes) -> bytes:
    """The payload goes as it came: parsing it here would cost more than all the rest."""
    return b'{"payload":%b,%b' % (payload, wire.encode(facts)[1:].encode())


def _request(method: str, params: bytes) -> bytes:
    return b'{"jsonrpc":"2.0","id":1,"method":"%b","params":%b}\n' % (method.encode(), params)


def _listen(harness: str, payload: bytes) -> int:
    """Wait for a command to the session, through restarts of the daemon."""
    daemon, patience = connect(None), 0
    while True:
        try:
            return WAKE_STATUS if _converse(daemon, harness, payload, idle=True, patience=patience) else 0
        except ConnectionError:  # The daemon can go while we read, or before we write.
            daemon, patience = _reconnect(), RESTART_PATIENCE


def _reconnect() -> "socket":
    _allow(RESTART_PATIENCE)
    while True:
        time.sleep(1)
        if (places.running_daemon() or (0, ""))[1]:  # Under systemd, connecting would start a daemon that was stopped.
            try:
                return connect(None)
            except (FileNotFoundError, ConnectionError):  # It holds the lock for longer than it listens.
                continue


def _converse(daemon: "socket", harness: str, payload: bytes, idle: bool, patience: float = 0) -> bool:
    """Returns whether a reply was printed. `patience` is for a daemon that is still starting."""

    def receive() -> "Any":
        line = b""
        while not line.endswith(b"\n"):
            if not (chunk := daemon.recv(1 << 18)):
                raise ConnectionResetError
            line += chunk
        return wire.decode(line)["result"]

    def ask(again: bool) -> "Any":
        facts = _facts(harness, idle) | {"again": again, "gives_up_at": _allow(patience)}
        daemon.sendall(_request("hook", _with_payload(facts, payload)))
        return receive()

    reply = ask(again=False)
    # Waiting takes nothing, and asking again does, so a hook that was killed meanwhile is never given a command.
    while wait := reply.get("wait"):
        _allow(wait["seconds"])
        daemon.sendall(_request("hook.wait", wire.encode(wait).encode()))
        if not _answered(daemon.fileno()):
            return False
        receive()
        reply = ask(again=True)
    return _hand_over(daemon, reply)


def _hand_over(daemon: "socket", reply: "Any") -> bool:
    """Never raises ConnectionError, since a listener would then ask again for what it has printed."""
    output, receipts, error = reply["output"].encode(), reply.get("receipts"), None
    try:
        unwritten = output
        while unwritten:
            unwritten = unwritten[os.write(1, unwritten) :]
    except OSError:
        error = "the agent no longer read its hook's reply"
    try:
        for hint in [] if error else reply.get("hints", []):
            daemon.sendall(wire.request("shown", hint, None))
        if receipts:
            daemon.sendall(wire.request("hook.handed", {"receipts": receipts, "error": error}, None))
    except ConnectionError:
        pass  # The next daemon marks these receipts uncertain.
    return bool(output) and not error


def _answered(daemon: int) -> bool:
    """Wait for the daemon. False if the agent closes our output first, as it does when it exits."""
    import select

    watched = select.poll()
    watched.register(daemon, select.POLLIN)
    watched.register(1, 0)
    return 1 not in dict(watched.poll())
