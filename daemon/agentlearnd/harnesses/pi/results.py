"""What a tool's result says, in a transcript or a hook."""

import re
from typing import Any

from agentlearnd.core.history.transcript import Outcome, outcome_of
from agentlearnd.harnesses.reading import text, under

_ENDING = re.compile(r"Command (?:exited with code (?P<code>-?\d{1,9})|(?P<timeout>timed out) after .*|aborted)")
_CUT_NOTICE = re.compile(r"\[Showing (?:lines|last) .* Full output: .*\]")


def ending(tool: str, content: Any, is_error: bool) -> tuple[Outcome, int | None, str]:
    """How a call ended, its exit code and its own output, which is the first block: extensions add theirs after it."""
    shown = text(content[0].get("text", "")) if content else ""
    if is_error and shown == f"Tool {tool} not found":
        return "no_such_tool", None, shown
    if tool != "bash":
        return "failed" if is_error else "ok", None, shown
    if not is_error:
        return "ok", 0, _printed(shown)
    output, _, last_line = shown.rpartition("\n\n")
    if not (ended := _ENDING.fullmatch(last_line)):
        return "refused", None, shown
    if ended["code"]:
        return outcome_of(int(ended["code"])), int(ended["code"]), _printed(output)
    return "timeout" if ended["timeout"] else "interrupted", None, _printed(output)


def _printed(output: str) -> str:
    before, _, last_line = output.rpartition("\n\n")
    if _CUT_NOTICE.fullmatch(last_line):
        return before
    return "" if output == "(no output)" else output


def path_of(arguments: Any, cwd: str) -> str:
    return under(cwd, text(arguments["path"]).removeprefix("@"))


def replacements(arguments: Any) -> list[tuple[str, str]]:
    """Of a call of `edit`, which takes a list of them, or one beside the path."""
    listed = arguments.get("edits")
    changes = [*(listed if isinstance(listed, list) else ()), arguments]
    return [(text(change["oldText"]), text(change["newText"])) for change in changes if "oldText" in change]
