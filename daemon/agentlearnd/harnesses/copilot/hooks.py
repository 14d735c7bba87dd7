"""Copilot CLI's hook payloads and replies. Under these event names it calls its tools as Claude Code does."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import orjson
from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from agentlearnd.core.steering.receipts import Effect
from agentlearnd.core.steering.sessions import Capabilities
from agentlearnd.harnesses.command_hooks import text_in
from agentlearnd.harnesses.copilot import results
from agentlearnd.harnesses.hooking import Call, Directory, Edit, Hook, Moment, Name, Reply

CONFIRMS = False
# It comes before every command and edit, allowed or not, and no other hook's reply can end a turn.
GATE = "permissionRequest"
FAILURE = "PostToolUseFailure"
EVENTS: dict[str, tuple[Moment, tuple[Effect, ...]]] = {
    "SessionStart": ("start", ()),
    "UserPromptSubmit": ("prompt", ("next_turn", "live_steer", "end")),
    "PreToolUse": ("before", ("replacement",)),
    GATE: ("before", ("interruption", "end")),
    "Notification": ("ask", ()),
    "PostToolUse": ("after", ("live_steer",)),
    FAILURE: ("after", ("live_steer",)),
    "Stop": ("stop", ("next_turn",)),
    "SessionEnd": ("end", ()),
}
MAX_CONTINUATIONS = 8  # The next one is ignored.
CONTINUATION = "Through agentlearnd:\n"  # A reply to Stop comes back as a prompt, which must not reset that count.
CAPABILITIES = Capabilities(
    unsupported={"resume": "no hook can wake an idle Copilot CLI; type in its terminal"},
    max_chars=2400,  # Context is cut at 10 KB.
)
MAX_OUTLASTING = 64

# The command in each session's shell that outlasted its call. The poll that sees it end names only the shell.
_outlasting: dict[tuple[str, str], str] = {}


class _Payload(BaseModel):
    """Two events have their fields in camelCase."""

    model_config = ConfigDict(defer_build=True)

    event: str = Field(validation_alias=AliasChoices("hook_event_name", "hookName"))
    session: Name = Field(validation_alias=AliasChoices("session_id", "sessionId"))
    parent: Name | None = Field(None, validation_alias=AliasChoices("parent_agent_id", "parentAgentId"))
    cwd: Directory
    prompt: str = ""
    notification_type: str = "permission_prompt"
    tool_name: str = ""
    tool_input: Any = None
    tool_result: Any = None
    error: str = ""


def read(payload: dict[str, Any], env: Mapping[str, str], listening: bool) -> Hook | None:
    given = _Payload.model_validate(payload)
    if listening or given.event not in EVENTS or _is_from_vs_code(payload, env):
        return None
    if given.prompt.startswith(CONTINUATION) or given.notification_type != "permission_prompt":
        return None
    moment, effects = EVENTS[given.event]
    return Hook(
        moment=moment,
        event=given.event,
        session=given.parent or given.session,
        subagent=given.session if given.parent else None,
        cwd=given.cwd,
        prompt=given.prompt,
        call=_call(given, moment == "after") if given.tool_name else None,
        capabilities=CAPABILITIES,
        effects=effects,
        max_continuations=MAX_CONTINUATIONS,
    )


def write(hook: Hook, reply: Reply) -> str:
    fields: dict[str, object] = {}
    if context := "\n\n".join(filter(None, [reply.briefing, *reply.context])):
        fields["additionalContext"] = context
    if reply.messages:
        fields |= {"decision": "block", "reason": CONTINUATION + "\n\n".join(reply.messages)}
    elif reply.refusal and hook.event == GATE:
        fields |= {"behavior": "deny", "message": reply.refusal, "interrupt": reply.halt}
    elif reply.refusal and hook.moment == "before":
        fields |= {"permissionDecision": "deny", "permissionDecisionReason": reply.refusal}
    elif reply.refusal:
        fields |= {"decision": "block", "reason": reply.refusal}
    return orjson.dumps(fields).decode() + "\n" if fields else ""


def _is_from_vs_code(payload: dict[str, Any], env: Mapping[str, str]) -> bool:
    """Its own agent runs the same hooks, but gives no exit status and reads other replies."""
    if "COPILOT_CLI" in env:
        return False
    names_transcript = "transcript_path" in payload and "stop_reason" not in payload
    return "VSCODE_CWD" in env or "tool_use_id" in payload or names_transcript


def _call(given: _Payload, finished: bool) -> Call:
    command = text_in(given.tool_input, "command") or "" if given.tool_name == "Bash" else ""
    call = Call(tool=given.tool_name, arguments=given.tool_input, command=command, cwd=given.cwd)
    if not finished:
        return call
    if given.event == FAILURE:
        return call.ended(results.failure(given.error, is_shell=bool(command)), None, given.error)
    shown = text_in(given.tool_result, "text_result_for_llm") or ""
    if command or given.tool_name == "read_bash":
        return _shell_call(call, given.session, results.shell_result(shown))
    changes = results.edits(given.tool_input, given.cwd) if given.tool_name in ("Edit", "Write") else []
    return replace(call.ended("ok", None, shown), edits=tuple(Edit(*change) for change in changes))


def _shell_call(call: Call, session: str, result: results.ShellResult) -> Call:
    """A command that outlasts its call is reported by the poll that sees it end."""
    polled = _outlasting.pop((session, result.shell), "")
    command = call.command or polled
    if result.outlasts_call:
        _outlasting[session, result.shell] = command
        if len(_outlasting) > MAX_OUTLASTING:
            del _outlasting[next(iter(_outlasting))]
        return replace(call, command="", output=result.output)
    call = replace(call, command=command, detached=result.in_background)
    return call.ended(result.outcome, result.exit_code, result.output)
