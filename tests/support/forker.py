"""Starts daemons as forks of one process that has done their imports, which are nine tenths of a start's cost.

Each fork takes its user's environment and runs the real `agentlearnd serve --background`. /proc still shows the
parent's environment.
"""

import json
import os
import signal
import subprocess
import sys
import time
import traceback
from threading import Lock


class Forker:
    def __init__(self):
        self._process, self._turn = None, Lock()

    def ask(self, **request):
        with self._turn:
            self._process = self._process or subprocess.Popen(
                [sys.executable, "-P", __file__, "agentlearnd", "serve", "--background"],
                env={"HOME": os.devnull, "LANG": "C.UTF-8"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
            print(json.dumps(request), file=self._process.stdin, flush=True)
            return json.loads(self._process.stdout.readline())

    def close(self):
        if self._process:
            self._process.communicate()


class ForkedDaemon:
    """What the tests use of `Popen`."""

    def __init__(self, forker, env):
        self._forker, self.returncode = forker, None
        self.pid = forker.ask(start={name: str(value) for name, value in env.items()})

    def poll(self):
        if self.returncode is None:
            self.returncode = self._forker.ask(poll=self.pid)
        return self.returncode

    def wait(self, timeout=60):
        deadline = time.monotonic() + timeout
        while self.poll() is None:
            if time.monotonic() > deadline:
                raise subprocess.TimeoutExpired("agentlearnd serve", timeout)
            time.sleep(0.01)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _load_the_daemon():
    from agentlearnd.server.lean import import_libraries

    import_libraries()
    import uvloop  # noqa: F401

    from agentlearnd.cli.main import main
    from agentlearnd.core.redaction import Redactor
    from agentlearnd.server import daemon
    from agentlearnd.services.learning.warming import compile_patterns

    daemon.method_modules()
    compile_patterns(Redactor())
    return main


def _start(main, env):
    if pid := os.fork():
        return pid
    try:
        for fd in (0, 1):
            os.dup2(os.open(os.devnull, os.O_RDWR), fd)
        os.environ.clear()
        os.environ.update(env)
        time.tzset()
        del sys.argv[0]
        os._exit(main())
    finally:
        traceback.print_exc()
        os._exit(1)


def _exit_code(pid):
    ended, status = os.waitpid(pid, os.WNOHANG)
    return os.waitstatus_to_exitcode(status) if ended else None


def _answer_requests():
    main = _load_the_daemon()
    for request in map(json.loads, sys.stdin):
        answer = _start(main, request["start"]) if "start" in request else _exit_code(request["poll"])
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    _answer_requests()
