"""What a tool's result says, in a transcript or a hook."""

import os
import re
from typing import Any, NamedTuple

from agentlearnd.core.history.transcript import Outcome, outcome_of
from agentlearnd.harnesses import apply_patch
from agentlearnd.harnesses.reading import text, under

# The last line of a shell's result, as in "<shellId: 3 completed with exit code 2>".
_STATUS = re.compile(r"<(?:[a-z ]* )?(?:shellId|id): (?P<shell>[^\s>]+?)\.?(?P<state> .*)?>\s*", re.S)
_EXIT_CODE = re.compile(r" completed with exit code (-?\d{1,9})")
_SAVED = re.compile(r"Output too large to read at once \([^)]*\)\. Saved to: (/.*-copilot-tool-output-[\w-]+\.txt)\n")
_SAVED_END_BYTES = 1 << 17


class ShellResult(NamedTuple):
    outcome: Outcome
    exit_code: int | None
    output: str
    shell: str = ""  # by which `read_bash` asks for more
    in_background: bool = False
    outlasts_call: bool = False  # it was not sent to the background, but the call has stopped waiting for it


def shell_result(shown: str) -> ShellResult:
    output, _, last_line = shown.rstrip().rpartition("\n")
    if not (status := _STATUS.fullmatch(last_line)):
        return ShellResult("unknown", None, shown)
    shell, state = status["shell"], status["state"] or ""
    if ended := _EXIT_CODE.fullmatch(state):
        return ShellResult(outcome_of(int(ended[1])), int(ended[1]), _in_full(output), shell)
    if last_line.startswith("<command started in") or " detached background " in state:
        return ShellResult("unknown", None, output, shell, in_background=True)
    if state.startswith(" is still running"):
        return ShellResult("unknown", None, output, shell, outlasts_call=True)
    return ShellResult("interrupted", None, output, shell)


def _in_full(output: str) -> str:
    """Past 20 KB a result is a short preview and the name of a temporary file. Returns both ends of that file."""
    if not (saved := _SAVED.match(output)):
        return output
    try:
        file = os.open(saved[1], os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
        try:
            tail_start = max(os.fstat(file).st_size - _SAVED_END_BYTES, _SAVED_END_BYTES)
            ends = os.pread(file, _SAVED_END_BYTES, 0) + os.pread(file, _SAVED_END_BYTES, tail_start)
        finally:
            os.close(file)
    except (OSError, ValueError):
        return output.partition(" chars):\n")[2]
    return ends.decode(errors="replace")


def failure(message: str, is_shell: bool) -> Outcome:
    """A command that ran is a success to Copilot whatever its status, so a shell call that failed never ran."""
    if message.startswith("Tool '") and "' does not exist." in message:
        return "no_such_tool"
    return "refused" if is_shell else "failed"


def edits(arguments: Any, cwd: str) -> list[tuple[str, str | None, str | None, bool]]:
    """Each path that a successful call of an editing tool changed, its two sides, and whether they are whole."""
    match arguments:
        case str(patch) | {"input": str(patch)}:
            return list(apply_patch.edits_in(patch, cwd))
        case {"path": path, "file_text": str(content)}:
            return [(under(cwd, path), None, content, True)]
        case {"path": path, "old_str": str(before)}:
            return [(under(cwd, path), before, text(arguments.get("new_str") or ""), False)]
    return []
