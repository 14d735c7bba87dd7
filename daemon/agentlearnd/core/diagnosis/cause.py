"""The root cause of one failure."""

from dataclasses import dataclass
from typing import Literal

Category = Literal["build", "test", "config", "runtime", "dependency", "platform", "convention", "security"]
Severity = Literal["low", "medium", "high"]

MAX_ERROR_CHARS = 300


@dataclass(frozen=True, slots=True, kw_only=True)
class Cause:
    """All of its text is plain and redacted."""

    error: str  # in the tool's own words, on one line, at most MAX_ERROR_CHARS
    fingerprint: str  # "v<version>:<SHA-256>"
    evidence: str  # the output around the cause, at most 2,000 characters: enough to recompute the fingerprint
    category: Category = "runtime"
    severity: Severity = "medium"
    paths: tuple[str, ...] = ()  # files that the error and its stack name, as printed, most relevant first
    others: tuple[str, ...] = ()  # fingerprints of further causes in the same output, and of this one less a wrapper
    vague: bool = False  # it identifies nothing ("Segmentation fault"), so it may match only the same goal
