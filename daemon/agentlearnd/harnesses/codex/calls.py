"""How a rollout spells the model's calls, and their results."""

import re
import shlex
from dataclasses import dataclass
from typing import Any

import orjson

from agentlearnd.core.history.loops import call_key
from agentlearnd.core.history.transcript import Outcome
from agentlearnd.harnesses.reading import Row, text, under

_SHELL_TOOLS = ("exec_command", "shell", "shell_command", "container.exec")
_SCRIPTED_TOOL = re.compile(r"\btools\.(\w+)\(")
_SCRIPTED_COMMAND = re.compile(r"""\bcmd["']?\s*:\s*(?:("(?:[^"\\]++|\\.)*+")|'([^'\\]*)'|`([^`\\]*)`)""")
RESULT = re.compile(
    r"(?:Chunk ID: .*\n)?(?:Wall time: .*\n)?"
    r"(?:(?:Process exited with code|Exit code:) (?P<code>-?\d+)|Process running with session ID (?P<running>\d+))\n"
    r"(?:.*\n){0,3}?Output:\n?"
)


@dataclass(slots=True)
class Started:
    id: str
    at: float
    key: int
    tool: str
    arguments: Any
    command: str
    cwd: str
    scripted: bool
    outcome: Outcome | None = None  # of what ran while it was open


def function_call(payload: Row, cwd: str, at: float) -> Started:
    call_id, tool = text(payload["call_id"]), text(payload["name"])
    arguments = text(payload["input"]) if "input" in payload else decoded(payload["arguments"])
    command, scripted = "", tool == "exec" and isinstance(arguments, str)
    key = call_key(tool, arguments)
    if scripted and (inner := _SCRIPTED_TOOL.search(arguments)):
        tool = inner[1]
        if tool in _SHELL_TOOLS and (found := _SCRIPTED_COMMAND.search(arguments, inner.end())):
            command = decoded(found[1]) if found[1] else found[2] or found[3] or ""
    elif tool in _SHELL_TOOLS and isinstance(arguments, dict):
        command = command_line(arguments.get("cmd") or arguments.get("command") or "")
        cwd = under(cwd, arguments.get("workdir"))
    return Started(call_id, at, key, tool, arguments, command, cwd, scripted)


def built_in_call(payload: Row, cwd: str, at: float) -> Started:
    """Such as `web_search_call`. Older versions give it no id."""
    call_id, tool = text(payload.get("call_id") or payload.get("id") or ""), payload["type"].removesuffix("_call")
    arguments = payload.get("action") or payload.get("arguments") or payload.get("revised_prompt") or {}
    command = ""
    if tool == "local_shell":
        command, cwd = command_line(arguments["command"]), under(cwd, arguments.get("working_directory"))
    return Started(call_id, at, call_key(tool, arguments), tool, arguments, command, cwd, scripted=False)


def decoded(given: str) -> Any:
    """A model's JSON, or the text itself where it is none."""
    try:
        return orjson.loads(text(given))
    except orjson.JSONDecodeError:
        return given


def command_line(command: Any) -> str:
    if isinstance(command, str):
        return command
    return text(command[2]) if len(command) == 3 and command[1] in ("-c", "-lc") else shlex.join(command)
