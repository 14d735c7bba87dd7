"""Reads its order on stdin, answers with the session or an error on stdout, and then runs until the session stops."""

import asyncio
import json
import os
import secrets
import signal
import sys
from typing import Any

from agentlearnd.cli.runner.runner import Runner
from agentlearnd.config.places import find_places
from agentlearnd.config.settings import load_settings
from agentlearnd.core.errors import UserError
from agentlearnd.core.redaction import Redactor
from agentlearnd.harnesses.driving.process import Launch
from agentlearnd.workspace import runner_locks
from agentlearnd_client import system


def _answer(reply: dict[str, Any]) -> None:
    print(json.dumps(reply), flush=True)
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


async def main(order: dict[str, Any]) -> None:
    places, token = find_places(), secrets.token_hex(8)
    settings = load_settings(places.config_file)
    system.adopt_orphans()
    launch = Launch(order["cwd"], tuple(order["args"]), runner_locks.hold(places.data, token))
    runner = Runner(order["harness"], launch, idle_s=60 * settings.control.idle_minutes)
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, runner.stop, f"its runner got {number.name}")
    try:
        await runner.run(token, order.get("task"), order.get("session"), order.get("conversation"), _answer)
    except UserError as error:
        raise UserError(Redactor(settings.privacy.redact).text(str(error))) from None
    finally:
        runner_locks.remove(places.data, token)


if __name__ == "__main__":
    try:
        asyncio.run(main(json.loads(sys.stdin.readline())))
    except (UserError, OSError) as problem:
        _answer({"error": str(problem)})
