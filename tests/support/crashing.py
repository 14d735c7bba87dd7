"""The real socket methods and database, with runners and hooks whose every step can meet a crash."""

import asyncio
import json
import os
import shutil
import tempfile
from collections import Counter
from contextlib import suppress
from itertools import count, pairwise
from pathlib import Path

from agentlearnd.config.places import Places
from agentlearnd.core.errors import UserError
from agentlearnd.core.steering.receipts import TRANSITIONS
from agentlearnd.core.steering.sessions import Capabilities
from agentlearnd.server.methods import agent, agent_runner
from agentlearnd.server.rpc import Dispatcher
from agentlearnd.services.app import App
from agentlearnd.services.steering.service import Control
from agentlearnd.workspace import runner_locks

CRASHES = ("daemon before the commit", "daemon before the reply", "daemon after the reply", "deliverer")
EFFECTS = ("next_turn", "live_steer", "replacement", "decision", "interruption", "end")


class Lost(Exception):
    """The daemon died before it replied."""


class PowerCut(BaseException):
    pass


class World:
    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="ald-"))
        self.loop = asyncio.new_event_loop()
        self.numbers = count()
        self.acknowledged = []  # receipts that their sender was given
        self.delivered = Counter()  # what reached an agent
        self.struck = set()  # commands that were in hand at a crash
        self.logs = {}
        self.loop.run_until_complete(self._boot())
        self.agents = {"a": Runner(self, "a", True), "b": Runner(self, "b", False), "h": Hooks(self, "h")}

    async def _boot(self):
        self.app = App(Places(self.folder, self.folder, self.folder))
        self.dispatcher = Dispatcher(self.app, [agent, agent_runner])
        await agent.start(self.app)
        await asyncio.sleep(0)
        await self.app.db.write(lambda db: None)

    def restart(self):
        self.agents["h"].crash()  # Its deliveries run inside the daemon.
        self.loop.run_until_complete(self.app.close())
        self.loop.run_until_complete(self._boot())

    def attempt(self, work, crash=None):
        if crash == "daemon before the commit":
            write = self.app.db.write

            def cut(db, job, *args):
                job(db, *args)
                raise PowerCut

            self.app.db.write = lambda job, *args: write(cut, job, *args)
        try:
            result = self.loop.run_until_complete(work())
        except PowerCut:
            result = None
        finally:
            if crash in CRASHES[:3]:
                self.restart()
        if crash in CRASHES[:2]:
            raise Lost
        return result

    def call(self, method, crash=None, **params):
        line = json.dumps({"jsonrpc": "2.0", "id": 1, "method": f"agent.{method}", "params": params}).encode()
        reply = json.loads(self.attempt(lambda: self.dispatcher.answer(line), crash))
        if "error" in reply:
            assert reply["error"]["code"] == -32000, reply
            raise UserError(reply["error"]["message"])
        return reply["result"]

    def issue(self, method, crash=None, **params):
        with suppress(Lost):
            self.acknowledged.append(self.call(method, crash, cwd=str(self.folder), **params)["id"])

    def send(self, kind, session, crash=None, bare=False):
        self.issue("send", crash, kind=kind, session=session, text="" if bare else f"text {next(self.numbers)}")

    def receipts(self):
        return {receipt["id"]: receipt for receipt in self.call("receipts", cwd=str(self.folder))}

    def check(self):
        receipts = self.receipts()
        assert {*self.acknowledged, *self.logs} <= receipts.keys(), "a command was lost"
        assert max(self.delivered.values(), default=0) <= 1, "a command was delivered twice"
        for key, receipt in receipts.items():
            log, earlier = receipt["events"], self.logs.get(key, [])
            assert log[: len(earlier)] == earlier
            assert (log[0]["state"], log[-1]["state"]) == ("persisted", receipt["state"])
            assert all(after["state"] in TRANSITIONS[before["state"]] for before, after in pairwise(log))
            self.logs[key] = log
            self._check_truth(receipt, list(receipts.values()))

    def _check_truth(self, receipt, all_receipts):
        state, delivered = receipt["state"], self.delivered[receipt["id"]]
        assert not delivered or state in ("delivering", "accepted", "uncertain")
        if state == "accepted" and receipt["effect"] not in ("interruption", "end"):
            assert delivered
        if state == "uncertain":
            assert receipt["id"] in self.struck
        if state == "superseded":
            by = next(other for other in all_receipts if receipt["error"].endswith(other["id"]))
            later = all_receipts.index(by) > all_receipts.index(receipt)
            assert by["kind"] == "abandon" or (by["kind"] == "interrupt" and later)
            if receipt["session"] and by["to_project"]:
                assert by["session"] == receipt["session"] and by["effect"]
        if state == "failed":
            assert receipt["kind"] in ("decide", "resume") or "abandoned" in receipt["error"]

    def drain(self):
        """With no more crashes, every command must come to an end."""
        for _ in range(20 * len(self.receipts()) + 20):
            live = [one for one in self.agents.values() if not one.abandoned()]
            unsettled = [r for r in self.receipts().values() if TRANSITIONS[r["state"]]]
            if not [r for r in unsettled if r["session"] or live]:
                return self.check()
            for one in live:
                if not one.command:  # An interrupt to the project waits for a turn that it can end.
                    needs_turn = any(r["kind"] == "interrupt" and r["to_project"] for r in unsettled)
                    one.turn("running" if needs_turn else "idle")
                one.step()
        raise AssertionError(f"never settled: {unsettled}")

    def close(self):
        for one in self.agents.values():
            one.crash()
        self.loop.run_until_complete(self.app.close())
        self.loop.close()
        shutil.rmtree(self.folder)


