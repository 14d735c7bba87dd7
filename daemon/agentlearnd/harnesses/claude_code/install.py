"""Our hooks in Claude Code's settings."""

import shlex
import shutil
from pathlib import Path

from agentlearnd.harnesses import hook_table, jsonc
from agentlearnd.harnesses.installing import Probe, folder
from agentlearnd_client.agent_hook import LONGEST_IDLE, WAKE_STATUS

TITLE = "Claude Code"
TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch")
EVENTS = ("SessionStart", "UserPromptSubmit", *TOOL_EVENTS, "Stop", "SessionEnd")

removed = hook_table.removed


def is_present() -> bool:
    return hook_file().parent.is_dir() or shutil.which("claude") is not None


def hook_file() -> Path:
    return folder("CLAUDE_CONFIG_DIR", "~/.claude") / "settings.json"


def installed(text: str | None) -> str:
    wanted = {event: [hook_table.handler("claude-code", hook_table.TIMEOUT)] for event in EVENTS}
    wanted["PermissionRequest"] = [hook_table.handler("claude-code", hook_table.HOLDING_TIMEOUT)]
    for event in ("UserPromptSubmit", "Stop"):  # A turn that is interrupted never reaches Stop.
        wanted[event].append(_waker())
    return hook_table.installed(text, wanted)


def _waker() -> hook_table.Handler:
    """Waits in the background of an idle session. Status 2 wakes the session with what was written to stderr."""
    client = shlex.join(hook_table.client_argv("claude-code", "--idle"))
    command = f"{client} >&2 2>/dev/null; test $? != {WAKE_STATUS} || exit 2"
    return {
        "type": "command",
        "command": command,
        "timeout": LONGEST_IDLE + hook_table.TIMEOUT,
        "async": True,
        "asyncRewake": True,
        "rewakeSummary": "Message through agentlearnd",
        "rewakeMessage": "agentlearnd:",
    }


def probe(session: str, cwd: str) -> Probe:
    return hook_table.probe(hook_file(), session, cwd)


def problems() -> list[str]:
    switch = jsonc.read(hook_file()).member("disableAllHooks")
    return [f'all hooks are off: remove "disableAllHooks" from {hook_file()}'] if switch and switch.value else []
