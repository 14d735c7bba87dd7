"""An agent's session, what it can do, and which command it takes next."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Literal

from agentlearnd.core.errors import UserError
from agentlearnd.core.steering.receipts import MAX_TEXT_CHARS, Command, Effect, Kind

SessionState = Literal["running", "idle", "stopped", "abandoned"]
OTHER = "other"  # the choice for answering a question in one's own words
_FIRST: tuple[Kind, ...] = ("abandon", "stop", "decide", "start")


@dataclass(frozen=True, slots=True, kw_only=True)
class Capabilities:
    live_steer: bool = True  # if not, a steer interrupts the turn and replaces it
    unsupported: dict[Kind, str] = field(default_factory=dict)  # each with the reason for its failed receipt
    max_chars: int = MAX_TEXT_CHARS  # the longest message that reaches the model whole

    def objection(self, command: Command) -> str | None:
        if len(command.text) > self.max_chars:
            return f"this session takes messages of at most {self.max_chars} characters"
        return self.unsupported.get(command.kind)


@dataclass(frozen=True, slots=True, kw_only=True)
class Session:
    id: str  # the agent's own id for its first conversation
    conversation: str  # and for its present one, which differs after a fresh run
    harness: str
    project: str
    cwd: str
    state: SessionState
    capabilities: Capabilities
    runner: str | None = None  # the token of our process that drives it; None when hooks do
    generation: int = 1
    task: str = ""
    reason: str = ""  # why it stopped or was abandoned
    started_at: float
    changed_at: float

    @property
    def live(self) -> bool:
        return self.state in ("running", "idle")


@dataclass(frozen=True, slots=True, kw_only=True)
class Decision:
    id: str
    session: str
    kind: Literal["permission", "question"]
    prompt: str
    choices: tuple[str, ...]
    text_with: tuple[str, ...] = ()  # the choices whose reply can carry the user's text
    state: Literal["open", "answered", "withdrawn"] = "open"
    asked_at: float

    def pick(self, answer: str) -> str:
        """The choice that `answer` names, by its words in any case or by its number."""
        by_number = {str(number): choice for number, choice in enumerate(self.choices, 1)}
        by_name = {choice.casefold(): choice for choice in self.choices}
        if (choice := (by_number | by_name).get(answer.strip().casefold())) is None:
            raise UserError(f"decision {self.id} takes one of: {', '.join(self.choices)}")
        return choice


def effect_of(command: Command, session: Session) -> Effect | None:
    """What delivering `command` would do at this moment, or None if it must wait."""
    if not session.live or session.capabilities.objection(command):
        return None
    running = session.state == "running"
    match command.kind:
        case "decide":
            return "decision"
        case "stop" | "abandon":
            return "end"
        case "interrupt" if not command.text:
            return "interruption" if running or not command.to_project else None
        case "interrupt" if running:
            return "replacement"
        case "steer" if running:
            return "live_steer" if session.capabilities.live_steer else "replacement"
    return None if running else "next_turn"


def next_command(
    waiting: Iterable[Command], session: Session, effects: Collection[Effect] | None = None
) -> Command | None:
    """The command to deliver now, of those whose effect the deliverer can bring about."""
    ready = [
        command
        for command in waiting
        if (effect := effect_of(command, session)) and (effects is None or effect in effects)
    ]
    return min(ready, key=_urgency, default=None)


def _urgency(command: Command) -> tuple[int, int]:
    return _FIRST.index(command.kind) if command.kind in _FIRST else len(_FIRST), command.number
