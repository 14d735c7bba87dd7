"""What may be looked at, and what must be taken out of it."""

from agentlearnd.core.learning.runs import MAX_COMMAND_CHARS
from agentlearnd.core.redaction import Redactor
from agentlearnd.services.app import App
from agentlearnd.store import pauses, state
from agentlearnd.workspace.ignoring import Ignored


class Privacy:
    def __init__(self, app: App) -> None:
        self._app = app
        self.paused = False
        self._read_pause()
        app.db.on_reopen.append(self._read_pause)
        self._load()
        app.on_settings_change.append(self._load)

    async def pause(self, paused: bool) -> None:
        self.paused = paused
        await self._app.db.write(pauses.set_paused, paused, self._app.clock())

    def allows(self, cwd: str, command: str = "") -> bool:
        if self.paused or (self.ignored and len(command) > MAX_COMMAND_CHARS):  # too long to be sure of
            return False
        return not self.ignored.covers(cwd, command)

    def _read_pause(self) -> None:
        self.paused |= state.get(self._app.db.reader, "paused") is not None

    def _load(self) -> None:
        settings = self._app.settings.privacy
        self.redactor = Redactor(settings.redact)
        self.ignored = Ignored(settings)
