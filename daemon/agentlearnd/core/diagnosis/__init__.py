"""From a failure's output to its root cause.

`ranking` scores the lines that may report it, `joining` completes the best one from its neighbours, and `identity`
reduces that message to what stays the same when the fault returns. `families` refine each step for well-known tools.
The command's `tool` decides nothing: `make` and `npm` can wrap anything, and a pasted error has no tool at all.
"""

from dataclasses import replace

from agentlearnd.core.diagnosis.cause import MAX_ERROR_CHARS, Cause, Fault
from agentlearnd.core.diagnosis.harmless import Harmless
from agentlearnd.core.diagnosis.identity import FINGERPRINT_PREFIX, endings, essence, fingerprint
from agentlearnd.core.diagnosis.joining import failed_test_near
from agentlearnd.core.diagnosis.labels import labels
from agentlearnd.core.diagnosis.lines import Kind, Output
from agentlearnd.core.diagnosis.message import (
    ELIDED,
    MAX_MESSAGE_CHARS,
    REDACTED_REACH,
    message_of,
    shortened,
    with_asides,
)
from agentlearnd.core.diagnosis.paths import named_paths
from agentlearnd.core.diagnosis.ranking import candidates
from agentlearnd.core.diagnosis.reading import typed
from agentlearnd.core.diagnosis.remarks import remark_above, remark_at, remarks_in
from agentlearnd.core.diagnosis.scoring import Candidate
from agentlearnd.core.diagnosis.silence import NO_ERROR_SHOWN, silent_fingerprint
from agentlearnd.core.diagnosis.suggestions import suggested_in
from agentlearnd.core.diagnosis.verdict import shows_error, verdict_of
from agentlearnd.core.diagnosis.wording import is_generic
from agentlearnd.core.diagnosis.worth import is_all_in_view, is_vague, only_passes_on, shows_no_error
from agentlearnd.core.redaction import Redactor
from agentlearnd.core.text.scanning import regex
from agentlearnd.core.text.terminal import clipped

__all__ = ["FINGERPRINT_PREFIX", "diagnose", "refingerprint", "reread", "shows_error", "verdict_of"]

_MAX_EVIDENCE_CHARS = 2000
_MAX_OTHERS = 5
_PLAIN_FAULT = 3.5
_STACK_LINES = REDACTED_REACH - 4
_LEAD_IN_LINES = 6


def diagnose(
    text: str, *, tool: str = "", root: str = "", exit_code: int = 1, redactor: Redactor, harmless: Harmless = ()
) -> Cause | None:
    """`text` is plain. None when there is no output to go on."""
    output = Output(_relative(text, root).lstrip("\n").rstrip())
    found = candidates(output, harmless) or _last_line(output)
    if not found:
        return None
    best = found[0]
    message = message_of(output, best, found, redactor)
    above, below = _surroundings(output, best.line.number)
    if shows_no_error(output, best):
        evidence = _evidence("", above, below)
        return Cause(
            error=NO_ERROR_SHOWN,
            fingerprint=fingerprint(NO_ERROR_SHOWN),
            evidence=evidence,
            vague=True,
            anonymous=not is_all_in_view(output),
        )
    anonymous = only_passes_on(best, message)
    error = with_asides(shortened(message, MAX_ERROR_CHARS), output, found, redactor)
    category, severity = labels(message)
    own = fingerprint(message)
    further = [message_of(output, other, found, redactor) for other in _further(found)]
    others = dict.fromkeys(map(fingerprint, (*endings(message), *further)))
    cause = Cause(
        error=error,
        fingerprint=own,
        evidence=_evidence(message, above, below),
        category=category,
        severity=severity,
        paths=named_paths(error, above + below, len(above)),
        others=tuple(other for other in others if other != own),
        vague=anonymous or is_vague(output, best, message),
        anonymous=anonymous,
        suggested=suggested_in(above[-_LEAD_IN_LINES:] + below),
    )
    return _typed(cause, message, output, best.line.number, redactor)


