"""Commands that are in a hook's reply. They are accepted only when the agent's side says that it has them."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from agentlearnd.core.errors import UserError
from agentlearnd.core.steering.receipts import Command, Outcome
from agentlearnd.core.steering.sessions import Session
from agentlearnd.services.app import App
from agentlearnd.services.steering.service import Control

PATIENCE = 20.0


@dataclass(slots=True)
class _Handover:
    session: str
    settling: asyncio.Task[None]
    confirmed: asyncio.Event = field(default_factory=asyncio.Event)
    error: str | None = None


class Handovers:
    def __init__(self, app: App) -> None:
        self._app = app
        self._open: dict[str, _Handover] = {}

    def begin(self, command: Command, session: Session, proof: "asyncio.Future[str | None] | None" = None) -> None:
        """`proof`, if given, must also come before the command is accepted: None, or why it had no effect."""
        settling = self._app.spawn(self._settle(command.id, session.generation, proof))
        self._open[command.id] = _Handover(session.id, settling)

    async def settled(self, session: str, seconds: float) -> None:
        if settling := [handover.settling for handover in self._open.values() if handover.session == session]:
            await asyncio.wait(settling, timeout=seconds)

    def confirm(self, receipts: Sequence[str], error: str | None) -> None:
        for handover in filter(None, map(self._open.get, receipts)):
            handover.error = error
            handover.confirmed.set()

    async def _settle(self, receipt: str, generation: int, proof: "asyncio.Future[str | None] | None") -> None:
        handover = self._open[receipt]
        outcome: Outcome
        try:
            await asyncio.wait_for(handover.confirmed.wait(), PATIENCE)
            error = handover.error or (await asyncio.wait_for(proof, 30 * PATIENCE) if proof else None)
            outcome = "failed" if error else "accepted"
        except TimeoutError:
            outcome, error = "uncertain", "the agent's side did not confirm the delivery"
        try:
            with suppress(UserError):  # The session has gone, and the receipt says so.
                await self._app.part(Control).settle(receipt, generation, outcome, error)
        finally:
            del self._open[receipt]
