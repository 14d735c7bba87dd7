"""A command to an agent, and the states of its receipt.

A command is `persisted` until a session takes it, which makes it `claimed`. Up to here the agent has seen nothing, so
the command can be released, superseded or claimed again. `delivering` is stored before the first byte goes out, and
there is no way back from it: that alone is why nothing is delivered twice. A crash in that state leaves `uncertain`.
"""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["start", "follow-up", "steer", "interrupt", "resume", "decide", "stop", "abandon"]
Effect = Literal["next_turn", "live_steer", "replacement", "decision", "interruption", "end"]
State = Literal["persisted", "claimed", "delivering", "accepted", "failed", "superseded", "uncertain"]
Outcome = Literal["accepted", "failed", "uncertain"]
Origin = Literal["user", "daemon"]

TRANSITIONS: dict[State, tuple[State, ...]] = {
    "persisted": ("claimed", "superseded", "failed"),
    "claimed": ("delivering", "persisted", "superseded", "failed"),
    "delivering": ("accepted", "failed", "uncertain"),
    "accepted": (),
    "failed": (),
    "superseded": (),
    "uncertain": (),
}
UNDELIVERED: tuple[State, ...] = ("persisted", "claimed")
MAX_TEXT_CHARS = 100_000
NO_LONGER_ASKED = "the agent no longer waits for this decision"
CONTINUE = "Continue where you left off."


@dataclass(frozen=True, slots=True, kw_only=True)
class Command:
    number: int = 0  # the order of arrival
    id: str
    kind: Kind
    text: str = ""
    project: str
    session: str | None = None  # None while it waits for any session of the project
    to_project: bool = False
    origin: Origin = "user"
    decision: str | None = None
    choice: str | None = None
    state: State = "persisted"
    effect: Effect | None = None
    error: str | None = None
    loop_ended: bool | None = None  # for a nudge, once known
    created_at: float

    @property
    def settled(self) -> bool:
        return not TRANSITIONS[self.state]
