"""Our extension in pi's folder. pi has no MCP."""

import os
import shutil
from importlib.resources import files
from pathlib import Path

from agentlearnd.harnesses import plugin_file
from agentlearnd.harnesses.hook_table import client_argv
from agentlearnd.harnesses.installing import Probe, folder

TITLE = "pi"
SIGNATURE = "// agentlearnd's extension for pi."


def is_present() -> bool:
    """Other programs are called `pi` too."""
    return hook_file().parents[1].is_dir() or "pi-coding-agent" in os.path.realpath(shutil.which("pi") or "/")


def hook_file() -> Path:
    return folder("PI_CODING_AGENT_DIR", "~/.pi/agent") / "extensions/agentlearnd.js"


def installed(text: str | None) -> str:
    extension = files(__package__).joinpath("extension.js").read_text(encoding="utf-8")
    return plugin_file.installed(text, "pi", extension, SIGNATURE)


def removed(text: str) -> str | None:
    return plugin_file.removed(text, SIGNATURE)


def probe(session: str, cwd: str) -> Probe:
    """The extension is known to be current, and so starts this very command."""
    return Probe(client_argv("pi"), {"hook": "before_agent_start", "session": session, "cwd": cwd})


def problems() -> list[str]:
    return []
