"""What every transcript is read into. The text in these is raw and untrusted.

They are neither frozen nor keyword-only, since one is made for nearly every row of a transcript.
"""

from dataclasses import dataclass
from typing import Literal

from agentlearnd.core.project import digest

# "refused" and "no_such_tool" never ran; "unknown" has no recorded end.
Outcome = Literal["ok", "failed", "timeout", "interrupted", "refused", "no_such_tool", "unknown"]

TIMEOUT_STATUS = 124  # of timeout(1), which Codex uses too


@dataclass(slots=True)
class Session:
    id: str
    harness: str
    cwd: str  # absolute, or empty when the transcript does not say
    parent: str | None = None

    def __post_init__(self) -> None:
        self.id, self.parent = _printable(self.id), self.parent and _printable(self.parent)


def _printable(session_id: str) -> str:
    return session_id if len(session_id) <= 128 and session_id.isprintable() else digest(session_id)


@dataclass(slots=True)
class _Item:
    session: Session
    at: float  # Unix time, or 0


@dataclass(slots=True)
class Turn(_Item):
    """One model response. A later row may correct its counts, so read them last."""

    input_uncached: int = 0
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0
    shows_context: bool = True  # False where a single figure stands for all four


@dataclass(slots=True)
class ToolCall(_Item):
    """A call that the model made, with the result that it was given. It belongs to the latest turn."""

    id: str
    key: int  # its `core.loops.call_key`
    tool: str
    arguments: object
    command: str  # empty unless it starts a shell command
    cwd: str
    outcome: Outcome
    output: str | None


@dataclass(slots=True)
class Run(_Item):
    """A shell command. One call may run several, and a polled command outlasts its call."""

    id: str
    command: str
    cwd: str
    exit_code: int | None
    outcome: Outcome
    output: str
    started_at: float


@dataclass(slots=True)
class LateExit(_Item):
    """The end of a run that went to the background."""

    id: str
    exit_code: int


@dataclass(slots=True)
class Edit(_Item):
    """The fields are those of `core.events.FileChanged`."""

    id: str
    path: str
    before: str | None
    after: str | None
    whole: bool


@dataclass(slots=True)
class Note(_Item):
    """Anything else: a file's start, a prompt, text that a hook supplied, a compaction, or an ignored call."""

    kind: Literal["start", "prompt", "context", "compaction", "ignored"]
    text: str = ""


Item = Turn | ToolCall | Run | LateExit | Edit | Note


def outcome_of(exit_code: int | None) -> Outcome:
    if exit_code is None:
        return "unknown"
    if exit_code == TIMEOUT_STATUS:
        return "timeout"
    return "ok" if exit_code == 0 else "interrupted" if exit_code in (-1, 130, 143) else "failed"


def passages(diff: str) -> list[tuple[str, str]]:
    """Each hunk of a unified diff, as the text that it replaces and the replacement."""
    hunks = []
    for hunk in f"\n{diff}".split("\n@@")[1:]:
        lines = hunk.split("\n")[1:]
        before, after = ("".join(f"{line[1:]}\n" for line in lines if line[:1] in (" ", sign)) for sign in "-+")
        if before != after:
            hunks.append((before, after))
    return hunks
