"""Keeps a project's team gotchas in step with the checkout that is asking."""

import asyncio
import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from agentlearnd.core.errors import UserError
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.project import Project
from agentlearnd.core.sharing import team_file
from agentlearnd.core.sharing.intake import Intake
from agentlearnd.core.text.terminal import one_line
from agentlearnd.services.app import App
from agentlearnd.services.privacy import Privacy
from agentlearnd.store import gotchas, projects, team
from agentlearnd.store.database import Db
from agentlearnd.workspace import team_folder
from agentlearnd.workspace.team_folder import Stamp

MAX_PROJECTS_HELD = 16


@dataclass(slots=True)
class Reading:
    """What one checkout's folder held."""

    root: str = ""
    stamp: Stamp | None = None
    files: dict[str, tuple[Stamp, Gotcha | str]] = field(default_factory=dict)  # a gotcha, or why the file is bad
    problem: str | None = None  # with the folder as a whole
    stored: int = 0  # the project's gotchas afterwards: a change may mean that the user now has one of these

    @property
    def gotchas(self) -> list[Gotcha]:
        return [found for _, found in self.files.values() if isinstance(found, Gotcha)]

    @property
    def skipped(self) -> list[str]:
        bad = [f"{team_file.FOLDER}/{name}: {why}" for name, (_, why) in self.files.items() if isinstance(why, str)]
        return [one_line(line.encode(errors="replace").decode()) for line in filter(None, [self.problem, *bad])]


class Team:
    def __init__(self, app: App) -> None:
        self._app = app
        self._readings: dict[str, Reading] = {}
        self._lock = asyncio.Lock()

    async def before_recall(self, project: Project, session: str) -> str | None:
        if self._app.rules_are_unknown:
            return None
        trusted = team.trust(self._app.db.reader, project.id)
        if trusted:
            last = self._readings.get(project.id)
            stamp = team_folder.folder_stamp(project.root)
            # An editor may write a file in place, which only a look at each file finds. A listing can afford that.
            if not last or (last.root, last.stamp) != (project.root, stamp) or (stamp and not session):
                await self.sync(project)
        elif trusted is None and session and (stamp := team_folder.folder_stamp(project.root)):
            last = self._readings.get(project.id)
            if not last or (last.root, last.stamp) != (project.root, stamp):
                return await self._notice(project)
        return None

    def held(self, project: Project) -> list[Gotcha]:
        """All that a trusted project shared when it was last read, with those that the user has of their own."""
        reading = self._readings.get(project.id)
        return reading.gotchas if reading and team.trust(self._app.db.reader, project.id) else []

    async def set_trust(self, project: Project, trusted: bool, declined: Sequence[str] = ()) -> None:
        def store(db: Db) -> None:
            projects.remember(db, project, self._app.clock())
            team.set_trust(db, project.id, trusted)
            team.decline(db, project.id, declined if trusted else (), self._app.clock())

        async with self._lock:
            await self._app.db.write(store)
            self._readings.pop(project.id, None)
            self._app.problems.pop(f"team {project.id}", None)

    async def sync(self, project: Project) -> Reading:
        async with self._lock:
            last = self._readings.get(project.id)
            reading = await self.read(project)
            if not last or (last.files, last.stored) != (reading.files, gotchas.count(self._app.db.reader, project.id)):
                wanted = await self._app.db.query(news, reading.gotchas)
                await self._app.db.write(team.mirror, project.id, wanted, self._app.clock())
            reading.stored = gotchas.count(self._app.db.reader, project.id)
            self._hold(project, reading)
        self._app.problems.pop(f"team {project.id}", None)
        if skipped := reading.skipped:
            more = f" (and {len(skipped) - 1} more; `agentlearnd trust` names them)" if len(skipped) > 1 else ""
            self._app.problems[f"team {project.id}"] = f"{one_line(project.name)}: skipped {skipped[0]}{more}"
        return reading

    async def read(self, project: Project) -> Reading:
        """Parses only the files that changed, and stores nothing."""
        self._app.part(Privacy).require_rules()
        intake = Intake(self._app.part(Privacy).redactor, self._app.clock())
        return await asyncio.to_thread(_read, project, intake, self._readings.get(project.id, Reading()))

    async def _notice(self, project: Project) -> str | None:
        reading = await self.read(project)
        count = len(await self._app.db.query(news, reading.gotchas))
        if not count:
            self._hold(project, Reading(reading.root, reading.stamp))
        elif await self._app.db.write(team.mark_told, project.id):
            what, them = ("1 gotcha", "it") if count == 1 else (f"{count} gotchas", "them")
            return f"this repository shares {what}; `agentlearnd trust` turns {them} on"
        return None

    def _hold(self, project: Project, reading: Reading) -> None:
        self._readings.pop(project.id, None)
        self._readings[project.id] = reading
        if len(self._readings) > MAX_PROJECTS_HELD:
            del self._readings[next(iter(self._readings))]


def news(db: Db, shared: list[Gotcha]) -> dict[str, Gotcha]:
    """By id: one of each lesson, and none that this user has of their own."""
    lessons: dict[str, Gotcha] = {}
    for gotcha in shared:
        key = team_file.lesson_key(gotcha)
        own = (known for known in gotchas.for_failure(db, gotcha.project, gotcha.fingerprint) if known.origin != "team")
        if key not in map(team_file.lesson_key, own):
            lessons.setdefault(key, gotcha)
    return {gotcha.id: gotcha for gotcha in lessons.values()}


def _read(project: Project, intake: Intake, last: Reading) -> Reading:
    reading = Reading(project.root, team_folder.folder_stamp(project.root))
    try:
        entries = team_folder.list_files(project.root)
    except UserError as error:
        reading.problem = str(error)
        return reading
    for name, info in entries.items():
        stamp = team_folder.stamp_of(info)
        if name in last.files and last.files[name][0] == stamp:
            reading.files[name] = last.files[name]
            continue
        try:
            content = team_folder.read_file(project.root, name, info)
            reading.files[name] = (stamp, team_file.read(content, intake, project.id, os.path.expanduser("~")))
        except UserError as error:
            reading.files[name] = (stamp, str(error))
    return reading
