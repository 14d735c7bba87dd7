"""What each agent's `install` module offers to `setup`, `doctor` and `uninstall`."""

import os
from pathlib import Path
from typing import NamedTuple, Protocol, cast

from agentlearnd import harnesses


class Probe(NamedTuple):
    argv: list[str]
    payload: dict[str, object]


class Installer(Protocol):
    """Text in, text out: nothing here writes a file or runs a program.

    Texts are the file's bytes decoded as UTF-8 and nothing more, so a BOM and CRLF are still in them.
    `installed` and `removed` raise a UserError for a file that they cannot edit safely.
    """

    TITLE: str  # as in "Claude Code"

    def is_present(self) -> bool:
        """Whether the agent has a config folder or an executable on PATH."""

    def hook_file(self) -> Path:
        """The one file that holds our hooks."""

    def installed(self, text: str | None) -> str:
        """The file with our current hooks; `text` is None if there is no file. Unchanged when it is up to date."""

    def removed(self, text: str) -> str | None:
        """The file without our hooks: unchanged if it has none, and None if they were all that it held."""

    def problems(self) -> list[str]:
        """Why installed hooks would not run, each with what the user can do about it."""

    def probe(self, session: str, cwd: str) -> Probe:
        """For `doctor`: the installed hook as the agent runs it, with a payload whose reply holds the briefing."""


def installer(harness: str) -> Installer:
    return cast(Installer, harnesses.load(harness, "install"))


def folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()
