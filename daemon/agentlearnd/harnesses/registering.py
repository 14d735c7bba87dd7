"""What an agent's `tools` module offers: the entry for our MCP server in that agent's settings.

An agent that does not speak MCP has no such module.
"""

import sys
from pathlib import Path
from typing import Protocol, cast

from agentlearnd import harnesses

SERVER = "agentlearnd"
# No one types these, so they tell our entry from one that the user made, which is never touched.
SERVER_ARGUMENTS = ["-E", "-P", "-m", "agentlearnd", "mcp"]


class Registrar(Protocol):
    """Text in, text out, as for `installing.Installer`."""

    APPROVAL: str  # what is left to the user, or nothing

    def settings_file(self) -> Path:
        """It may be the file that holds the hooks."""

    def installed(self, text: str | None) -> str:
        """The file with our current entry. What the user has added to the entry stays."""

    def removed(self, text: str) -> str | None:
        """The file without our entry: unchanged if it has none, and None if that was all that it held."""

    def is_turned_off(self) -> bool:
        """Whether the user has told the agent not to start the server."""


def registrar(harness: str) -> Registrar | None:
    return cast(Registrar, harnesses.load(harness, "tools")) if harnesses.has(harness, "tools") else None


def server_argv() -> list[str]:
    return [sys.executable, *SERVER_ARGUMENTS]
