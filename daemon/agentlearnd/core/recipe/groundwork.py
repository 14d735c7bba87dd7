"""The steps that no failure asked for, on which a set-up lesson rests all the same.

People follow a README for a while before anything fails. A fix that says `pip install x` is then right only inside the
environment that they made first. Such steps are kept beside the fix, for the recipe alone: no hint says them.
"""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from agentlearnd.core import filekinds
from agentlearnd.core.commands import Effect, parse_line
from agentlearnd.core.commands.footprint import footprint_of
from agentlearnd.core.fixes.paths import environment_of, is_within, paths_made, paths_needed
from agentlearnd.core.fixes.steps import RunStep, Step, VariableStep
from agentlearnd.core.gotchas.gotcha import MAX_GROUNDWORK, MAX_ORDER, Gotcha
from agentlearnd.core.hints.occasion import Files
from agentlearnd.core.recipe.kinds import is_upkeep, main_call, mark_of, verbs_of
from agentlearnd.core.recipe.lessons import mended_command, steps_of
from agentlearnd.core.tools import Role, ecosystem_of_file, has_role

MAX_FILES_READ = 8
_GUIDE = re.compile(r"(readme|contributing|install|building|develop\w*|hacking|setup)(\.(md|rst|txt))?", re.I)
# A task of one of these names is safe to run again. One of the next needs the word of the project's guides.
_PREPARES = frozenset("setup bootstrap configure autogen prepare deps generate codegen build compile".split())
_PREPARES_IF_TOLD = _PREPARES | {*"init install sync migrate upgrade seed up start submodule lfs config".split()}


@dataclass(frozen=True, slots=True)
class Done:
    """A step that was seen to run in a checkout."""

    step: RunStep | VariableStep
    session: str
    at: float  # when it last ran
    has_passed: bool


class _Texts:
    """What the project says that it needs."""

    def __init__(self, files: Files) -> None:
        self._files = files

    @cached_property
    def guides(self) -> str:
        return self._read([name for name in self._files.names_in(".") if _GUIDE.fullmatch(name)])

    @cached_property
    def manifests(self) -> str:
        kinds = ((name, ecosystem_of_file(name)) for name in self._files.names_in("."))
        return self._read([name for name, ecosystem in kinds if ecosystem and ecosystem.has_manifest(name)])

    def _read(self, names: list[str]) -> str:
        return "\n".join(self._files.text(name) or "" for name in sorted(names)[:MAX_FILES_READ])


def with_groundwork(
    gotcha: Gotcha, trail: Sequence[Done], session: str, files: Files, lessons: Sequence[Gotcha]
) -> Gotcha:
    """`trail` is in the order in which each step first passed. A fuller account from an earlier time stays.

    The fixes of the project's other `lessons` are no groundwork: marking one wrong, or not sharing it, takes it out.
    """
    # One shell's variables do not reach another.
    passed = [done.step for done in trail if done.has_passed and (done.session == session or not _is_in_shell(done))]
    steps = [_with_state(step, files) for step in passed if _still_stands(step, files)]
    own, purpose = steps_of(gotcha), gotcha.purpose or mended_command(gotcha)
    work = [*own, *filter(None, [purpose])]
    texts, taken = _Texts(files), set(map(mark_of, work))
    taken.update(mark_of(step) for lesson in lessons if lesson.origin != "team" for step in lesson.steps)
    others = list({mark: step for step in steps if (mark := mark_of(step)) not in taken}.values())
    kept = [step for step in others if _is_set_up(step, work, texts)]
    while more := [step for step in others if step not in kept and _serves(step, [*kept, *work], others)]:
        kept += more
    groundwork = tuple(step for step in others if step in kept)[-MAX_GROUNDWORK:]
    if len(groundwork) < len(gotcha.groundwork):
        return gotcha
    order = [mark_of(step) for step in steps if step in groundwork or mark_of(step) in taken or _is_a_change(step)]
    return replace(gotcha, groundwork=groundwork, order=tuple(dict.fromkeys(order))[-MAX_ORDER:])


