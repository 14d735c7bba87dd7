"""Our plugin in opencode's config folder. The whole file is ours."""

import shutil
from importlib.resources import files
from pathlib import Path

from agentlearnd.harnesses import plugin_file
from agentlearnd.harnesses.hook_table import client_argv
from agentlearnd.harnesses.installing import Probe, folder

TITLE = "opencode"
SIGNATURE = "// agentlearnd's plugin for opencode."


def is_present() -> bool:
    return hook_file().parents[1].is_dir() or shutil.which("opencode") is not None


def hook_file() -> Path:
    return folder("XDG_CONFIG_HOME", "~/.config") / "opencode/plugins/agentlearnd.js"


def installed(text: str | None) -> str:
    plugin = files("agentlearnd").joinpath("hooks/opencode.js").read_text(encoding="utf-8")
    return plugin_file.installed(text, "opencode", plugin, SIGNATURE)


def removed(text: str) -> str | None:
    return plugin_file.removed(text, SIGNATURE)


def probe(session: str, cwd: str) -> Probe:
    """The plugin is known to be current, and so starts this very command."""
    return Probe(client_argv("opencode"), {"hook": "chat.message", "input": {}, "session": session, "directory": cwd})


def problems() -> list[str]:
    return []
