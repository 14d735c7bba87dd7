"""Scores one line by its own words and those next to it."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from agentlearnd.core.diagnosis.families import FAMILIES
from agentlearnd.core.diagnosis.family import (
    BARE_FAILURE,
    CERTAIN,
    FAILED_TEST,
    LAST_WORDS,
    NOISE,
    STATEMENT,
    SUMMARY,
    Rule,
)
from agentlearnd.core.diagnosis.identity import bare, formatters_complaint, without_advice
from agentlearnd.core.diagnosis.joining import LISTS_FAILED_TESTS, is_open, joined
from agentlearnd.core.diagnosis.lines import Kind, Line, Output
from agentlearnd.core.diagnosis.standing import FAILED_TEST_HEADING
from agentlearnd.core.diagnosis.wording import (
    JUDGED_CHARS,
    Trait,
    has_subject,
    is_generic,
    only_fails,
    particular_words,
    traits,
)
from agentlearnd.core.text.scanning import regex

_T = TypeVar("_T")

FAR_FROM_END = 15
_HUNK_LINES = 100
STRICT_WARNING = 4.0

_RULES = tuple(rule for family in FAMILIES for rule in family.rules)
_ANY_RULE = "|".join(f"(?P<r{index}>{rule.pattern})" for index, rule in enumerate(_RULES))
_TEST_RESULT = r"(?:--- )?FAIL(?:ED)?\b:? +(?!\d+$)\S+(?: \S+)?$|not ok\b|Failed test\b(?!:)|\d+\) \S|\[ +FAILED +\]"
_SENTENCE = r"(?:\S+: )?(?!\w+(?:ing|ed) )[A-Za-z][\w']*,? [A-Za-z]\S* [^\s-]"
_COUNTS_WHAT_FOLLOWS = r"There (?:was|were) \d+ (?:failure|error)s?:$"
LESSER_CODE = r"\b(?:W\d{3,4}|[CR]0\d{3})\b"  # A linter's codes begin with their level.
_LISTED_ERROR = r"\S+:\d+:\d+: [EF]\d"
_COMPARED_VALUE = r"(?i)(?:expected|got|actual|received):"
_BASE_EXCEPTION = r"\w\.(?:Runtime)?(?:Exception|Error)((?:: .*)?)$"
_STATES = r" (?:is|are|was|were|has|have|does|first)\b"
_ORIGIN = r"[\w./+-]+(?: \(\w+\)|\[\d+\])?: \S"
_LOCATED = r"(?:\S+: )?[^\s:]+(?::\d+(?::\d+)?: |\(\d+,\d+\):|:\d+:\d+ |(?::\d+){2,4}:(?=[A-Z]))|.* at \S+ line \d+[.,]"


@dataclass(frozen=True, slots=True)
class Candidate:
    line: Line
    score: float
    rule: Rule | None = None


def isolated(refinement: Callable[[Output, Line], _T], output: Output, line: Line) -> _T | None:
    """A family's rule that crashes costs only its own refinement."""
    try:
        return refinement(output, line)
    except Exception:
        return None


def scored_alone(output: Output, line: Line) -> Candidate:
    if matched := regex(_ANY_RULE).match(line.text, 0, JUDGED_CHARS):
        rule = _RULES[int((matched.lastgroup or "")[1:])]
        score = isolated(rule.score, output, line) if callable(rule.score) else rule.score
        if score is not None:
            return Candidate(line, score, rule)
    return Candidate(line, _general_score(output, line))


def _general_score(output: Output, line: Line) -> float:
    is_marked = line.level in ("error", "fatal")
    if line.kind in (Kind.BLANK, Kind.TRACE, Kind.ECHO):
        return NOISE
    if not is_marked and (is_underlined(output, line) or _is_in_a_diff(output, line)):
        return NOISE
    if line.kind is Kind.PROSE and formatters_complaint(line.text):
        return CERTAIN
    if line.kind is Kind.ADVICE:
        return 2.0 if is_marked else 1.35 if line.text.lower().startswith("usage:") else 0.3
    has = traits(line.text)
    if not is_marked and Trait.LABEL not in has and _is_listed_as_a_warning(output, line):
        return 0.4
    if line.level == "info" and _is_test_result(line, line.text):
        return FAILED_TEST
    if line.kind is Kind.WARNING or line.level == "info":
        if Trait.ROOT in has and Trait.SURVIVED not in has and _only_failure_follows(output, line):
            return 3.5  # the run ended on it, whatever it was called
        if (
            line.number == len(output) - 1
            and line.kind is Kind.WARNING
            and (regex(_SENTENCE).match(bare(line.text)) or regex(_LOCATED).match(line.text))
        ):
            # With no error to be seen, the warning that it ended on is the complaint.
            return STATEMENT - 0.1 if Trait.FAULT in has else LAST_WORDS
        return 1.25 + line.number / len(output) / 100 if Trait.FAULT in has else 0.4
    is_heading = (has or is_marked) and is_open(line) and not regex(_COUNTS_WHAT_FOLLOWS).match(line.text)
    text = (joined(output, line) if is_heading else line.text)[:JUDGED_CHARS]
    has, said = traits(text), without_advice(bare(text))
    if _is_test_result(line, text):
        return FAILED_TEST
    if regex(_COMPARED_VALUE).match(text):
        return STATEMENT
    if Trait.SUMMARY in has and Trait.ROOT not in has:
        return SUMMARY + is_marked / 10
    if is_generic(said):
        return 2.0 if Trait.FAULT in has else 1.95 if Trait.HINT in has else SUMMARY + 0.2 if has or is_marked else 0.2
    if _is_an_empty_exception(text):
        return BARE_FAILURE
    is_labelled = is_marked or Trait.LABEL in has
    score = _wording_score(text, said, is_labelled=is_labelled)
    if not score:
        form = 0.5 if not regex(_SENTENCE).match(text) else STATEMENT if regex(_STATES).search(text) else LAST_WORDS
        if form == STATEMENT and _went_on(output, line):
            form = LAST_WORDS + 0.1
        return form + line.number / len(output) / 1000
    if is_heading and Trait.FAULT not in has:  # What it leads into may be no more than an excerpt.
        score = min(score, STRICT_WARNING if Trait.SUMMARY in traits(line.text) else CERTAIN - 0.1)
    if regex(LESSER_CODE).search(text, 0, 200):
        score -= 0.3
    if line.level == "fatal" and line.is_logged:
        return score + 0.5
    is_listed = regex(_LISTED_ERROR).match(text) is not None  # A linter goes on after every finding.
    if (line.is_logged or not (is_labelled or is_listed)) and _went_on(output, line):
        score -= 1.1
    return max(score - 2.5 * (Trait.SURVIVED in has), 0.4)


