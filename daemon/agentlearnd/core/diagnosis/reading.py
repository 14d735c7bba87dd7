"""Reads an error's words, once, into a fault, a subject and a rule."""

from dataclasses import replace

from agentlearnd.core.diagnosis.cause import Cause, Fault, Remark, Thing
from agentlearnd.core.diagnosis.faults import fault_of
from agentlearnd.core.diagnosis.identity import (
    ASIDE,
    fingerprint,
    formatters_complaint,
    unlocated,
    without_advice,
    without_search_lists,
)
from agentlearnd.core.diagnosis.remarks import fault_behind, remark_in
from agentlearnd.core.diagnosis.subjects import Subject, subject_of
from agentlearnd.core.text.scanning import regex

_MASK = "SOME_NAME"
_RAISED_IN = r"(?<=\d):in [`'][^']*'"  # the method, which is part of the location
_ASKS_TO_INSTALL = r"(?i)\b(?:need to|have to|please|must|try) install"
_NAMED_TEST = f"{ASIDE}test "


def typed(cause: Cause, message: str, remark: Remark | None, test: str) -> Cause:
    """Returns the cause with its type filled in. `message` is its uncut error.

    `remark` is the finding on its line, and `test` the failed test in whose report it stands.
    """
    own = message.partition(ASIDE)[0]
    said = without_advice(without_search_lists(unlocated(regex(_RAISED_IN).sub("", own)))).strip()
    subject = subject_of(said)
    if _NAMED_TEST in message:
        subject = Subject(message.partition(_NAMED_TEST)[2].partition(ASIDE)[0], Thing.TEST)
    remark = remark or remark_in(own)
    fault = fault_of(own, said, subject, by_rule=fault_behind(remark, own) if remark else None, in_test=bool(test))
    if fault is Fault.ASSERTION and test and subject.thing is not Thing.TEST:
        subject = Subject(test, Thing.TEST)
    if fault is Fault.OTHER and regex(_ASKS_TO_INSTALL).search(cause.evidence):
        fault = Fault.MISSING
    if formatters_complaint(own):
        fault, subject = Fault.STYLE, subject if subject.thing is Thing.FILE else Subject()
    if subject.thing is Thing.VARIABLE and _is_key_of_plain_mapping(own, cause.evidence):
        fault, subject = Fault.CODE, Subject(subject.name)
    return replace(
        cause,
        fault=fault,
        subject=subject.name,
        thing=subject.thing,
        rule=remark.rule if remark else "",
        shape=fingerprint(subject.masked_in(message, _MASK)) if subject.name else "",
    )


def _is_key_of_plain_mapping(error: str, evidence: str) -> bool:
    """A key in capitals is taken for a variable, unless the stack is in view and never mentions the environment."""
    shows_stack = regex(r'File ".*", line \d+.*\n {4}\S|\n> ').search(evidence) is not None
    return "KeyError" in error and shows_stack and not regex(r"(?i)env|<frozen os>|os\.py").search(evidence)
