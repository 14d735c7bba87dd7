"""Puts the same finding, from any number of sessions, into words that an agent can act on."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, get_args

from agentlearnd.core.sharing.lasting import is_lasting
from agentlearnd.core.text.quoting import quoted

FailureType = Literal["loop", "stuck_on_error", "wrong_tool", "excessive_tokens", "timeout"]

RECURS_FROM = 2  # sessions
REMOVE_FROM = 3  # times that context was supplied in vain
LISTED_SESSIONS = 10
NAMED_OUTPUTS = 3

# How much of a session each tends to cost, for the order of corrections.
_WEIGHTS = {"stuck_on_error": 4, "loop": 3, "timeout": 3, "wrong_tool": 2, "excessive_tokens": 1}


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    """One thing that one session did, however many times. Its text is redacted."""

    type: FailureType | Literal["context_used", "context_unused"]
    subject: str  # the call, the error or the text: findings with the same one are the same failure
    session: str
    origin: str  # of its first time, by which a copy of the session is known
    times: int = 1
    amount: int = 0  # the most that it took: tokens, characters or seconds
    detail: str = ""  # the call that it alternated with, the command that failed, or the one that worked
    fix: str = ""


@dataclass(frozen=True, slots=True)
class Recurrence:
    """Findings of one type and subject. `detail` and `fix` are the latest that any of them has."""

    type: str
    subject: str
    sessions: list[str]
    times: int
    amount: int
    detail: str
    fix: str


def confidence(sessions: int) -> float:
    return round(min(0.55 + 0.1 * sessions, 0.95), 2)


def corrections(recurrences: Iterable[Recurrence]) -> list[dict[str, Any]]:
    """Those that recur come first, and `priority` counts from 1."""
    failures = sorted((found for found in recurrences if found.type in _WEIGHTS), key=_urgency)
    return [
        {
            "type": found.type,
            "subject": found.subject,
            "correction": _correction(found),
            "priority": priority,
            "recurring": len(found.sessions) >= RECURS_FROM,
            "frequency": found.times,
            **_spread(found.sessions),
        }
        for priority, found in enumerate(failures, 1)
    ]


def advice(recurrences: Iterable[Recurrence]) -> list[str]:
    """For a briefing or a memory file, best first: what recurs and holds for everyone, without its counts."""
    lasting = [
        found
        for found in sorted((found for found in recurrences if found.type in _WEIGHTS), key=_urgency)
        if len(found.sessions) >= RECURS_FROM and found.subject and all(map(is_lasting, (found.subject, found.detail)))
    ]
    lines = [line for line in map(_advice, lasting) if line]
    if large := [found.subject for found in lasting if found.type == "excessive_tokens"][:NAMED_OUTPUTS]:
        lines.append(f"Narrow or filter what floods the context: {', '.join(map(quoted, sorted(large)))}.")
    return lines


def _advice(found: Recurrence) -> str:
    """An error that was hard to fix gets none: its fix, if one is known, is a gotcha."""
    subject = quoted(found.subject)
    match found.type:
        case "loop":
            return f"Do not repeat {subject} without changing something first: it gives the same result."
        case "wrong_tool" if found.detail:
            return f"Run {quoted(found.detail)}, not {subject}."
        case "wrong_tool":
            return f"Do not call {subject}: it is not available here."
        case "timeout":
            return f"{subject} times out: run it in the background, on less, or with a longer timeout."
    return ""


def failure_types(recurrences: list[Recurrence]) -> list[dict[str, Any]]:
    """Each type that occurred, over all of its subjects, with its most urgent correction."""
    types = []
    for name in get_args(FailureType):
        if alike := [found for found in recurrences if found.type == name]:
            sessions = list(dict.fromkeys(session for found in alike for session in found.sessions))
            summary = {"type": name, "frequency": sum(found.times for found in alike), **_spread(sessions)}
            types.append({**summary, "correction": _correction(min(alike, key=_urgency))})
    return sorted(types, key=lambda summary: -summary["session_count"] * _WEIGHTS[summary["type"]])


def unused_context(recurrences: list[Recurrence]) -> list[dict[str, Any]]:
    used = {found.subject for found in recurrences if found.type == "context_used"}
    return [
        {
            "kind": "hook",
            "id": None,
            "text": found.subject,
            "supplied": found.times,
            "advice": f"A hook supplied {quoted(found.subject)} ({found.amount:,} characters) {_how_often(found)}, "
            "and no later call used a command or file that it names. Remove it from the hook.",
        }
        for found in sorted(recurrences, key=lambda found: -found.times * found.amount)
        if found.type == "context_unused" and found.subject not in used and len(found.sessions) >= REMOVE_FROM
    ]


def unhelpful_hint(gotcha_id: str, error: str, fix: str, supplied: int) -> dict[str, Any]:
    advice = (
        f"The fix {quoted(fix, 120)} was hinted {supplied} times for {quoted(error, 120)} and never helped. "
        f"Remove it with `agentlearnd forget {gotcha_id}`."
    )
    return {"kind": "hint", "id": gotcha_id, "text": fix, "supplied": supplied, "advice": advice}


def _urgency(found: Recurrence) -> tuple[bool, int, int, str]:
    sessions = len(found.sessions)
    return sessions < RECURS_FROM, -sessions * _WEIGHTS[found.type], -found.times, found.subject


def _spread(sessions: list[str]) -> dict[str, Any]:
    count = len(sessions)
    return {"sessions": sessions[:LISTED_SESSIONS], "session_count": count, "confidence": confidence(count)}


def _how_often(found: Recurrence) -> str:
    times = "once" if found.times == 1 else f"{found.times:,} times"
    return times + (f" in {len(found.sessions):,} sessions" if len(found.sessions) > 1 else "")


def _correction(found: Recurrence) -> str:
    subject, detail, often = quoted(found.subject, 160), quoted(found.detail, 120), _how_often(found)
    match found.type:
        case "loop":
            partner = f", taking turns with {detail}," if found.detail else ""
            cost = f" (up to {found.amount:,} tokens a session)" if found.amount else ""
            return (
                f"Do not repeat {subject} without changing something first: it ran {often}{partner} "
                f"with the same result{cost}."
            )
        case "stuck_on_error":
            advice = (
                f"What fixed it: {quoted(found.fix, 200)}." if found.fix else "After two tries, find the cause or ask."
            )
            return f"{detail} failed {often} with {subject}. {advice}"
        case "wrong_tool" if found.detail:
            return f"Run {detail}, not {subject}, which failed {often} where the other worked."
        case "wrong_tool":
            return f"Do not call {subject}: it was tried {often} and is not available here."
        case "timeout":
            limit = f", after up to {found.amount:,} s" if found.amount else ""
            return f"Run {subject} in the background, on less, or with a longer timeout: it timed out {often}{limit}."
        case _ if found.subject and found.times == 1:
            return f"Narrow or filter {subject}: it put {found.amount:,} characters into the context."
        case _ if found.subject:
            return f"Narrow or filter {subject}: it put up to {found.amount:,} characters into the context, {often}."
    return f"Start afresh or compact sooner: the context grew large {often}, up to {found.amount:,} tokens."