def names_package(text: str, package: str) -> bool:
    name = re.split(r"(?<=.)[@=<>~!\[]", package)[0]
    return re.search(rf"(?<![\w./@-]){re.escape(name)}(?![\w/-])", text, re.I) is not None


def _is_in_shell(done: Done) -> bool:
    return isinstance(done.step, VariableStep) or done.step.in_shell


def _with_state(step: RunStep | VariableStep, files: Files) -> Step:
    if isinstance(step, VariableStep):
        return step
    return replace(step, needs=tuple(filter(files.exists, paths_needed(step))), leaves=tuple(paths_made(step)))


def _still_stands(step: Step, files: Files) -> bool:
    if not isinstance(step, RunStep):
        return True
    paths = [step.cwd, *paths_made(step), *(paths_needed(step) if step.in_shell else ())]
    return all(map(files.exists, paths)) and not is_upkeep(step)


def _is_a_change(step: Step) -> bool:
    """It may be the fix of a failure that is still open. A variable's mark could give its value away."""
    return isinstance(step, RunStep) and main_call(step).effect in (Effect.INSTALL, Effect.SETUP, Effect.FILES)


def _is_set_up(step: Step, work: Sequence[Step], texts: _Texts) -> bool:
    if isinstance(step, VariableStep):
        return step.value is not None and re.search(rf"\b(export|set -\w+) {step.name}\b", texts.guides) is not None
    assert isinstance(step, RunStep)
    call = main_call(step)
    footprint = footprint_of(call)
    if step.in_shell:
        return bool(step.needs) or _is_told(step, texts)
    if footprint.installs_declared:
        return True
    if footprint.packages:
        programs = " ".join(main_call(each).tool for each in work if isinstance(each, RunStep))
        wanted = f"{programs}\n{texts.manifests}"
        return _is_told(step, texts) or any(names_package(wanted, package) for package in footprint.packages)
    if call.effect is Effect.FILES:
        copies_settings = any(map(filekinds.is_settings, step.leaves)) and _is_from_a_template(step)
        return copies_settings or _is_told(step, texts)
    is_the_projects_own = bool(call.script) or has_role(call.tool, Role.TASK_RUNNER | Role.BUILDER)
    if is_the_projects_own and call.effect is not Effect.CHECK and _PREPARES & verbs_of(call):
        return True
    return _is_told(step, texts) and bool(_PREPARES_IF_TOLD & verbs_of(call) or _builds(step))


def _is_from_a_template(step: RunStep) -> bool:
    return any(re.search(r"example|sample|template|\.dist\b|\.default", path) for path in step.needs)


def _builds(step: RunStep) -> bool:
    """A builder with no task to run, as `make -j4` and `cmake ..` are."""
    call = main_call(step)
    return has_role(call.tool, Role.BUILDER) and not call.subcommand


def _is_told(step: RunStep, texts: _Texts) -> bool:
    """Whether one of the project's guides gives this very command."""
    command = r"[ \t]+".join(map(re.escape, main_call(step).text.split()))
    return re.search(rf"(^|[`$>]|&&)[ \t]*(sudo )?{command}[ \t\r]*($|[`#;]|&&)", texts.guides, re.M) is not None


def _serves(step: Step, users: Sequence[Step], others: Sequence[Step]) -> bool:
    """Whether it makes a file or folder that one of these uses, or builds in such a folder."""
    if not isinstance(step, RunStep):
        return False
    made = list(step.leaves)
    if _builds(step):
        folders = [path for other in others if isinstance(other, RunStep) for path in other.leaves]
        made += [folder for folder in folders if any(is_within(path, folder) for path in _paths_used(step))]
    used = [path for user in users if isinstance(user, RunStep) for path in _paths_used(user)]
    return any(is_within(path, folder) for path in used for folder in made)


def _paths_used(step: RunStep) -> list[str]:
    words = [word for call in parse_line(step.command).calls for word in call.words if not word.startswith("-")]
    named = [posixpath.normpath(posixpath.join(step.cwd, word)) for word in words]
    return [step.cwd, *paths_needed(step), *named, *filter(None, [environment_of(step)])]
