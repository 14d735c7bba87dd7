"""Finds the lines that may report a failure, and scores them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any, TypeVar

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
from agentlearnd.core.diagnosis.harmless import Harmless
from agentlearnd.core.diagnosis.identity import bare, formatters_complaint, without_advice
from agentlearnd.core.diagnosis.joining import is_open, joined
from agentlearnd.core.diagnosis.lines import Kind, Line, Output
from agentlearnd.core.diagnosis.standing import COMPILER_ERROR, FAILED_TEST_HEADING, Standing
from agentlearnd.core.diagnosis.wording import (
    JUDGED_CHARS,
    STRONG_CUES,
    WEAK_CUES,
    Trait,
    has_subject,
    is_generic,
    is_progress,
    only_fails,
    particular_words,
    traits,
)
from agentlearnd.core.text.scanning import compiled, regex

_T = TypeVar("_T")

_FIRST_HITS = 14
_LAST_HITS = 8
_MAX_SEARCHES = 80
_TAIL_BYTES = 4096
_MANUAL_WITHIN_BYTES = 16384
_LAST_LINES = 4
_SHORT_LINES = 60
_FAR_FROM_END = 15
_HUNK_LINES = 100
_STRICT_WARNING = 4.0

_RULES = tuple(rule for family in FAMILIES for rule in family.rules)
_ANY_RULE = "|".join(f"(?P<r{index}>{rule.pattern})" for index, rule in enumerate(_RULES))
_STRICT = r"(?i)warnings?,? (?:being )?treated as error|too many warnings|warnings? in strict mode|fatal[ -]warnings"
_STRICT += "|warnings?-as-errors?|due to (?:warnings|-Werror)"
_TEST_RESULT = r"(?:--- )?FAIL(?:ED)?\b:? +\S+(?: \S+)?$|not ok\b|Failed test\b(?!:)|\d+\) \S|\[ +FAILED +\]"
_SENTENCE = r"(?:\S+: )?(?!\w+(?:ing|ed) )[A-Za-z][\w']*,? [A-Za-z]\S* [^\s-]"
_COUNTS_WHAT_FOLLOWS = r"There (?:was|were) \d+ (?:failure|error)s?:$"
_DIAGNOSTIC = r"([^\s:]+\.\w+:)\d+[:.]"
_LESSER_CODE = r"\b(?:W\d{3,4}|[CR]0\d{3})\b"  # A linter's codes begin with their level.
_LISTED_ERROR = r"\S+:\d+:\d+: [EF]\d"
_NAME = r"\w+[/_-][\w/-]+"
_MANUAL = r"(?m)^(?:\w+ \w+ )?(?:Usage|USAGE|Options|OPTIONS):$"
_COMPARED_VALUE = r"(?i)(?:expected|got|actual|received):"
_STATES = r" (?:is|are|was|were|has|have|does|first)\b"
_ORIGIN = r"[\w./+-]+(?: \(\w+\)|\[\d+\])?: \S"
_LOCATED = r"(?:\S+: )?[^\s:]+(?::\d+(?::\d+)?: |\(\d+,\d+\):|:\d+:\d+ |(?::\d+){2,4}:(?=[A-Z]))|.* at \S+ line \d+[.,]"


@dataclass(frozen=True, slots=True)
class Candidate:
    line: Line
    score: float
    rule: Rule | None = None


def candidates(output: Output, harmless: Harmless = ()) -> list[Candidate]:
    """Best first. Among equals the earliest wins, since later errors tend to follow from it."""
    data, standing = output.data, Standing(output, harmless)

    def scored(number: int) -> Candidate:
        alone = _scored(output, output[number])
        return Candidate(alone.line, standing.weigh(alone.line, alone.score), alone.rule)

    numbers = {*_hits(_strong_cues(), data), *standing.first_report(), *islice(output.lines_with(COMPILER_ERROR), 1)}
    found = list(map(scored, numbers))
    sure = [candidate for candidate in found if candidate.score >= CERTAIN]
    if not any(candidate.rule for candidate in sure):
        last = (number for number in range(len(output) - 1, -1, -1) if output.raw[number].strip())
        more = set(islice(last, _LAST_LINES if sure else _FAR_FROM_END))
        if not sure or len(output) < _SHORT_LINES:
            more.update(_hits(WEAK_CUES, data))
        found += map(scored, more - numbers)
    if not sure and compiled(_STRICT).search(data):
        warnings = (output[number] for number in _hits("(?i)warning", data))
        found += [Candidate(line, _STRICT_WARNING) for line in warnings if _is_warning_about_a_file(output, line)]
    # A manual that follows the complaint is full of "not" and "must".
    if manual := compiled(_MANUAL).search(data, 0, _MANUAL_WITHIN_BYTES):
        start = data.count(b"\n", 0, manual.start())
        found += map(scored, set(range(min(start, 5))) - {one.line.number for one in found})
        if any(one.line.number < start and one.score >= 2 for one in found):
            found = [one for one in found if one.line.number < start or Trait.LABEL in traits(one.line.text)]
    if all(one.score < BARE_FAILURE for one in found):
        found += _last_words(output, found, harmless)
    ranked = sorted((one for one in found if one.score > NOISE), key=lambda one: (-one.score, one.line.number))
    if ranked and (whole := _uncut(output, ranked[0].line)):
        return [Candidate(whole, ranked[0].score), *ranked[1:]]
    if ranked and not ranked[0].rule and (root := _origin_of(ranked[0], ranked[1:])):
        return [Candidate(root.line, ranked[0].score), *(one for one in ranked if one is not root)]
    return ranked


def _last_words(output: Output, found: list[Candidate], harmless: Harmless) -> list[Candidate]:
    """What was said just before the first line that passes the failure on, in whatever language."""
    wrappers = (one.line for one in found if SUMMARY <= one.score < LAST_WORDS and _is_wrapper(one))
    wrapper = min(wrappers, key=lambda line: line.number, default=None)
    above = next((line for line in output.before(wrapper, 4) if line.kind is not Kind.BLANK), None) if wrapper else None
    if above is None or above.kind not in (Kind.PROSE, Kind.ADVICE) or above in harmless:
        return []
    if _is_underlined(output, above):
        return []
    if is_progress(above.text) or Trait.SUMMARY in traits(above.text) or _scored(output, above).rule:
        return []
    return [Candidate(above, BARE_FAILURE - 0.05)]


def _is_wrapper(candidate: Candidate) -> bool:
    return candidate.rule is not None or Trait.SUMMARY in traits(candidate.line.text)


def _uncut(output: Output, line: Line) -> Line | None:
    """A summary may quote the error cut short; the whole of it is above."""
    if not line.text.endswith(("...", "…")) or len(start := line.text.rstrip(".…").rpartition(": ")[2]) < 12:
        return None
    numbers = range(line.number - 1, max(line.number - 300, -1), -1)
    whole = (output[number] for number in numbers if start in output.raw[number])
    return next((above for above in whole if above.kind is Kind.PROSE and not above.text.endswith(("...", "…"))), None)


def _origin_of(best: Candidate, others: list[Candidate]) -> Candidate | None:
    """A line of the same form that the best one follows from: a compiler's first error, or a list's last reason."""
    faults = [one for one in others if one.line.kind is Kind.PROSE and Trait.FAULT in traits(one.line.text)]
    if form := regex(_DIAGNOSTIC).match(best.line.text):
        alike = (one for one in faults if one.line.text.startswith(form[1]) and not one.line.is_logged)
        alike = (one for one in alike if not regex(_LESSER_CODE).search(one.line.text, 0, 200))
        earlier = (one for one in alike if one.line.number < best.line.number and one.score >= FAILED_TEST)
        return min(earlier, key=lambda one: one.line.number, default=None)
    # In "- a needs b" and "- b needs c", each item explains the one before it.
    reason = None
    for one in sorted(faults, key=lambda one: one.line.number):
        above = (reason or best).line
        names = regex(_NAME).findall(above.text[:JUDGED_CHARS])
        if one.line.number == above.number + 1 and above.text[:2] == one.line.text[:2] == "- ":
            reason = one if any(name in one.line.text for name in names) else reason
    return reason


def isolated(refinement: Callable[[Output, Line], _T], output: Output, line: Line) -> _T | None:
    """A family's rule that crashes costs only its own refinement."""
    try:
        return refinement(output, line)
    except Exception:
        return None


