"""Patterns: fixes that differ only in the name that their error gave.

A pattern keeps the steps of one example, whose slots say where that name stands.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from agentlearnd.core.commands import Effect, parse_line
from agentlearnd.core.commands.arguments import is_path
from agentlearnd.core.commands.footprint import footprint_of
from agentlearnd.core.diagnosis.cause import Thing
from agentlearnd.core.fixes.paths import paths_made, paths_made_executable
from agentlearnd.core.fixes.rendering import render_step
from agentlearnd.core.fixes.slots import with_blanks
from agentlearnd.core.fixes.steps import RerunStep, RunStep, Step
from agentlearnd.core.gotchas.gotcha import MAX_SESSIONS_KEPT, Gotcha
from agentlearnd.core.gotchas.keys import example_key, pattern_key
from agentlearnd.core.guesses.drawing import examples_of, may_teach
from agentlearnd.core.guesses.package_names import names_a_package
from agentlearnd.core.hints.fitting import fit
from agentlearnd.core.hints.occasion import Known, Occasion, Offer
from agentlearnd.core.project import digest

_EXECUTABLE_STARTS = (b"#!", b"\x7fELF")


def guess(occasion: Occasion, known: Known) -> Iterator[Offer]:
    if shape := occasion.cause.shape:
        stored = known.with_key(pattern_key(shape))
        drawn = patterns_among(known.with_key(example_key(shape)), occasion.project, occasion.now)
        new = [pattern for pattern in drawn if all(pattern.id != other.id for other in stored)]
        yield from filter(None, (applied(pattern, occasion) for pattern in (*stored, *new)))


def patterns_among(examples: Sequence[Gotcha], project: str, now: float) -> list[Gotcha]:
    """Those that fixes for errors of one shape bear out. Only examples since the last contrary one count."""
    groups: dict[str, list[Gotcha]] = defaultdict(list)
    for example in sorted(examples, key=lambda example: example.confirmed_at):
        template = template_of(example)
        for other in [key for key, group in groups.items() if key != template and is_contrary(example, group[0])]:
            del groups[other]
        if template and may_teach(example, now):
            groups[template].append(example)
    return [
        _pattern(group[::-1], project, template)
        for template, group in groups.items()
        if len({example.subject for example in group}) > 1 or _is_plain_from_one(group[0])
    ]


def template_of(gotcha: Gotcha) -> str:
    """Its fix with a blank for the error's subject, or "" if the fix is not made of commands that name it."""
    names = {slot.value: "name" for slot in gotcha.slots if slot.source in ("subject", "suggestion")}
    if not names or not all(isinstance(step, RunStep | RerunStep) for step in gotcha.steps):
        return ""
    return "\n".join(map(render_step, with_blanks(gotcha.steps, names)))


def is_contrary(example: Gotcha, pattern: Gotcha) -> bool:
    """Whether the same command was needed with another name than the error gave, as `pyyaml` is for `yaml`."""
    if _commands(example.steps) != _commands(pattern.steps):
        return False
    calls = [parse_line(step.command).main for step in example.steps if isinstance(step, RunStep)]
    if any(footprint_of(call).installs_declared for call in calls):
        return False
    is_exact = [slot for slot in example.slots if slot.source in ("subject", "suggestion")]
    return not is_exact or _operand_count(example.steps) == _operand_count(pattern.steps)


def applied(pattern: Gotcha, occasion: Occasion) -> Offer | None:
    """Returns None for a look-alike, for which the filled-in step would be wrong."""
    cause = occasion.cause
    if (cause.fault, cause.thing) != (pattern.fault, pattern.thing) or cause.subject == "":
        return None
    if cause.thing is Thing.FILE and occasion.goal:  # Its path is spelled from where the command ran.
        pattern_here = replace(pattern, steps=_moved(pattern, occasion.goal.inside))
    else:
        pattern_here = pattern
    offer = fit(pattern_here, occasion)
    if offer is None or offer.fit < 0 or not _is_like_the_examples(pattern, cause.subject):
        return None
    commands = [step for step in offer.steps if isinstance(step, RunStep)]
    if all(_suits(step, pattern, occasion) for step in commands):
        return replace(offer, gotcha=pattern, is_filled=True)
    return None


