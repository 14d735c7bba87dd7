"""Where a line stands in its output. The same words count for less when the run outlived them."""

from bisect import bisect_right
from functools import cached_property
from itertools import islice

from agentlearnd.core.diagnosis.family import DECISIVE, FAILED_TEST, HARMLESS, LAST_WORDS, STATEMENT
from agentlearnd.core.diagnosis.harmless import Harmless
from agentlearnd.core.diagnosis.lines import Kind, Line, Output
from agentlearnd.core.diagnosis.wording import JUDGED_CHARS, Trait, has_subject, traits
from agentlearnd.core.text.scanning import regex

COMPILER_ERROR = r"[^\s:]\.\w+(?::\d+(?::\d+)?:|\(\d+,\d+\):|:\d+:\d+ -) (?:fatal )?[Ee]rror\b"
# How test runners head the report of a test that failed.
FAILED_TEST_HEADING = (
    r"[ \t]*(?:--- FAIL: |not ok \d+[^#\n]*$|FAIL:? +\d*[^\s\d]|\[ +FAILED +\] |\d+\) [^\n]*(?:::|#|[Tt]est|should)"
    r"|[^\n]* failed on line \d+$|_{3,} [Tt]est"
    r"|---- \S+ stdout|Failures: *$|Failure/Error: |Test Failed: )"
    r"|[^\n]*(?:[a-z\d)\]] +(?:FAIL|FAILED|\*\*\* FAILED \*\*\*) *$|<<< (?:FAILURE|ERROR)!)"
)

_MAX_HEADINGS = 12
_REPORT_ABOVE = 10
_REPORT_BELOW = 40
_OPENING_LINES = 4
_FAR_LINES = 100
_OUTLIVED_BY = 30  # ordinary lines: a stack, a list of findings or more errors do not count
_ORDINARY = r"(?!\[(?i:err|warn)|npm ERR|E |[^\s:]+:(?:\d+:| \())\S"
# Scores on the scale in `family`. All but the first are upper bounds.
_REPORTED = 3.0
_OUTLIVED_ERROR = 3.4
_OUTLIVED_COMPLAINT = 2.3
_OUTLIVED_REMARK = 1.9
_PASSING_TEST = r"\s*(?:--- PASS|ok\s|PASS|=== RUN)"


class Standing:
    def __init__(self, output: Output, harmless: Harmless) -> None:
        self._output, self._harmless = output, harmless
        found = islice(output.lines_with(f"^(?:{FAILED_TEST_HEADING})"), _MAX_HEADINGS)
        self._headings = [
            number for number in found if not regex(r"(?i).*\b(?:task|build)\b").match(output.raw[number])
        ]

    def first_report(self) -> list[int]:
        """The lines that open the first failed test's report, with or without a word of failure."""
        return [
            number
            for heading in self._headings[:1]
            for number in range(heading, min(heading + _OPENING_LINES, len(self._output)))
        ]

    def weigh(self, line: Line, score: float) -> float:
        """Returns the line's score in its place, given the `score` of its words alone."""
        if score > HARMLESS and line in self._harmless:
            return HARMLESS
        if line.number in self._headings and LAST_WORDS <= score < FAILED_TEST:
            return FAILED_TEST
        if self._opens_a_report(line) and score > LAST_WORDS:
            return max(score, _REPORTED)
        if score <= STATEMENT or score >= DECISIVE or regex(COMPILER_ERROR).search(line.text, 0, JUDGED_CHARS):
            return score
        if self._headings:
            return score if self._is_in_a_report(line) else _capped(score, self._bystanders_cap(line))
        return _capped(score, _outlived_cap(line)) if self.is_outlived(line) else score

    def is_outlived(self, line: Line) -> bool:
        if len(self._output) - line.number <= _OUTLIVED_BY:
            return False
        return len(self._ordinary) - bisect_right(self._ordinary, line.number) > _OUTLIVED_BY

    @cached_property
    def _ordinary(self) -> list[int]:
        is_ordinary = regex(_ORDINARY).match
        return [number for number, raw in enumerate(self._output.raw) if is_ordinary(raw)]

    def _opens_a_report(self, line: Line) -> bool:
        is_near = any(0 < line.number - heading < _OPENING_LINES for heading in self._headings)
        complains = not traits(line.text).isdisjoint((Trait.ASSERTION, Trait.FAULT, Trait.HINT))
        return is_near and line.kind is Kind.PROSE and complains

    def _bystanders_cap(self, line: Line) -> float:
        """Outside a failed test's report, only an expectation or a plain root cause says more than the test's name."""
        has = traits(line.text)
        if Trait.ASSERTION in has and _is_located(line):
            return DECISIVE
        is_root = Trait.ROOT in has and not line.is_logged and has_subject(line.text)
        is_far = all(abs(line.number - heading) > _FAR_LINES for heading in self._headings)  # such as the set-up
        return FAILED_TEST + 0.1 if is_root and not is_far else FAILED_TEST - 0.1

    def _indents_its_report(self, heading: int) -> bool:
        return any(regex(r"\s+\S+\.\w+:\d+: ").match(raw) for raw in self._output.raw[heading + 1 : heading + 2])

    def _is_in_a_report(self, line: Line) -> bool:
        """Near a failed test's heading, with no passing test between the two."""
        for heading in self._headings:
            if self._indents_its_report(heading) and line.raw[:1].strip() and line.number != heading:
                continue
            if -_REPORT_ABOVE <= line.number - heading <= _REPORT_BELOW:
                between = self._output.raw[min(heading, line.number) + 1 : max(heading, line.number)]
                if not any(regex(_PASSING_TEST).match(raw) for raw in between):
                    return True
        return False


def _outlived_cap(line: Line) -> float:
    has = traits(line.text)
    if line.level in ("error", "fatal") or Trait.LABEL in has or _is_located(line):
        return _OUTLIVED_ERROR
    is_attributed = regex(r"[\w./-]+: ").match(line.text) is not None
    return _OUTLIVED_COMPLAINT if is_attributed or Trait.ROOT in has else _OUTLIVED_REMARK


def _capped(score: float, cap: float) -> float:
    """Those that are capped keep their order."""
    return min(score, cap - 0.07 + score / 100)


def _is_located(line: Line) -> bool:
    return line.kind is Kind.PROSE and regex(r"\S+\.\w+ ?[:(]\d+[:,]").match(line.text) is not None
