"""Gemini CLI's hook payloads and replies."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from agentlearnd.core.steering.sessions import Capabilities
from agentlearnd.harnesses import command_hooks
from agentlearnd.harnesses.command_hooks import EFFECTS, Payload, result_text
from agentlearnd.harnesses.gemini import results
from agentlearnd.harnesses.hooking import Call, Edit, Hook, Moment, Reply

CONFIRMS = False
CAPABILITIES = Capabilities(unsupported={"resume": "no hook can wake an idle Gemini CLI; type in its terminal"})
MOMENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "BeforeTool": "before",
    "AfterTool": "after",
    "AfterAgent": "stop",
    "SessionEnd": "end",
}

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
    call = _call(given, moment == "after") if given.tool_name else None
    return given.hook(moment, call, CAPABILITIES, EFFECTS.get(moment, ()))


def write(hook: Hook, reply: Reply) -> str:
    if hook.moment == "before":
        reply = replace(reply, context=[])  # Gemini CLI would drop it.
    return command_hooks.write(hook, reply, halts=True, denies_inside=False)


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