def is_underlined(output: Output, line: Line) -> bool:
    """Whether it is source, with only a caret on the next line."""
    below = output.raw[line.number + 1 : line.number + 2]
    has_caret = any(regex(r"\s*\^[\^~]*$").match(raw) for raw in below)
    return has_caret and not regex(_LOCATED).match(line.text) and not regex(_ORIGIN).match(line.text)


def _is_in_a_diff(output: Output, line: Line) -> bool:
    if not line.raw.startswith(("-", " ")):
        return False
    above = reversed(output.raw[max(line.number - _HUNK_LINES, 0) : line.number])
    return next((raw for raw in above if not raw.startswith(("-", "+", " "))), "").startswith(("@@ -", "Diff in "))


def _is_listed_as_a_warning(output: Output, line: Line) -> bool:
    """Whether it is among findings without a level, which the line under them points to as a warning."""
    below = islice(output.raw, line.number, line.number + _HUNK_LINES)
    closing = next((raw for raw in below if not regex(r"\S+:\d+: ").match(raw)), "")
    return closing != line.raw and regex(r"(?i)\^+ warning").match(closing) is not None


def _is_an_empty_exception(text: str) -> bool:
    """A base class names no fault, so without a message it only passes one on."""
    found = regex(_BASE_EXCEPTION).search(text)
    return found is not None and is_generic(found[1]) and Trait.FAULT not in traits(found[1])


def _is_test_result(line: Line, text: str) -> bool:
    has = traits(text)
    if regex(_TEST_RESULT).match(text) or (not has and regex(r"\s*[✖✗✘❌⨯]").match(line.raw)):
        return True
    if text != line.text and regex(LISTS_FAILED_TESTS).match(line.text):  # The first of them was joined to it.
        return True
    is_heading = regex(FAILED_TEST_HEADING).match(text) and not regex(r"(?i)\b(?:task|build)\b").search(text)
    return bool(is_heading) and text.endswith(("FAIL", "FAILED", "***"))


def _wording_score(text: str, said: str, *, is_labelled: bool) -> float:
    has = traits(said)
    if only_fails(said) and not regex(_LOCATED).match(text):
        return (STATEMENT if len(particular_words(said)) > 2 else BARE_FAILURE) + is_labelled / 100
    score = 4.0 * is_labelled + 1.5 * (Trait.ROOT in has)
    says_only_what_failed = False
    if Trait.FAULT in has or Trait.ASSERTION in has or Trait.CODE in has:
        score += 2
    elif Trait.FAILURE in traits(said.rpartition(": ")[2]):
        says_only_what_failed = True
        score += -1 if is_labelled else 1.2
    elif has:
        score += 1 if is_labelled else STATEMENT
    if regex(_LOCATED).match(text):
        score += 2.5
    elif score and not is_labelled and regex(_ORIGIN).match(text):
        score += 2
    return score and min(score + 1.5 * has_subject(said), 4.5 if says_only_what_failed else CERTAIN)


def _went_on(output: Output, line: Line) -> bool:
    """A complaint that ordinary output follows was probably not the end of the run."""
    if len(output) - line.number > FAR_FROM_END:
        return True
    if any(Trait.FAILURE in traits(below.text) and below.kind is Kind.PROSE for below in output.after(line, 1)):
        return False  # The program gave up at once, whatever a wrapper did next.
    ordinary = (
        below.kind is Kind.PROSE and not below.indent and below.level in ("", "info") and not traits(below.text)
        for below in output.after(line, 4)
    )
    return sum(ordinary) >= 2


def _only_failure_follows(output: Output, line: Line) -> bool:
    if len(output) - line.number > FAR_FROM_END // 2:
        return False
    said = [traits(below.text) for below in output.after(line, FAR_FROM_END) if below.kind is Kind.PROSE]
    return all(Trait.FAULT not in has and not has.isdisjoint((Trait.FAILURE, Trait.SUMMARY)) for has in said[:2])
