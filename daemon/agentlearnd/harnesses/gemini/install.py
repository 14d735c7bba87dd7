"""Our hooks in Gemini CLI's settings."""

import shutil
from pathlib import Path

from agentlearnd.harnesses import hook_table, jsonc
from agentlearnd.harnesses.installing import Probe, folder

TITLE = "Gemini CLI"
NAME = "agentlearnd"
EVENTS = ("SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent", "SessionEnd")

removed = hook_table.removed


def is_present() -> bool:
    return hook_file().parent.is_dir() or shutil.which("gemini") is not None


def hook_file() -> Path:
    return folder("GEMINI_CLI_HOME", "~") / ".gemini/settings.json"


def installed(text: str | None) -> str:
    handler = {"name": NAME, **hook_table.handler("gemini", hook_table.TIMEOUT * 1000)}
    # Under `agent start` no tool has hooks, and this one stands in for them. Elsewhere it starts no Python.
    under_runner = handler | {"command": f"printenv AGENTLEARND_RUNNER >/dev/null && {handler['command']}"}
    return hook_table.installed(text, {event: [handler] for event in EVENTS} | {"BeforeModel": [under_runner]})


def probe(session: str, cwd: str) -> Probe:
    return hook_table.probe(hook_file(), session, cwd)


def problems() -> list[str]:
    switches = jsonc.read(hook_file()).table("hooksConfig")
    if switches.get("enabled") is False:
        return [f'all hooks are off: set "hooksConfig.enabled" to true in {hook_file()}']
    if isinstance(disabled := switches.get("disabled"), list) and NAME in disabled:
        return [f"our hooks are off: run `/hooks enable {NAME}` in Gemini CLI"]
    return []