def _pattern(examples: list[Gotcha], project: str, template: str) -> Gotcha:
    """`examples` has the latest first."""
    latest = examples[0]
    sessions = dict.fromkeys(session for example in examples for session in example.sessions)
    foreign = next((example.origin for example in examples if example.origin not in ("learned", "manual")), None)
    return replace(
        latest,
        id=digest(project, "pattern", latest.shape, template, length=12),
        project=project,
        kind="pattern",
        origin=foreign or "learned",
        examples=examples_of(examples),
        attempts=(),
        groundwork=(),
        order=(),
        purpose=None,
        observations=(),
        occurrences=len(examples),
        sessions=tuple(sessions)[:MAX_SESSIONS_KEPT],
        hinted=0,
        worked=0,
        failed=0,
        ignored=0,
        pinned=False,
    )


def _is_plain_from_one(example: Gotcha) -> bool:
    """Whether the error spelled the command out, or the step can do no harm."""
    if any(slot.source == "suggestion" for slot in example.slots):
        return True
    return all(isinstance(step, RunStep) and _is_harmless(step) for step in example.steps)


def _is_harmless(step: RunStep) -> bool:
    for call in parse_line(step.command).calls:
        footprint = footprint_of(call)
        if call.effect is not Effect.FILES or footprint.destroys or footprint.removes or footprint.overwrites:
            return False
    return True


def _commands(steps: Sequence[Step]) -> list[tuple[str, str]]:
    calls = [parse_line(step.command).main for step in steps if isinstance(step, RunStep | RerunStep)]
    return [(call.script or call.tool, call.subcommand) for call in calls]


def _operand_count(steps: Sequence[Step]) -> int:
    return sum(len(parse_line(step.command).main.words) for step in steps if isinstance(step, RunStep | RerunStep))


def _moved(pattern: Gotcha, folder: str) -> tuple[Step, ...]:
    if not any(slot.key in ("whole", "path", "folder") for slot in pattern.slots):
        return pattern.steps
    beside_the_failure = [step for step in pattern.steps if isinstance(step, RunStep) and step.cwd == pattern.cwd]
    moved: dict[Step, Step] = {step: replace(step, cwd=folder, needs=(), leaves=()) for step in beside_the_failure}
    return tuple(moved.get(step, step) for step in pattern.steps)


def _is_like_the_examples(pattern: Gotcha, subject: str) -> bool:
    """The part of the subject that is not filled in must be the same, and a name must not turn into a path."""
    if (subject.startswith(("/", "~")), ".." in subject) != (pattern.subject.startswith(("/", "~")), False):
        return False
    for slot in pattern.slots:
        if slot.source == "subject" and slot.key in ("name", "stem"):
            before, _, after = pattern.subject.rpartition(slot.value)
            if not re.fullmatch(rf"{re.escape(before)}[^/]+{re.escape(after)}", subject):
                return False
    return True


def _suits(step: RunStep, pattern: Gotcha, occasion: Occasion) -> bool:
    files = occasion.files
    for path in paths_made_executable(step):
        if files.is_executable(path) or not _looks_like_a_program(path, pattern, occasion):
            return False
    for call in parse_line(step.command).calls:
        is_suggested = any(slot.source == "suggestion" for slot in pattern.slots)
        if footprint_of(call).packages and not is_suggested and not names_a_package(call.tool, occasion):
            return False
    return all(map(files.exists, _inputs(step, pattern, occasion)))


def _looks_like_a_program(path: str, pattern: Gotcha, occasion: Occasion) -> bool:
    ending = posixpath.splitext(path)[1]
    has_the_same_ending = bool(ending) and pattern.subject.endswith(ending) and occasion.files.exists(path)
    return has_the_same_ending or occasion.files.head(path).startswith(_EXECUTABLE_STARTS)


def _inputs(step: RunStep, pattern: Gotcha, occasion: Occasion) -> Iterator[str]:
    """The files that it reads by the new name: those in a folder that is there, which it does not make."""
    old_words = {word for old in pattern.steps if isinstance(old, RunStep) for word in old.command.split()}
    made, missing = paths_made(step), posixpath.basename(occasion.cause.subject)
    for call in parse_line(step.command).calls:
        for word in call.words:
            path = posixpath.normpath(posixpath.join(step.cwd, word.rpartition("=")[2]))
            is_new_file = word not in old_words and "/" in word and is_path(path) and "." in posixpath.basename(path)
            is_the_missing_one = occasion.cause.thing is Thing.FILE and posixpath.basename(path) == missing
            is_its_product = is_the_missing_one or path in made or path in step.leaves
            if is_new_file and not is_its_product and occasion.files.exists(posixpath.dirname(path)):
                yield path
