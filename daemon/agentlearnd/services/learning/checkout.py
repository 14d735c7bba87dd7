"""One checkout that has errors pending: its tracker, its files, and the queue of work that follows each reply."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from agentlearnd.core.commands import Effect
from agentlearnd.core.commands.tasks import definition_files
from agentlearnd.core.learning.edits import storable
from agentlearnd.core.learning.journal import Edit
from agentlearnd.core.learning.pending import named_files
from agentlearnd.core.learning.runs import Run
from agentlearnd.core.learning.tracker import Tracker, TrackerState
from agentlearnd.core.project import Project
from agentlearnd.core.redaction import Redactor
from agentlearnd.workspace.snapshots import Copy, Snapshot

# File times lag the clock by up to a tick, so a fix pasted at once can seem to come just before the failure's end.
FILE_CLOCK_LAG_S = 0.012
CHEAP_LOOK_S = 0.05
_CANNOT_WRITE = (Effect.LOOK, Effect.QUERY, Effect.CHECK, Effect.SHELL)

Pace = Literal["idle", "busy", "crowded"]
Look = Callable[[Snapshot, Sequence[str]], Awaitable[list[Edit]]]


@dataclass(slots=True)
class SavedCheckout:
    project: Project
    state: TrackerState = field(default_factory=TrackerState)
    snapshot: Snapshot | None = None


class Checkout:
    def __init__(self, saved: SavedCheckout, redactor: Redactor, look: Look) -> None:
        self.project = saved.project
        self.tracker = Tracker(saved.project.root, redactor, saved.state)
        self.snapshot = saved.snapshot
        self.turn = asyncio.Lock()  # first come, first served
        self.backlog = 0
        self.latest: asyncio.Task[None] | None = None
        self.latest_non_failure: asyncio.Task[None] | None = None
        self._look = look
        self._ahead: list[Edit] = []  # seen already, but later than the run being processed

    async def edits_during(self, run: Run, failed: bool, pace: Pace) -> list[Edit]:
        """The file changes up to the end of this run.

        Looking costs a `git status`, so most runs skip it, and in a crowd all but a failure and its pass do.
        """
        until = run.at
        if failed and run.started_at is not None:
            until = max(run.started_at, run.at - FILE_CLOCK_LAG_S)
        if self.snapshot is None:
            self.snapshot = Snapshot(root=self.project.root, is_git=self.project.is_git, since=until)
        self.tracker.text_of = self.snapshot.text_of
        goals = [part.goal for part in run.parts]
        may_write = any(goal.call.effect not in _CANNOT_WRITE for goal in goals)
        is_free = pace == "idle" and self.snapshot.seconds_a_look < CHEAP_LOOK_S
        definitions = [path for goal in goals for path in definition_files(goal)]
        awaited = any(map(self.tracker.awaits, goals)) or not self.snapshot.files.keys() >= set(definitions)
        if run.started_at is not None and not (failed or may_write or awaited):
            until -= FILE_CLOCK_LAG_S  # What seems to come at its very end may be the next command's work.
        if failed or is_free or (may_write and pace != "crowded") or awaited:
            named = named_files(run.cause, run.focus.goal) if failed and run.cause else ()
            return await self.edits_until(until, run.at, [*named, *definitions])
        return []

    async def edits_until(self, until: float, seen_by: float, named: Sequence[str] = ()) -> list[Edit]:
        """One look serves every event that was already queued when it began."""
        if self.snapshot and self.snapshot.looked_at <= seen_by:
            self._ahead += await self._look(self.snapshot, named)
        due = [edit for edit in self._ahead if edit.at <= until]
        self._ahead = [edit for edit in self._ahead if edit.at > until]
        return due

    def edited_chars(self, more: Sequence[Edit]) -> int:
        return sum(
            len(edit.before or "") + len(edit.after or "") for edit in (*self.tracker.state.journal.edits, *more)
        )

    def follow_clock(self, seconds: float) -> None:
        """Times that were noted before the clock jumped must still compare with those after it."""
        for pending in self.tracker.pending:
            pending.failed_at += seconds
            pending.last_failed_at += seconds
        for edit in (*self._ahead, *self.tracker.state.journal.edits):
            edit.at += seconds
        if self.snapshot:
            self.snapshot.since += seconds
            if self.snapshot.looked_at:
                self.snapshot.looked_at += seconds

    def saved(self) -> SavedCheckout:
        """With every file's text redacted."""
        state, redactor = self.tracker.state, self.tracker.redactor
        edits = [
            replace(e, before=storable(e.path, e.before, redactor), after=storable(e.path, e.after, redactor))
            for e in state.journal.edits
        ]
        snapshot = self.snapshot and replace(
            self.snapshot,
            files={p: Copy(c.stamp, storable(p, c.text, redactor)) for p, c in self.snapshot.files.items()},
        )
        return SavedCheckout(self.project, replace(state, journal=replace(state.journal, edits=edits)), snapshot)
