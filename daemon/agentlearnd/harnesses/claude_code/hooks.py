"""Claude Code's hook payloads and replies."""

import posixpath
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pydantic import Field

from agentlearnd.core.steering.sessions import Capabilities
from agentlearnd.harnesses import command_hooks
from agentlearnd.harnesses.claude_code import results
from agentlearnd.harnesses.command_hooks import EFFECTS, Payload, result_text, text_in
from agentlearnd.harnesses.hooking import Call, Edit, Hook, Moment, Reply

CONFIRMS = False
FAILURE = "PostToolUseFailure"
MOMENTS: dict[str, Moment] = command_hooks.MOMENTS | {FAILURE: "after", "PostToolBatch": "between"}
MAX_CONTINUATIONS = 8  # The next one is ignored without a word.
CAPABILITIES = Capabilities(max_chars=6000)  # Past 10,000 characters of context, the model gets only a preview.
# VS Code, Copilot CLI and Cursor run the hooks in Claude Code's settings too, with results and replies of their own.
_GUEST_FIELDS = frozenset({"timestamp", "cursor_version"})

_NOT_ITS_OWN_FAULT = ("<tool_use_error>Sibling tool call errored", "<tool_use_error>Cancelled")


class _Payload(Payload):
    prompt_id: str | None = None
    error: str = ""
    is_interrupt: bool = False
    duration_ms: float | None = None
    tool_calls: list[dict[str, Any]] = Field(default_factory=list)


def read(payload: dict[str, Any], env: Mapping[str, str], listening: bool) -> Hook | None:
    if not _GUEST_FIELDS.isdisjoint(payload):
        return None
    given = _Payload.model_validate(payload)
    failed = given.hook_event_name == FAILURE
    if not (moment := MOMENTS.get(given.hook_event_name)):
        return None
    if listening:
        # `claude -p` would wait for the listener, and so would a version too old to send "prompt_id".
        if env.get("CLAUDE_CODE_ENTRYPOINT") != "cli" or not given.prompt_id:
            return None
        moment = "listen"
    rejected = tuple(filter(None, (_rejected(made, given.cwd) for made in given.tool_calls)))
    if moment == "between" and not rejected:
        return None
    call = _call(given, moment == "after") if given.tool_name else None
    # "continue": false is ignored after a failure.
    hook = given.hook(moment, call, CAPABILITIES, ("live_steer",) if failed else EFFECTS.get(moment, ()))
    return replace(hook, max_continuations=MAX_CONTINUATIONS, unreported=rejected)


def write(hook: Hook, reply: Reply) -> str:
    if hook.moment == "listen":
        return "\n\n".join(reply.messages)
    return command_hooks.write(hook, reply, halts=True, denies_inside=True)


def _call(given: _Payload, finished: bool) -> Call:
    command = given.argument("command") if given.tool_name == "Bash" else ""
    call = Call(tool=given.tool_name, arguments=given.tool_input, id=given.tool_use_id, command=command, cwd=given.cwd)
    if not finished:
        return call
    call = replace(call, duration_ms=given.duration_ms)
    if given.hook_event_name == FAILURE:
        return call.ended("interrupted", None, "") if given.is_interrupt else call.ended(*results.failure(given.error))
    result = given.tool_response
    if not command:
        return replace(call.ended("ok", None, result_text(result)), edits=_edits(given))
    output = "\n".join(filter(None, (text_in(result, "stdout"), text_in(result, "stderr"))))
    if result.get("exitMeaning"):  # A status other than 0 that Claude Code has excused, as for `grep` without a match.
        return call.ended("unknown", None, output)
    return replace(call.ended(*results.success(result, output)), detached="backgroundTaskId" in result)


def _rejected(made: dict[str, Any], cwd: str) -> Call | None:
    """A call that fails its tool's checks, as an edit that matches nothing does, is only in the batch's event."""
    shown = text_in(made, "tool_response") or ""
    if not shown.startswith("<tool_use_error>") or shown.startswith(_NOT_ITS_OWN_FAULT):
        return None
    tool, arguments = text_in(made, "tool_name") or "", made.get("tool_input")
    command = text_in(arguments, "command") or "" if tool == "Bash" else ""
    call = Call(tool=tool, arguments=arguments, id=text_in(made, "tool_use_id"), command=command, cwd=cwd)
    return call.ended("refused", None, shown)


def _edits(given: _Payload) -> tuple[Edit, ...]:
    if given.tool_name not in ("Edit", "MultiEdit", "Write"):
        return ()
    path = posixpath.join(given.cwd, given.argument("file_path"))
    return tuple(Edit(path, *sides) for sides in results.edits(given.tool_name, given.tool_input, given.tool_response))
