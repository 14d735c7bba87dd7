"""A failure that wants a hint, with all that is known of the place and the moment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from agentlearnd.core.commands.goals import Goal
from agentlearnd.core.diagnosis.cause import Cause
from agentlearnd.core.fixes.steps import Step
from agentlearnd.core.gotchas.gotcha import Gotcha


class Files(Protocol):
    """A checkout as it is now. Paths are relative to its root."""

    root: str

    def exists(self, path: str) -> bool: ...

    def is_executable(self, path: str) -> bool: ...

    def names_in(self, folder: str) -> list[str]: ...

    def text(self, path: str) -> str | None:
        """Redacted, as stored patches are."""

    def head(self, path: str) -> bytes:
        """Its first few bytes."""

    def branch(self) -> str:
        """The branch that is checked out, or ""."""


@dataclass(frozen=True, slots=True)
class Sourced:
    """A step that was seen to set a variable."""

    step: Step
    path: str  # the file that it read


class Known(Protocol):
    """Stored gotchas, best first. Archived ones are among them."""

    def get(self, gotcha_id: str) -> Gotcha | None: ...

    def for_failure(self, fingerprint: str) -> list[Gotcha]: ...

    def opening_like(self, error: str) -> list[Gotcha]: ...

    def with_key(self, key: str) -> list[Gotcha]:
        """See `gotchas.keys`."""

    def elsewhere(self, fingerprint: str, *keys: str) -> list[Gotcha]:
        """The live ones of the user's other projects."""

    def setting(self, variable: str) -> list[Sourced]: ...


@dataclass(frozen=True, slots=True, kw_only=True)
class Occasion:
    project: str
    cause: Cause
    files: Files
    now: float
    session: str = ""
    goal: Goal | None = None  # None for an error that someone pasted
    variables: Mapping[str, str | None] = field(default_factory=dict)  # as this session was seen to leave them
    in_effect: Sequence[Step] = ()  # what was done to this shell, or earlier on the failing line
    tried: Sequence[Step] = ()  # what was just done in any terminal of the checkout, with this failure after it


@dataclass(frozen=True, slots=True)
class Offer:
    """A gotcha's fix, fitted to one occasion."""

    gotcha: Gotcha  # a guess may not be stored yet
    steps: tuple[Step, ...]
    is_filled: bool = False  # it holds a value from the output
    fit: int = 0  # above 0 when the checkout or shell visibly lacks it, below when it may not apply here
    is_carried: bool = False  # its changed line was made for another line than the one that failed now
    is_outdated: bool = False  # an edit in it must be made by hand

    @property
    def fitted(self) -> Gotcha:
        """The gotcha with these steps in place of its own."""
        if self.steps == self.gotcha.steps and not self.gotcha.slots:
            return self.gotcha
        return replace(self.gotcha, steps=self.steps, slots=())
