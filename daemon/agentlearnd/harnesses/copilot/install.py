"""Our file in Copilot CLI's folder of hooks. The whole file is ours."""

import json
import shutil
from pathlib import Path

from agentlearnd.core.errors import UserError
from agentlearnd.harnesses import hook_table, jsonc
from agentlearnd.harnesses.copilot.hooks import EVENTS
from agentlearnd.harnesses.installing import Probe, folder

TITLE = "Copilot CLI"
SWITCH = "disableAllHooks"


def home() -> Path:
    return folder("COPILOT_HOME", "~/.copilot")


def is_present() -> bool:
    return home().is_dir() or shutil.which("copilot") is not None


def hook_file() -> Path:
    return home() / "hooks/agentlearnd.json"


def installed(text: str | None) -> str:
    if text and text.strip() and removed(text) is not None:
        raise UserError("this is not the file that `agentlearnd setup` writes; move it away first")
    handler = {"type": "command", "bash": _line(), "timeoutSec": hook_table.TIMEOUT}
    return json.dumps({"version": 1, "hooks": {event: [handler] for event in EVENTS}}, indent=2) + "\n"


def removed(text: str) -> str | None:
    return None if f"{hook_table.LAUNCHER.parent.name}/{hook_table.LAUNCHER.name}" in text else text


def probe(session: str, cwd: str) -> Probe:
    """The file is known to be current, and so holds this very line."""
    return Probe(["/bin/sh", "-c", _line()], {"hook_event_name": "SessionStart", "session_id": session, "cwd": cwd})


def problems() -> list[str]:
    settings = home() / "settings.json"
    switch = jsonc.read(settings).member(SWITCH)
    return [f'all hooks are off: remove "{SWITCH}" from {settings}'] if switch and switch.value else []


def _line() -> str:
    """It exits 0 whatever happens. Any other status before a call would deny the call."""
    return str(hook_table.handler("copilot", hook_table.TIMEOUT)["command"])
