"""The values in a fix that belong to one failure: finding them, and filling them from the next.

A value that is filled in comes from a program's output, so it is quoted, and `fix` asks for a typed yes.
"""

import posixpath
import re
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from agentlearnd.core.commands import Call, parse_line
from agentlearnd.core.commands.arguments import is_path
from agentlearnd.core.diagnosis.cause import Cause, Thing
from agentlearnd.core.fixes.rendering import render_step
from agentlearnd.core.fixes.shell_text import open_quote
from agentlearnd.core.fixes.steps import ROOT, NoteStep, RerunStep, RunStep, Step
from agentlearnd.core.gotchas.gotcha import Gotcha, Slot
from agentlearnd.core.redaction import REDACTED
from agentlearnd.core.tools import Role, has_role

MAX_VALUE_CHARS = 200
# The parts of a subject that a step may use, the largest first.
_PARTS: dict[str, Callable[[str], str]] = {
    "whole": lambda subject: subject,
    "path": posixpath.normpath,
    "folder": lambda subject: posixpath.dirname(posixpath.normpath(subject)),
    "name": posixpath.basename,
    "stem": lambda subject: posixpath.splitext(posixpath.basename(subject))[0],
    "last": lambda subject: subject.rpartition(".")[2] if "/" not in subject else "",
    "first": lambda subject: re.split(r"[./]", subject)[0],
}
# A process, pull request, container or commit.
_IDENTIFIER = re.compile(r"\d{2,}|(?=\D*\d)[0-9a-f]{7,64}")
_PLAIN = re.compile(r"[\w@%+=:,./-]+", re.ASCII)
_OUTPUT_WORD = re.compile(r"[^\s'\"`(),:;\[\]]+")


def find_slots(steps: Sequence[Step], cause: Cause, failed: Call, branch: str) -> tuple[Slot, ...]:
    """`branch` is the one that was checked out, or ""."""
    slots: dict[str, Slot] = {}
    for step in steps:
        for call, word in _operands(step):
            slot = _from_subject(word, cause) or _from_elsewhere(word, call, cause, branch)
            if slot is None and isinstance(step, RunStep) and _is_an_input(word, failed, cause):
                slot = Slot(word, "line")
            if slot:
                slots.setdefault(slot.value, slot)
    return tuple(slots.values())


def new_values(gotcha: Gotcha, cause: Cause, failed: Call | None, branch: str) -> dict[str, str] | None:
    """Each slot's value for this failure, by its old one. Returns None if one of them cannot be told."""
    values = {slot.value: _value_now(slot, gotcha, cause, failed, branch) for slot in gotcha.slots}
    if not all(value == old or _is_usable(value) for old, value in values.items()):
        return None
    return {old: value for old, value in values.items() if value != old}


def filled(steps: Sequence[Step], values: Mapping[str, str]) -> tuple[Step, ...] | None:
    """Returns None if a value would need quotes where it stands in quotes already."""
    try:
        return _rewritten(steps, values, _quoted)
    except ValueError:
        return None


def with_blanks(steps: Sequence[Step], names: Mapping[str, str]) -> tuple[Step, ...]:
    """For reading and comparing, never for running: each value gives way to its name in angle brackets."""
    return _rewritten(steps, names, lambda name, _before: f"<{name}>")


def general_steps(gotcha: Gotcha) -> tuple[Step, ...]:
    """Its steps away from any failure: a pattern's slots, and a fix's branch or number, are blanks in advice."""
    names = {slot.value: _name_of(slot, gotcha) for slot in gotcha.slots}
    if gotcha.kind == "fix":
        passing = [slot for slot in gotcha.slots if slot.source in ("branch", "output")]
        names = {slot.value: names[slot.value] for slot in passing if not _is_named_by(slot, gotcha.error)}
    pairs = zip(gotcha.steps, with_blanks(gotcha.steps, names), strict=True)
    return tuple(step if step == blank else NoteStep(text=render_step(blank)) for step, blank in pairs)


def _is_named_by(slot: Slot, error: str) -> bool:
    """Then it is part of what identifies the failure. A number is not, since fingerprints leave many of them out."""
    return not _IDENTIFIER.fullmatch(slot.value) and _occurrences(slot.value).search(error) is not None


def _name_of(slot: Slot, gotcha: Gotcha) -> str:
    if slot.source in ("subject", "suggestion") and gotcha.thing is not Thing.OTHER:
        return gotcha.thing.value
    return slot.source if slot.source in ("branch", "path") else "name"


def _operands(step: Step) -> Iterator[tuple[Call, str]]:
    if isinstance(step, RunStep | RerunStep):
        for call in parse_line(step.command).calls:
            for word in (*call.words, *call.inputs, *call.outputs):
                if "=" in word or not word.startswith("-"):
                    yield call, word.rpartition("=")[2]


