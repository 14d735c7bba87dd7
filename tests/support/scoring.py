"""What the scorers share: a private daemon of any build, git without the user's settings, and their options."""

import argparse
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

# A person has to read these at a prompt, so a dump of the whole output earns nothing.
MAX_ERROR_CHARS = 300
MAX_FIX_CHARS = 400
PATIENCE_S = 120
GIT_SETTINGS = ("safe.directory=*", "user.name=dev", "user.email=dev@example.test", "maintenance.auto=false")


class Daemon:
    """JSON-RPC 2.0 over the daemon's socket, one object a line. `scratch` is a folder for the replayed projects."""

    def __init__(self, stream, scratch):
        self._stream, self.scratch = stream, scratch

    def call(self, method, **params):
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        self._stream.write(json.dumps(request).encode() + b"\n")
        self._stream.flush()
        reply = json.loads(self._stream.readline())
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']}")
        return reply["result"]

    def settle(self, cwd):
        """Returns once every earlier report has been learned from."""
        self.call("gotchas", cwd=str(cwd), limit=1)

    def report(self, cwd, **params):
        """Tells of a command without running it. Returns the hint, if any."""
        hint = self.call("report", cwd=str(cwd), **params)["hint"]
        self.settle(cwd)
        return hint


@contextmanager
def serving(binary):
    """A daemon with a clean environment, whose HOME and state are thrown away."""
    with tempfile.TemporaryDirectory(prefix="ald-") as name, socket.socket(socket.AF_UNIX) as connection:
        scratch = Path(name).resolve()
        (scratch / "home").mkdir(mode=0o700)
        env = {
            "HOME": str(scratch / "home"),
            "AGENTLEARND_HOME": str(scratch / "state"),
            "LANG": "C.UTF-8",
            "PATH": os.environ["PATH"],
        }
        process = subprocess.Popen([binary, "serve"], env=env, stderr=subprocess.DEVNULL)
        try:
            deadline = time.monotonic() + PATIENCE_S
            while connection.connect_ex(str(scratch / "state/agentlearnd.sock")):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"`{binary} serve` did not start")
                time.sleep(0.02)
            connection.settimeout(PATIENCE_S)
            with connection.makefile("rwb") as stream:
                yield Daemon(stream, scratch)
        finally:
            process.terminate()
            process.wait(PATIENCE_S)


def git(folder, *args, check=True):
    options = [word for setting in GIT_SETTINGS for word in ("-c", setting)]
    env = {
        "PATH": os.environ["PATH"],
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_NO_LAZY_FETCH": "1",
    }
    return subprocess.run(["git", *options, "-C", folder, *args], capture_output=True, env=env, check=check)


def executable(name):
    if not (found := shutil.which(name)):
        raise argparse.ArgumentTypeError(f"{name} is not an executable")
    return Path(found).absolute()


def scorer_parser(description):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    ours = str(Path(sys.executable).with_name("agentlearnd"))
    parser.add_argument("--bin", type=executable, default=ours, help="the build to score (default: this one)")
    return parser


def json_files(paths):
    """The files given, and the JSON files in the folders given."""
    return [file for path in paths for file in (sorted(path.rglob("*.json")) if path.is_dir() else [path])]


def summary(figures):
    """One line. A figure is a number, or a pair of a count and what it is out of."""
    shown = {name: value if isinstance(value, int) else "{}/{}".format(*value) for name, value in figures.items()}
    return ", ".join(f"{name} {value}" for name, value in shown.items())
