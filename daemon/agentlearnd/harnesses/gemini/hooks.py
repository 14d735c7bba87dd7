"""Gemini CLI's hook payloads and replies."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import orjson

from agentlearnd.core.steering.sessions import Capabilities
from agentlearnd.harnesses import command_hooks
from agentlearnd.harnesses.command_hooks import EFFECTS, Payload, result_text, text_in
from agentlearnd.harnesses.gemini import acp_calls, results
from agentlearnd.harnesses.hooking import Call, Edit, Hook, Moment, Reply

CONFIRMS = False
CAPABILITIES = Capabilities(unsupported={"resume": "no hook can wake an idle Gemini CLI; type in its terminal"})
MOMENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "BeforeTool": "before",
    "AfterTool": "after",
    "BeforeModel": "between",
    "AfterAgent": "stop",
    "SessionEnd": "end",
}

# Gemini CLI acts on these kinds of error itself, so they must stay as they are.
_ACTED_ON = ("sandbox_expansion_required", "no_space_left", "stop_execution")
_SESSION_ID = re.compile(rb'\{\s*"sessionId": ?"([\w-]+)"')


def read(payload: dict[str, Any], env: Mapping[str, str], listening: bool) -> Hook | None:
    given = Payload.model_validate(payload)
    if listening or not (moment := MOMENTS.get(given.hook_event_name)):
        return None
    # Falling back to another model changes the payload's session id, but not the transcript's.
    if not (given.transcript_path or "").endswith(f"-{given.session_id[:8]}.jsonl") and (
        first := _SESSION_ID.match(given.transcript(256))
    ):
        given.session_id = first[1].decode()
    if moment == "between":
        ended = acp_calls.latest(given) if "AGENTLEARND_RUNNER" in env else ()
        hook = given.hook(moment, None, CAPABILITIES, ())
        return replace(hook, unreported=ended, echo=list(payload["llm_request"]["messages"])) if ended else None
    call = _call(given, moment == "after") if given.tool_name else None
    hook = given.hook(moment, call, CAPABILITIES, EFFECTS.get(moment, ()))
    if moment != "after" or not call or not (error := given.tool_response.get("error")):
        return hook
    if text_in(error, "type") in _ACTED_ON:
        return replace(hook, effects=())
    return replace(hook, echo=text_in(error, "message") or call.output)


def write(hook: Hook, reply: Reply) -> str:
    if hook.moment == "before":
        reply = replace(reply, context=[])  # Gemini CLI would drop it.
    elif hook.moment == "between":
        return _with_message(hook, "\n\n".join(reply.context)) if reply.context else ""
    elif hook.echo is not None and reply.context:
        # Of a call that is an error the model gets only the message, which a reason for blocking replaces.
        reply = replace(reply, context=[], messages=[str(hook.echo), *reply.context])
    return command_hooks.write(hook, reply, halts=True, denies_inside=False)


def _with_message(hook: Hook, text: str) -> str:
    """The request's messages, with one more. Gemini CLI puts the calls and their results back among them."""
    assert isinstance(hook.echo, list)
    request = {"messages": [*hook.echo, {"role": "user", "content": text}]}
    return orjson.dumps({"hookSpecificOutput": {"hookEventName": hook.event, "llm_request": request}}).decode() + "\n"


def _call(given: Payload, finished: bool) -> Call:
    command = given.argument("command") if given.tool_name == "run_shell_command" else ""
    cwd = posixpath.normpath(posixpath.join(given.cwd, given.argument("dir_path"))) if command else given.cwd
    call = Call(tool=given.tool_name, arguments=given.tool_input, command=command, cwd=cwd)
    if not finished:
        return call
    result = given.tool_response
    content = result_text(result.get("llmContent", ""))
    if result.get("error"):
        return call.ended("refused" if command else "failed", None, content)
    if given.tool_name in ("replace", "write_file"):
        path = posixpath.join(given.cwd, given.argument("file_path"))
        call = replace(call, edits=(Edit(path, *results.sides(given.tool_input, result.get("returnDisplay"))),))
    if not command:
        return call.ended("ok", None, content)
    if given.tool_input.get("is_background"):
        return replace(call, detached=True)
    return call.ended(*results.command_result(content))
