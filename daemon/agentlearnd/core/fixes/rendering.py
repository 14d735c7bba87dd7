"""Puts a fix, and a hint, into words."""

import re
import shlex
from collections.abc import Sequence

from agentlearnd.core.filekinds import holds_keys, is_dotenv
from agentlearnd.core.fixes.advice import guarded, vetted
from agentlearnd.core.fixes.shell_text import as_a_link, in_directory, on_one_line, with_root, with_root_variable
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
from agentlearnd.core.text.diffing import marked
from agentlearnd.core.text.visible import visible
from agentlearnd.core.text.wording import counted

MAX_FIX_CHARS = 400
MIN_STEP_CHARS = 40

_SHORTENED = "(shortened) "


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def render_step(step: Step, root: str | None = None) -> str:
    """One line. `root` is the checkout's path; without it the text is right for someone who stands there."""
    match step:
        case RunStep():
            command = _with_root(step.command, root, "$PWD" if step.cwd == "." else "$OLDPWD")
            if step.cwd != ".":
                command = in_directory(step.cwd, command, comes_back=step.in_shell)
            return _inline(command) + (" (leave it running)" if step.stays_up else "")
        case RerunStep():
            return _inline(_with_root(step.command, root))
        case VariableStep(value=None):
            return f"unset {step.name}"
        case VariableStep():
            return _inline(_with_root(f"export {step.name}={_value_of(step)}", root))
        case DirectoryStep():
            text = "run it from the project's root" if step.path == "." else f"cd {shlex.quote(step.path)}"
        case PatchStep(change="edit"):
            text = f"{step.path}: {step.summary or _unknown_change(step)}"
        case PatchStep():
            text = f"{step.change} {step.path}" + (f" ({step.summary})" if step.summary else "")
        case NoteStep():
            text = step.text
    return " ".join(line.strip() for line in text.replace(ROOT, root or "$PWD").splitlines())


def _unknown_change(step: PatchStep) -> str:
    """An edit has no summary when its text was not kept, or when it was written by hand in a shared file."""
    changed = [line for hunk in step.hunks for line in marked(hunk.before.splitlines(), hunk.after.splitlines())]
    for mark, verb in (("+", "add"), ("-", "remove")):
        if lines := [line[1:].strip() for line in changed if line.startswith(mark) and line[1:].strip()]:
            return f"{verb} `{visible(clip(lines[0], 140))}`" + (" …" if len(lines) > 1 else "")
    if holds_keys(step.path) or is_dotenv(step.path):
        return "put the right secret in it (its text is never kept)"
    return "change it (how is not known: it is binary, very large, or was not seen before the change)"


def _with_root(command: str, root: str | None, variable: str = "$PWD") -> str:
    return with_root(command, root, "sh") if root else with_root_variable(command, variable)


def _inline(command: str) -> str:
    """A command that one line cannot hold opens with words in brackets, which no shell will run."""
    if (line := on_one_line(command)) is not None:
        return visible(line)
    lines = command.strip().split("\n")
    label = f"{len(lines)} lines" if len(lines) > 1 else "spacing not shown"
    return f"({label}) " + " ".join(visible(" ⏎ ".join(lines)).split())


def _value_of(step: VariableStep) -> str:
    value = step.value or ""
    if value == "[redacted]":
        return value
    if not step.extends and ROOT not in value:
        return shlex.quote(value)
    escaped = ROOT.join(re.sub(r'[\\"$`]', r"\\\g<0>", part) for part in value.split(ROOT))
    forms = {"front": f"{escaped}:${step.name}", "back": f"${step.name}:{escaped}", None: escaped}
    return f'"{forms[step.extends]}"'


def render_fix(steps: Sequence[Step], root: str | None = None, limit: int = MAX_FIX_CHARS) -> str:
    """One line, which can be pasted if all of its steps are commands. If it is too long, the longest are cut."""
    parts = [(step, render_step(guarded(step), root)) for step in vetted(steps)]
    if all(_is_a_command(step, words) for step, words in parts) and len(pasted := _chained(parts)) <= limit:
        return pasted
    for width in range(limit, MIN_STEP_CHARS, -10):
        text = "; then ".join(_shortened(step, words, width) for step, words in parts)
        if len(text) <= limit:
            return text
    return _SHORTENED + clip("; then ".join(clip(words, MIN_STEP_CHARS) for _, words in parts), limit - len(_SHORTENED))


def _is_a_command(step: Step, words: str) -> bool:
    match step:
        case RunStep() | RerunStep():
            return on_one_line(step.command) is not None and not words.endswith("(leave it running)")
        case DirectoryStep():
            return step.path != "."
    return isinstance(step, VariableStep)


def _chained(parts: Sequence[tuple[Step, str]]) -> str:
    """Each command runs only if the one before it passed."""
    if len(parts) == 1:
        return parts[0][1]
    return " && ".join(as_a_link(words) for _, words in parts)


def _shortened(step: Step, words: str, width: int) -> str:
    if len(words) <= width or isinstance(step, NoteStep | PatchStep):
        return clip(words, width)
    return clip(_SHORTENED + words, width)


def render_diff(steps: Sequence[Step]) -> str:
    """It holds all that a step writes. Characters that would not show are spelled out."""
    lines = []
    for step in steps:
        if isinstance(step, PatchStep) and step.hunks:
            lines.append("--- /dev/null" if step.change == "create" else f"--- a/{step.path}")
            lines.append("+++ /dev/null" if step.change == "delete" else f"+++ b/{step.path}")
            for hunk in step.hunks:
                before = [] if step.change == "create" else _lines(hunk.before)
                after = [] if step.change == "delete" else _lines(hunk.after)
                lines.append(f"@@ -{hunk.line},{len(before)} +{hunk.line},{len(after)} @@")
                lines += [visible(line.removesuffix("\r")) for line in marked(before, after)]
                if step.change == "edit" and hunk.after and hunk.before.endswith("\n") and hunk.after[-1] != "\n":
                    lines.append("\\ No newline at end of file")
    return "\n".join(lines)


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def render_evidence(gotcha: Gotcha) -> str:
    """As in "worked 3 of 4 times"; empty for a fix that was never seen at work."""
    if gotcha.kind != "fix" and not gotcha.worked + gotcha.failed:
        return f"from {counted(len(gotcha.examples), 'example')}" if gotcha.examples else ""
    successes = gotcha.worked if gotcha.kind != "fix" else max(gotcha.occurrences, gotcha.worked)
    if not successes + gotcha.failed:
        return ""
    tries = successes + gotcha.failed
    if successes == tries == 1:
        return "worked once"
    times = "times" if tries > 1 else "time"
    return f"worked {successes} of {tries} {times}"
