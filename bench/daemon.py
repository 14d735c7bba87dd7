"""The daemon at rest, and the time that `agentlearnd status` takes."""

import subprocess
import sys
import time
from pathlib import Path

from bench.figures import Figure, medians, resident_mb
from tests.support.user import BIN

IDLE_S = 10


def wake_ups(pid):
    """Context switches of all threads: a sleeping thread makes one each time it wakes."""
    lines = [line for status in Path(f"/proc/{pid}/task").glob("*/status") for line in status.read_text().splitlines()]
    return sum(int(line.split()[1]) for line in lines if line.startswith("voluntary_ctxt_switches"))


def measure(user):
    pid = user.start_daemon().daemon.pid
    yield Figure("idle daemon, just started", resident_mb(pid), "MB", at_most=60)

    def runner(*argv):
        return lambda: subprocess.run(argv, env=user.env, stdout=subprocess.DEVNULL, check=True)

    status, bare = medians(runner(BIN / "agentlearnd", "status"), runner(sys.executable, "-c", "pass"))
    detail = f"{status * 1000:.1f} ms against {bare * 1000:.1f} ms"
    yield Figure("`agentlearnd status` / `python -c pass`", status / bare, "x", at_most=4, detail=detail)

    root = user.project()
    failure = "ModuleNotFoundError: No module named 'yaml'\n"
    user.teach(root, "python3 app.py", failure, "pip install pyyaml")
    assert user.report(root, "python3 app.py", 1, failure)
    time.sleep(2)
    before = wake_ups(pid)
    time.sleep(IDLE_S)
    yield Figure("idle daemon's wake-ups, with an error pending", (wake_ups(pid) - before) / IDLE_S, "/s", at_most=1)
    yield Figure("idle daemon, after learning and hinting", resident_mb(pid), "MB", at_most=60)
