"""Steers a stuck agent once, and records whether that ended its loop."""

from collections import deque
from dataclasses import dataclass, field

from agentlearnd.core.hints import agent_texts
from agentlearnd.core.history.call_kinds import Kinds
from agentlearnd.core.history.digest import aim_of
from agentlearnd.core.history.loops import CHANGES_NOTHING, Stuck, StuckDetector, call_key
from agentlearnd.core.project import relative_to
from agentlearnd.core.steering.receipts import Command
from agentlearnd.core.steering.sessions import Session
from agentlearnd.core.text.terminal import bounded, one_line
from agentlearnd.harnesses.hooking import Call, Hook
from agentlearnd.services.app import App
from agentlearnd.services.learning.learner import Answer
from agentlearnd.services.privacy import Privacy
from agentlearnd.services.recent import MAX_SESSIONS, Recent
from agentlearnd.services.steering.service import Control
from agentlearnd.store import agent_commands

# After a nudge has arrived, the loop is over if this many calls pass without it, or the turn ends.
CALLS_TO_JUDGE = 6
# One repeat may have been under way as the nudge arrived.
REPEATS_TO_GIVE_UP = 2


@dataclass(slots=True)
class _Sequel:
    nudge: str
    keys: set[int | None]
    calls: int = 0
    repeats: int = 0


@dataclass(slots=True)
class _Watch:
    detector: StuckDetector = field(default_factory=StuckDetector)
    previous: str = ""  # the call before this one
    tried: deque[str] = field(default_factory=lambda: deque(maxlen=agent_texts.MAX_TRIED))
    failing: Recent[int, None] = field(default_factory=lambda: Recent(8))
    nudged: Recent[int | None, None] = field(default_factory=lambda: Recent(32))
    hints: Recent[str, agent_texts.View] = field(default_factory=lambda: Recent(4))  # by fingerprint: each comes once
    sequel: _Sequel | None = None


class Nudger:
    def __init__(self, app: App) -> None:
        self._app = app
        self._control = app.part(Control)
        self._watches: Recent[str, _Watch] = Recent(MAX_SESSIONS)
        self._read_settings()
        app.on_settings_change.append(self._read_settings)

    def _read_settings(self) -> None:
        self._kinds = Kinds(self._app.settings.history.kinds)

    async def observe(self, hook: Hook, session: Session, answer: Answer | None) -> Command | None:
        """Returns the nudge, if this hook caused one."""
        if self._app.settings.control.when_stuck == "off":
            return None
        watch = self._watches.fetch(hook.subagent or hook.session, _Watch)
        if hook.moment == "prompt":
            watch.detector.changed()
        elif hook.moment in ("stop", "aborted", "end"):
            await self.turn_ended(hook.subagent or hook.session)
        if hook.moment != "after" or not (call := hook.call):
            return None
        key, kind = call_key(call.tool, call.arguments, call.cwd), self._kinds.of(call.tool, call.command)
        failed = call.outcome not in ("ok", "unknown") or bool(answer and answer.cause)
        if answer and answer.cause and answer.hint:
            watch.hints[answer.cause.fingerprint] = answer.hint
        stuck = watch.detector.feed(key, kind, call.output, failed=failed)
        name, previous = self._name(call), watch.previous
        watch.previous = name
        self._note_attempt(watch, key, kind, name, failed)
        if watch.sequel and self._arrived(watch.sequel):
            await self._judge(watch, watch.sequel, session, looping=bool(stuck) and key in watch.sequel.keys)
        if not stuck or key in watch.nudged:
            return None
        names = [name] if stuck.partner is None else [previous, name]
        return await self._nudge(watch, session, stuck, key, names, answer)

    async def turn_ended(self, agent: str) -> None:
        if (watch := self._watches.get(agent)) and watch.sequel and self._arrived(watch.sequel):
            await self._control.note_loop(watch.sequel.nudge, True)

    def _name(self, call: Call) -> str:
        if call.edits:
            text = f"editing {relative_to(call.cwd, call.edits[0].path) or call.edits[0].path}"
        else:
            text = call.command or f"{call.tool} {aim_of(call.arguments)}"
        return one_line(self._app.part(Privacy).redactor.text(bounded(text, 2000)))[:300]

    def _note_attempt(self, watch: _Watch, key: int, kind: str, name: str, failed: bool) -> None:
        """Attempts are the changes made since a call began to fail, until it passes."""
        if key in watch.failing and not failed:
            watch.failing.clear()
            watch.tried.clear()
        elif watch.failing and key not in watch.failing and kind not in (*CHANGES_NOTHING, "wait"):
            watch.tried.append(name)
        if failed:
            watch.failing[key] = None

    async def _nudge(
        self, watch: _Watch, session: Session, stuck: Stuck, key: int, names: list[str], answer: Answer | None
    ) -> Command:
        if watch.sequel and self._arrived(watch.sequel):  # It has left that loop, if only for another.
            await self._control.note_loop(watch.sequel.nudge, True)
        keys = {key, stuck.partner}
        watch.nudged[stuck.partner] = watch.nudged[key] = None
        gotcha = watch.hints.get(answer.cause.fingerprint) if answer and answer.cause else None
        tried = [*(gotcha["tried"] if gotcha else ()), *(watch.tried if key in watch.failing else ())]
        gotcha = None if gotcha and gotcha["fix"] in tried else gotcha
        text = agent_texts.nudge(names, stuck.repetitions, [name for name in tried if name not in names], gotcha)
        interrupts = self._app.settings.control.when_stuck == "interrupt"
        nudge = await self._control.send("interrupt" if interrupts else "steer", session, text, origin="daemon")
        watch.sequel = _Sequel(nudge.id, keys)
        return nudge

    def _arrived(self, sequel: _Sequel) -> bool:
        nudge = agent_commands.get(self._app.db.reader, sequel.nudge)
        return nudge is not None and nudge.state in ("delivering", "accepted")

    async def _judge(self, watch: _Watch, sequel: _Sequel, session: Session, looping: bool) -> None:
        sequel.calls += 1
        sequel.repeats += looping
        if sequel.repeats < REPEATS_TO_GIVE_UP and sequel.calls < CALLS_TO_JUDGE:
            return
        watch.sequel = None
        ended = sequel.repeats < REPEATS_TO_GIVE_UP
        await self._control.note_loop(sequel.nudge, ended)
        if not ended and self._app.settings.control.when_stuck == "interrupt":
            await self._control.send("interrupt", session, origin="daemon")
