"""What has been done in each session: the state of its shell, and its latest commands. None of it is stored."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field

from agentlearnd.core.events import CommandFinished
from agentlearnd.core.fixes.steps import Step
from agentlearnd.services.app import App
from agentlearnd.services.recent import Recent

MAX_SESSIONS = 200
MAX_VARIABLES = 100
MAX_SHELL_STEPS = 10
MAX_LATEST = 30
MAX_LATEST_CHARS = 500


@dataclass(frozen=True, slots=True)
class _InEffect:
    root: str
    step: Step
    variables: Mapping[str, str | None]  # as it left them


@dataclass(slots=True)
class Shell:
    variables: Recent[str, str | None] = field(default_factory=lambda: Recent(MAX_VARIABLES))
    steps: deque[_InEffect] = field(default_factory=lambda: deque(maxlen=MAX_SHELL_STEPS))

    def in_effect(self, root: str) -> list[Step]:
        """The steps such as `source` whose variables still hold. A search path may have grown since."""
        return [done.step for done in self.steps if done.root == root and all(map(self._holds, done.variables.items()))]

    def _holds(self, variable: tuple[str, str | None]) -> bool:
        name, value = variable
        now = self.variables.get(name)
        return now == value or (value is not None and now is not None and f":{value}:" in f":{now}:")


@dataclass(frozen=True, slots=True)
class Latest:
    session: str
    command: str
    cwd: str
    at: float
    has_passed: bool


class Shells:
    def __init__(self, app: App) -> None:
        self._shells: Recent[str, Shell] = Recent(MAX_SESSIONS)
        self.latest: deque[Latest] = deque(maxlen=MAX_LATEST)  # of all sessions, the oldest first

    def of(self, session: str) -> Shell:
        return self._shells.get(session) or Shell()

    def note_command(self, event: CommandFinished) -> None:
        command = event.command if len(event.command) <= MAX_LATEST_CHARS else ""
        self.latest.append(Latest(event.session, command, event.cwd, event.at, event.exit_code == 0))

    def note_variables(self, session: str, root: str, changed: Mapping[str, str | None], step: Step | None) -> None:
        """`step` is the command that changed them, unless they were set by name."""
        shell = self._shells.fetch(session, Shell)
        shell.variables.update(changed)
        if step is not None:
            shell.steps.append(_InEffect(root, step, dict(changed)))