@cache
def _strong_cues() -> str:
    return "|".join((STRONG_CUES, *(cue for family in FAMILIES for cue in family.cues)))


def _hits(cues: str, data: bytes) -> Iterator[int]:
    """The numbers of the first and the last few lines that have a cue."""
    pattern = compiled(cues)
    ends, reached = _varied_hits(pattern, data, 0, _FIRST_HITS)
    if reached < len(data):
        tail = max(reached, data.rfind(b"\n", 0, max(len(data) - _TAIL_BYTES, 0)) + 1)
        ends += _varied_hits(pattern, data, tail, _MAX_SEARCHES)[0][-_LAST_HITS:]
    number = position = 0
    for end in ends:
        number += data.count(b"\n", position, end)
        position = end
        yield number


def _varied_hits(pattern: Any, data: bytes, position: int, count: int) -> tuple[list[int], int]:
    """Where such lines end, and how far the search got. Of lines alike but for numbers, the first and last count."""
    first: dict[bytes, int] = {}
    last: dict[bytes, int] = {}
    for _ in range(_MAX_SEARCHES):
        if position >= len(data) or not (found := pattern.search(data, position)):
            position = len(data)
            break
        end = data.find(b"\n", found.end() - 1)
        end = len(data) if end < 0 else end
        shape = data[data.rfind(b"\n", 0, end) + 1 : end].translate(None, b"0123456789")
        first.setdefault(shape, end)
        last[shape], position = end, end + 1
        if len(first) == count:
            break
    return sorted({*first.values(), *last.values()}), position


