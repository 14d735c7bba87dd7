"""What a tool family may add to the general rules. Every part is optional, and none depends on the command."""

from collections.abc import Callable
from dataclasses import dataclass

from agentlearnd.core.diagnosis.lines import Line, Output

# The general ranker scores from 0 to CERTAIN; among equals the first line wins.
NOISE = 0.0
SUMMARY = 1.0  # says that something failed, not what
HARMLESS = 1.25  # good runs print it too; it is still named when nothing else is
LAST_WORDS = 1.3  # a last sentence with no word of failure in it
BARE_FAILURE = 1.5  # "deploy failed"
STATEMENT = 1.8  # "the schema is behind"; a line that plainly says what is wrong scores 2 or more
FAILED_TEST = 2.5
LIKELY = 5.0
CERTAIN = 6.0
DECISIVE = 7.0


@dataclass(frozen=True, slots=True)
class Rule:
    pattern: str  # matched at the start of a line's `text`; no named groups
    score: float | Callable[[Output, Line], float | None]  # None leaves the line to the general ranker
    message: Callable[[Output, Line], str] | None = None  # in place of the general joining of lines


@dataclass(frozen=True, slots=True, kw_only=True)
class Family:
    cues: tuple[str, ...] = ()  # RE2: finds lines for `rules` that have no word of failure in them
    rules: tuple[Rule, ...] = ()
    spellings: tuple[tuple[str, str], ...] = ()  # a pattern and its replacement, applied before fingerprinting
    test_names: tuple[
        str, ...
    ] = ()  # RE2, where `?` stands for any sign outside ASCII: a line that names a failing test, in its one group
    passed: tuple[str, ...] = ()  # RE2: a line that closes a good run
    failed: tuple[str, ...] = ()  # RE2: a line that closes a bad one


def alone(_output: Output, line: Line) -> str:
    """A rule's `message` when the line says it all."""
    return line.text
