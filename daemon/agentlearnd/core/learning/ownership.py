"""Decides who wrote a file: a person, or one of the calls of the run at whose end the change was noticed."""

import posixpath
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from agentlearnd.core import filekinds
from agentlearnd.core.commands import Call, Effect
from agentlearnd.core.commands.arguments import arguments_of, is_path
from agentlearnd.core.commands.footprint import footprint_of, rewrites_sources
from agentlearnd.core.commands.goals import Goal
from agentlearnd.core.commands.operands import package_name
from agentlearnd.core.events import Verdict
from agentlearnd.core.fixes.paths import is_within
from agentlearnd.core.learning.journal import Edit
from agentlearnd.core.learning.runs import Run
from agentlearnd.core.tools import Role, ecosystem_of_tool, has_role

# Through a longer run, a person goes on editing.
MAX_UNATTENDED_S = 20
# A run's start is known only this well, and no program writes a file sooner.
START_MARGIN_S = 0.02

_GENERATED = re.compile(r"generated|do not edit", re.I)
_GENERATED_NAME = re.compile(r"(^|[/._-])(gen|generated|pb2?|snap|min)([/._]|$)")
_SNAPSHOT = re.compile(r"\.(snap|ambr)$|__snapshots__/")
_WROTE = r"(?i)(writ|wrote|creat|generat|updat|patch|convert|format|extract|inflat|sav)[^\n]{0,80}"
_ECHOED_OUTPUT = r"(?: >| -o|--out\w*[ =]) ?\S{0,80}"  # as `make` shows a recipe


def assign_writers(edits: Sequence[Edit], run: Run, *, is_goal: bool) -> list[tuple[Goal, str]]:
    """Marks each edit with its writer, and returns which call wrote which file.

    `is_goal`: the run's main call is one that failed, so what it writes is its product and no fix.
    """
    written = []
    for edit in edits:
        writer = _writer_of(edit, run, is_goal)
        if writer is None:
            unseen_start = is_goal and run.started_at is None
            edit.doubtful = unseen_start and edit.before is None and not filekinds.is_settings(edit.path)
            continue
        if writer.call.effect is Effect.EDIT:
            edit.session = edit.session or run.session
        else:
            edit.writer = "checkout" if writer.call.effect is Effect.LEAVE else "command"
        if not filekinds.is_litter(edit.path):
            written.append((writer, edit.path))
    return written


def give_to_author(reported: Edit, found: Sequence[Edit]) -> bool:
    """Returns whether a scan had found this edit already. If so, that one is now its author's."""
    seen = next((known for known in reversed(found) if known.path == reported.path), None)
    if seen is None or not seen.whole:
        return False
    if not seen.opaque and (reported.after or "") not in (seen.after or ""):
        return False
    seen.session, seen.writer, seen.doubtful = reported.session, "person", False
    return True


def _writer_of(edit: Edit, run: Run, is_goal: bool) -> Goal | None:
    if run.started_at is not None and edit.at < run.started_at - START_MARGIN_S:
        return None
    goals = [part.goal for part in run.parts]
    editors = [goal for goal in goals if goal.call.effect is Effect.EDIT]
    for goal in editors:
        if names(goal, edit.path):
            return goal
    for goal in reversed(goals):
        if _known_to_write(goal, edit, run, is_goal and goal is run.focus.goal):
            return goal
    if editors or run.started_at is None or edit.at < run.started_at + START_MARGIN_S:
        return editors[0] if editors else None
    attended = run.at - run.started_at > MAX_UNATTENDED_S or run.verdict is Verdict.INTERRUPTED
    if attended and edit.before is not None:
        return None
    changers = (Effect.FILES, Effect.CLEAN, Effect.SETUP, Effect.UNKNOWN)
    return next((goal for goal in goals if goal.call.effect in changers), run.focus.goal if is_goal else None)


