"""Whether a run passed, from its output alone."""

from agentlearnd.core.diagnosis.families import FAMILIES
from agentlearnd.core.diagnosis.family import SUMMARY
from agentlearnd.core.diagnosis.harmless import Harmless
from agentlearnd.core.diagnosis.lines import Kind, Line, Output
from agentlearnd.core.diagnosis.ranking import candidates
from agentlearnd.core.diagnosis.scoring import Candidate
from agentlearnd.core.diagnosis.wording import JUDGED_CHARS, Trait, traits
from agentlearnd.core.events import Verdict
from agentlearnd.core.text.scanning import regex

_PLAIN = 3.5
_TAIL_CHARS = 8192
_CLOSING_LINES = 3
_BRIEF_LINES = 10
_RECENT_LINES = 40

_DATA = r'\s*(?:[\[{]+ ?)?"(?!errors?")[\w.@-]+": ?(?:["\[{\d]|null|true|false)'  # a member of a JSON object
_REASSURING = (
    r"^[A-Z][\w-]+: |(?i:(?:^| )(?:no|0|without|nothing|already|success\w*|up to date|done|ok)(?:[ ,]|\.?$)(?!such"
    r"|valid|rule|in use))"
)
_FAILED = "|".join(
    (
        r"(?:^[^\w\n]*|, |; |\| |: +|Found |Tests +|Files +|with )[1-9]\d* (?:(?:\w+ )?failed|failing|failures?"
        r"|errors?)(?:$|[,;.]| in | \(| \|| gen| found)",
        r"\b(?:Failures|Errors|Failed): +[1-9]|\bfailed=[1-9]|^not ok \d+[^#\n]*$|^Result: FAIL|\.{5}Failed$"
        r"|(?i:^\W*build failed)",
        r"(?i:^(?:[a-z][\w-]* ){0,2}(?:failed|aborted)(?:[.!]?$| (?:due to|with \d)))|errors were encountered",
        r"\b[1-9]\d* tests? failed\b|would be reformatted|Code style issues found",
        *(pattern for family in FAMILIES for pattern in family.failed),
    )
)
_PASSED = "|".join(
    (
        r"^(?i:(?:found )?(?:0|no) (?:issues|errors|problems|offenses)(?: found| detected)?)[.!]?$",
        r"^\W*[1-9]\d* problems? \(0 errors, \d+ warnings?\)\s*\z",
        r"\b[1-9]\d* (?:\w+ )?(?:tests?|examples?|assertions|passed)[,;] 0 (?:failures|failed)|^Result: PASS"
        r"|^OK \(\d+ tests?",
        r"(?i:^\W*(?:all (?:\d+ )?(?:tests|checks) (?:passed|successful)"
        r"|build (?:succeeded|successful|completed successfully)))",
        *(pattern for family in FAMILIES for pattern in family.passed),
    )
)


def verdict_of(text: str, *, harmless: Harmless = (), shows_end: bool = True) -> Verdict:
    """For a run whose exit status is masked. A closing summary outweighs errors that were logged before it.

    Unless it `shows_end`, as behind `head` or `grep`, the last line in view is not the last word.
    """
    whole = Output(text[-_TAIL_CHARS:])
    if _counts_a_failure(whole, harmless):
        return Verdict.FAILED
    passed = list(whole.lines_with(_PASSED))
    output = Output("\n".join(whole.raw[passed[-1] + 1 if passed else 0 :]).lstrip("\n").rstrip())
    found = _complaints(output, harmless)
    has_end = shows_end or len(output) <= _CLOSING_LINES
    if any(_ended_the_run(output, candidate, has_end=has_end) for candidate in found):
        return Verdict.FAILED
    is_closing = passed and len(output) <= _RECENT_LINES // 2
    return Verdict.PASSED if is_closing and not (found and found[0].score >= _PLAIN) else Verdict.UNKNOWN


