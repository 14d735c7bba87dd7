"""Fixes that hold in any project."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from agentlearnd.core.commands import Call, Effect, parse_line
from agentlearnd.core.commands.arguments import SCRIPT_RUNNERS, arguments_of, is_path
from agentlearnd.core.fixes.steps import ROOT, RerunStep, RunStep, Step, VariableStep
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.learning.merging import fix_key
from agentlearnd.core.redaction import REDACTED

_READS_THE_PROJECT = ("make", "just", "rake", "ninja", "cmake", "mvn", "gradle", "tox", "task", "alembic", "rails")


def universal_among(gotchas: Iterable[Gotcha]) -> list[Gotcha]:
    """One for each portable fix that this user saw work in two projects, with the evidence of all, best first."""
    groups = defaultdict(list)
    for gotcha in gotchas:
        proven = gotcha.origin in ("learned", "manual") and gotcha.occurrences > 0 and not gotcha.vague
        if proven and all(map(_is_portable, gotcha.steps)):
            groups[gotcha.fingerprint, fix_key(gotcha.steps)].append(gotcha)
    found = [
        replace(
            max(group, key=lambda gotcha: (gotcha.standing, gotcha.id)),
            occurrences=sum(gotcha.occurrences for gotcha in group),
            failed=sum(gotcha.failed for gotcha in group),
        )
        for group in groups.values()
        if len({gotcha.project for gotcha in group}) >= 2
    ]
    return sorted(found, key=lambda gotcha: (-gotcha.standing, gotcha.id))


def _is_portable(step: Step) -> bool:
    match step:
        case VariableStep():
            value = step.value or ""
            return ROOT not in value and REDACTED not in value and (value.startswith("/") or not is_path(value))
        case RunStep():
            return step.cwd == "." and all(_stands_alone(call, is_fix=True) for call in parse_line(step.command).calls)
        case RerunStep():
            return all(_stands_alone(call, is_fix=False) for call in parse_line(step.command).calls)
    return False


def _stands_alone(call: Call, *, is_fix: bool) -> bool:
    if call.script or call.tool in _READS_THE_PROJECT or call.effect in (Effect.FILES, Effect.CLEAN, Effect.EDIT):
        return False
    operands = (*call.words, *call.inputs, *call.outputs)
    # "@types/node" is a package, and "user.name" a setting.
    files = [
        word
        for word in operands
        if is_path(word) and word[0] not in "@/~" and not (call.tool == "git" and "/" not in word)
    ]
    if files or ROOT in call.text or REDACTED in call.text or "compose" in call.words:
        return False
    if call.effect is Effect.INSTALL:
        return not is_fix or len(arguments_of(call).targets) > 1  # A bare install reads the project's manifest.
    return call.tool not in SCRIPT_RUNNERS or "config" in call.words
