"""Reading and mining transcripts, against a bare orjson pass over the same files. HISTORY_MB sets their size."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass

from bench._transcripts import write_history
from bench.figures import Figure, percentile, resident_mb, timed
from tests.support.user import BIN, User

MEGABYTES = int(os.environ.get("HISTORY_MB", "500"))
SESSIONS_A_COPY, FIXES_A_COPY = 14, 6  # in the samples
BARE_PASS = """
import os, sys, orjson
for folder, _, names in os.walk(sys.argv[1]):
    for name in names:
        if name.endswith(".jsonl"):
            with open(os.path.join(folder, name), "rb") as file:
                for line in file:
                    orjson.loads(line)
"""


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    peak_mb: float
    printed: bytes

    def against(self, other):
        return " against ".join(f"{one.seconds:.2f} s ({one.cpu_seconds:.2f} s of CPU)" for one in (self, other))


def run(user, *argv, meanwhile=None):
    with open(user.base / "printed", "w+b") as printed:
        start = time.perf_counter()
        process = subprocess.Popen(argv, env=user.env, cwd=user.home, stdout=printed, stderr=subprocess.DEVNULL)
        while not (ended := os.wait4(process.pid, os.WNOHANG if meanwhile else 0))[0]:
            meanwhile()
        seconds, (_, process.returncode, usage) = time.perf_counter() - start, ended
        assert process.returncode == 0, argv
        printed.seek(max(printed.tell() - 100_000, 0))  # A child's peak memory starts from this process's.
        return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, printed.read())


def best(*runs):
    return min(runs, key=lambda one: one.seconds)


def mine(user, folder, meanwhile=None):
    return run(user, BIN / "agentlearnd", "learn", "--mine", folder, "--json", meanwhile=meanwhile)


def mine_afresh(user, name, folder):
    other = User(user.base / name).start_daemon()
    try:
        return mine(other, folder), best(*(mine(other, folder) for _ in range(3)))
    finally:
        other.close()


def measure(user):
    large, small = (write_history(user.base / f"{size}", user.base, size) for size in (MEGABYTES, MEGABYTES / 10))
    bare = best(*(run(user, sys.executable, "-c", BARE_PASS, large) for _ in range(2)))
    digest, digest_small = (
        best(*(run(user, BIN / "agentlearnd", "digest", folder, "--json") for _ in range(2)))
        for folder in (large, small)
    )
    assert b'"repeated_calls":0' in digest.printed
    (mined, rerun), (mined_small, _) = mine_afresh(user, "a", large), mine_afresh(user, "b", small)
    report = json.loads(mined.printed)
    fixes = sum(gotcha["occurrences"] for gotcha in report["learned"])
    assert fixes * SESSIONS_A_COPY == report["sessions"] * FIXES_A_COPY
    assert json.loads(rerun.printed)["unchanged"] == report["transcripts"]

    for name, whole, tenth, limit in (("digest", digest, digest_small, 3), ("learn --mine", mined, mined_small, 4)):
        title = f"{name} of {MEGABYTES} MB / a bare orjson pass"
        yield Figure(title, whole.seconds / bare.seconds, "x", at_most=limit, detail=whole.against(bare))
        yield Figure(f"{name}: peak memory", whole.peak_mb, "MB", at_most=200)
        yield Figure(f"{name}: 10 times the input", whole.seconds / tenth.seconds, "x", at_most=11)
    faster = mined.seconds / rerun.seconds
    yield Figure("learn --mine: first run / unchanged rerun", faster, "x", at_least=20, detail=rerun.against(mined))

    root, replies = user.start_daemon().project(), []
    failure = {"command": "make", "exit_code": 2, "output": "error: no rule", "cwd": root, "session": "a"}
    user.teach(root, "make", failure["output"], "./configure")

    def report_a_failure():
        replies.append(timed(lambda: user.call("report", **failure)))
        time.sleep(0.01)

    mine(user, large, report_a_failure)
    detail = f"{len(replies)} reports; the daemon then holds {resident_mb(user.daemon.pid):.0f} MB"
    yield Figure(
        "the daemon's replies while mining, p99", percentile(replies, 0.99) * 1000, "ms", at_most=20, detail=detail
    )
