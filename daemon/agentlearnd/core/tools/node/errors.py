"""Node, npm, TypeScript, ESLint, webpack and the test runners."""

from agentlearnd.core.diagnosis.family import CERTAIN, FAILED_TEST, NOISE, SUMMARY, Family, Rule, alone
from agentlearnd.core.diagnosis.lines import Line, Output
from agentlearnd.core.text.scanning import regex


def _conflict(output: Output, line: Line) -> str:
    peer = next((below.text for below in output.after(line, 20) if below.text.startswith("peer")), "")
    return f"{line.text}: {peer}" if peer else line.text


def _with_compared_values(output: Output, line: Line) -> str:
    """Each of node's reporters shows the values in its own way, and all list them again as properties."""
    found = (regex(r"(expected|actual): (.+?),?$").match(below.text) for below in output.after(line, 40))
    values = {match[1]: match[2] for match in reversed([*filter(None, found)])}
    return f"{line.text} expected: {values['expected']} actual: {values['actual']}" if len(values) == 2 else ""


def _in_npm_report(_output: Output, line: Line) -> float | None:
    return SUMMARY if line.raw.startswith("npm ") else None


FAMILY = Family(
    cues=(r"^\s*expect\(", "`npm ci` can only"),
    rules=(
        Rule(r"ERESOLVE (?:unable|could not)", CERTAIN, _conflict),
        Rule(r"AssertionError \[ERR_ASSERTION\]: Expected values to be strictly equal", CERTAIN, _with_compared_values),
        Rule(r"`npm ci` can only", CERTAIN + 0.5, alone),
        Rule(r"(?:code|errno|syscall|path|command|cwd|workspace|location|Lifecycle script) ", _in_npm_report),
        Rule(
            r"\S+@\d\S* \S+: `|Failed at the |This is (?:probably not|most likely) a problem|A complete log"
            r"|Test failed|\S+\.log$",
            _in_npm_report,
            alone,
        ),
        Rule(r"(?:code|errno|syscall|failureType|name|operator|reason|library): |'error:|The error below may", NOISE),
        Rule(r"(?:ELIFECYCLE|● Test suite failed to run|failing tests:|Failed Suites|⎯+ )", SUMMARY),
        Rule(r"[●✕] |.* \([\d.]+ ?ms\)$", FAILED_TEST, alone),
        Rule(r"expect\((?:[a-z]+|jest\.fn\(\))\)\.", CERTAIN),
        Rule(r"\d+:\d+ +error ", CERTAIN, alone),
    ),
    spellings=(
        (
            r"^.*(?:Cannot find (?:module|package)|Can't resolve|Failed to resolve import) ['\"]([^'\"]+).*",
            r"no module '\1'",
        ),
        (r"^\d+:\d+ +error +|^(?:enoent|notarget) ", ""),
    ),
    test_names=(r"^  \? (.+[^)\n])$", r"^\s*not ok \d+ - (.+)", r"^\s*\? (.+) \([\d.]+ms\)", r"^\s*FAIL .* > (.+)"),
    passed=(
        r"^\s*Tests:? +(?:\d+ (?:skipped|todo), )*[1-9]\d* passed|^(?:#|\?) fail 0$|^\s*[1-9]\d* passing\b",
        r"^(?:added|removed|changed) \d+ packages?|^up to date\b|[Cc]ompiled successfully|built in \d",
    ),
    failed=(r"^(?:#|\?) fail [1-9]|^npm (?:error|ERR!)|ELIFECYCLE|^Node\.js v\d+\.|\([1-9]\d* errors?, \d+ warn",),
)
