"""What a server that logs 10,000 lines a second costs the daemon and the relay."""

import os
import statistics
import time
from pathlib import Path

from bench.figures import Figure
from tests.support.terminal import open_shell

ROUNDS = 9
# The first stretches of a command are not held to the steady rate, and are not what is measured.
WARM_UP_S = 8
ROUND_S = 4
SERVER = """import os, sys, time
print("Listening on http://localhost:3000")
failing, due, number = int(sys.argv[1]), time.monotonic(), 0
while True:
    lines = []
    for number in range(number, number + 100):
        fails = failing and number % failing == 0
        lines.append(f"KeyError: 'item{number}'\\n" * bool(fails))
        lines.append(f'127.0.0.1 - - [01/Jan 10:00:00] "GET /items/{number} HTTP/1.1" {500 if fails else 200} -\\n')
    os.write(1, "".join(lines).encode())
    number, due = number + 1, due + 0.01
    time.sleep(max(due - time.monotonic(), 0))
"""
LOGS = {"no errors": 0, "one error, then none": 10**9, "a new error every 100 lines": 100}


def cpu_seconds(pid):
    """Of all its threads, and of the children that it has waited for."""
    own = sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[13:15]
    return own + sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def measure(user):
    daemon = user.start_daemon().daemon.pid
    root = user.project(files={"server.py": SERVER})
    samples = {name: [] for name in LOGS}
    with open_shell(user, "bash", cwd=root) as terminal:
        relay = terminal.relay_pid()
        for _ in range(ROUNDS):
            for name, failing in LOGS.items():
                terminal.send(f"python server.py {failing}\r")
                _drain(terminal, WARM_UP_S if failing else 1)
                before = [cpu_seconds(pid) for pid in (daemon, relay)]
                _drain(terminal, ROUND_S)
                used = [cpu_seconds(pid) - was for pid, was in zip((daemon, relay), before, strict=True)]
                samples[name].append([100 * seconds / ROUND_S for seconds in used])
                terminal.send("\x03")
                terminal.prompt()
    for name, rounds in samples.items():
        of_daemon, of_relay = map(statistics.median, zip(*rounds, strict=True))
        yield Figure(f"daemon's share of a core: {name}", of_daemon, "%", at_most=2, detail=f"relay {of_relay:.1f}%")


def _drain(terminal, seconds):
    """Read as a terminal would, keeping nothing."""
    os.set_blocking(terminal.fd, True)
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        os.read(terminal.fd, 1 << 16)
    os.set_blocking(terminal.fd, False)
