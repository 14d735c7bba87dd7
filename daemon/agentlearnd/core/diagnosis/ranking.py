"""Finds the lines that may report a failure, and ranks them."""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

from agentlearnd.core.diagnosis.families import FAMILIES
from agentlearnd.core.diagnosis.family import (
    BARE_FAILURE,
    CERTAIN,
    FAILED_TEST,
    LAST_WORDS,
    NOISE,
    SUMMARY,
)
from agentlearnd.core.diagnosis.harmless import Harmless
from agentlearnd.core.diagnosis.lines import Kind, Line, Output
from agentlearnd.core.diagnosis.scoring import (
    FAR_FROM_END,
    LESSER_CODE,
    STRICT_WARNING,
    Candidate,
    is_underlined,
    scored_alone,
)
from agentlearnd.core.diagnosis.standing import COMPILER_ERROR, Standing
from agentlearnd.core.diagnosis.wording import (
    JUDGED_CHARS,
    STRONG_CUES,
    WEAK_CUES,
    Trait,
    is_progress,
    traits,
)
from agentlearnd.core.text.scanning import compiled, regex

_FIRST_HITS = 14
_LAST_HITS = 8
_MAX_SEARCHES = 80
_TAIL_BYTES = 4096
_MANUAL_WITHIN_BYTES = 16384
_LAST_LINES = 4
_SHORT_LINES = 60

_STRICT = r"(?i)warnings?,? (?:being )?treated as error|too many warnings|warnings? in strict mode|fatal[ -]warnings"
_STRICT += "|warnings?-as-errors?|due to (?:warnings|-Werror)"
_DIAGNOSTIC = r"([^\s:]+\.\w+:)\d+[:.]"
_NAME = r"\w+[/_-][\w/-]+"
_MANUAL = r"(?m)^(?:\w+ \w+ )?(?:Usage|USAGE|Options|OPTIONS):$"


def candidates(output: Output, harmless: Harmless = ()) -> list[Candidate]:
    """Best first. Among equals the earliest wins, since later errors tend to follow from it."""
    data, standing = output.data, Standing(output, harmless)

    def scored(number: int) -> Candidate:
        alone = scored_alone(output, output[number])
        return Candidate(alone.line, standing.weigh(alone.line, alone.score), alone.rule)

    numbers = {*_hits(_strong_cues(), data), *standing.first_report(), *islice(output.lines_with(COMPILER_ERROR), 1)}
    found = list(map(scored, numbers))
    sure = [candidate for candidate in found if candidate.score >= CERTAIN]
    if not any(candidate.rule for candidate in sure):
        last = (number for number in range(len(output) - 1, -1, -1) if output.raw[number].strip())
        more = set(islice(last, _LAST_LINES if sure else FAR_FROM_END))
        if not sure or len(output) < _SHORT_LINES:
            more.update(_hits(WEAK_CUES, data))
        found += map(scored, more - numbers)
    if not sure and compiled(_STRICT).search(data):
        warnings = (output[number] for number in _hits("(?i)warning", data))
        found += [Candidate(line, STRICT_WARNING) for line in warnings if _is_warning_about_a_file(output, line)]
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
    if is_underlined(output, above):
        return []
    if is_progress(above.text) or Trait.SUMMARY in traits(above.text) or scored_alone(output, above).rule:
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
        alike = (one for one in alike if not regex(LESSER_CODE).search(one.line.text, 0, 200))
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


def _is_warning_about_a_file(output: Output, line: Line) -> bool:
    with_location = " ".join(
        [line.text[:JUDGED_CHARS], *(below.text[:200] for below in output.after(line, 4) if below.indent)]
    )
    names_a_file = regex(r"\w\.[a-z]{1,4}\b").search(with_location) is not None
    return line.kind is Kind.WARNING and names_a_file and Trait.SUMMARY not in traits(line.text)
