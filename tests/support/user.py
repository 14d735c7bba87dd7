"""A throw-away user: a HOME of their own, a clean environment, their projects and their daemon."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.forker import ForkedDaemon

REPOSITORY = Path(__file__).resolve().parents[2]
BIN = Path(sys.executable).parent
TOOLS = Path(os.environ.get("AGENTLEARND_TEST_TOOLS", REPOSITORY / ".tools"))


def need(tool, where=None, mode=os.X_OK):
    """The path of a program. A missing one skips the test, and fails it in CI."""
    __tracebackhide__ = True
    if not (found := shutil.which(tool, mode, where and str(where))):
        is_ours = where and Path(where).is_relative_to(TOOLS)
        advice = "`make tools` installs it" if is_ours else "it is a system package, and .ci/run lists Debian's"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{Path(where or '', tool)} is missing; {advice}")
    return found


def wait_for(condition, what="the condition", timeout=30):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.02)
    return result


def write_files(root, files):
    for name, text in files.items():
        path = root / name
        if text is None:
            path.unlink()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())


class RpcError(Exception):
    pass


class User:
    """`private=False` leaves AGENTLEARND_HOME unset, so that the XDG places under this HOME are used."""

    def __init__(self, base: Path, private=True, binary=BIN / "agentlearnd", forker=None):
        self.base, self.binary, self.forker = base, binary, forker
        self.home = base / "home"
        self.home.mkdir(parents=True)
        (base / "run").mkdir(mode=0o700)
        self.env = {
            "HOME": str(self.home),
            "XDG_RUNTIME_DIR": str(base / "run"),
            "PATH": f"{BIN}:/usr/local/bin:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        self.data = base / "state" if private else self.home / ".local/share/agentlearnd"
        self.socket = (self.data if private else base / "run/agentlearnd") / "agentlearnd.sock"
        self.config = (self.data if private else self.home / ".config/agentlearnd") / "config.toml"
        if private:
            self.env["AGENTLEARND_HOME"] = str(self.data)
        (self.home / ".gitconfig").write_text(
            "[user]\nname = dev\nemail = dev@example.test\n[init]\ndefaultBranch = main\n"
        )
        self.daemon, self._forked = None, []

    def run(self, *argv, cwd=None, env=None, input="", check=False):
        return subprocess.run(
            [str(word) for word in argv],
            cwd=cwd or self.home,
            env={**self.env, **(env or {})},
            input=input,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=120,
            check=check,
        )

    def cli(self, *args, **options):
        return self.run(self.binary, *args, **options)

    def cli_json(self, *args, **options):
        done = self.cli(*args, "--json", **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def git(self, root, *args):
        return self.run("git", *args, cwd=root, check=True).stdout

    def project(self, name="app", files=None, git=True):
        root = self.base / name
        root.mkdir(parents=True)
        write_files(root, files or {})
        if git:
            self.git(root, "init", "-q")
            self.git(root, "add", "-A")
            self.git(root, "commit", "-q", "--allow-empty", "-m", "start")
        return root

    def configure(self, text):
        write_files(self.config.parent, {self.config.name: text})

    def start_daemon(self):
        if self.forker:
            self.daemon = ForkedDaemon(self.forker, self.env)
            self._forked.append(self.daemon)
        else:
            self.daemon = subprocess.Popen([self.binary, "serve", "--background"], env=self.env)
        wait_for(self._answers, "the daemon")
        return self

    def stop_daemon(self, number=signal.SIGTERM):
        self.daemon.send_signal(number)
        return self.daemon.wait(30)

    def connect(self):
        connection = socket.socket(socket.AF_UNIX)
        connection.settimeout(60)
        try:
            connection.connect(str(self.socket))
        except OSError:
            connection.close()
            raise
        return connection

    def call(self, method, /, **params):
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        with self.connect() as connection, connection.makefile("rb") as replies:
            connection.sendall(json.dumps(request, default=str).encode() + b"\n")
            reply = json.loads(replies.readline())
        if "error" in reply:
            raise RpcError(reply["error"]["message"])
        return reply["result"]

    def status(self):
        """None unless a daemon answers. Its socket exists a moment before it listens."""
        with suppress(OSError, ValueError):
            return self.call("status")

    def report(self, cwd, command, exit_code=0, output="", session="a", **more):
        """Report a command, wait until it is processed, and return the hint."""
        result = self.call(
            "report", command=command, exit_code=exit_code, output=output, cwd=cwd, session=session, **more
        )
        self.call("gotchas", cwd=cwd, limit=1)
        return result["hint"]

    def teach(self, cwd, command, output, fix, session="teacher"):
        """Report a failure, its fix and the pass."""
        self.report(cwd, command, 1, output, session)
        self.report(cwd, fix, session=session)
        self.report(cwd, command, session=session)

    def close(self):
        """End every process that was started with this user's HOME, however far it has detached."""
        for daemon in filter(None, (*self._forked, self.daemon)):
            daemon.kill()
            daemon.wait()
        marker = f"HOME={self.home}".encode()
        for _ in range(100):
            pids = []
            for folder in Path("/proc").glob("[0-9]*"):
                with suppress(OSError):  # It may end at any moment.
                    if marker in (folder / "environ").read_bytes().split(b"\0"):
                        pids.append(int(folder.name))
                        os.kill(pids[-1], signal.SIGKILL)
            if not pids:
                break
            time.sleep(0.01)

    def _answers(self):
        assert self.daemon.poll() is None, "the daemon exited"
        return self.status()
