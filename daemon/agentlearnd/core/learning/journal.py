"""What changed in one checkout while an error was pending: commands, variables and files, in order."""

from dataclasses import dataclass, field
from typing import Literal

from agentlearnd.core.commands import Effect
from agentlearnd.core.commands.goals import Goal
from agentlearnd.core.fixes.steps import NoteStep, RunStep, VariableStep

MAX_CHANGES = 300
MAX_EDITS = 400
MAX_EDIT_CHARS = 2_000_000


@dataclass(slots=True, kw_only=True)
class Change:
    """A command that may have changed something, or one variable that it set."""

    order: int = 0
    session: str
    goal: Goal
    step: RunStep | VariableStep | NoteStep
    effect: Effect  # the call's own, unless its output showed more
    silent: bool = False  # it printed nothing, which a command that only looks never does
    prints_data: bool = False  # it printed something, and no word about work done
    idle: bool = False  # it said that there was nothing to do
    variables: bool = False  # the shell's variables were seen to change
    echoes: frozenset[str] = frozenset()  # the words of pending errors that it printed too
    wrote: list[str] = field(default_factory=list)


@dataclass(slots=True, kw_only=True)
class Edit:
    """As `events.FileChanged`, with a path relative to the root. Its text is raw, and redacted before it is stored."""

    order: int = 0
    path: str
    before: str | None
    after: str | None
    at: float
    whole: bool = True
    opaque: bool = False  # large, binary or changed unseen: `before` and `after` only say whether it existed
    session: str | None = None  # unknown for an editor
    # "checkout" is a switch, stash or reset; "command" is any other program that wrote it as its own work.
    writer: Literal["person", "command", "checkout"] = "person"
    doubtful: bool = False  # it appeared with the pass, and may be its product


@dataclass(slots=True)
class Journal:
    changes: list[Change] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    order: int = 0

    def tick(self) -> int:
        self.order += 1
        return self.order

    def add_change(self, change: Change) -> None:
        change.order = self.tick()
        self.changes.append(change)
        del self.changes[:-MAX_CHANGES]

    def add_edit(self, edit: Edit) -> None:
        edit.order = self.tick()
        self.edits.append(edit)
        del self.edits[:-MAX_EDITS]
        if sum(len(kept.before or "") + len(kept.after or "") for kept in self.edits) > MAX_EDIT_CHARS:
            edit.before, edit.after, edit.opaque = edit.before and "", edit.after and "", True

    def drop_running(self, session: str) -> None:
        self.changes = [
            change
            for change in self.changes
            if not (change.session == session and isinstance(change.step, RunStep) and change.step.stays_up)
        ]

    def drop_until(self, order: int) -> None:
        self.changes = [change for change in self.changes if change.order > order]
        self.edits = [edit for edit in self.edits if edit.order > order]
