"""A driver for an agent that speaks JSON-RPC on stdio, over the ACP library's connection."""

import asyncio
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from acp import RequestError
from acp.connection import Connection

from agentlearnd.harnesses.driving.driver import Answer, Driver, Refused, Request, accept_all
from agentlearnd.harnesses.driving.process import AgentProcess, Json


class _Reply(dict[str, Any]):
    answers: Sequence[Answer] = ()


class _Transport:
    """Accepts the answers in a reply only once it is written."""

    def __init__(self, process: AgentProcess) -> None:
        self._process = process
        self.receive = process.receive
        self.close = process.close

    async def send(self, message: Json) -> None:
        await self._process.send(message)
        accept_all(getattr(message.get("result"), "answers", ()))


class RpcDriver(Driver):
    @abstractmethod
    def notified(self, method: str, params: Json) -> None: ...

    @abstractmethod
    async def requested(self, method: str, params: Json) -> Json | None:
        """The reply, or None for a method that it does not know."""

    async def connect(self, *argv: str) -> None:
        self._asking: set[asyncio.Task[list[Answer]]] = set()
        self.connection = Connection(self._handle, _Transport(await self.spawn(*argv)))

    async def call(self, method: str, /, **params: Any) -> Any:
        try:
            return await self.connection.send_request(method, params)
        except RequestError as error:
            details = error.data.get("details") if isinstance(error.data, dict) else None
            raise Refused(f"{error}: {details}" if details else str(error)) from None

    async def decided(
        self, requests: Sequence[Request], reply: Callable[[list[Answer]], Json], withdrawn: Json
    ) -> Json:
        asking = self.background(self.listener.ask(requests))
        self._asking.add(asking)
        await asyncio.wait([asking])
        self._asking.discard(asking)
        if asking.cancelled():
            return withdrawn
        result = _Reply(reply(asking.result()))
        result.answers = asking.result()
        return result

    def withdraw_requests(self) -> None:
        for asking in self._asking:
            asking.cancel()

    async def _handle(self, method: str, params: Json | None, is_notification: bool) -> Json | None:
        if is_notification:
            self.notified(method, params or {})
            return None
        if (reply := await self.requested(method, params or {})) is None:
            self.listener.say("note", f"refused a request that agentlearnd cannot answer: {method}")
            raise RequestError.method_not_found(method)
        return reply
