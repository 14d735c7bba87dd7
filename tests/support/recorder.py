"""Listens on a user's daemon socket and keeps what is sent, to test what leaves a terminal before any redaction."""

import json
import socket
import threading
from contextlib import suppress
from itertools import count

from tests.support.user import wait_for


class Recorder:
    """A failure is answered with `message`, unless it is told to `hold`."""

    def __init__(self, user):
        self.requests = []
        self.message = self.message_while_running = ""
        self.answered = 0
        self._held = None
        self._hint_ids = count(1)
        self._lock = threading.Lock()
        user.socket.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(str(user.socket))
        self._listener.listen()
        threading.Thread(target=self._accept, daemon=True).start()

    def sent(self, method="report"):
        return [request["params"] for request in self.requests if request["method"] == method]

    def report(self, command):
        """The last report of this command, once there is one."""
        return wait_for(lambda: [each for each in self.sent() if each["command"] == command], repr(command))[-1]

    def commands(self, terminal):
        """Every command reported so far."""
        marker = f"true {len(self.requests)}"
        terminal.run(marker)
        self.report(marker)
        return [report["command"] for report in self.sent() if not report["command"].startswith("true ")]

    def hold(self):
        self._held = []

    def release(self):
        with self._lock:
            held, self._held = self._held, None
            for connection, reply in held:
                self._send(connection, reply)

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=[self._listener.accept()[0]], daemon=True).start()

    def _serve(self, connection):
        with suppress(OSError), connection, connection.makefile("rb") as lines:
            for request in map(json.loads, lines):
                reply = "id" in request and {"id": request["id"], "result": self._result(request["params"])}
                self.requests.append(request)
                with self._lock:
                    if reply and self._held is None:
                        self._send(connection, reply)
                    elif reply:
                        self._held.append((connection, reply))

    def _result(self, params):
        message = self.message_while_running if "text" in params else params.get("exit_code") and self.message
        if not message:
            return {"message": [], "follow": True}
        return {"message": message.split("\n"), "hint_id": next(self._hint_ids)}

    def _send(self, connection, reply):
        connection.sendall(json.dumps(reply).encode() + b"\n")
        self.answered += 1
