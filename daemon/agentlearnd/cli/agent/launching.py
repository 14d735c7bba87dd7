"""Starts a runner, with the caller's environment, and waits until the daemon knows its session."""

import json
import shlex
import subprocess
import sys
from typing import Any

from agentlearnd import harnesses
from agentlearnd.core.errors import UserError
from agentlearnd.core.text.terminal import one_line


def launch(
    harness: str, cwd: str, args: str, task: str | None = None, resumed: dict[str, Any] | None = None
) -> dict[str, Any]:
    if not harnesses.has(harness, "control"):
        raise UserError(f"{harness} cannot be started from here; start it yourself, and steer it through its hooks")
    try:
        order: dict[str, Any] = {"harness": harness, "cwd": cwd, "args": shlex.split(args), "task": task}
    except ValueError as error:
        raise UserError(f"--args: {error}") from None
    if resumed:
        order |= {"session": resumed["id"], "conversation": resumed["conversation"]}
    # The order goes through a pipe, since other users can read a command line.
    argv = [sys.executable, "-E", "-P", "-m", "agentlearnd.cli.runner"]
    runner = subprocess.Popen(
        argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True
    )
    assert runner.stdin and runner.stdout
    try:
        with runner.stdin, runner.stdout:
            runner.stdin.write(json.dumps(order).encode() + b"\n")
            runner.stdin.flush()
            reply = runner.stdout.readline()
    except KeyboardInterrupt:
        runner.terminate()
        raise
    answer: dict[str, Any] = json.loads(reply) if reply else {"error": "the runner ended without a word"}
    if "error" in answer:
        raise UserError(one_line(answer["error"]))
    return answer
