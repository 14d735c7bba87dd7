"""Merges set-up lessons into one list without repeats."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from agentlearnd.core import filekinds
from agentlearnd.core.commands import Effect
from agentlearnd.core.commands.arguments import arguments_of
from agentlearnd.core.commands.footprint import footprint_of
from agentlearnd.core.fixes.paths import environment_of, is_within, paths_made, paths_made_executable, paths_needed
from agentlearnd.core.fixes.steps import PatchStep, RunStep, Step, VariableStep
from agentlearnd.core.gotchas.evidence import fell_short_last_time
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.hints.occasion import Files
from agentlearnd.core.recipe.groundwork import names_package
from agentlearnd.core.recipe.kinds import is_upkeep, main_call, mark_of, names_its_output
from agentlearnd.core.recipe.lessons import mended_command, stands, steps_of
from agentlearnd.core.recipe.ordering import inputs_of, ordered, products_of


@dataclass(slots=True)
class Entry:
    step: Step
    mark: str
    sources: list[Gotcha] = field(default_factory=list)  # the lessons that hold this very step
    prevents: list[Gotcha] = field(default_factory=list)  # those whose fix it is part of, in any spelling


@dataclass(frozen=True, slots=True)
class Recipe:
    entries: list[Entry]
    purpose: RunStep | None = None  # the command that it was learned for
    purpose_source: Gotcha | None = None

    def steps_and_purpose(self) -> list[Step]:
        steps = [entry.step for entry in self.entries]
        return [*steps, self.purpose] if self.purpose else steps


def merge(set_up: Sequence[Gotcha], files: Files, now: float) -> Recipe:
    lessons = _current(set_up, files, now)
    by_place: dict[str, Entry] = {}
    marks: dict[str, str] = {}  # of each step, that of the entry which stands for it
    fixes = [(lesson, step, True) for lesson in lessons for step in steps_of(lesson)]
    for lesson, step, is_a_fix in (*fixes, *((each, step, False) for each in lessons for step in each.groundwork)):
        mark = mark_of(step)
        entry = by_place.setdefault(_place_of(step) or mark, Entry(step, mark))
        marks[mark] = entry.mark
        if step == entry.step:
            entry.sources.append(lesson)
        if is_a_fix and lesson not in entry.prevents and step in lesson.steps:
            entry.prevents.append(lesson)
    every = list(by_place.values())
    environments = {folder for lesson in lessons for step in _all_steps(lesson) if (folder := environment_of(step))}
    wanted = [entry for entry in every if not _is_superfluous(entry, every, environments, files)]
    entries = {entry.mark: entry for entry in sorted(wanted, key=lambda entry: entry.sources[0].created_at)}
    order = ordered(
        {mark: entry.step for mark, entry in entries.items()},
        ([marks[mark_of(step)] for step in steps_of(lesson)] for lesson in lessons),
        ([marks.get(mark, "") for mark in lesson.order] for lesson in lessons),
    )
    return _without_side_builds(_with_purpose([entries[mark] for mark in order], lessons))


def _all_steps(lesson: Gotcha) -> tuple[Step, ...]:
    return (*lesson.groundwork, *lesson.steps)


def _current(set_up: Sequence[Gotcha], files: Files, now: float) -> list[Gotcha]:
    """Best first, and one for each failure: the others have been superseded."""
    usable = [lesson for lesson in set_up if stands(lesson, now)]
    products = [path for lesson in usable for step in _all_steps(lesson) for path in products_of(step)]
    usable = [lesson for lesson in usable if not _is_stale(lesson, products, files)]
    usable.sort(key=lambda lesson: (lesson.pinned, not fell_short_last_time(lesson), lesson.rank), reverse=True)
    best: dict[tuple[str, ...], Gotcha] = {}
    for lesson in usable:
        # Each package of a monorepo has its own set-up.
        folders = sorted({step.cwd for step in lesson.steps if isinstance(step, RunStep)} - {"."})
        goal = lesson.goal if lesson.vague else ""
        # An activation only brings within reach what another fix for the same failure installed.
        kind = "activation" if all(map(environment_of, lesson.steps)) else ""
        best.setdefault((lesson.fingerprint, goal, kind, *folders), lesson)
    return list(best.values())


def _is_stale(lesson: Gotcha, products: Sequence[str], files: Files) -> bool:
    """Whether a file that it reads is gone, and no step can be expected to bring it back."""
    may_be_made = any(map(_makes_unknown_files, lesson.groundwork))
    for step in lesson.steps:
        # Without its activation, an install would go to the wrong place: the recipe had better stop there.
        if isinstance(step, RunStep) and not may_be_made and not environment_of(step):
            absent = [path for path in (*step.needs, *paths_made_executable(step)) if not files.exists(path)]
            if not all(any(is_within(path, product) for product in products) for path in absent):
                return True
        may_be_made = may_be_made or _makes_unknown_files(step)
    return False


def _makes_unknown_files(step: Step) -> bool:
    return isinstance(step, RunStep) and not step.leaves and main_call(step).effect in (Effect.SETUP, Effect.UNKNOWN)


def _place_of(step: Step) -> str | None:
    """Equal for steps of which a checkout needs only one, as `npm install` and `npm ci` are."""
    if isinstance(step, VariableStep):
        return None if step.extends else f"variable {step.name}"
    if not isinstance(step, RunStep):
        return None
    if folder := environment_of(step):
        return f"environment in {posixpath.dirname(folder)}"
    call = main_call(step)
    footprint = footprint_of(call)
    if footprint.packages:
        return None
    if footprint.installs_declared:
        inputs = [*paths_needed(step), *arguments_of(call).targets[1:], *arguments_of(call).selectors]
        return f"install {call.tool} {step.cwd} {sorted(inputs)}" if paths_made(step) else None
    return f"make {call.tool} {made}" if (made := paths_made(step)) and not call.outputs else None


def _is_superfluous(entry: Entry, entries: Sequence[Entry], environments: set[str], files: Files) -> bool:
    step, steps = entry.step, [each.step for each in entries]
    products = [path for each in steps for path in products_of(each)]
    if isinstance(step, PatchStep):  # An edit to a file that comes with the clone gets committed.
        return step.change == "edit" and not filekinds.is_dotenv(step.path) and step.path not in products
    if not isinstance(step, RunStep):
        return False
    if not environments.difference(map(environment_of, steps)).isdisjoint(products_of(step)):
        return True  # It makes an environment in place of which another is used.
    if any(_makes_more_folders(other, step) for other in steps):
        return True
    if not entry.prevents and any(_is_gone(path, step, products, files) for path in step.needs):
        return True
    packages = footprint_of(main_call(step)).packages
    declared = _declared_for(step, steps, files) if packages else ""
    return bool(packages) and all(names_package(declared, package) for package in packages)


def _makes_more_folders(other: Step, step: RunStep) -> bool:
    if not isinstance(other, RunStep) or (main_call(other).tool, main_call(step).tool) != ("mkdir", "mkdir"):
        return False
    return set() < set(paths_made(step)) < set(paths_made(other))


def _is_gone(path: str, step: RunStep, products: Sequence[str], files: Files) -> bool:
    """A script in the root, as `configure` is, may be generated."""
    if environment_of(step) or files.exists(path) or any(is_within(path, product) for product in products):
        return False
    return main_call(step).effect in (Effect.INSTALL, Effect.FILES, Effect.SHELL)


def _declared_for(install: RunStep, steps: Sequence[Step], files: Files) -> str:
    """The manifests from which other steps install with the same tool, in the same place."""
    texts = []
    for step in (step for step in steps if isinstance(step, RunStep) and step.cwd == install.cwd):
        call = main_call(step)
        if call.tool == main_call(install).tool and footprint_of(call).installs_declared:
            texts += [files.text(path) or "" for path in paths_needed(step)]
    return "\n".join(line for text in texts for line in text.splitlines() if _declares(line))


def _declares(line: str) -> bool:
    """Not a comment, nor a task that merely calls the package: a version or the line's end follows a dependency."""
    text = line.strip()
    return not text.startswith(("#", "//")) and (len(text.split()) == 1 or any(map(str.isdigit, text)))


def _without_side_builds(recipe: Recipe) -> Recipe:
    """A program that was compiled by hand is groundwork only if a step or the purpose uses it."""
    used = {path for step in recipe.steps_and_purpose() for path in inputs_of(step)}

    def is_a_side_build(step: Step) -> bool:
        return isinstance(step, RunStep) and names_its_output(step) and used.isdisjoint(products_of(step))

    entries = [entry for entry in recipe.entries if entry.prevents or not is_a_side_build(entry.step)]
    return replace(recipe, entries=entries)


def _with_purpose(entries: list[Entry], lessons: Sequence[Gotcha]) -> Recipe:
    """A test shows more than a build does, and a later command more than an earlier one."""
    marks, found = {entry.mark for entry in entries}, []
    for lesson in lessons:
        step = lesson.purpose or mended_command(lesson)
        if step and mark_of(step) not in marks and not is_upkeep(step):
            found.append((main_call(step).effect is Effect.CHECK, len(lesson.order), lesson.created_at, step, lesson))
    if not entries or not found:
        return Recipe(entries)
    *_, step, lesson = max(found, key=lambda candidate: candidate[:3])
    return Recipe(entries, step, lesson)
