"""What a tool's result says, in a transcript or a hook: how it ended, its exit code and its own output."""

import re

from agentlearnd.core.history.transcript import Outcome, outcome_of
from agentlearnd.harnesses.reading import Row, text

_EXIT_CODE = re.compile(r"Exit code (-?\d{1,9})(?:\n|$)")
_TIMED_OUT = re.compile(r"Command timed out after ")
_NOT_RUN = re.compile(
    r"<tool_use_error>|The user doesn't want to|Permission (?:to use|for this)|Claude requested permissions"
    r"|This command requires approval|PreToolUse:|Hook PreToolUse|\w+ operation blocked by hook"
)


def failure(shown: str, denied: bool = False) -> tuple[Outcome, int | None, str]:
    found = _EXIT_CODE.match(shown)
    code, output = (int(found[1]), shown[found.end() :]) if found else (None, shown)
    if code in (None, 137, 143) and _TIMED_OUT.match(output):
        return "timeout", code, output
    if code != 1 and output.startswith("[Request interrupted"):
        return "interrupted", code, output
    if found:
        return outcome_of(code), code, output
    if shown.startswith("<tool_use_error>Error: No such tool"):
        return "no_such_tool", None, ""
    if denied or _NOT_RUN.match(shown):
        return "refused", None, ""
    return "failed", 1, output  # Older versions record no exit code.


def success(details: Row, shown: str) -> tuple[Outcome, int | None, str]:
    output = text(details["stdout"]) if "persistedOutputPath" in details and "stdout" in details else shown
    if "timedOutAfterMs" in details:
        return "timeout", None, output
    if details.get("interrupted"):
        return "interrupted", None, output
    return ("unknown", None, "") if "backgroundTaskId" in details else ("ok", 0, output)


def edits(tool: str, arguments: Row, details: Row) -> list[tuple[str | None, str | None, bool]]:
    """The text before and after each change, and whether that is the whole file."""
    original = details.get("originalFile")
    if tool == "Write":
        if original is not None or details.get("type") != "update":
            return [(None if original is None else text(original), text(arguments["content"]), True)]
        return [("", text(arguments["content"]), False)]
    changes = arguments.get("edits") or [arguments]
    if not original or not all(change["old_string"] in original for change in changes):
        return [(text(change["old_string"]), text(change["new_string"]), False) for change in changes]
    edited = text(original)
    for change in changes:
        edited = edited.replace(change["old_string"], change["new_string"], -1 if change.get("replace_all") else 1)
    return [(original, edited, True)]
