"""Keeps, for each project, the error-like lines that its passing runs print. A restart forgets them."""

from collections.abc import Callable

from agentlearnd.core.diagnosis.harmless import Harmless, HarmlessLines, error_like_lines, may_hold_errors
from agentlearnd.core.project import Project
from agentlearnd.services.app import LIGHT_CHARS, App

MAX_PROJECTS = 64


class HarmlessMemory:
    def __init__(self, app: App) -> None:
        self._app = app
        self._lines: dict[str, HarmlessLines] = {}  # by project, the least recently added to first

    def of(self, project: Project) -> Harmless:
        return self._lines.get(project.id, ())

    def note_pass(self, output: str, find_project: Callable[[], Project]) -> None:
        """The reply does not wait for it."""
        if may_hold_errors(output):
            self._app.spawn(self._note(output, find_project))

    async def _note(self, output: str, find_project: Callable[[], Project]) -> None:
        keys = await self._app.compute(len(output) > LIGHT_CHARS, error_like_lines, output)
        project = find_project().id
        self._lines[project] = lines = self._lines.pop(project, None) or HarmlessLines()
        lines.add(keys)
        if len(self._lines) > MAX_PROJECTS:
            del self._lines[next(iter(self._lines))]
