"""The installed hook line of an agent, against a Python that does nothing."""

import json
import shlex
import subprocess
import sys

from agentlearnd.harnesses import hook_table
from bench.figures import Figure, medians
from tests.support.hooked import Hooked

ROUNDS = 40
ERROR = "error: build directory is missing"
# Each one's sample of that failure, and a field that makes it another session's or sub-agent's.
AGENTS = {
    "claude-code": ("PostToolUseFailure.fail", "agent_id"),
    "copilot": ("PostToolUse.fail", "session_id"),
    "pi": ("tool_result.fail", "session"),
}


def measure(user):
    root = user.start_daemon().project()
    user.teach(root, "sh test.sh", ERROR, "mkdir build")
    for harness in AGENTS:
        yield from _measure(user, root, harness)


def _measure(user, root, harness):
    failure, session_field = AGENTS[harness]
    agent = Hooked(user, harness, root, session=harness)
    line = hook_table.handler(harness, hook_table.TIMEOUT)["command"]

    def shell(command, payload):
        # An agent runs every hook through a shell, so both sides pay for one.
        argv, given = ["sh", "-c", command], json.dumps(payload).encode()
        return lambda: subprocess.run(argv, input=given, env=user.env, capture_output=True, check=True).stdout

    # A session is given each hint once, so every round is another's.
    prepared = [shell(line, agent.payload(failure) | {session_field: f"{harness}{n}"}) for n in range(ROUNDS)]

    def hinted():
        assert b"mkdir build" in prepared.pop()()

    cases = {
        "before a command": shell(line, agent.payload("before")),
        "after a pass": shell(line, agent.payload("after")),
        "after a failure with a known fix": hinted,
    }
    bare = [sys.executable, "-I", "-S", "-c", "pass"]
    for name, hook in cases.items():
        taken, floor = medians(hook, shell(shlex.join(bare), {}), rounds=ROUNDS)
        detail = f"{taken * 1000:.1f} ms against {floor * 1000:.1f} ms"
        yield Figure(f"{harness} hook {name} / python -I -S -c pass", taken / floor, "x", at_most=2, detail=detail)
