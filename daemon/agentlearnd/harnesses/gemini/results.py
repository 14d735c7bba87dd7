"""What a tool's result says, in a transcript or a hook: how it ended, its exit code and its own output."""

from typing import Any

from agentlearnd.core.history.transcript import Outcome, outcome_of
from agentlearnd.harnesses.reading import Row, text

_TRAILER_LINES = ("Exit Code: ", "Signal: ", "Background PIDs: ", "Process Group PGID: ")
_CUT_SHORT: dict[str, Outcome] = {
    "Command was automatically cancelled": "timeout",
    "Command was cancelled": "interrupted",
    "Command moved to background": "unknown",
    "Command is running in background": "unknown",
}


def command_result(shown: str) -> tuple[Outcome, int | None, str]:
    body = shown.removeprefix("<untrusted_context>\n").partition("\n</untrusted_context>")[0]
    if body.startswith("Command "):
        for start, outcome in _CUT_SHORT.items():
            if body.startswith(start):
                return outcome, None, ""
    trailer: dict[str, str] = {}
    for name in reversed(_TRAILER_LINES):  # From the end, and in order, so that no output line is taken for one.
        rest, found, value = body.rpartition("\n")
        if found and value.startswith(name):
            body, trailer[name] = rest, value.removeprefix(name)
    output = body.removeprefix("Output: ") if body.startswith("Output: ") else body.partition("\nOutput: ")[2] or body
    output = output.removesuffix("\nError: (none)")
    if trailer.get("Signal: ", "0") not in ("0", "(none)"):
        return "interrupted", None, output
    code = trailer.get("Exit Code: ", "0")
    exit_code = int(code) if code.isdecimal() and len(code) < 10 else None
    return outcome_of(exit_code), exit_code, "" if output == "(empty)" else output


def shown_in(record: Row) -> str:
    """What the model was given for a call in a transcript."""
    response = record["result"][0]["functionResponse"]["response"] if record.get("result") else {}
    return text(response.get("output") or response.get("error") or "")


def sides(arguments: Row, display: Any) -> tuple[str | None, str | None, bool]:
    if isinstance(display, dict) and "newContent" in display:
        is_new = display.get("isNewFile") or display.get("originalContent") is None
        return None if is_new else text(display["originalContent"]), text(display["newContent"]), True
    return text(arguments.get("old_string", "")), text(arguments.get("new_string", arguments.get("content"))), False