def _scored(output: Output, line: Line) -> Candidate:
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
    if not is_marked and (_is_underlined(output, line) or _is_in_a_diff(output, line)):
        return NOISE
    if line.kind is Kind.PROSE and formatters_complaint(line.text):
        return CERTAIN
    if line.kind is Kind.ADVICE:
        return 2.0 if is_marked else 1.35 if line.text.lower().startswith("usage:") else 0.3
    has = traits(line.text)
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
            return LAST_WORDS  # With no error to be seen, the warning that it ended on is the complaint.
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
    is_labelled = is_marked or Trait.LABEL in has
    score = _wording_score(text, said, is_labelled=is_labelled)
    if not score:
        form = 0.5 if not regex(_SENTENCE).match(text) else STATEMENT if regex(_STATES).search(text) else LAST_WORDS
        if form == STATEMENT and _went_on(output, line):
            form = LAST_WORDS + 0.1
        return form + line.number / len(output) / 1000
    if is_heading and Trait.FAULT not in has:  # What it leads into may be no more than an excerpt.
        score = min(score, _STRICT_WARNING if Trait.SUMMARY in traits(line.text) else CERTAIN - 0.1)
    if regex(_LESSER_CODE).search(text, 0, 200):
        score -= 0.3
    if line.level == "fatal" and line.is_logged:
        return score + 0.5
    is_listed = regex(_LISTED_ERROR).match(text) is not None  # A linter goes on after every finding.
    if (line.is_logged or not (is_labelled or is_listed)) and _went_on(output, line):
        score -= 1.1
    return max(score - 2.5 * (Trait.SURVIVED in has), 0.4)


def _is_underlined(output: Output, line: Line) -> bool:
    """Whether it is source, with only a caret on the next line."""
    below = output.raw[line.number + 1 : line.number + 2]
    has_caret = any(regex(r"\s*\^[\^~]*$").match(raw) for raw in below)
    return has_caret and not regex(_LOCATED).match(line.text) and not regex(_ORIGIN).match(line.text)


def _is_in_a_diff(output: Output, line: Line) -> bool:
    if not line.raw.startswith(("-", " ")):
        return False
    above = reversed(output.raw[max(line.number - _HUNK_LINES, 0) : line.number])
    return next((raw for raw in above if not raw.startswith(("-", "+", " "))), "").startswith(("@@ -", "Diff in "))


def _is_test_result(line: Line, text: str) -> bool:
    has = traits(text)
    if regex(_TEST_RESULT).match(text) or (not has and regex(r"\s*[✖✗✘❌⨯]").match(line.raw)):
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
    if len(output) - line.number > _FAR_FROM_END:
        return True
    if any(Trait.FAILURE in traits(below.text) and below.kind is Kind.PROSE for below in output.after(line, 1)):
        return False  # The program gave up at once, whatever a wrapper did next.
    ordinary = (
        below.kind is Kind.PROSE and not below.indent and below.level in ("", "info") and not traits(below.text)
        for below in output.after(line, 4)
    )
    return sum(ordinary) >= 2


def _only_failure_follows(output: Output, line: Line) -> bool:
    if len(output) - line.number > _FAR_FROM_END // 2:
        return False
    said = [traits(below.text) for below in output.after(line, _FAR_FROM_END) if below.kind is Kind.PROSE]
    return all(Trait.FAULT not in has and not has.isdisjoint((Trait.FAILURE, Trait.SUMMARY)) for has in said[:2])


def _is_warning_about_a_file(output: Output, line: Line) -> bool:
    with_location = " ".join(
        [line.text[:JUDGED_CHARS], *(below.text[:200] for below in output.after(line, 4) if below.indent)]
    )
    names_a_file = regex(r"\w\.[a-z]{1,4}\b").search(with_location) is not None
    return line.kind is Kind.WARNING and names_a_file and Trait.SUMMARY not in traits(line.text)