def shows_error(text: str, harmless: Harmless = ()) -> bool:
    """Whether any line plainly reports an error."""
    output = Output(text.rstrip())
    return _counts_a_failure(output, harmless) or any(
        found.score >= _PLAIN
        or _is_labelled(found)
        or _is_finding(found)
        or _closes_with(output, found.line, Trait.FAULT, Trait.FAILURE)
        for found in _complaints(output, harmless)
    )


def _counts_a_failure(output: Output, harmless: Harmless) -> bool:
    return any(_is_the_runs_own(output[number], harmless) for number in output.lines_with(_FAILED))


def _complaints(output: Output, harmless: Harmless) -> list[Candidate]:
    return [found for found in candidates(output, harmless) if _is_the_runs_own(found.line, harmless)]


def _is_the_runs_own(line: Line, harmless: Harmless) -> bool:
    """Data may speak of errors, and so may a line that passing runs print."""
    is_data = not line.level and regex(_DATA).match(line.raw) is not None
    return not is_data and line not in harmless


def _ended_the_run(output: Output, candidate: Candidate, *, has_end: bool) -> bool:
    line = candidate.line
    lines_left = len(output) - line.number
    if lines_left > _RECENT_LINES or line.level == "info" or line.kind is not Kind.PROSE:
        return False
    if line.is_logged and line.level != "fatal":  # a program that logs an error often goes on
        return lines_left == 1 and _is_labelled(candidate)
    if _is_labelled(candidate) or _is_finding(candidate) or (candidate.rule and candidate.score >= _PLAIN):
        return True
    is_attributed = regex(r"[a-z./]\S*:(?:\d+:)* ").match(line.raw, 0, 200) is not None
    is_opening = (
        line.number == 0 and not line.indent and Trait.FAULT in traits(line.text) and len(output) <= _BRIEF_LINES
    )
    if (is_attributed and candidate.score >= 4.5) or (
        is_opening and candidate.score >= _PLAIN and not _reassures(line)
    ):
        return True
    if not has_end:
        return False
    return _closes_with(output, line, Trait.FAULT) or (candidate.score >= _PLAIN and _has_the_last_word(output, line))


def _has_the_last_word(output: Output, line: Line) -> bool:
    """Whether it is a complaint that nothing follows but its own details, stack and advice."""
    has = traits(line.text)
    if Trait.FAULT not in has or Trait.SURVIVED in has or _reassures(line) or not _is_its_own(output, line):
        return False
    below = output.after(line, _RECENT_LINES)
    return all(
        later.kind in (Kind.BLANK, Kind.TRACE, Kind.ADVICE) or (later.indent and not later.level) for later in below
    )


def _is_its_own(output: Output, line: Line) -> bool:
    """Not a row of a listing, or a part of a warning."""
    heads = (above for above in output.before(line, _BRIEF_LINES) if above.text and above.indent < line.indent)
    return not line.indent or next((head.kind is not Kind.WARNING for head in heads), False)


def _is_labelled(candidate: Candidate) -> bool:
    line = candidate.line
    has = traits(line.text)
    is_marked = (line.level in ("error", "fatal") or Trait.LABEL in has) and "0 errors" not in line.text
    return is_marked and line.kind is Kind.PROSE and candidate.score >= SUMMARY and Trait.SURVIVED not in has


def _is_finding(candidate: Candidate) -> bool:
    """A checker's code under an underlined piece of source."""
    return Trait.CODE in traits(candidate.line.text) and "^" in candidate.line.raw


def _closes_with(output: Output, line: Line, *signs: Trait) -> bool:
    """Whether one of the last lines is a complaint in plain words."""
    is_last = len(output) - line.number <= _CLOSING_LINES and not line.indent and line.kind is Kind.PROSE
    has = traits(line.text)
    if not is_last or has.isdisjoint(signs) or Trait.SURVIVED in has or line.level == "info":
        return False
    return not _reassures(line)


def _reassures(line: Line) -> bool:
    return Trait.ROOT not in traits(line.text) and regex(_REASSURING).search(line.text, 0, JUDGED_CHARS) is not None
