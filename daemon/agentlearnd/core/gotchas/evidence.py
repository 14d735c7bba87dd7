"""Turns observations into a gotcha's counts, and reads them.

| Event | Means |
|---|---|
| fixed | Its steps were seen to end the failure, hinted or not |
| hinted | A hint was shown |
| worked | The hinted steps were done, with the same values, and the failure went |
| failed | They were done, and the failure stayed |
| ignored | The failure went without them |
| needless | The line that it corrects passed as it was |
| contradicted | A failure that this guess would answer needed something else |
"""

from dataclasses import replace

from agentlearnd.core.gotchas.gotcha import MAX_SESSIONS_KEPT, Event, Gotcha, Observation
from agentlearnd.core.project import digest

MAX_OBSERVATIONS = 20
IGNORED_IN_A_ROW = 3
MIN_PROVEN_OCCURRENCES = 2
MIN_PROVEN_CONFIDENCE = 0.5
_SUCCESSES = ("fixed", "worked")


def observed(gotcha: Gotcha, event: Event, at: float, session: str = "") -> Gotcha:
    """Returns the gotcha with one more observation."""
    observation = Observation(event, at, session and digest(session, length=8))
    gotcha = replace(gotcha, observations=(*gotcha.observations, observation)[-MAX_OBSERVATIONS:])
    if event in _SUCCESSES:
        gotcha = replace(gotcha, confirmed_at=max(gotcha.confirmed_at, at))
    match event:
        case "fixed":
            sessions = dict.fromkeys(filter(None, (*gotcha.sessions, observation.session)))
            return replace(gotcha, occurrences=gotcha.occurrences + 1, sessions=tuple(sessions)[-MAX_SESSIONS_KEPT:])
        case "hinted":
            return replace(gotcha, hinted=gotcha.hinted + 1)
        case "worked":
            return replace(gotcha, worked=gotcha.worked + 1)
        case "failed":
            return replace(gotcha, failed=gotcha.failed + 1)
        case "ignored":
            return replace(gotcha, ignored=gotcha.ignored + 1)
    return gotcha


def has_met(gotcha: Gotcha, session: str) -> bool:
    """Whether that session was lately told of it, or did as it says."""
    seen_by = {observation.session for observation in gotcha.observations}
    return bool(session) and digest(session, length=8) in seen_by


def since_last_success(gotcha: Gotcha) -> list[Event]:
    events: list[Event] = []
    for observation in reversed(gotcha.observations):
        if observation.event in _SUCCESSES:
            break
        events.append(observation.event)
    return events


def is_silenced(gotcha: Gotcha) -> bool:
    """Whether it is kept out of hints until its steps are next seen to work."""
    events = since_last_success(gotcha)
    return not gotcha.pinned and (events.count("ignored") >= IGNORED_IN_A_ROW or "contradicted" in events)


def fell_short_last_time(gotcha: Gotcha) -> bool:
    return not {"failed", "ignored"}.isdisjoint(since_last_success(gotcha))


def is_proven(gotcha: Gotcha, now: float) -> bool:
    """Whether it may be said before any failure, in a briefing or a memory file."""
    return gotcha.occurrences >= MIN_PROVEN_OCCURRENCES and _stands(gotcha, now)


def is_warned_of(gotcha: Gotcha, now: float) -> bool:
    """Whether the line that it corrects has failed twice, and has not passed since."""
    return gotcha.occurrences + gotcha.hinted >= MIN_PROVEN_OCCURRENCES and _stands(gotcha, now)


def _stands(gotcha: Gotcha, now: float) -> bool:
    if not gotcha.is_live(now) or not gotcha.is_listed or is_silenced(gotcha):
        return False
    return gotcha.confidence(now) >= MIN_PROVEN_CONFIDENCE and "needless" not in since_last_success(gotcha)