def names(goal: Goal, path: str) -> bool:
    """Whether an operand is this file, a folder above it, or a pattern that fits it."""
    for word in (*goal.call.words, *goal.call.outputs):
        named = goal.resolve(word)
        if path == named or path.startswith(f"{named}/") or ("*" in named and fnmatchcase(path, named)):
            return True
    return False


def _known_to_write(goal: Goal, edit: Edit, run: Run, is_goal: bool) -> bool:
    call, path = goal.call, edit.path
    if call.role != "work":
        return False
    if call.effect is Effect.LEAVE:
        only_some = (
            "--" in call.words or call.subcommand == "restore" or any("." in word[1:] for word in call.words[1:])
        )
        return names(goal, path) or "." in call.words or not only_some
    footprint = footprint_of(call)
    if has_role(call.tool, Role.FILE_TOOL) and footprint.needs and footprint.creates and not footprint.removes:
        return any(is_within(path, goal.resolve(copy)) for copy in footprint.creates)  # Its sources stay as they are.
    keeps_the_text = footprint.changes_mode or (footprint.creates and not footprint.overwrites)
    if call.effect is Effect.FILES and keeps_the_text and None not in (edit.before, edit.after) and not edit.opaque:
        return False
    if call.effect in (Effect.FILES, Effect.CLEAN):
        return names(goal, path) or (call.effect is Effect.CLEAN and edit.after is None)
    if filekinds.is_lock(path) or any(goal.resolve(output) == path for output in arguments_of(call).outputs):
        return True
    if call.effect is Effect.INSTALL and not is_goal:
        return _installs_into(goal, edit)
    if call.effect in (Effect.CHECK, Effect.QUERY):
        return (edit.opaque and edit.before is None) or _SNAPSHOT.search(path) is not None
    if call.effect is Effect.SETUP and not is_goal and filekinds.is_settings(path) and _gave_the_value(call, edit):
        return True
    if rewrites_sources(call):
        files = [word for word in call.words if is_path(word) and not word.endswith((".", "/"))]
        return not files or names(goal, path)
    if footprint.fetches_files and not filekinds.is_prose(path):
        return True
    name = re.escape(posixpath.basename(path))
    if re.search(_WROTE + name, run.said) or (not is_goal and re.search(_ECHOED_OUTPUT + name, run.said)):
        return True
    if edit.before is not None and not edit.opaque:
        return bool(_GENERATED.search((edit.after or "")[:400]) or _GENERATED_NAME.search(path))
    is_input = any(goal.resolve(word) == path for word in (*call.words, *call.inputs))
    is_script = call.script is not None and path.startswith(goal.resolve(call.script))
    return (edit.opaque or not (is_goal or is_input)) and not is_script


def _gave_the_value(call: Call, edit: Edit) -> bool:
    """As `npm pkg set type=module` does."""
    if has_role(call.tool, Role.VERSION_CONTROL) or {"set", "config", "edit"}.isdisjoint(call.words[:-1]):
        return False
    given = call.words[-1] if "=" in call.words[-1] else "=".join(call.words[-2:])
    key, _, value = given.partition("=")
    before, after = edit.before or "", edit.after or ""
    return bool(value) and key.rpartition(".")[2] in after and after.count(value) > before.count(value)


def _installs_into(goal: Goal, edit: Edit) -> bool:
    """Whether it is vendored code, or the manifest in which the install notes the packages that it adds."""
    if "vendor" in edit.path.split("/")[:-1]:
        return True
    name, ecosystem = posixpath.basename(edit.path), ecosystem_of_tool(goal.call.tool)
    if ecosystem is None:
        return len(arguments_of(goal.call).targets) > 1 and name.startswith(goal.call.tool)
    packages = [package_name(package) for package in footprint_of(goal.call).packages]
    is_noted = any((edit.after or "").count(package) > (edit.before or "").count(package) for package in packages)
    return is_noted and ecosystem.has_manifest(edit.path) and not has_role(goal.call.tool, Role.NOTES_NOTHING)
