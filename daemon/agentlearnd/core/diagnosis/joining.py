"""Puts together a message that runs over several lines."""

from collections.abc import Iterator

from agentlearnd.core.diagnosis.families import FAMILIES
from agentlearnd.core.diagnosis.identity import ASIDE, CAUSED_BY, bare, is_sufficient
from agentlearnd.core.diagnosis.lines import Kind, Line, Output
from agentlearnd.core.diagnosis.wording import JUDGED_CHARS, Trait, has_subject, is_generic, only_fails, traits
from agentlearnd.core.diagnosis.wrapping import is_banner, is_source, sentence
from agentlearnd.core.text.scanning import compiled, regex, scannable

_BLOCK_LINES = 14
_MAX_DETAILS = 3
_MIN_REPEATED = 20
_ENOUGH_CHARS = 240
_CHAIN_LINES = 300
_TEST_NAME_LINES = 80
_CAUSE = r"\s*(?:\[\w+\] +)?(?:(?:[Cc]aused by|Reason|[Cc]ause):|[╰├]─▶|[`|]->)"
_COMPARED = r"(?i)[-+]? *(?:expected|received|actual|got|left|right|want|where|but)\b|\S+ !==? \S+$"
_IN_WORDS = r"AssertionError(?: \[\w+\])?: (?!assert|[Ee]xpected|The expression)(?:\w+ ){3}"
LISTS_FAILED_TESTS = r"(?i)(?:summary of )?fail(?:ed|ing) (?:tests|specs|examples|tests? summary)$"
_FINDING = r"\S+:\d+:\d+: [A-Z]+\d"
_ATTEMPT = r"(?i)\b(?:could ?n.t|can ?not|can't|unable to|failed to) (?!find|locate)(?!.*: )"
_TEST_NAME = "|".join(pattern for family in FAMILIES for pattern in family.test_names)


def is_open(line: Line) -> bool:
    """Whether it is a heading that leaves the matter to the lines below."""
    if line.text.endswith((":", "|-")):
        return not (line.text[-2:-1].isdigit() and is_sufficient(bare(line.text)))  # "... at line 3:", then the source
    if regex(LISTS_FAILED_TESTS).match(line.text):
        return True
    is_label = regex(r"[\W\d]*(?:[A-Z]+-?\d+\W*)?$|(?i:(?:error )?(?:in|at)) \S+$").match(bare(line.text))
    return is_label is not None and (Trait.LABEL in traits(line.text) or line.level == "error")


def joined(output: Output, line: Line) -> str:
    """The line with the details that tell it from its look-alikes."""
    message, last = sentence(output, line)
    is_heading, details, is_inside = is_open(last), 0, True
    for below in _block(output, line, last):
        said = bare(message)
        if Trait.ASSERTION in traits(message):
            break
        is_complete = details and not is_heading and (is_sufficient(said) or below.indent < last.indent)
        if is_complete or details == _MAX_DETAILS or len(said) > _ENOUGH_CHARS:
            break
        if below.number <= last.number:
            continue
        detail, end = sentence(output, below)
        is_inside = is_inside and (below.indent > line.indent or below.raw[:1] == line.raw[:1] == "│")
        repeats = bare(detail) in message or (len(said) > _MIN_REPEATED and said in detail)
        if not repeats and (is_heading or _explains(bare(detail), below, said, last, is_inside)):
            message = message.removesuffix("|-").rstrip()
            message += f" {detail}" if message.endswith((":", ".", "!", "]")) else f": {detail}"
            is_heading = is_open(end) or (is_heading and is_generic(bare(detail)))
            last, details, is_inside = end, details + 1, True
    if Trait.ASSERTION in traits(message) and not regex(_IN_WORDS).match(message):
        values = [below.text for below in _block(output, line, last) if regex(_COMPARED).match(below.text)][:2]
        return " ".join([message, *(values[:1] if values and "!=" in values[0] else values)])
    return message if has_subject(bare(message)) else message + _annotation(output, line)


def with_deepest_cause(output: Output, line: Line, message: str) -> str:
    causes = []
    for number in range(line.number + 1, min(line.number + _CHAIN_LINES, len(output))):
        raw = output.raw[number]
        if regex(_CAUSE).match(raw, 0, JUDGED_CHARS):
            causes += _causes_at(output, output[number])
        elif raw[:1].strip() and not raw.startswith(("at ", "...")):
            break
    causes = [cause for cause in causes if cause not in message]
    if not causes:
        return message
    needed = causes[-1:] if is_sufficient(causes[-1]) else causes[-2:]
    return message.removesuffix(":") + CAUSED_BY + ": ".join(needed)


