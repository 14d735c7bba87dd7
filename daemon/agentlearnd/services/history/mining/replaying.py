"""Replays one family of transcripts through the learner, and gathers what is to be stored of it."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

import orjson

from agentlearnd.config.settings import Settings
from agentlearnd.core.events import CommandFinished, FileChanged, counted_call_id
from agentlearnd.core.history.call_kinds import Kinds
from agentlearnd.core.history.corrections import Finding
from agentlearnd.core.history.digest import Digest, Wording, abridged, digests
from agentlearnd.core.history.findings import FindingWatcher
from agentlearnd.core.history.transcript import Edit, Item, Note, Run, Session
from agentlearnd.core.learning.closure import Closure
from agentlearnd.core.learning.mends import Mend
from agentlearnd.core.learning.replay import Replay
from agentlearnd.core.learning.tracker import Limits
from agentlearnd.core.project import Project, relative_to
from agentlearnd.core.redaction import Redactor
from agentlearnd.harnesses import plain_transcript
from agentlearnd.harnesses.reading import Source, Tally
from agentlearnd.harnesses.transcripts import read_family
from agentlearnd.services.history.digesting import without
from agentlearnd.workspace.identity import identify
from agentlearnd.workspace.ignoring import Ignored
from agentlearnd_client.agents import AGENTS

REMEMBERED_TEXTS = 64
MAX_REMEMBERED_CHARS = 200_000


@dataclass(slots=True)
class Harvest:
    closures: list[tuple[Project, Closure]] = field(default_factory=list)
    mends: list[tuple[Project, Mend]] = field(default_factory=list)
    sessions: list[tuple[Project, str, float, str]] = field(default_factory=list)  # id, end, and digest as JSON
    tool_calls: int = 0
    findings: list[Finding] = field(default_factory=list)
    homeless: int = 0  # sessions that do not say where they ran


class _RememberingRedactor(Redactor):
    """An edited file is redacted for its patch, its mends and its attempts. The daemon must not hold raw text so."""

    def __init__(self, extra_patterns: tuple[str, ...]) -> None:
        super().__init__(extra_patterns)
        self._remembered = lru_cache(REMEMBERED_TEXTS)(super().text)

    def text(self, text: str) -> str:
        return self._remembered(text) if len(text) <= MAX_REMEMBERED_CHARS else super().text(text)


class Replayer:
    """`here` is the folder of plain transcripts that name none. While `following`, a failure may yet be fixed."""

    def __init__(self, settings: Settings, here: str, following: bool, pauses: list[list[float]]) -> None:
        self.settings, self.following = settings, following
        self.wording = Wording(_RememberingRedactor(settings.privacy.redact))
        self._kinds, self._ignored = Kinds(settings.history.kinds), Ignored(settings.privacy)
        self._here, self._pauses = here, pauses
        self.locate = lru_cache(4096)(_locate)

    def harvest(self, sources: list[Source], tally: Tally) -> Harvest:
        family = _Family(self, sources[0])
        items = read_family(sources, tally)
        if sources[0].session.harness == plain_transcript.NAME:
            items = self._placed(items)
        if self._pauses:
            items = map(self._unless_paused, items)
        found = digests(family.watch(without(self._ignored, items)), self._kinds, self.wording)
        return family.finish(found)

    def _unless_paused(self, item: Item) -> Item:
        began = (item.started_at if type(item) is Run else 0) or item.at
        for start, end in reversed(self._pauses):
            if item.at >= start and began <= end:
                return Note(item.session, item.at, "ignored")
        return item

    def _placed(self, items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            item.session.cwd = item.session.cwd or self._here
            if isinstance(item, Run):
                item.cwd = os.path.join(item.session.cwd, item.cwd)
            yield item


def _locate(session_cwd: str, cwd: str) -> tuple[Project, str] | None:
    """The project of `cwd`, and its real path. A folder that is gone belongs with the session that was above it."""
    if not cwd.startswith("/") or "\0" in cwd + session_cwd:
        return None
    inside = session_cwd.startswith("/") and relative_to(session_cwd, cwd) and not os.path.isdir(cwd)
    return identify(session_cwd if inside else cwd), os.path.realpath(cwd)


class _Family:
    """It has learners of its own: what a person does between two sessions is in no transcript."""

    def __init__(self, replayer: Replayer, first: Source) -> None:
        history = replayer.settings.history
        self._replayer, self._first = replayer, first
        self._watcher = FindingWatcher(replayer.wording, history.large_output_chars, history.large_context_tokens)
        self._replays: dict[str, tuple[Project, Replay]] = {}
        self._failures: Counter[str] = Counter()
        self._harvest = Harvest()
        self._undated = 0.0

    def watch(self, items: Iterable[Item]) -> Iterator[Item]:
        feed = self._watcher.feed
        for item in items:
            feed(item)
            if type(item) is Run:
                if item.outcome not in ("refused", "no_such_tool"):
                    self._ran(item)
            elif type(item) is Edit and self._replays:
                self._edited(item)
            yield item

    def finish(self, found: list[tuple[Session, Digest]]) -> Harvest:
        for project, replay in () if self._replayer.following else self._replays.values():
            self._closed(project, replay.finish())
        for project, replay in self._replays.values():
            self._harvest.mends += [(project, mend) for mend in replay.take_mends()]
        for session, whole in found:
            if place := self._replayer.locate(session.cwd, session.cwd):
                stored = orjson.dumps(abridged(whole)).decode()
                self._harvest.sessions.append((place[0], session.id, self._time(whole["ended_at"]), stored))
                self._harvest.tool_calls += whole["tool_calls"]
            else:
                self._harvest.homeless += 1
        roots = {project.root for project, *_ in self._harvest.sessions} | self._replays.keys()
        self._harvest.findings = self._watcher.findings([whole for _, whole in found], roots)
        return self._harvest

    def _ran(self, run: Run) -> None:
        call_id = self._call_id(run)
        if not (place := self._replayer.locate(run.session.cwd, run.cwd)):
            return
        project, cwd = place
        if project.root not in self._replays:
            learning = self._replayer.settings.learning
            limits = Limits(learning.pending_hours * 3600, learning.pending_commands)
            self._replays[project.root] = project, Replay(project.root, self._replayer.wording.redactor, limits)
        event = CommandFinished(
            session=run.session.id,
            cwd=cwd,
            at=self._time(run.at),
            source=run.session.harness,
            call_id=call_id,
            command=run.command,
            exit_code=run.exit_code,
            output=run.output,
            duration_ms=max(run.at - run.started_at, 0) * 1000,
            interrupted=run.outcome in ("interrupted", "timeout"),
        )
        self._closed(project, self._replays[project.root][1].feed(event))

    def _call_id(self, run: Run) -> str:
        """The id that a hook gives the same call. Without ids, they number a whole family's failures."""
        agent = AGENTS.get(run.session.harness)
        if not agent or agent.call_ids or run.outcome != "failed":
            return f"{run.session.harness}:{run.id}"
        self._failures[run.command] += 1
        return counted_call_id(run.session.harness, self._first.family, run.command, self._failures[run.command] - 1)

    def _edited(self, edit: Edit) -> None:
        folder, name = os.path.split(edit.path)
        if place := self._replayer.locate(edit.session.cwd, folder):
            event = FileChanged(
                session=edit.session.id,
                cwd=place[1],
                at=self._time(edit.at),
                source=edit.session.harness,
                call_id=f"{edit.session.harness}:{edit.id}",
                path=os.path.join(place[1], name),
                before=edit.before,
                after=edit.after,
                whole=edit.whole,
            )
            for project, replay in self._replays.values():  # Each passes over what is outside its checkout.
                self._closed(project, replay.feed(event))

    def _closed(self, project: Project, closures: list[Closure]) -> None:
        for closure in closures:
            self._watcher.closed(closure)
            self._harvest.closures.append((project, closure))

    def _time(self, at: float) -> float:
        """A row with no time of its own takes the file's."""
        if not at and not self._undated:
            self._undated = os.path.getmtime(self._first.path)
        return at or self._undated
