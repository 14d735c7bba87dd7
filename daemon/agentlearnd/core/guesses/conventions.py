"""Conventions: a lint or test rule that was mended alike in two sessions, with one short example."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from agentlearnd.core.diagnosis.cause import MAX_ERROR_CHARS, Fault
from agentlearnd.core.diagnosis.identity import fingerprint
from agentlearnd.core.diagnosis.remarks import full_rule
from agentlearnd.core.fixes.rendering import clip
from agentlearnd.core.fixes.steps import NoteStep
from agentlearnd.core.gotchas.evidence import has_met, observed
from agentlearnd.core.gotchas.gotcha import MAX_EXAMPLES, Example, Gotcha
from agentlearnd.core.gotchas.keys import rule_key
from agentlearnd.core.hints.occasion import Known, Occasion, Offer
from agentlearnd.core.learning.mends import Mend, rules_broken
from agentlearnd.core.learning.rewrites import SUPPRESSION
from agentlearnd.core.project import digest
from agentlearnd.core.text.terminal import one_line

MIN_SESSIONS = 2
# Of the sessions that mended the rule at all, so that two of many do not agree by chance.
MIN_SHARE = 1 / 3
MAX_BEFORE_CHARS = 80
MAX_AFTER_CHARS = 160
# What is brought up to date in a stored one.
_WORDS = ("error", "fingerprint", "steps", "examples", "command", "origin")


def guess(occasion: Occasion, known: Known) -> Iterator[Offer]:
    """For the rules that this session has neither been told of nor mended."""
    for rule in dict.fromkeys(map(full_rule, rules_broken(occasion.cause))):
        found = known.with_key(rule_key(rule))
        if not any(has_met(convention, occasion.session) for convention in found):
            yield from (Offer(convention, convention.steps) for convention in found[:1])


def convention_id(project: str, rule: str) -> str:
    return digest(project, "convention", rule, length=12)


def after_mend(project: str, known: Gotcha | None, mends: Sequence[Mend], new: Mend) -> Gotcha | None:
    """Returns the rule's convention if `new` changes it. `mends` are the rule's, the latest first, `new` among them."""
    usual = usual_way(mends)
    if not usual:
        is_disputed = known is not None and _sessions(mends) > MIN_SESSIONS
        is_news = sum(mend.session == new.session for mend in mends) == 1
        return observed(known, "ignored", new.at, new.session) if known and is_disputed and is_news else None
    if new not in usual:
        return None
    convention = _drawn(project, usual)
    if known:
        convention = replace(known, **{name: getattr(convention, name) for name in _WORDS})
    for mend in [new] if known else reversed(usual):
        if digest(mend.session, length=8) not in convention.sessions:
            convention = observed(convention, "fixed", mend.at, mend.session)
    return convention


def usual_way(mends: Sequence[Mend]) -> list[Mend]:
    """The mends that are alike in the most sessions, or none if too few agree. Of two such ways, the later."""
    ways = [[other for other in mends if are_alike(mend, other)] for mend in mends]
    usual = max(ways, key=_sessions, default=[])
    return usual if _sessions(usual) >= max(MIN_SESSIONS, MIN_SHARE * _sessions(mends)) else []


def are_alike(one: Mend, other: Mend) -> bool:
    """Whether much of what each brought in is the same."""
    these, those = set(one.rewrite.marks), set(other.rewrite.marks)
    shared = these & those
    if one.is_plain or other.is_plain:
        return SUPPRESSION in shared
    return bool(shared) and 3 * len(shared) >= max(len(these), len(those))


def _sessions(mends: Sequence[Mend]) -> int:
    return len({mend.session for mend in mends})


def _drawn(project: str, usual: Sequence[Mend]) -> Gotcha:
    by_session = {mend.session: mend for mend in sorted(usual, key=_size, reverse=True)}
    examples = sorted(by_session.values(), key=lambda mend: -mend.at)[:MAX_EXAMPLES]
    shown = max(examples, key=lambda mend: (_typicality(mend, usual), -_size(mend)))
    error = _error(shown)
    return Gotcha(
        id=convention_id(project, shown.rule),
        project=project,
        fingerprint=fingerprint(error),
        error=error,
        evidence="",
        steps=(NoteStep(text=f"for {shown.rule}, {_advice(shown)}"),),
        kind="convention",
        examples=tuple(Example(_error(mend), _advice(mend), mend.failure) for mend in examples),
        fault=Fault.STYLE,
        rule=shown.rule,
        command=shown.command,
        category="convention",
        severity="low",
        origin="imported" if any(mend.is_foreign for mend in examples) else "learned",
        occurrences=0,
        created_at=examples[0].at,
        confirmed_at=examples[0].at,
    )


def _typicality(mend: Mend, others: Sequence[Mend]) -> float:
    marks = set(mend.rewrite.marks)
    return sum(len(marks.intersection(e.rewrite.marks)) / len(marks.union(e.rewrite.marks)) for e in others)


def _size(mend: Mend) -> int:
    return sum(map(len, (*mend.rewrite.before, *mend.rewrite.after)))


def _error(mend: Mend) -> str:
    return clip(one_line(f"{mend.rule}: {mend.message}"), MAX_ERROR_CHARS)


def _advice(mend: Mend) -> str:
    before, after = (one_line(" ⏎ ".join(lines)) for lines in (mend.rewrite.before, mend.rewrite.after))
    if SUPPRESSION in mend.rewrite.marks:
        return f"it was suppressed with `{_ending(after)}` in {mend.path}"
    if not before:
        return f"`{clip(after, MAX_AFTER_CHARS)}` was added in {mend.path}"
    return f"`{clip(before, MAX_BEFORE_CHARS)}` became `{clip(after, MAX_AFTER_CHARS)}` in {mend.path}"


def _ending(line: str) -> str:
    """A suppression stands at the end of its line."""
    return line if len(line) <= MAX_AFTER_CHARS else "…" + line[1 - MAX_AFTER_CHARS :]