class Deliverer:
    """Each `step` does one thing: a call to the daemon, or the I/O with the agent."""

    def __init__(self, world, name):
        self.world, self.name = world, name
        self.command = self.next = None

    def view(self):
        return self.world.call("session", session=self.name)

    def abandoned(self):
        return self.view()["state"] == "abandoned"

    def crash(self):
        if self.command:
            self.world.struck.add(self.command["id"])
        self.command = self.next = None

    def deliver(self, crash):
        self.world.delivered[self.command["id"]] += 1
        self.next = self.settle
        if crash in CRASHES[:3]:
            self.world.restart()


class Runner(Deliverer):
    def __init__(self, world, name, live_steer):
        super().__init__(world, name)
        self.live_steer, self.lock, self.generation = live_steer, None, None
        self.old_generations = []
        self.step()

    def call(self, method, crash=None, **params):
        """Like a real runner, it repeats a call that got no reply."""
        params = {"session": self.name, "generation": self.generation, **params}
        try:
            return self.world.call(f"runner.{method}", crash, **params)
        except Lost:
            return self.world.call(f"runner.{method}", **params)

    def step(self, crash=None):
        if self.lock is not None:
            (self.next or self.claim)(crash)
        elif self.generation is None or not self.abandoned():
            self.attach(crash)
        if crash == "deliverer":
            self.crash()

    def attach(self, crash):
        token = f"t{next(self.world.numbers)}"
        self.lock = runner_locks.hold(self.world.folder, token)
        order = {"harness": "codex", "cwd": str(self.world.folder), "runner": token, "live_steer": self.live_steer}
        self.generation = self.call("attach", crash, task=None if self.generation else "task", **order)["generation"]

    def claim(self, crash):
        self.command = self.call("claim", crash)
        self.next = self.command and self.begin

    def begin(self, crash):
        self.command = self.call("begin", crash, id=self.command["id"])
        self.next = self.command and self.deliver

    def settle(self, crash):
        command, self.command, self.next = self.command, None, None
        self.call("settle", crash, id=command["id"], outcome="accepted")
        if command["effect"] == "end":
            self.crash()
        elif command["effect"] != "decision":
            self.turn("idle" if command["effect"] == "interruption" else "running")

    def turn(self, state, crash=None):
        if self.lock is not None and state == "running":
            self.call("run_started", crash, id=f"run{next(self.world.numbers)}", conversation=self.name)
        elif self.lock is not None:
            self.call("run_ended", crash, outcome="completed")

    def ask(self):
        if self.lock is not None:
            self.call("ask", id=f"d-{next(self.world.numbers)}", kind="permission", prompt="?", choices=["allow"])

    def crash(self):
        super().crash()
        if self.lock is not None:
            os.close(self.lock)
            self.old_generations.append(self.generation)
        self.lock = None


class Hooks(Deliverer):
    def __init__(self, world, name):
        super().__init__(world, name)
        self.turn("idle")

    def control(self):
        return self.world.app.part(Control)

    def see(self, state):
        return self.control().see(self.name, "gemini", str(self.world.folder), state, Capabilities())

    def step(self, crash=None):
        try:
            (self.next or self.take)(crash)
        except Lost:
            return
        if crash == "deliverer":
            self.crash()
            self.turn("stopped")

    def take(self, crash):
        async def hook():
            command = await self.control().take(await self.see(None), EFFECTS)
            self.command = command and {"id": command.id}
            self.next = command and self.deliver

        self.world.attempt(hook, crash)

    def settle(self, crash):
        ack = {"id": self.command["id"], "generation": self.view()["generation"], "outcome": "accepted"}
        self.world.call("runner.settle", crash, **ack)
        self.command = self.next = None

    def turn(self, state, crash=None):
        with suppress(Lost):
            self.world.attempt(lambda: self.see(state), crash)

    def ask(self):
        if (view := self.view())["state"] == "running":
            self.world.attempt(lambda: self.control().ask(self.name, view["generation"], "permission", "?"))
