"""An agent's process under its keeper, spoken to in JSON lines."""

import asyncio
import json
import os
import shutil
import sys
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from agentlearnd import processes
from agentlearnd.core.errors import UserError
from agentlearnd.core.text.terminal import bounded, plain_text
from agentlearnd.harnesses.driving import keeper

Json = dict[str, Any]
MAX_LINE_BYTES = 64 << 20
STDERR_LINES = 5
LOOK_EVERY_S = 0.2


@dataclass(frozen=True, slots=True)
class Launch:
    cwd: str
    args: tuple[str, ...]  # the user's own, for the agent's CLI
    lock: int  # the keeper holds it too, so that a session is not resumed while its last agent is still there


class AgentProcess:
    def __init__(self, keeper_process: asyncio.subprocess.Process, lifeline: int) -> None:
        assert keeper_process.stdin and keeper_process.stdout and keeper_process.stderr
        self._keeper = keeper_process
        self._stdin, self._stdout = keeper_process.stdin, keeper_process.stdout
        self._lifeline = os.fdopen(lifeline, "wb")
        self.ended = asyncio.create_task(self._ending(keeper_process.stderr))

    @classmethod
    async def start(cls, argv: list[str], launch: Launch, env: dict[str, str]) -> "AgentProcess":
        if not os.path.isdir(launch.cwd):
            raise UserError(f"the session's directory, {launch.cwd}, no longer exists")
        if not (program := shutil.which(argv[0])):
            raise UserError(f"`{argv[0]}` is not on your PATH")
        watched, lifeline = os.pipe()
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-E", "-P", "-m", keeper.__name__, str(watched)),
            *(os.path.abspath(program), *argv[1:], *launch.args),
            cwd=launch.cwd,
            env={**os.environ, **env, "PWD": launch.cwd, "AGENTLEARND_RUNNER": "1"},
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            limit=MAX_LINE_BYTES,
            pass_fds=(watched, launch.lock),
            start_new_session=True,
        )
        os.close(watched)
        return cls(process, lifeline)

    async def send(self, message: Json) -> None:
        self._stdin.write(json.dumps(message).encode() + b"\n")
        await self._stdin.drain()

    async def line(self) -> bytes:
        return await _line(self._stdout)

    async def receive(self) -> Json | None:
        """The next object, or None at the end. Wrappers and plugins print other lines too."""
        while line := await self.line():
            if message := decoded(line):
                return message
        return None

    async def close(self) -> None:
        """Returns when the agent and all that it started are gone."""
        self._lifeline.close()
        self._stdin.close()
        await asyncio.shield(self.ended)

    async def _ending(self, stderr: asyncio.StreamReader) -> str:
        """Says how the agent ended."""
        last: list[str] = []

        async def listen() -> None:
            while line := await _line(stderr):
                if text := plain_text(line.decode(errors="replace")).strip():
                    last[:] = [*last, bounded(text, 1000)][-STDERR_LINES:]

        listening = asyncio.create_task(listen())
        # `Process.wait` also waits for the pipes to close, and an orphan may hold them open.
        if process := processes.find(self._keeper.pid):
            await processes.exited(process.pid, process.started, LOOK_EVERY_S)
        keeper.Descendants(spare=self._keeper.pid).end()  # If the keeper was killed, its children are ours now.
        self._stdin.close()  # Where they are not, this is what ends the agent.
        await listening
        reason = f"exited with code {await self._keeper.wait()}"
        if last:
            reason += ": " + "\n".join(last)
        return reason


def decoded(line: bytes) -> Json | None:
    with suppress(ValueError):
        if isinstance(message := json.loads(line.decode(errors="replace")), dict):
            return message
    return None


async def _line(stream: asyncio.StreamReader) -> bytes:
    while True:
        with suppress(ValueError):  # It was longer than the limit, and is dropped.
            return await stream.readline()
