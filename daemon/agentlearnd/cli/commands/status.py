"""Show whether the daemon runs, and what it holds. Exits 3 when there is none."""

import argparse
import time

from agentlearnd.cli.common import add_json_flag, print_json
from agentlearnd.core.text.wording import span
from agentlearnd_client.connection import Connection
from agentlearnd_client.places import running_daemon

NOT_RUNNING = 3


def configure(parser: argparse.ArgumentParser) -> None:
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    connection = _connect_if_running()
    if connection is None:
        print('{"running": false}' if args.json else "agentlearnd is not running; it starts when it is needed")
        return NOT_RUNNING
    with connection:
        status = connection.call("status")
    if args.json:
        return print_json({"running": True, **status})
    state = "paused (`agentlearnd unpause`)" if status["paused"] else "running"
    if status.get("halted"):
        state = "not recording"
    print(f"agentlearnd {status['version']} is {state}: pid {status['pid']}, up {span(status['uptime_s'])}")
    rows = {"projects": "projects", "pending errors": "pending", "gotchas": "gotchas", "hints given": "hints"}
    for label, key in rows.items():
        print(f"  {label:<15} {status[key]}")
    for problem in status["problems"]:
        print(f"problem: {problem}")
    return 0


def _connect_if_running() -> Connection | None:
    """The lock decides, since connecting to a socket that systemd holds would start the daemon."""
    deadline = time.monotonic() + 5
    while running_daemon():
        try:
            return Connection(timeout=10)
        except (FileNotFoundError, ConnectionRefusedError):  # It is starting or stopping.
            if time.monotonic() > deadline:
                raise TimeoutError from None
            time.sleep(0.02)
    return None
