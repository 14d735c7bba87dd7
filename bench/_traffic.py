"""Clients and reports for the benchmarks and the crash rounds. All of it goes to the throw-away user's own daemon."""

import json
import os
import selectors
import time
from itertools import count

from tests.support.user import REPOSITORY

# BENCH_SCALE=0.1 runs the long benchmarks at a tenth of their size.
SCALE = float(os.environ.get("BENCH_SCALE", "1"))
_serial = count()


def line(method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}, default=str).encode() + b"\n"


def report(cwd, command, exit_code=0, output="", session=None, **more):
    session = session or f"s{next(_serial)}"
    return line("report", cwd=cwd, command=command, exit_code=exit_code, output=output, session=session, **more)


def word(number):
    """In letters, since a fingerprint may mask digits. None is a slip for a real module, which gets no guess."""
    return "mq" + "".join("bcdfghjklm"[int(digit)] for digit in str(number))


def missing(number):
    return f"Traceback (most recent call last):\nModuleNotFoundError: No module named '{word(number)}'\n"


def recorded_failure(name):
    steps = json.loads((REPOSITORY / f"tests/episodes/given/{name}.json").read_text())["steps"]
    return next(step["output"] for step in steps if step["exit"])


class Client:
    def __init__(self, user):
        self.socket = user.connect()
        self._replies = self.socket.makefile("rb")

    def ask(self, request):
        self.socket.sendall(request)
        reply = json.loads(self._replies.readline())
        assert "error" not in reply, reply
        return reply["result"]

    def seconds(self, request):
        began = time.perf_counter()
        self.ask(request)
        return time.perf_counter() - began

    def seconds_until(self, is_done, request):
        """The times of one request, asked every few milliseconds."""
        samples = [self.seconds(request)]
        while not is_done():
            time.sleep(0.003)
            samples.append(self.seconds(request))
        return samples


def crowd(user, requests, clients=200):
    """Each client sends its next request once the last is answered. Returns the replies a second."""
    requests, answered, began = iter(requests), 0, time.perf_counter()
    with selectors.DefaultSelector() as selector:

        def go_on(connection):
            if request := next(requests, None):
                connection.sendall(request)
            else:
                selector.unregister(connection)
                connection.close()

        for _ in range(clients):
            go_on(selector.register(user.connect(), selectors.EVENT_READ).fileobj)
        while selector.get_map():
            ready = selector.select(60)
            assert ready, "no reply for a minute"
            for key, _ in ready:
                reply = key.fileobj.recv(1 << 16)
                assert reply.startswith(b'{"jsonrpc":"2.0","id":1,"result"') and reply.endswith(b"\n"), reply
                answered += 1
                go_on(key.fileobj)
    return answered / (time.perf_counter() - began)
