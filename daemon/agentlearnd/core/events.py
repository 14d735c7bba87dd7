"""What every source (shell, `run`, agent hook, transcript) is turned into. The text in them is raw and untrusted."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from agentlearnd.core.project import digest


class Verdict(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    INTERRUPTED = "interrupted"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True, kw_only=True)
class _Event:
    session: str
    cwd: str
    at: float  # Unix time
    source: str = "shell"  # "shell", "run" or an agent's name
    # The same from a hook and from the transcript, and unique across sessions, so that nothing counts twice.
    call_id: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class CommandStarted(_Event):
    command: str


@dataclass(frozen=True, slots=True, kw_only=True)
class CommandFinished(_Event):
    """`cwd` is where the command started, and `at` is when it ended."""

    command: str
    exit_code: int | None
    output: str = ""
    output_seen: bool = True  # If not, an empty output says nothing about what was printed.
    env: Mapping[str, str | None] = field(default_factory=dict)  # changed by this command; None for unset
    duration_ms: float | None = None
    pipestatus: tuple[int, ...] = ()
    interrupted: bool = False
    request: str = ""  # For a server that goes on running: names the request that failed or passed.


@dataclass(frozen=True, slots=True, kw_only=True)
class FileChanged(_Event):
    """One edit. `before` is None for a new file and `after` for a deleted one.

    With `whole` they are the file's text; otherwise they are the replaced passage and its replacement.
    """

    path: str  # absolute
    before: str | None
    after: str | None
    whole: bool = True


Event = CommandStarted | CommandFinished | FileChanged


def counted_call_id(source: str, session: str, command: str, earlier_failures: int) -> str:
    """For a failing call of an agent whose hooks give it no id."""
    return f"{source}:{digest(session, command, str(earlier_failures))}"