def _occurrences(*values: str) -> re.Pattern[str]:
    choices = "|".join(map(re.escape, sorted(values, key=len, reverse=True)))
    return re.compile(rf"(?<![^\W_])(?:{choices})(?![^\W_])")


def _from_subject(word: str, cause: Cause) -> Slot | None:
    for key, part in _PARTS.items():
        value = part(cause.subject) if cause.subject else ""
        if len(value) > 1 and _occurrences(value).search(word):
            if before := _word_before(word, cause.suggested):
                return Slot(word, "suggestion", before)
            return Slot(value, "subject", key)
    return None


def _from_elsewhere(word: str, call: Call, cause: Cause, branch: str) -> Slot | None:
    if not word:
        return None
    is_a_ref = has_role(call.tool, Role.VERSION_CONTROL) and call.subcommand != "config" and word != call.subcommand
    if is_a_ref and branch and branch in (word, word.partition("/")[2], word.partition(":")[2]):
        return Slot(branch, "branch")
    if cause.paths and posixpath.normpath(word) == posixpath.normpath(cause.paths[0]):
        return Slot(word, "path")
    is_printed_name = _IDENTIFIER.fullmatch(word) or (is_a_ref and word == call.words[-1])
    if is_printed_name and (before := _word_before(word, cause.evidence.splitlines())):
        return Slot(word, "output", before)
    return None


def _is_an_input(word: str, failed: Call, cause: Cause) -> bool:
    is_named = (is_path(word) and word != ".") or _IDENTIFIER.fullmatch(word)
    return bool(is_named) and word in failed.words and word not in cause.error


def _word_before(word: str, lines: Sequence[str]) -> str:
    for line in lines:
        words = _OUTPUT_WORD.findall(line)
        if word in words[1:]:
            return str(words[words.index(word, 1) - 1])
    return ""


def _word_after(word: str, lines: Sequence[str]) -> str:
    for line in lines:
        words = _OUTPUT_WORD.findall(line)
        if word in words[:-1]:
            return str(words[words.index(word) + 1])
    return ""


def _value_now(slot: Slot, gotcha: Gotcha, cause: Cause, failed: Call | None, branch: str) -> str:
    """Returns "" if it cannot be told."""
    if slot.source == "subject":
        return _PARTS.get(slot.key, str)(cause.subject or gotcha.subject)
    if slot.source == "suggestion":
        is_same_failure = cause.subject == gotcha.subject
        return slot.value if is_same_failure else _word_after(slot.key, cause.suggested)
    if _is_named_by(slot, gotcha.error) and _is_named_by(slot, cause.error):
        return slot.value
    if slot.source == "branch":
        return branch
    if slot.source == "line":
        return _operand_now(slot.value, parse_line(gotcha.command).main, failed)
    if slot.source == "output":
        return _word_after(slot.key, cause.evidence.splitlines())
    names_it_again = any(path.endswith(posixpath.basename(slot.value)) for path in cause.paths)
    return slot.value if names_it_again else next(iter(cause.paths), "")


def _operand_now(value: str, was: Call, now: Call | None) -> str:
    """The operand in its place, where the same command was given another. Any other command may mean the same file."""
    if now is not None and value in now.words:
        return value
    if now is not None and (now.tool, now.script, len(now.words)) == (was.tool, was.script, len(was.words)):
        differences = [(old, new) for old, new in zip(was.words, now.words, strict=True) if old != new]
        if len(differences) == 1 and differences[0][0] == value:
            return differences[0][1]
    return value if is_path(value) else ""


def _is_usable(value: str) -> bool:
    """A value that begins with a dash would be read as an option."""
    if not 0 < len(value) <= MAX_VALUE_CHARS or not value.isprintable():
        return False
    return not value.startswith(("-", "+", "=")) and ROOT not in value and REDACTED not in value


def _quoted(value: str, before: str) -> str:
    if _PLAIN.fullmatch(value):
        return value
    if open_quote(before, "") or "\\" in value:  # fish reads a backslash even in single quotes
        raise ValueError(value)
    return shlex.quote(value)


def _rewritten(steps: Sequence[Step], values: Mapping[str, str], spell: Callable[[str, str], str]) -> tuple[Step, ...]:
    if not values:
        return tuple(steps)
    pattern = _occurrences(*values)

    def in_command(command: str) -> str:
        def replacement(found: re.Match[str]) -> str:
            is_the_program = not command[: found.start()].strip()
            return found[0] if is_the_program else spell(values[found[0]], command[: found.start()])

        return pattern.sub(replacement, command)

    def in_words(words: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(pattern.sub(lambda found: values[found[0]], word) for word in words)

    def in_step(step: Step) -> Step:
        if isinstance(step, RunStep):
            needs, leaves = in_words(step.needs), in_words(step.leaves)
            return replace(step, command=in_command(step.command), needs=needs, leaves=leaves)
        if isinstance(step, RerunStep):
            return replace(step, command=in_command(step.command), added=in_words(step.added))
        return step

    return tuple(map(in_step, steps))
