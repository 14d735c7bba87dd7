"""What a pending error leaves behind when it closes."""

from dataclasses import dataclass
from typing import Literal

from agentlearnd.core.diagnosis.cause import Cause
from agentlearnd.core.fixes.steps import Step

Reason = Literal["fixed", "flaky", "never_fixed", "left_behind", "typo", "unattributed", "superseded", "tie"]

Placing = Literal["chosen", "needed", "tied", "passed over"]
EXPLANATIONS: dict[Reason, str] = {
    "fixed": "it passed after a change that explains it",
    "flaky": "it passed with nothing changed, so it is flaky or was fixed elsewhere",
    "never_fixed": "it was not seen to pass before it expired",
    "left_behind": "it passed only after a switch, stash or reset left the failing code behind",
    "typo": "it was a one-off typing slip",
    "unattributed": "it passed, but no change in between could be tied to it",
    "tie": "no one change clearly explains it, so nothing is learned until it happens again",
    "superseded": "it gave way to another error, and no change could be tied to that",
}


@dataclass(frozen=True, slots=True)
class Weighed:
    """One change that came before a pass, and what spoke for and against it."""

    step: Step
    score: float
    signals: tuple[tuple[str, float], ...]  # each in words, with its weight
    verdict: Placing


@dataclass(frozen=True, slots=True, kw_only=True)
class Closure:
    """The learner's last word on one failure. It holds a lesson when `reason` is "fixed"."""

    reason: Reason
    cause: Cause
    command: str
    cwd: str  # relative to the root
    tool: str
    goal: str
    session: str
    source: str
    failed_at: float
    closed_at: float
    failures: int = 1
    call_ids: tuple[str, ...] = ()  # of the failing runs
    steps: tuple[Step, ...] = ()
    attempts: tuple[Step, ...] = ()
    paths: tuple[str, ...] = ()  # project files that the error names
    weighed: tuple[Weighed, ...] = ()
    hint_ids: tuple[int, ...] = ()  # hints given while it was pending
    is_fluke: bool = False  # a test passed on a plain retry, with nothing at all done in between


@dataclass(frozen=True, slots=True, kw_only=True)
class Diagnosis:
    """The stored, immutable record of one closed failure."""

    id: str
    project: str
    status: Literal["supported", "inconclusive"]
    type: str  # a gotcha category, or one of the types that an agent may record
    root_cause: str
    evidence: str
    reason: str
    fingerprint: str
    command: str
    session: str
    source: str
    failures: int
    failed_at: float
    closed_at: float
    gotcha_id: str | None = None
    hinted: bool = False
