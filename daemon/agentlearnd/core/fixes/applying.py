"""Which steps of a fix can be carried out for someone, and which they must do themselves."""

import posixpath
from collections.abc import Sequence

from agentlearnd.core.commands import Call, parse_line
from agentlearnd.core.commands.goals import Goal
from agentlearnd.core.fixes.advice import vetted
from agentlearnd.core.fixes.shell_text import with_root
from agentlearnd.core.fixes.steps import DirectoryStep, NoteStep, PatchStep, RerunStep, RunStep, Step, VariableStep
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.text.visible import has_hidden

_REDACTED = "[redacted]"
_HOLDS_SECRET = "it holds a redacted value"


def why_by_hand(step: Step) -> str | None:
    """Why `fix` only shows this step, or None when it can carry it out."""
    match step:
        case NoteStep():
            return "it is advice"
        case RunStep(stays_up=True):
            return "it needs a terminal of its own"
        case PatchStep(hunks=(), change="edit" | "create"):
            return "the change was not kept"
        case PatchStep():
            texts = [step.path, *(text for hunk in step.hunks for text in (hunk.before, hunk.after))]
        case RunStep():
            texts = [step.command, step.cwd]
        case RerunStep():
            texts = [step.command]
        case VariableStep():
            texts = [step.value or ""]
        case DirectoryStep():
            texts = [step.path]
    if not isinstance(step, PatchStep) and any(map(has_hidden, texts)):
        return "it holds characters that do not show"
    return _HOLDS_SECRET if any(_REDACTED in text for text in texts) else None


def can_apply(steps: Sequence[Step]) -> bool:
    """Whether `fix` can do anything with these steps."""
    return any(why_by_hand(step) is None for step in vetted(steps))


def suited_steps(gotcha: Gotcha, failed: Goal, root: str, *, universal: bool) -> tuple[Step, ...]:
    """A changed line is run only in place of the line that it was made for. For any other it is advice."""
    if not gotcha.command or not gotcha.steps or not isinstance(last := gotcha.steps[-1], RerunStep):
        return gotcha.steps
    wrong = call_in(last.replaces or gotcha.command, root)
    is_same_place = universal or bool(last.replaces) or failed.inside == gotcha.cwd
    if is_same_place and (failed.call.launch, failed.call.words) == (wrong.launch, wrong.words):
        return gotcha.steps
    where = "" if is_same_place else f" in {failed.directory}"
    advice = (
        f"`{wrong.text}` was corrected to `{call_in(last.command, root).text}`, but this time another command failed. "
        f"Make the same change to `{failed.call.text}`{where}."
    )
    return (*gotcha.steps[:-1], NoteStep(text=advice))


def call_in(stored_line: str, root: str) -> Call:
    return parse_line(with_root(stored_line, root, "sh")).main


def stays_inside(path: str) -> bool:
    """Whether a path, read as text, stays in the project and out of git's own files."""
    parts = path.lower().split("/")
    return path.isprintable() and bool(path) and not posixpath.isabs(path) and not {"..", ".git"} & {*parts}