def reread(error: str, evidence: str) -> Cause:
    """The cause that a stored error stands for under today's rules. Both texts are redacted already."""
    message = _uncut(error, evidence)
    output = Output(evidence or message)
    anonymous = error.endswith(NO_ERROR_SHOWN) or any(only_passes_on(one, message) for one in candidates(output)[:1])
    line = next((number for number, raw in enumerate(output.raw) if raw.strip() and raw.strip() in message), 0)
    category, severity = labels(message)
    cause = Cause(
        error=error,
        fingerprint=fingerprint(message),
        evidence=evidence,
        category=category,
        severity=severity,
        paths=named_paths(error, output.raw, line),
        vague=anonymous or is_generic(essence(message)),
        anonymous=anonymous,
        suggested=suggested_in([message, *output.raw]),
    )
    return _typed(cause, message, output, line, Redactor())


def refingerprint(error: str, evidence: str, *, tool: str = "") -> str:
    """A stored cause's fingerprint under today's rules."""
    return silent_fingerprint(error, tool) or fingerprint(_uncut(error, evidence))


def _typed(cause: Cause, message: str, output: Output, number: int, redactor: Redactor) -> Cause:
    """Other findings are read only when the fault is the source's, since a long build has many warnings."""
    own = remark_at(output, number) or remark_above(output, number)
    cause = typed(cause, message, own, failed_test_near(output, number, _STACK_LINES))
    if own is None and cause.fault not in (Fault.CODE, Fault.STYLE):
        return cause
    return replace(cause, remarks=remarks_in(output, own, redactor))


def _uncut(error: str, evidence: str) -> str:
    """Where `error` was cut, the evidence begins with all of it."""
    start, elided, _ = error.partition(ELIDED)
    is_cut = elided and len(error) == MAX_ERROR_CHARS and evidence.startswith(start)
    return (evidence.partition("\n")[0] if is_cut else error)[:MAX_MESSAGE_CHARS]


def _relative(text: str, root: str) -> str:
    root = root.rstrip("/")
    if not root or root not in text:
        return text
    first, *rest = text.replace(f"file://{root}/", f"{root}/").split(root)
    parts = [first]
    for after in rest:
        if regex(r"[\w.-]").match(parts[-1][-1:]) or regex(r"\.?[\w-]").match(after):  # part of another path
            parts.append(root + after)
        else:
            parts.append(after[1:] if regex(r"/[\w.@]").match(after) else "." + after)
    return "".join(parts)


def _last_line(output: Output) -> list[Candidate]:
    lines = (output[number] for number in range(len(output) - 1, max(len(output) - 50, -1), -1))
    return next(([Candidate(line, 0.1)] for line in lines if line.kind is not Kind.BLANK), [])


def _further(found: list[Candidate]) -> list[Candidate]:
    distinct = {other.line.text: other for other in found[1:] if other.score >= _PLAIN_FAULT}
    distinct.pop(found[0].line.text, None)
    return list(distinct.values())[:_MAX_OTHERS]


def _surroundings(output: Output, number: int) -> tuple[list[str], list[str]]:
    """The lines above the cause, and those from it on. They were redacted with its message."""
    start = max(number - _STACK_LINES, 0)
    lines = [clipped(raw, 400) for raw in output.raw[start : number + _STACK_LINES]]
    return lines[: number - start], lines[number - start :]


def _evidence(message: str, above: list[str], below: list[str]) -> str:
    opening = f"{message}\n" if len(message) > MAX_ERROR_CHARS else ""
    lead_in = above[-_LEAD_IN_LINES:]
    while sum(map(len, lead_in)) > 500:
        del lead_in[0]
    return (opening + "\n".join(lead_in + below[:14]).strip("\n"))[:_MAX_EVIDENCE_CHARS]
