"""Codex's hook payloads and replies."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import orjson

from agentlearnd.core.diagnosis import shows_error
from agentlearnd.core.history.transcript import outcome_of
from agentlearnd.core.steering.receipts import Effect
from agentlearnd.core.steering.sessions import Capabilities
from agentlearnd.core.text.terminal import bounded, plain_text
from agentlearnd.harnesses import command_hooks
from agentlearnd.harnesses.apply_patch import edits_in
from agentlearnd.harnesses.command_hooks import Payload, result_text, text_in
from agentlearnd.harnesses.hooking import Call, Edit, Hook, Moment, Reply

CONFIRMS = False
CAPABILITIES = Capabilities(max_chars=2400)  # Context is cut at 10 KB, and a hint may share it.
MOMENTS: dict[str, Moment] = command_hooks.MOMENTS | {"Interrupt": "aborted"}
# No reply ends a turn. An abandoned session has each call refused instead.
EFFECTS: dict[Moment, tuple[Effect, ...]] = command_hooks.EFFECTS | {
    "before": ("replacement", "end"),
    "after": ("live_steer",),
}
SERVER_SOCKET = "app-server-control/app-server-control.sock"

_TAIL_BYTES = (1 << 15, 1 << 22)


def read(payload: dict[str, Any], env: Mapping[str, str], listening: bool) -> Hook | None:
    given = Payload.model_validate(payload)
    if listening or not (moment := MOMENTS.get(given.hook_event_name)):
        return None
    call = _call(given, moment == "after") if given.tool_name else None
    home, found, _ = (given.transcript_path or "").rpartition("/sessions/")
    effects = EFFECTS.get(moment, ())
    if call and call.fails_silently:  # Context comes with its result, and no later hook may.
        effects = (*effects, "live_steer")
    return given.hook(moment, call, CAPABILITIES, effects, f"{home}/{SERVER_SOCKET}" if found else "")


def write(hook: Hook, reply: Reply) -> str:
    return command_hooks.write(hook, reply, halts=False, denies_inside=True)


def _call(given: Payload, finished: bool) -> Call:
    command = given.argument("command") if given.tool_name == "Bash" else ""
    call = Call(tool=given.tool_name, arguments=given.tool_input, id=given.tool_use_id, command=command, cwd=given.cwd)
    if not finished:
        return replace(call, fails_silently=given.tool_name == "apply_patch")
    call = replace(call, output=result_text(given.tool_response))
    if given.tool_name == "apply_patch":
        if "Success. Updated" not in call.output:
            return replace(call, outcome="failed")
        edits = tuple(Edit(*edit) for edit in edits_in(given.argument("command"), given.cwd))
        return replace(call, outcome="ok", edits=edits)
    if command and not given.transcript_path:
        # As under `--ephemeral`. The exit code is nowhere, so a command that shows no error has passed.
        return call if shows_error(bounded(plain_text(call.output))) else replace(call, outcome="ok", exit_code=0)
    item = _execution(given, call.id) if command and call.id else {}
    if item.get("status") == "declined":
        return replace(call, outcome="refused")
    status = status if isinstance(status := item.get("exit_code"), int) else None
    # The payload of a command that was polled has only the last piece of its output.
    return call.ended(outcome_of(status), status, max(call.output, text_in(item, "aggregated_output") or "", key=len))


def _execution(given: Payload, call_id: str) -> dict[str, Any]:
    """The payload has no exit code, but by now the end of the transcript has."""
    for size in _TAIL_BYTES:
        for line in reversed(given.transcript(-size).split(b"\n")):
            if call_id.encode() in line and b'"CommandExecution"' in line:
                try:
                    item: dict[str, Any] = orjson.loads(line)["payload"]["item"]
                    if item["id"] == call_id:
                        return item
                except (ValueError, LookupError, TypeError):
                    continue
    return {}
