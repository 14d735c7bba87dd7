"""Python, pytest, unittest, pip, mypy and ruff."""

from agentlearnd.core.diagnosis.family import (
    CERTAIN,
    DECISIVE,
    FAILED_TEST,
    LIKELY,
    NOISE,
    SUMMARY,
    Family,
    Rule,
    alone,
)
from agentlearnd.core.diagnosis.lines import Line, Output
from agentlearnd.core.text.scanning import regex

_CHAINED = ("The above exception was", "During handling of")
_RAISED = r"(?:E   )?(?:\w+\.)*[A-Z]\w+: (.+)"
_ONLY_AN_ATTEMPT = r"(?i)(?:unable to|failed to|could not|cannot) (?!find|locate|import)[^:]*$"
_CHILD_FAILED = r"returned non-zero exit status|terminated abruptly"  # and its own error is further up
_SECTION = r"_{3,} .+ _{3,}$|={3,} "


def _exception(output: Output, line: Line) -> float | None:
    """Of several tracebacks, the last is the one that ended the program."""
    if line.raw.startswith("E "):
        return _reported_by_pytest(output, line)
    above = output.raw[max(line.number - 4, 0) : line.number]
    if not any(raw.lstrip().startswith('File "') for raw in above) or line.indent >= output[line.number - 1].indent:
        return None
    if regex(_CHILD_FAILED).search(line.text):
        return SUMMARY + 1
    if any(raw.startswith(_CHAINED) for raw in output.raw[line.number + 1 : line.number + 4]):
        return _as_earlier_link(output, line)
    return CERTAIN + line.number / len(output) / 2


def _as_earlier_link(output: Output, line: Line) -> float:
    """In a chain the last exception speaks, unless it says only what could not be done."""
    raised = (regex(_RAISED).match(raw, 0, 400) for raw in output.raw[line.number + 1 : line.number + 200])
    wrapper = next(filter(None, raised), None)
    return DECISIVE + 0.1 if wrapper and regex(_ONLY_AN_ATTEMPT).match(wrapper[1]) else LIKELY


def _reported_by_pytest(output: Output, line: Line) -> float | None:
    if not line.raw.startswith("E "):
        return None
    if line.number and output.raw[line.number - 1].startswith("E") and "SyntaxError" not in line.text:
        return NOISE
    for raw in output.raw[line.number + 1 : line.number + 8]:
        if raw.startswith(_CHAINED):
            return _as_earlier_link(output, line)
    return SUMMARY + 1 if regex(_CHILD_FAILED).search(line.text) else DECISIVE


def _short_summary(_output: Output, line: Line) -> str:
    test, _, reason = line.text.removeprefix("FAILED ").partition(" - ")
    return reason if reason and not reason.endswith("...") else f"FAILED {test}"


def _with_next_line(output: Output, line: Line) -> str:
    return " ".join([line.text, *(below.text for below in output.after(line, 1))])


def _lint(output: Output, line: Line) -> float | None:
    return CERTAIN if any(raw.lstrip().startswith("-->") for raw in output.raw[line.number + 1 :][:1]) else None


def _under_test_heading(output: Output, line: Line) -> float | None:
    """`pytest.fail(..., pytrace=False)` prints only its message."""
    return CERTAIN if line.number and regex(_SECTION).match(output.raw[line.number - 1]) else None


FAMILY = Family(
    cues=(
        r"^E   +\S",
        r"^[a-z_][\w.]*\.[A-Z]\w+: ",
        r"^[A-Z]{1,4}\d{3,4} |: [EF]\d{4}: ",
        r"^Would reformat|^import file mismatch",
    ),
    rules=(
        Rule(r"ImportError while (?:importing|loading)|The above exception was|During handling of|_{3,} ", NOISE),
        Rule(r"ResolutionImpossible|subprocess-exited-with-error|metadata-generation-failed", SUMMARY),
        Rule(
            r"error: (?:subprocess-exited-with-error|metadata-generation-failed)|.* did not run successfully", SUMMARY
        ),
        Rule(r"(?:FAILED )?\S+\.py::.* - ", FAILED_TEST + 1, _short_summary),
        Rule(
            r"(?:FAILED )?\S+\.py(?:::\S+)?(?: FAILED.*| ERROR.*)?$|(?:FAIL: )?test\w+ \([\w.]+\)", FAILED_TEST, alone
        ),
        Rule(r"(?:[a-z_]\w*\.)*[A-Z]\w+(?::|$)|assert |fixture '", _exception),
        Rule(r"[A-Z]{1,4}\d{3,4} ", _lint, alone),
        Rule(r"async def ", _under_test_heading, alone),
        Rule(r"import file mismatch:", CERTAIN, _with_next_line),
        Rule(r"Would reformat", LIKELY, alone),
    ),
    spellings=(
        (r"^.*\bNo module named '?([\w.]+)'?.*", r"No module named '\1'"),
        (r"^.*(?:satisfies the requirement|No matching distribution found for) (\S+).*", r"no distribution '\1'"),
        (r"(unrecognized arguments: -[\w-]+).*", r"\1"),  # argparse goes on to list the operands
        (r"Requested setting \w+, but (settings are not configured)", r"\1"),  # Django names whichever was read first
        (r"^(?:\S+\.py - )?Failed: | \[\*\]|(?<=^Would reformat):.*", ""),
    ),
    test_names=(r"^_{3,} (?:\w+\.)?(\S+) _{3,}$", r"^FAILED \S+::(\S+)", r"^FAIL: (\w+) \("),
    passed=(
        r"^=* ?[1-9]\d* passed(?:, \d+ (?:skipped|deselected|xfailed|xpassed|warnings?|rerun|subtests passed))* in \d",
        r"^OK(?: \(.*\))?$|^Success: no issues|^All checks passed|^Successfully installed"
        r"|^\d+ files? already formatted",
    ),
    failed=(r"^FAILED \(|^FAILED \S+::|^ERROR \S+\.py\b",),
)
