"""From the ranked lines to the text of an error."""

from agentlearnd.core.diagnosis.cause import MAX_ERROR_CHARS
from agentlearnd.core.diagnosis.family import FAILED_TEST, LAST_WORDS
from agentlearnd.core.diagnosis.identity import (
    ASIDE,
    BECAUSE,
    bare,
    formatters_complaint,
    is_sufficient,
    without_advice,
    without_search_lists,
)
from agentlearnd.core.diagnosis.joining import joined, lacks_reason, with_deepest_cause, with_test_name
from agentlearnd.core.diagnosis.lines import Kind, Line, Output
from agentlearnd.core.diagnosis.scoring import Candidate, isolated
from agentlearnd.core.diagnosis.wording import Trait, has_subject, only_fails, traits
from agentlearnd.core.diagnosis.wrapping import sentence, sentence_start
from agentlearnd.core.redaction import Redactor
from agentlearnd.core.text.scanning import regex
from agentlearnd.core.text.terminal import MAX_LINE_CHARS, one_line

ELIDED = " … "
MAX_MESSAGE_CHARS = 900
REDACTED_REACH = 24
_NEARBY_LINES = 8
_MAX_ASIDES = 2


def message_of(output: Output, candidate: Candidate, found: list[Candidate], redactor: Redactor) -> str:
    """All that identifies the candidate's fault, redacted and on one line."""
    # Some secrets are known only by their line or the one above, which joining loses. So redact before, and after.
    output.rewrite_around(candidate.line.number, REDACTED_REACH, redactor.text)
    message = redactor.text(one_line(_whole(output, candidate, found)))
    if len(message) > MAX_ERROR_CHARS:
        message = one_line(without_search_lists(message[:MAX_LINE_CHARS])) or message
    return shortened(message, MAX_MESSAGE_CHARS)


def shortened(text: str, limit: int) -> str:
    """Long messages tend to begin with what was tried and end with what went wrong."""
    if len(text) <= limit:
        return text
    tail = limit * 2 // 5
    return text[: limit - tail - len(ELIDED)] + ELIDED + text[-tail:]


def with_asides(error: str, output: Output, found: list[Candidate], redactor: Redactor) -> str:
    """Where no family vouches for the choice, the reader also gets the complaints next to it, as room allows."""
    best = found[0]
    if best.rule:
        return error
    nearby = [
        output[other.line.number]
        for other in found[1:]
        if abs(other.line.number - best.line.number) <= _NEARBY_LINES
        and (other.score >= 2 or (Trait.ROOT in traits(other.line.text) and other.line.kind is Kind.PROSE))
        and other.line.kind is not Kind.ADVICE
        and Trait.SUMMARY not in traits(other.line.text)
        and Trait.SURVIVED not in traits(other.line.text)
        and not (other.line.indent > best.line.indent and Trait.ROOT in traits(error))
    ]
    for line in nearby[:_MAX_ASIDES]:
        aside = redactor.text(one_line(sentence(output, sentence_start(output, line))[0]))
        if bare(line.text) not in error and len(error) + len(ASIDE) + len(aside) <= MAX_ERROR_CHARS:
            error += ASIDE + aside
    return error


def _whole(output: Output, candidate: Candidate, found: list[Candidate]) -> str:
    line, rule = output[candidate.line.number], candidate.rule
    if rule and rule.message and (message := isolated(rule.message, output, line)):
        return with_test_name(output, line, message)
    if len(output) == 1 or _is_whole(line):
        return line.text
    if not rule:
        line = sentence_start(output, line)
    message = with_test_name(output, line, with_deepest_cause(output, line, joined(output, line)))
    above = _completion(output, line, message, found, is_vouched=rule is not None)
    if above is None and not rule and lacks_reason(message) and not has_subject(bare(message)):
        above = next(filter(_is_root, output.after(line, _NEARBY_LINES)), None)  # as a warning that comes late
    return message + BECAUSE + above.text if above and bare(above.text) not in message else message


def _is_whole(line: Line) -> bool:
    """What follows a linter's finding, a formatter's complaint or a test's result is source, or the next of them."""
    if formatters_complaint(line.text) or line.text.endswith((" FAIL", " FAILED ***")):
        return not (line.text.endswith(":") and "files" in line.text)  # The reader gets the first of a list.
    return regex(r"\S+:\d+:\d+: (?!error|fatal).* \([a-z][\w-]+\)$").match(line.text, 0, MAX_MESSAGE_CHARS) is not None


def _is_root(line: Line) -> bool:
    is_said = line.kind in (Kind.PROSE, Kind.WARNING) and Trait.ROOT in traits(line.text)
    return is_said and has_subject(bare(line.text))


def _ends_without_a_subject(said: str) -> bool:
    """As "failed to run 'a': precondition not met" does, where only the wrapper names something."""
    *wrappers, last = said.split(": ")
    return any(map(lacks_reason, wrappers)) and not has_subject(last) and Trait.FAULT not in traits(last)


def _completion(output: Output, line: Line, message: str, found: list[Candidate], *, is_vouched: bool) -> Line | None:
    """For "A required package was not found", the line that says which one came just before."""
    said = without_advice(bare(message))
    is_labelled = bool(line.level) or Trait.LABEL in traits(message)
    is_firm = is_vouched or (is_labelled and not lacks_reason(message))
    is_bare = not has_subject(said) or only_fails(said) or _ends_without_a_subject(said)
    reach = _NEARBY_LINES if is_bare else 0 if is_firm else 1
    for other in found:
        if 0 < line.number - other.line.number <= reach and other.score > FAILED_TEST:
            above = output[other.line.number]
            if (
                above.kind is Kind.PROSE
                and Trait.SURVIVED not in traits(above.text)
                and is_sufficient(bare(above.text))
            ):
                return above
    if not is_bare or is_vouched or not line.number:
        return None
    for above in output.before(line, _NEARBY_LINES // 2):  # the reason may have been given as a mere warning
        warned, has = bare(above.text), traits(above.text)
        is_reason = (Trait.ROOT in has or lacks_reason(warned)) and Trait.SURVIVED not in has
        if above.kind is Kind.WARNING and is_reason and has_subject(warned):
            return above
    above = output[line.number - 1]
    is_failed_probe = regex(r"(?:\.\.\. ?no|found: NO|- not found)$").search(above.text[-20:]) is not None
    is_its_item = not is_labelled and above.indent < line.indent and above.text.startswith(("* ", "- "))
    only_failed = Trait.FAILURE in traits(said) and Trait.FAULT not in traits(said)
    is_reason = only_failed and any(other.line.number == above.number and other.score >= LAST_WORDS for other in found)
    return above if is_failed_probe or is_its_item or is_reason else None
