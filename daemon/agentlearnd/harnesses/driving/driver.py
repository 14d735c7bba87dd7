"""What a runner needs from an agent, and the bookkeeping that is the same for every make."""

import asyncio
import json
from abc import ABC, abstractmethod
from collections.abc import Coroutine, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Protocol

from agentlearnd.core.errors import UserError
from agentlearnd.core.steering.receipts import Outcome
from agentlearnd.core.steering.runs import RunOutcome
from agentlearnd.core.steering.sessions import OTHER
from agentlearnd.harnesses.driving.process import AgentProcess, Json, Launch

RETRY_S = 0.05
Said = Literal["text", "tool", "result", "note"]


class Refused(UserError):
    """The agent answered a request with an error."""


class Report(Protocol):
    def __call__(self, outcome: Outcome, error: str | None = None) -> None:
        """Say what became of a message or an answer. Only the first word counts."""


@dataclass(frozen=True, slots=True)
class Message:
    text: str
    report: Report


@dataclass(frozen=True, slots=True)
class Request:
    kind: Literal["permission", "question"]
    prompt: str
    choices: tuple[str, ...] = ("allow", "deny")
    text_with: tuple[str, ...] = ()  # the choices whose reply can carry the user's text


@dataclass(frozen=True, slots=True)
class Answer:
    choice: str
    text: str
    report: Report

    @property
    def words(self) -> str:
        """As the answer to a question."""
        if self.choice == OTHER:
            return self.text
        return f"{self.choice}: {self.text}" if self.text else self.choice


class Listener(Protocol):
    def turn_began(self, conversation: str) -> None: ...

    def turn_ended(self, outcome: RunOutcome, context_tokens: int | None) -> None: ...

    def say(self, kind: Said, text: str) -> None: ...

    async def ask(self, requests: Sequence[Request]) -> list[Answer]:
        """Waits until all are answered. Cancelling it withdraws them."""


class Driver(ABC):
    """One process of an agent, with one conversation."""

    live_steer: ClassVar[bool] = True

    def __init__(self, listener: Listener, launch: Launch) -> None:
        self.listener = listener
        self.launch = launch
        self.conversation = ""
        self.context_tokens: int | None = None
        self.idle = asyncio.Event()
        self.idle.set()
        self.unread: dict[str, Message] = {}  # sent, but not yet taken up by the agent
        self.broken: asyncio.Future[str] = asyncio.get_running_loop().create_future()  # says why it cannot go on
        self._process: AgentProcess | None = None
        self._tasks: set[asyncio.Task[Any]] = set()

    @abstractmethod
    async def open(self, conversation: str | None) -> None:
        """Start the agent on a new conversation or an earlier one, and set `self.conversation`."""

    @abstractmethod
    async def send(self, message: Message) -> None:
        """Start a turn, or add to the one that runs. The report may come later."""

    @abstractmethod
    async def interrupt(self) -> None:
        """Return when the turn, and the command that it was running, have ended."""

    async def close(self) -> None:
        if self._process:
            await self._process.close()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self.give_up_unread("uncertain", "the agent's process ended before it acknowledged the message")
        self.end_turn("interrupted")

    async def spawn(self, *argv: str, **env: str) -> AgentProcess:
        self._process = await AgentProcess.start(list(argv), self.launch, env)
        self._process.ended.add_done_callback(lambda ended: self._break(f"{argv[0]} {ended.result()}"))
        return self._process

    def background(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._task_ended)
        return task

    def begin_turn(self) -> None:
        if self.idle.is_set():
            self.idle.clear()
            self.listener.turn_began(self.conversation)

    def end_turn(self, outcome: RunOutcome, problem: str | None = None) -> None:
        if not self.idle.is_set():
            if problem:
                self.listener.say("note", f"the turn failed: {problem}")
            self.idle.set()
            self.listener.turn_ended(outcome, self.context_tokens)

    def acknowledge(self, key: str | None) -> None:
        if message := self.unread.pop(key or "", None):
            message.report("accepted")

    def give_up_unread(self, outcome: Outcome, error: str) -> None:
        while self.unread:
            self.unread.popitem()[1].report(outcome, error)

    def _task_ended(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        # A broken connection means that the process is ending, and its exit says more.
        if not task.cancelled() and (error := task.exception()) and not isinstance(error, ConnectionError):
            self._break(f"the agent sent something unexpected ({error!r})")

    def _break(self, reason: str) -> None:
        if not self.broken.done():
            self.broken.set_result(reason)


def question(asked: Json) -> Request:
    """Claude Code, Codex and opencode spell a question in the same way."""
    options = asked.get("options") or ()
    lines = [asked["question"], *(f"{o['label']}: {o['description']}" for o in options if o.get("description"))]
    choices = (*(option["label"] for option in options), OTHER)
    return Request("question", "\n".join(lines), choices, text_with=choices)


def call_text(tool: str, arguments: Json) -> str:
    """A shell command as it is; any other call with all its arguments."""
    if tool.lower() == "bash" and isinstance(arguments.get("command"), str):
        extras = {name: value for name, value in arguments.items() if name not in ("command", "description", "timeout")}
        command = str(arguments["command"])
        return f"{command}\n{json.dumps(extras)}" if extras else command
    return f"{tool} {json.dumps(arguments, ensure_ascii=False)}"


def accept_all(answers: Iterable[Answer]) -> None:
    for answer in answers:
        answer.report("accepted")
