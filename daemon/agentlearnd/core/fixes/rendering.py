"""Puts a fix, and a hint, into words."""

import difflib
import shlex
from collections.abc import Sequence

from agentlearnd.core.fixes.advice import vetted
from agentlearnd.core.fixes.steps import (
    ROOT,
    DirectoryStep,
    NoteStep,
    PatchStep,
    RerunStep,
    RunStep,
    Step,
    VariableStep,
)
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.text.wording import counted

MAX_FIX_CHARS = 400


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def render_step(step: Step, root: str = "$PWD") -> str:
    """`root` spells the checkout's root; the default is right for someone standing in it."""
    match step:
        case RunStep():
            command = step.command if step.cwd == "." else f"(cd {shlex.quote(step.cwd)} && {step.command})"
            text = command + " (leave it running)" * step.stays_up
        case VariableStep(value=None):
            text = f"unset {step.name}"
        case VariableStep(value=str(value)):
            forms = {"front": f"{value}:${step.name}", "back": f"${step.name}:{value}", None: value}
            text = f"export {step.name}={_quoted(forms[step.extends], expands=bool(step.extends) or ROOT in value)}"
        case DirectoryStep():
            text = "run it from the project's root" if step.path == "." else f"cd {shlex.quote(step.path)}"
        case PatchStep(change="edit"):
            text = f"{step.path}: {step.summary}" if step.summary else f"edit {step.path}"
        case PatchStep():
            text = f"{step.change} {step.path}" + (f" ({step.summary})" if step.summary else "")
        case RerunStep():
            text = step.command
        case NoteStep():
            text = step.text
    return " ".join(line.strip() for line in text.replace(ROOT, root).splitlines())


def _quoted(value: str, expands: bool) -> str:
    if value == "[redacted]":
        return value
    return '"' + value.replace('"', '\\"').replace("`", "\\`") + '"' if expands else shlex.quote(value)


def render_fix(steps: Sequence[Step], root: str = "$PWD") -> str:
    """One line. When it is too long the longest steps are cut, so that each step still shows."""
    parts = [render_step(step, root) for step in vetted(steps)]
    width = MAX_FIX_CHARS
    while len(text := "; then ".join(clip(part, width) for part in parts)) > MAX_FIX_CHARS and width > 40:
        width -= 10
    return clip(text, MAX_FIX_CHARS)


def render_diff(steps: Sequence[Step]) -> str:
    lines = []
    for step in steps:
        if isinstance(step, PatchStep) and step.hunks:
            lines.append("--- /dev/null" if step.change == "create" else f"--- a/{step.path}")
            lines.append("+++ /dev/null" if step.change == "delete" else f"+++ b/{step.path}")
            for hunk in step.hunks:
                before, after = hunk.before.splitlines(), hunk.after.splitlines()
                lines.append(f"@@ -{hunk.line},{len(before)} +{hunk.line},{len(after)} @@")
                lines += list(difflib.unified_diff(before, after, n=len(before), lineterm=""))[3:]
    return "\n".join(lines)


def render_evidence(gotcha: Gotcha) -> str:
    """As in "worked 3 of 4 times"; empty for a fix that was never seen at work."""
    if gotcha.kind != "fix" and not gotcha.worked + gotcha.failed:
        return f"from {counted(len(gotcha.examples), 'example')}" if gotcha.examples else ""
    successes = gotcha.worked if gotcha.kind != "fix" else max(gotcha.occurrences, gotcha.worked)
    if not successes + gotcha.failed:
        return ""
    tries = successes + gotcha.failed
    return "worked once" if successes == tries == 1 else f"worked {successes} of {tries} time{'s' * (tries > 1)}"
