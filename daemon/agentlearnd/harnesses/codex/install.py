"""Our hooks in Codex's hooks.json. Trusting them is left to the user: we only read what they decided."""

import json
import re
import shutil
import tomllib
from hashlib import sha256
from pathlib import Path
from typing import Any

from agentlearnd.harnesses import hook_table, jsonc
from agentlearnd.harnesses.installing import Probe, folder

TITLE = "Codex"
TIMEOUTS = {
    **dict.fromkeys(("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"), hook_table.TIMEOUT),
    **dict.fromkeys(("Interrupt", "SessionEnd"), 3),  # Codex allows these no longer.
    "PermissionRequest": hook_table.HOLDING_TIMEOUT,
}

removed = hook_table.removed


def is_present() -> bool:
    return hook_file().parent.is_dir() or shutil.which("codex") is not None


def hook_file() -> Path:
    return folder("CODEX_HOME", "~/.codex") / "hooks.json"


def installed(text: str | None) -> str:
    return hook_table.installed(
        text, {event: [hook_table.handler("codex", limit)] for event, limit in TIMEOUTS.items()}
    )


def probe(session: str, cwd: str) -> Probe:
    return hook_table.probe(hook_file(), session, cwd)


def problems() -> list[str]:
    if not (ours := list(hook_table.entries(jsonc.read(hook_file())))):
        return []
    path = hook_file().with_name("config.toml")
    try:
        config = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
    except (OSError, ValueError) as error:
        return [f"cannot tell whether the hooks are trusted: {path}: {error}"]
    if _table(config, "features").get("hooks") is False:
        return [f"all hooks are off: remove `hooks = false` from [features] in {path}"]
    states = [_state(config, entry) for entry in ours]
    found = []
    if waiting := sum(state.get("trusted_hash") != _hash(entry) for state, entry in zip(states, ours, strict=True)):
        found.append(f"{waiting} of {len(ours)} hooks await your trust: start `codex` and review them with /hooks")
    if off := sum(state.get("enabled") is False for state in states):
        found.append(f"{off} of {len(ours)} hooks are off: start `codex` and turn them on with /hooks")
    return found


def _table(table: dict[str, Any], *keys: str) -> dict[str, Any]:
    for key in keys:
        table = inner if isinstance(inner := table.get(key), dict) else {}
    return table


def _event_name(entry: hook_table.Entry) -> str:
    return re.sub("(?<=.)(?=[A-Z])", "_", entry.event.key or "").lower()


def _state(config: dict[str, Any], entry: hook_table.Entry) -> dict[str, Any]:
    group, handler = entry.event.children.index(entry.group), entry.handlers.children.index(entry.handler)
    place = f"{hook_file().name}:{_event_name(entry)}:{group}:{handler}"
    homes = (hook_file().parent, hook_file().parent.resolve())
    return next(filter(None, (_table(config, "hooks", "state", f"{home}/{place}") for home in homes)), {})


def _hash(entry: hook_table.Entry) -> str:
    """What Codex calls a hook's `currentHash`, so that a hook changed since it was trusted is noticed too."""
    handler = {"async": False} | {child.key or "": child.value for child in entry.handler.children}
    identity = {"event_name": _event_name(entry), "hooks": [handler]}
    canonical = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + sha256(canonical.encode(errors="replace")).hexdigest()
