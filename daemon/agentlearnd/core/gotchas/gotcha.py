"""A failure paired with its fix, and how far it can be trusted."""

import math
from dataclasses import dataclass
from typing import Literal

from agentlearnd.core.diagnosis.cause import Category, Fault, Severity, Thing
from agentlearnd.core.fixes.steps import RunStep, Step

DAY = 86400.0
HALF_LIFE = 180 * DAY
ARCHIVE_BELOW = 0.3
MAX_SESSIONS_KEPT = 8
MAX_EXAMPLES = 5
MAX_GROUNDWORK = 15
MAX_ORDER = 30
_PINNED_RANK = 1e6
_ONE_OFF_RANK = -1e7
# Every gotcha that is listed by default ranks above this, and every one-off below.
LOWEST_LISTED_RANK = _ONE_OFF_RANK / 2

# "learned" and "manual" are this user's own; the rest came from outside their history.
Origin = Literal["learned", "manual", "agent", "imported", "team"]
Scope = Literal["one-off", "project", "user"]
# A "fix" was seen to end this very failure. The others are guesses; `core.guesses` has a module for each.
Kind = Literal["fix", "pattern", "pointer", "borrowed", "replacement", "convention"]
Outcome = Literal["worked", "failed", "ignored"]
Event = Literal["fixed", "hinted", "needless", "contradicted"] | Outcome


@dataclass(frozen=True, slots=True)
class Observation:
    """One thing that was seen to happen to a gotcha. `evidence` says what each event means."""

    event: Event
    at: float
    session: str = ""  # a digest


@dataclass(frozen=True, slots=True)
class Example:
    """A failure and its fix, from which a guess was drawn."""

    error: str
    fix: str
    id: str = ""  # of its gotcha, where that is stored here


@dataclass(frozen=True, slots=True)
class Slot:
    """A value in a step that came from the failure or the checkout, and must be taken from there again."""

    value: str
    source: Literal["subject", "suggestion", "branch", "path", "output", "line"]
    key: str = ""  # for a subject, which part of it; for a suggestion or output, the word before it


@dataclass(frozen=True, slots=True, kw_only=True)
class Gotcha:
    id: str
    project: str
    fingerprint: str
    error: str
    evidence: str
    steps: tuple[Step, ...]
    kind: Kind = "fix"
    scope: Scope = "project"
    slots: tuple[Slot, ...] = ()
    examples: tuple[Example, ...] = ()
    generalises: bool = True  # False once a guess that was drawn from it has been forgotten

    fault: Fault = Fault.OTHER
    subject: str = ""
    thing: Thing = Thing.OTHER
    rule: str = ""
    shape: str = ""  # the fingerprint with the subject masked
    others: tuple[str, ...] = ()  # fingerprints of the lesser errors in the same output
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

    # For the recipe alone; see `core.recipe.groundwork`.
    groundwork: tuple[Step, ...] = ()
    order: tuple[str, ...] = ()  # marks of the set-up steps that were done in its checkout, as they first passed
    purpose: RunStep | None = None  # the test that the set-up went on to, where `command` is none

    # The latest observations, and the totals of all. Only `evidence.observed` changes them.
    observations: tuple[Observation, ...] = ()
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
    archives_at: float | None = None  # for a one-off
    archived: bool = False

    @property
    def is_listed(self) -> bool:
        return self.scope != "one-off" or self.pinned

    @property
    def basis(self) -> Literal["seen", "guess"]:
        was_learned_without_output = self.vague and not self.evidence
        return "seen" if self.kind == "fix" and not was_learned_without_output else "guess"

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
    def rank(self) -> float:
        """Orders gotchas as `confidence` does at any time, so that an index can hold the order.

        Pinned ones come first, and one-offs last.
        """
        if self.pinned:
            return math.log2(self.strength) + _PINNED_RANK
        rank = math.log2(self.strength) + self.confirmed_at / HALF_LIFE
        return rank if self.is_listed else rank + _ONE_OFF_RANK

    @property
    def retires_at(self) -> float:
        """When it expires, is archived as a one-off, or has faded too far to be offered."""
        ends = [self.expires_at]
        if not self.pinned:
            ends += [self.archives_at, self.confirmed_at + HALF_LIFE * math.log2(self.strength / ARCHIVE_BELOW)]
        return min((end for end in ends if end is not None), default=math.inf)

    def is_live(self, now: float) -> bool:
        return not self.archived and now < self.retires_at
