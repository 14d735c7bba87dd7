"""Finds the words of a gotcha or a failure in other records, so that forgetting it leaves no copy."""

import re
from collections.abc import Iterable, Iterator

from agentlearnd.core.commands import parse_line
from agentlearnd.core.fixes.steps import ROOT, NoteStep, RerunStep, RunStep, Step, VariableStep
from agentlearnd.core.gotchas.gotcha import Gotcha

FORGOTTEN = "[forgotten]"
# Other records clip what they quote, to no less than this.
_COMPARED_CHARS = 100
_MIN_VALUE_CHARS = 8
_BARE_PROGRAM = re.compile(r"[\w+-]*")


class Mentions:
    def __init__(self, texts: Iterable[str]) -> None:
        patterns = [_pattern(text) for text in texts if text.strip()]
        self._search = re.compile("|".join(patterns) or "(?!)").search

    @classmethod
    def of_gotcha(cls, gotcha: Gotcha) -> "Mentions":
        return cls(_texts(gotcha.error, gotcha.command, (*gotcha.steps, *gotcha.attempts)))

    @classmethod
    def of_failure(cls, error: str, command: str) -> "Mentions":
        return cls(_texts(error, command, ()))

    def within(self, text: str) -> bool:
        return self._search(text) is not None

    def removed_from(self, value: object) -> object:
        """`value` is JSON. Each string in it that holds one goes whole."""
        if isinstance(value, dict):
            return {key: self.removed_from(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.removed_from(item) for item in value]
        return FORGOTTEN if isinstance(value, str) and self.within(value) else value


def _texts(error: str, failed_line: str, steps: Iterable[Step]) -> Iterator[str]:
    commands = [failed_line, parse_line(failed_line).main.text]
    for step in steps:
        if isinstance(step, RunStep | RerunStep):
            commands.append(step.command)
        elif isinstance(step, NoteStep):
            yield step.text
        elif isinstance(step, VariableStep) and step.value and len(step.value) >= _MIN_VALUE_CHARS:
            yield step.value
    # `make` alone tells nothing, and half of a project's history may hold it.
    yield from (command for command in commands if not _BARE_PROGRAM.fullmatch(command))
    yield error


def _pattern(text: str) -> str:
    """It matches with any spacing, and in any checkout."""
    text = " ".join(text.split())
    kept = text if len(text) <= _COMPARED_CHARS else text[:_COMPARED_CHARS].partition(ROOT)[0] or text
    words = r"\s+".join(map(re.escape, kept.split())).replace(re.escape(ROOT), "/.{0,200}?")
    ending = r"(?!\w)" if kept == text else ""
    return rf"(?<!\w){words}{ending}"
