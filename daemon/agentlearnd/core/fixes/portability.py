"""Which steps need none of a project's files, and so can be done in any project."""

from agentlearnd.core.commands import Call, Effect, parse_line
from agentlearnd.core.commands.arguments import is_path
from agentlearnd.core.commands.footprint import footprint_of
from agentlearnd.core.fixes.steps import ROOT, RerunStep, RunStep, Step, VariableStep
from agentlearnd.core.redaction import REDACTED
from agentlearnd.core.tools import Role, has_role


def is_portable(step: Step) -> bool:
    match step:
        case VariableStep():
            value = step.value or ""
            is_relative = is_path(value) and not value.startswith(("/", "~", "$"))
            return ROOT not in value and REDACTED not in value and not is_relative
        case RunStep():
            calls = parse_line(step.command).calls
            return step.cwd == "." and all(stands_alone(c) and not footprint_of(c).installs_declared for c in calls)
        case RerunStep():
            return all(map(stands_alone, parse_line(step.command).calls))
    return False


def stands_alone(call: Call) -> bool:
    """Whether a call names nothing of the project's: no script, task or file."""
    if call.script or call.effect in (Effect.FILES, Effect.CLEAN, Effect.EDIT, Effect.CHECK):
        return False
    if ROOT in call.text or REDACTED in call.text or any(_is_project_file(call, word) for word in _operands(call)):
        return False
    footprint = footprint_of(call)
    if footprint.packages or "config" in call.words or has_role(call.tool, Role.SERVICE_MANAGER):
        return True
    return not has_role(call.tool, Role.TASK_RUNNER | Role.BUILDER) and not footprint.starts_service


def _operands(call: Call) -> tuple[str, ...]:
    return (*call.words, *call.inputs, *call.outputs)


def _is_project_file(call: Call, word: str) -> bool:
    """`@types/node` is a package, and to git `user.name` is a setting and `feat/login` a branch."""
    if not is_path(word) or word.startswith(("@", "/", "~", "$")):
        return False
    if has_role(call.tool, Role.VERSION_CONTROL):
        return call.effect is Effect.LEAVE and "." in word
    return True
