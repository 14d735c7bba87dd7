"""A failure paired with its fix, and how far it can be trusted."""

import math
from dataclasses import dataclass
from typing import Literal

from agentlearnd.core.diagnosis.cause import Category, Severity
from agentlearnd.core.fixes.steps import Step

DAY = 86400.0
HALF_LIFE = 180 * DAY
ARCHIVE_BELOW = 0.3
MAX_SESSIONS_KEPT = 8

# "learned" and "manual" are this user's own; the rest came from outside their history.
Origin = Literal["learned", "manual", "agent", "imported", "team"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Gotcha:
    id: str
    project: str
    fingerprint: str
    error: str
    evidence: str
    steps: tuple[Step, ...]
    command: str = ""  # the line that failed
    cwd: str = "."  # where it ran, relative to the root
    tool: str = ""
    goal: str = ""  # the key of the goal that failed
    vague: bool = False  # matches only the same goal
    attempts: tuple[Step, ...] = ()  # tried, and did not help
    paths: tuple[str, ...] = ()  # project files that the error names
    category: Category = "runtime"
    severity: Severity = "medium"
    origin: Origin = "learned"
    occurrences: int = 1  # times this fix was seen to end this failure
    sessions: tuple[str, ...] = ()  # digests of the latest distinct sessions in which it did
    hinted: int = 0
    worked: int = 0  # hints that were followed and worked
    failed: int = 0  # hints that were followed and did not
    ignored: int = 0  # hints after which something else fixed it
    created_at: float
    confirmed_at: float  # when it last worked, or was written
    pinned: bool = False
    edited: bool = False  # a person wrote its fix, so learning leaves the steps alone
    expires_at: float | None = None
    archived: bool = False

    @property
    def strength(self) -> float:
        """Confidence before fading: successes against failures, with a prior that makes one success 60%."""
        other_sessions = max(len(self.sessions) - 1, 0)
        successes = 0.5 + max(self.occurrences, 1) + 0.5 * (self.worked + other_sessions)
        return successes / (successes + 1 + 1.5 * self.failed + 0.5 * self.ignored)

    def confidence(self, now: float) -> float:
        age = 0 if self.pinned else max(now - self.confirmed_at, 0)
        return self.strength * math.pow(0.5, age / HALF_LIFE)

    @property
    def standing(self) -> float:
        """Orders gotchas as `confidence` does at any time, pinned ones first, so that an index can hold the order."""
        return math.log2(self.strength) + (1e6 if self.pinned else self.confirmed_at / HALF_LIFE)

    @property
    def retires_at(self) -> float:
        """When it expires, or has faded too far to be offered."""
        fades = math.inf if self.pinned else self.confirmed_at + HALF_LIFE * math.log2(self.strength / ARCHIVE_BELOW)
        return min(fades, math.inf if self.expires_at is None else self.expires_at)

    def is_live(self, now: float) -> bool:
        return not self.archived and now < self.retires_at
