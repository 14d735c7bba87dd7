"""When two fixes are the same fix."""

from collections.abc import Sequence

from agentlearnd.core.commands import Call, parse_line
from agentlearnd.core.commands.arguments import arguments_of
from agentlearnd.core.fixes.patches import changed_lines
from agentlearnd.core.fixes.steps import DirectoryStep, NoteStep, PatchStep, RerunStep, RunStep, Step, VariableStep
from agentlearnd.core.project import digest

_CONSENT = ("-y", "--yes")


def step_key(step: Step) -> str:
    """Equal for spellings of one step, such as `pip install x` and `python -m pip install -q x`."""
    match step:
        case RunStep():
            return f"run {step.cwd} " + " ; ".join(map(_call_key, parse_line(step.command).calls))
        case VariableStep():
            return f"unset {step.name}" if step.value is None else f"set {step.name}={step.value}"
        case DirectoryStep():
            return f"cd {step.path}"
        case PatchStep():
            removed, added = changed_lines(step.hunks)
            content = "".join("".join((*removed, "\0", *added)).split()) if step.hunks else step.summary
            return f"{step.change} {step.path} {digest(content)}"
        case RerunStep():
            return "rerun " + (" ".join(sorted(step.added)) or f"without {' '.join(step.removed) or step.command}")
        case NoteStep():
            return f"note {' '.join(step.text.lower().split())}"


def fix_key(steps: Sequence[Step]) -> str:
    return digest(*sorted(map(step_key, steps)))


def shared_steps(known: Sequence[Step], seen: Sequence[Step]) -> tuple[Step, ...]:
    """What two fixes for one failure have in common, as last seen. Nothing, when they are alternatives."""
    keys = set(map(step_key, known))
    return tuple(step for step in seen if step_key(step) in keys)


def includes(done: Sequence[Step], steps: Sequence[Step]) -> bool:
    return bool(steps) and bool(done) and set(map(step_key, steps)) <= set(map(step_key, done))


def _call_key(call: Call) -> str:
    arguments = arguments_of(call)
    options = sorted(option for option in arguments.options if option not in _CONSENT)
    return " ".join((call.script or call.tool, *arguments.targets, *options, *arguments.outputs))
