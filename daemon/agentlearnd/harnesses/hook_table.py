"""Our entries in the table of hooks that Claude Code, Codex and Gemini CLI share:

{"hooks": {"EVENT": [{"hooks": [{"type": "command", "command": "..."}]}]}}
"""

import shlex
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import agentlearnd_client
from agentlearnd.harnesses import jsonc
from agentlearnd.harnesses.installing import Probe
from agentlearnd.harnesses.jsonc import Node
from agentlearnd_client.agent_hook import LONGEST_HOLD

Handler = dict[str, Any]

LAUNCHER = Path(agentlearnd_client.__file__).with_name("agent_hook_main.py")
# The client has a far shorter deadline of its own; these only stop the CLI from cutting in first.
TIMEOUT = 10
HOLDING_TIMEOUT = LONGEST_HOLD + TIMEOUT


class Entry(NamedTuple):
    """One of our handlers, and the nodes around it."""

    event: Node
    group: Node
    handlers: Node
    handler: Node


def client_argv(*arguments: str) -> list[str]:
    return [sys.executable, "-I", "-S", str(LAUNCHER), *arguments]


def handler(harness: str, timeout: int) -> Handler:
    # Python exits 2 when its script is gone, which would block the agent's command. `cat` takes the unread payload.
    command = f"{shlex.join(client_argv(harness))} 2>/dev/null || cat >/dev/null"
    return {"type": "command", "command": command, "timeout": timeout}


def entries(root: Node) -> Iterator[Entry]:
    table = root.member("hooks")
    for event in table.children if table else ():
        for group in event.children:
            if handlers := group.member("hooks"):
                yield from (Entry(event, group, handlers, node) for node in handlers.children if _is_ours(node.value))


def _is_ours(value: object) -> bool:
    return isinstance(value, dict) and f"{LAUNCHER.parent.name}/{LAUNCHER.name}" in str(value.get("command"))


def installed(text: str | None, wanted: Mapping[str, list[Handler]]) -> str:
    """New groups go last and older lines are updated where they stand: Codex trusts a hook by its position."""
    text = jsonc.or_empty_object(text)
    while (edited := _next_edit(text, wanted)) is not None:
        text = edited
    return text


def _next_edit(text: str, wanted: Mapping[str, list[Handler]]) -> str | None:
    root = jsonc.expect(jsonc.parse(text), dict, "the file")
    if not (table := root.member("hooks")):
        return jsonc.appended(text, root, {event: [{"hooks": ours}] for event, ours in wanted.items()}, "hooks")
    jsonc.expect(table, dict, '"hooks"')
    missing = {event: list(ours) for event, ours in wanted.items()}
    for entry in entries(root):
        if entry.event is not table.member(entry.event.key or "") or not missing.get(entry.event.key or ""):
            return _without(text, entry)
        if entry.handler.value != (current := missing[entry.event.key or ""].pop(0)):
            return jsonc.replaced(text, entry.handler, current)
    for event, ours in missing.items():
        if ours and (groups := table.member(event)):
            return jsonc.appended(text, jsonc.expect(groups, list, f'"hooks.{event}"'), {"hooks": ours})
        if ours:
            return jsonc.appended(text, table, [{"hooks": ours}], event)
    return None


def removed(text: str) -> str | None:
    original = text
    while not jsonc.is_blank(text) and (entry := next(entries(jsonc.parse(text)), None)):
        text = _without(text, entry)
    return None if text != original and text.strip() == "{}" else text


def _without(text: str, entry: Entry) -> str:
    root = jsonc.parse(text)
    return jsonc.pruned(text, [root, root.member("hooks") or root, *entry])


def probe(path: Path, session: str, cwd: str) -> Probe:
    ours = next(entry.handler for entry in entries(jsonc.read(path)) if entry.event.key == "SessionStart")
    argv = ["/bin/sh", "-c", *(str(node.value) for node in ours.children if node.key == "command")]
    return Probe(argv, {"hook_event_name": "SessionStart", "source": "startup", "session_id": session, "cwd": cwd})
