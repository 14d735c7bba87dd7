"""Drives `opencode serve`. A message counts as accepted when it is stored in the session.

Its ACP mode would not do: that neither acknowledges a message nor passes questions on.
"""

import asyncio
import uuid
from typing import Any

from agentlearnd.core.steering.runs import RunOutcome
from agentlearnd.harnesses.driving.driver import (
    RETRY_S,
    Driver,
    Message,
    Refused,
    Request,
    Said,
    accept_all,
    call_text,
    question,
)
from agentlearnd.harnesses.driving.process import AgentProcess, Json
from agentlearnd.harnesses.opencode.api import HOST, USER, Api

OVERLOOKED_AFTER_S = 3.0
REMINDER = "Act on my last message."


class Agent(Driver):
    async def open(self, conversation: str | None) -> None:
        self._api = Api()
        self._connected, self._busy = asyncio.Event(), asyncio.Event()
        self._ending: tuple[RunOutcome, str | None] = ("completed", None)
        self._last_sent = self._last_answered = ""  # message ids, which ascend
        self._shown: set[str] = set()
        self._asking: dict[str, asyncio.Task[Any]] = {}
        argv = ("opencode", "serve", "--hostname", HOST, "--port", str(self._api.port))
        server = await self.spawn(*argv, OPENCODE_SERVER_USERNAME=USER, OPENCODE_SERVER_PASSWORD=self._api.password)
        self.background(self._listen(server))
        await self._connected.wait()
        found = await (self._api.call(f"/session/{conversation}") if conversation else self._api.call("/session", {}))
        self.conversation = found["id"]

    async def send(self, message: Message) -> None:
        # The id of its part, by which it is known again. Parts are sorted by id, and a plugin's come after it.
        key, was_idle = f"prt_000000000000{uuid.uuid4().hex[:14]}", self.idle.is_set()
        self.unread[key] = message
        self.begin_turn()
        try:
            await self._prompt(id=key, text=message.text)
        except Refused as error:
            self.unread.pop(key, message).report("failed", str(error))
            if was_idle:
                self.end_turn("failed", str(error))

    async def interrupt(self) -> None:
        while not self.idle.is_set():  # An abort that comes before the turn is under way does nothing.
            await _first(self._busy, self.idle)
            self._ending = ("interrupted", None)
            await self._api.call(f"/session/{self.conversation}/abort", {})
            await asyncio.sleep(RETRY_S)

    async def _prompt(self, **part: str) -> None:
        await self._api.call(f"/session/{self.conversation}/prompt_async", {"parts": [{"type": "text", **part}]})

    async def _listen(self, server: AgentProcess) -> None:
        while b"listening on" not in (line := await server.line()):
            if not line:
                return
        self.background(_drain(server))
        async for event in self._api.events():
            self._connected.set()
            self._handle(event["type"], event.get("properties") or {})
        await server.close()  # Without its events it would work unseen.

    def _handle(self, kind: str, details: Json) -> None:
        ours = details.get("sessionID") == self.conversation  # Of a sub-agent, only the requests matter.
        match kind, details:
            case "permission.asked" | "question.asked", {"id": key}:
                self._asking[key] = self.background(self._answer(kind.removesuffix(".asked"), details))
            case _, {"requestID": key} if key in self._asking:  # One rejection rejects the others too.
                self._asking.pop(key).cancel()
            case "session.status", {"status": {"type": "idle"}} if ours:
                if self._busy.is_set():
                    self._finish()
            case "session.status", {"status": status} if ours:
                self._busy.set()
                self.begin_turn()
                self.listener.say("note", status.get("message", ""))
            case "session.error", {"error": error} if ours and error.get("name") != "MessageAbortedError":
                problem = (error.get("data") or {}).get("message") or error.get("name")
                self._ending = ("failed", problem)
                if not self._busy.is_set():
                    self.give_up_unread("failed", problem)
                    self._finish()
            case "message.updated", {"info": {"role": "assistant", "parentID": parent}} if ours:
                self._last_answered = max(self._last_answered, parent)
            case "message.part.updated", {"part": part} if ours:
                self._show(part)

    def _finish(self) -> None:
        ending, self._ending = self._ending, ("completed", None)
        self._busy.clear()
        while self._asking:
            self._asking.popitem()[1].cancel()
        self.end_turn(*ending)
        overlooked = ending[0] == "completed" and self._last_sent > self._last_answered
        if self.unread or overlooked:
            self.begin_turn()
        if overlooked:
            self.background(self._remind())

    async def _remind(self) -> None:
        """A message that is stored just as the turn ends may get no turn of its own."""
        await asyncio.sleep(OVERLOOKED_AFTER_S)
        if self._last_sent > self._last_answered and not self._busy.is_set() and not self.idle.is_set():
            await self._prompt(text=REMINDER)

    def _show(self, part: Json) -> None:
        match part:
            case {"id": key} if key in self.unread:
                self._last_sent = part["messageID"]
                self.acknowledge(key)
            case {"type": "text", "text": text, "time": {"end": _}}:
                self._say_once(part["id"], "text", text)
            case {"type": "tool", "tool": tool, "state": {"status": "running" | "completed" | "error"} as state}:
                self._say_once(part["id"], "tool", call_text(tool, state.get("input") or {}))
                if state["status"] != "running":
                    self._say_once(part["id"], "result", state.get("output") or state.get("error") or "")
            case {"type": "step-finish", "tokens": {"input": new, "output": output, "cache": cache}}:
                self.context_tokens = new + output + sum(cache.values()) or self.context_tokens

    def _say_once(self, part_id: str, kind: Said, text: str) -> None:
        if f"{part_id}:{kind}" not in self._shown:
            self._shown.add(f"{part_id}:{kind}")
            self.listener.say(kind, text)

    async def _answer(self, kind: str, asked: Json) -> None:
        reply: Json
        if kind == "question":
            answers = await self.listener.ask([question(one) for one in asked["questions"]])
            reply = {"answers": [[answer.words] for answer in answers]}
        else:
            details = asked.get("metadata") or {"patterns": asked["patterns"]}
            prompt = call_text(asked["permission"], details)
            answers = await self.listener.ask([Request("permission", prompt, text_with=("deny",))])
            reply = {"reply": "once" if answers[0].choice == "allow" else "reject"}
            if answers[0].text:
                reply["message"] = answers[0].text
        self._asking.pop(asked["id"], None)
        try:
            await self._api.call(f"/{kind}/{asked['id']}/reply", reply)
        except Refused as error:
            for answer in answers:
                answer.report("failed", str(error))
        else:
            accept_all(answers)


async def _drain(server: AgentProcess) -> None:
    while await server.line():
        pass


async def _first(*events: asyncio.Event) -> None:
    waits = [asyncio.create_task(event.wait()) for event in events]
    try:
        await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for wait in waits:
            wait.cancel()