def with_test_name(output: Output, line: Line, message: str) -> str:
    """`assert 1 == 2` may fail anywhere, so the test is part of it. A message in words speaks for itself."""
    if Trait.ASSERTION not in traits(message) or regex(_IN_WORDS).match(message):
        return message
    name = failed_test_near(output, line.number, _TEST_NAME_LINES)
    if not name:
        return message
    # Values this particular identify it, and still do under a reporter that spells the test's name another way.
    is_particular = len(regex(r"(?<![\w.:/])\d{4,}\b").findall(bare(message))) >= 2
    return f"{message}{ASIDE}test {name}" if is_particular else f"{message} (test {name})"


def failed_test_near(output: Output, number: int, reach: int) -> str:
    """The name of the nearest failed test above that line, or else below it. Empty if there is none."""
    above = scannable("\n".join(output.raw[max(number - reach, 0) : number]))
    below = scannable("\n".join(output.raw[number : number + reach]))
    found = [*compiled(_TEST_NAME).finditer(above)][-1:] or [compiled(_TEST_NAME).search(below)]
    return found[0][found[0].lastindex].decode() if found[0] else ""


def lacks_reason(said: str) -> bool:
    """Whether it says what could not be done, and not why."""
    return regex(_ATTEMPT).search(said, 0, JUDGED_CHARS) is not None


def _causes_at(output: Output, line: Line) -> list[str]:
    if own := regex(rf"^{_CAUSE}\s*").sub("", sentence(output, line)[0]):
        return [own]
    below = [later.text for later in output.after(line, 8) if later.indent > line.indent and later.text]
    return [text.partition(" ")[2] for text in below if regex(r"\d+: ").match(text)] or below[:1]


def _explains(detail: str, below: Line, said: str, last: Line, belongs: bool) -> bool:
    """Whether a line under a message adds to what the message has `said` so far.

    It `belongs` when it is indented or boxed under the message, with no other output between them.
    """
    has, head_has = traits(detail), traits(said)
    if regex(r"(?i)\b(?:ok|passed|done)$").search(detail):  # the next item's result
        return False
    is_fault, is_next = Trait.FAULT in has, below.number == last.number + 1
    names_something = has_subject(detail) and not regex(r"\w+: |.*[;{]$").match(below.text)
    if Trait.FAILURE in head_has and Trait.FAULT not in head_has:  # it says only what failed
        is_close = belongs or below.number <= last.number + (2 if below.raw != below.text else 1)
        return (is_fault or names_something) if is_close else is_fault and has_subject(detail)
    if not has_subject(said):
        is_echo = is_next and regex(r"l\.\d+ ").match(below.text) is not None
        return is_echo or (belongs and names_something) or (is_fault and (belongs or is_next or has_subject(detail)))
    if lacks_reason(said):
        return is_fault and (belongs or is_next)
    return is_fault and belongs and Trait.ROOT not in head_has


def _annotation(output: Output, line: Line) -> str:
    """What is written beside the underline in a source excerpt, or else the underlined words."""
    for below in output.after(line, 6):
        if found := regex(r"[\s|│-]*(\^[\^~]*)-*(?: (\w.*)|$)").match(below.raw, 0, JUDGED_CHARS):
            underlined = output.raw[below.number - 1][slice(*found.span(1))]
            said = found[2] if has_subject(found[2] or "") else underlined
            return f": {said}" if len(said) > 2 and said not in line.text else ""
    return ""


def _block(output: Output, head: Line, last: Line) -> Iterator[Line]:
    """The prose below a line, up to the next message."""
    blanks = 0
    for below in output.after(last, _BLOCK_LINES):
        blanks += below.kind is Kind.BLANK
        if blanks > 3 or _ends_block(head, below, is_close=below.number <= last.number + 2):
            return
        if below.kind is Kind.PROSE and not is_source(output, below):
            yield below


def _ends_block(head: Line, line: Line, *, is_close: bool) -> bool:
    if line.kind is Kind.WARNING or regex(_CAUSE).match(line.raw, 0, JUDGED_CHARS):
        return True
    if line.kind is Kind.ADVICE:
        return line.indent <= head.indent and not (is_close and is_open(head))
    if line.kind is not Kind.PROSE:
        return False
    if regex(r"-* ?FAIL: |not ok \d").match(line.raw.lstrip()):  # the next test
        return True
    if is_banner(line) or (line.indent <= head.indent and all(regex(_FINDING).match(one.text) for one in (head, line))):
        return True
    has = traits(line.text)
    if Trait.SUMMARY in has or Trait.SURVIVED in has or line.level == "info":
        return True
    if only_fails(line.text) and line.indent <= head.indent and not is_open(head):
        return True
    is_new = line.is_logged or Trait.LABEL in has or line.level not in ("", head.level)
    return is_new and line.indent <= head.indent and not (is_close and is_open(head))
