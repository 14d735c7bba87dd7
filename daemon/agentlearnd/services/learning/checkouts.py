"""Every checkout with errors pending: bounds them, runs their queues, and stores what they close."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from pydantic import TypeAdapter, ValidationError

from agentlearnd.core.learning.closure import Closure
from agentlearnd.core.learning.journal import Edit
from agentlearnd.core.learning.tracker import Limits
from agentlearnd.core.project import Project
from agentlearnd.services.app import App
from agentlearnd.services.hints.repeats import Repeats
from agentlearnd.services.learning.arrivals import Arrivals
from agentlearnd.services.learning.checkout import Checkout, Pace, SavedCheckout
from agentlearnd.services.learning.outbox import Outbox
from agentlearnd.services.privacy import Privacy
from agentlearnd.services.timekeeping import Jump
from agentlearnd.store import gotchas, state
from agentlearnd.store.database import StorageError
from agentlearnd.workspace.snapshots import Snapshot, look_again

MAX_PENDING = 2000
MAX_BACKLOG = 400
MAX_COPIED_CHARS = 16_000_000
LOOKS_AT_ONCE = 2
SWEEP_S = 600
# With this many checkouts waiting for a look, looks that are not needed stop for a while.
CROWD = 12
CROWDED_S = 2.0

Job = Callable[[Checkout], Awaitable[list[Closure]]]


class Checkouts:
    def __init__(self, app: App) -> None:
        self._app = app
        self._by_root: dict[str, Checkout] = {}  # the one whose latest new error is oldest comes first
        self._lookers = ThreadPoolExecutor(LOOKS_AT_ONCE, "snapshot")
        self._outbox = Outbox(app)
        self._copied: dict[str, int] = {}
        self._sweeper: asyncio.Task[None] | None = None
        self._looking = 0
        self._crowded_until = 0.0
        self.arrivals = Arrivals()
        self.backlog = 0
        self.pending = 0
        app.timekeeper.on_jump.append(self._follow_clock)

    @property
    def pace(self) -> Pace:
        return "crowded" if time.monotonic() < self._crowded_until else "idle" if self.backlog == 1 else "busy"

    def get(self, root: str) -> Checkout | None:
        return self._by_root.get(root)

    def all(self, project: Project | None = None) -> list[Checkout]:
        ids = project and (project.id, *project.former_ids)
        checkouts = list(self._by_root.values())  # in one step, since a thread may be asking
        return [checkout for checkout in checkouts if not ids or checkout.project.id in ids]

    def queue(self, project: Project, job: Job) -> asyncio.Task[None]:
        """Runs `job` after the checkout's earlier ones, and stores the closures that it returns."""
        checkout = self._by_root.get(project.root) or self._opened(SavedCheckout(project))
        self._by_root[project.root], checkout.project = checkout, project
        checkout.backlog += 1
        self.backlog += 1
        checkout.latest = self._app.spawn(self._run(checkout, job))
        return checkout.latest

    async def settle(self, project: Project | None = None) -> None:
        """Returns once all that was queued is processed and stored, and what has expired is closed."""
        if project:
            await self.arrivals.passed(project)
        now, hours = self._app.clock(), self._app.settings.learning.pending_hours

        async def expire(checkout: Checkout) -> list[Closure]:
            return checkout.tracker.expire(now)

        for checkout in self.all(project):
            if any(now - pending.last_failed_at > hours * 3600 for pending in checkout.tracker.pending):
                self.queue(checkout.project, expire)
        if busy := [checkout.latest for checkout in self.all(project) if checkout.backlog and checkout.latest]:
            await asyncio.wait(busy)
        await self._outbox.flush()

    async def save(self) -> None:
        """Pending errors outlive a clean restart."""
        with suppress(TimeoutError, StorageError):
            async with asyncio.timeout(3):
                await self.settle()
        self._lookers.shutdown(wait=False, cancel_futures=True)
        saved = [checkout.saved() for checkout in self.all() if checkout.tracker.pending]
        text = TypeAdapter(list[SavedCheckout]).dump_json(saved).decode() if saved else None
        with suppress(StorageError):
            await self._app.db.write(state.put, "pending", text)

    async def restore(self) -> None:
        if (text := state.get(self._app.db.reader, "pending")) is None:
            return
        with suppress(StorageError):
            await self._app.db.write(state.put, "pending", None)
        with suppress(ValidationError):  # Another release may have written it; it is only a day's state.
            for saved in TypeAdapter(list[SavedCheckout]).validate_json(text):
                self._by_root[saved.project.root] = self._opened(saved)
                self.pending += len(saved.state.pending)

    def _opened(self, saved: SavedCheckout) -> Checkout:
        if self._sweeper is None or self._sweeper.done():
            self._sweeper = self._app.spawn(self._sweep())
        return Checkout(saved, self._app.part(Privacy).redactor, self._look)

    async def _run(self, checkout: Checkout, job: Job) -> None:
        tracker, settings = checkout.tracker, self._app.settings.learning
        try:
            async with checkout.turn:
                tracker.redactor = self._app.part(Privacy).redactor
                tracker.limits = Limits(settings.pending_hours * 3600, settings.pending_commands)
                before = len(tracker.pending)
                try:
                    self._closed(checkout, await job(checkout))
                finally:
                    self.pending += len(tracker.pending) - before
                # Passing commands earn no place: a busy checkout would keep stale errors, and a journal that grows.
                if len(tracker.pending) > before:
                    self._by_root[checkout.project.root] = self._by_root.pop(checkout.project.root)
                self._make_room()
                if self._outbox.waiting:
                    await self._outbox.flush()
        finally:
            checkout.backlog -= 1
            self.backlog -= 1
            self._drop_if_idle(checkout)

    def _closed(self, checkout: Checkout, closures: Sequence[Closure]) -> None:
        for mend in checkout.tracker.take_mends():
            self._outbox.add(checkout.project, mend)
        for closure in closures:
            self._app.part(Repeats).closed((checkout.project.root, closure.cause.fingerprint), closure.closed_at)
            self._outbox.add(checkout.project, closure)

    def _make_room(self) -> None:
        while self.pending > MAX_PENDING and (idle := next((c for c in self._by_root.values() if not c.backlog), None)):
            self._closed(idle, [idle.tracker.close(idle.tracker.pending[0], "never_fixed", self._app.clock())])
            self.pending -= 1
            self._drop_if_idle(idle)

    def _drop_if_idle(self, checkout: Checkout) -> None:
        if not checkout.backlog and not checkout.tracker.pending:
            del self._by_root[checkout.project.root]
            self._copied.pop(checkout.project.root, None)

    async def _look(self, snapshot: Snapshot, named: Sequence[str]) -> list[Edit]:
        budget = max(MAX_COPIED_CHARS - sum(self._copied.values()), 0)
        private = self._app.part(Privacy).ignored
        self._looking += 1
        if self._looking >= CROWD:
            self._crowded_until = time.monotonic() + CROWDED_S
        try:
            return await asyncio.wrap_future(self._lookers.submit(look_again, snapshot, named, budget, private))
        finally:
            self._looking -= 1
            self._copied[snapshot.root] = snapshot.copied_chars

    def _follow_clock(self, jump: Jump) -> None:
        for checkout in self._by_root.values():
            checkout.follow_clock(jump.seconds)
        if jump.was_behind:
            self._app.spawn(self._redate(*jump.was_behind, jump.seconds))

    async def _redate(self, first: float, last: float, seconds: float) -> None:
        await self._app.db.write(gotchas.redate, first, last, seconds)

    async def _sweep(self) -> None:
        while True:
            await asyncio.sleep(SWEEP_S)
            self._app.refresh()
            await self.settle()
            if not self._by_root and not self._outbox.waiting:
                return
