"""Runs one command as if it had been run directly, and keeps what it printed."""

import os
import select

from agentlearnd_client.terminal.run.beside import run_beside
from agentlearnd_client.terminal.run.child import in_foreground
from agentlearnd_client.terminal.run.on_pty import Followed, OnPty
from agentlearnd_client.terminal.watch import Watch


def execute(argv: list[str], followed: Followed | None = None) -> tuple[int, Watch]:
    """The wait status, and the output."""
    if all(map(os.isatty, (0, 1, 2))) and in_foreground(0) and not _keys_are_waiting():
        return OnPty(argv, followed).finish()
    return run_beside(argv)


def _keys_are_waiting() -> bool:
    """The later lines of a paste are safe only where they are: at most 4 KB of them could be put back."""
    return bool(select.select([0], [], [], 0)[0])
