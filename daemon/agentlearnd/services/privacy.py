"""What may be looked at, and what must be taken out of it. While the rules cannot be read, nothing may."""

from agentlearnd.core.errors import UserError
from agentlearnd.core.learning.runs import MAX_COMMAND_CHARS
from agentlearnd.core.redaction import Redactor
from agentlearnd.services.app import App
from agentlearnd.store import pauses, state
from agentlearnd.workspace.ignoring import Ignored

MAX_TOLD_SESSIONS = 1000


class Privacy:
    def __init__(self, app: App) -> None:
        self._app = app
        self.paused = False
        self._told: set[str] = set()
        self._read_pause()
        app.db.on_reopen.append(self._read_pause)
        self._load()
        app.on_settings_change.append(self._load)

    @property
    def halt(self) -> str | None:
        """Why nothing is recorded, when that is because the rules cannot be read."""
        return self._app.problems["config"] if self._app.rules_are_unknown else None

    def require_rules(self) -> None:
        """Comes before storing text that the user or an agent hands in."""
        if self.halt:
            raise UserError(self.halt)

    def notice_for(self, session: str) -> list[str]:
        """The lines that tell a terminal of the halt, once."""
        if not self.halt or session in self._told:
            return []
        if len(self._told) >= MAX_TOLD_SESSIONS:
            self._told.clear()
        self._told.add(session)
        return ["not recording, because config.toml cannot be read", self.halt]

    async def pause(self, paused: bool) -> None:
        self.paused = paused
        await self._app.db.write(pauses.set_paused, paused, self._app.clock())

    def allows(self, cwd: str, command: str = "") -> bool:
        if self.paused or self.halt or (self.ignored and len(command) > MAX_COMMAND_CHARS):  # too long to be sure of
            return False
        if not self.ignored.covers(cwd, command):
            return True
        self.ignored.cover_outputs(cwd, command)
        return False

    def problems(self) -> list[str]:
        rules, file = self._app.settings.privacy, self._app.places.config_file
        return [f"{file}: {problem}" for problem in (*rules.idle_patterns(), *rules.absent_directories())]

    def _read_pause(self) -> None:
        is_stored = state.get(self._app.db.reader, "paused") is not None
        if self.paused and not is_stored and not self._app.db.write_problem:  # The file that held it is gone.
            self._app.spawn(self.pause(True))
        self.paused |= is_stored

    def _load(self) -> None:
        settings = self._app.settings.privacy
        self.redactor = Redactor(settings.redact)
        self.ignored = Ignored(settings)
        self._told.clear()
