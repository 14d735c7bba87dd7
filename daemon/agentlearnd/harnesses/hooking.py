"""One vocabulary for the hooks of every agent, and what each agent's `hooks` module offers."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal, Protocol, cast

from pydantic import StringConstraints

from agentlearnd import harnesses
from agentlearnd.core.history.transcript import Outcome
from agentlearnd.core.steering.receipts import Command, Effect
from agentlearnd.core.steering.sessions import Capabilities

Moment = Literal[
    "start",  # of the session
    "prompt",
    "before",  # a tool call
    "after",
    "between",  # some calls have ended, and the model is about to be asked again
    "ask",  # the agent wants a permission or an answer
    "answered",
    "stop",  # the turn is about to end, and a reply can continue it
    "aborted",  # the turn has ended
    "listen",  # our own background hook, which waits for commands
    "end",  # of the session
]
MALFORMED = (ValueError, TypeError, LookupError, AttributeError)
Name = Annotated[str, StringConstraints(pattern=r"^[[:graph:]]{1,200}$")]
Directory = Annotated[str, StringConstraints(pattern=r"^/[^\x00]*$", max_length=4096)]


@dataclass(frozen=True, slots=True)
class Edit:
    """As in `core.events.FileChanged`."""

    path: str
    before: str | None
    after: str | None
    whole: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Call:
    tool: str
    arguments: object
    id: str | None = None
    command: str = ""  # for the shell
    cwd: str
    output: str = ""
    exit_code: int | None = None
    outcome: Outcome = "unknown"
    detached: bool = False  # it runs on in the background
    fails_silently: bool = False  # no hook follows if it fails
    duration_ms: float | None = None
    edits: tuple[Edit, ...] = ()

    @property
    def cut_short(self) -> bool:
        """It was refused or stopped, which says nothing about the command."""
        return self.outcome not in ("ok", "failed", "unknown")

    def ended(self, outcome: Outcome, exit_code: int | None, output: str) -> "Call":
        return replace(self, outcome=outcome, exit_code=exit_code, output=output)


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    id: str | None = None  # the agent's own; without one, the hook itself must wait for the answer
    kind: Literal["permission", "question"] = "permission"
    prompt: str = ""
    choices: tuple[str, ...] = ("allow", "deny")


@dataclass(frozen=True, slots=True, kw_only=True)
class Hook:
    moment: Moment
    event: str  # the agent's name for it
    session: str  # the top-level one
    subagent: str | None = None
    cwd: str
    prompt: str = ""
    call: Call | None = None
    unreported: tuple[Call, ...] = ()  # ended calls that had no hook of their own; a later hook may name them again
    question: Question | None = None
    capabilities: Capabilities
    effects: Collection[Effect] = ()  # what a reply to this hook can bring about
    max_continuations: int | None = None  # how often replies at "stop" can keep one prompt's turn going
    server: str = ""  # the socket of a server through which the session may be reached
    echo: object = None  # what `write` must hand back of the payload


@dataclass(slots=True)
class Reply:
    briefing: str = ""
    context: list[str] = field(default_factory=list)  # for the model's next request
    messages: list[str] = field(default_factory=list)  # to start the next turn with
    refusal: str = ""  # why the call or the prompt must not go ahead
    halt: bool = False  # end the turn
    decision: Command | None = None
    question: Question | None = None  # which `decision` answers
    receipts: list[str] = field(default_factory=list)
    hint_ids: list[int] = field(default_factory=list)  # of the hints in `context` that the client is to confirm


class HookFormat(Protocol):
    # Whether the agent's side confirms receipts itself, once it has acted; otherwise printing the reply delivers them.
    CONFIRMS: bool

    def read(self, payload: dict[str, Any], env: Mapping[str, str], listening: bool) -> Hook | None:
        """None for an event that is of no use. A payload of another shape raises one of MALFORMED."""

    def write(self, hook: Hook, reply: Reply) -> str:
        """What the hook prints: nothing for an empty reply."""


def hook_format(harness: str) -> HookFormat:
    return cast(HookFormat, harnesses.load(harness, "hooks"))
