"""Tells each session once that a failure is known to be flaky."""

from agentlearnd.core.diagnosis.cause import Cause
from agentlearnd.core.learning.flakiness import MIN_FLUKES, may_be_flaky, notice
from agentlearnd.core.project import Project
from agentlearnd.services.app import App
from agentlearnd.services.recent import Recent
from agentlearnd.store import diagnoses

MAX_TOLD = 2000


class Flakiness:
    def __init__(self, app: App) -> None:
        self._app = app
        self._told: Recent[tuple[str, str, str], None] = Recent(MAX_TOLD)

    def notice(self, project: Project, session: str, cause: Cause) -> str:
        """Returns "" when there is nothing to say."""
        key = (session, project.id, cause.fingerprint)
        if not may_be_flaky(cause) or key in self._told:
            return ""
        flukes = diagnoses.count_flukes(self._app.db.reader, project.id, cause.fingerprint)
        if flukes < MIN_FLUKES:
            return ""
        self._told[key] = None
        return notice(flukes)
