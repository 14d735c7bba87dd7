"""Each session's last failure, which is what `fix`, `wrong` and `why` are about."""

from dataclasses import dataclass

from agentlearnd.core.events import Verdict
from agentlearnd.core.learning.changes import line_to_rerun
from agentlearnd.core.learning.runs import Run
from agentlearnd.core.project import Project
from agentlearnd.services.app import App
from agentlearnd.services.hints.hinter import Hint
from agentlearnd.services.recent import Recent

MAX_SESSIONS = 500
MAX_HINTS = 2000


@dataclass(frozen=True, slots=True, kw_only=True)
class LastFailure:
    root: str
    fingerprint: str
    command: str  # the line that runs it again
    cwd: str  # relative to the root
    hint_id: int | None
    gotcha_id: str | None


class LastFailures:
    def __init__(self, app: App) -> None:
        self._by_session: Recent[str, LastFailure] = Recent(MAX_SESSIONS)
        # By session, root and error: a retry is not told its hint again, and has it all the same.
        self._hints: Recent[tuple[str, str, str], tuple[int, str]] = Recent(MAX_HINTS)

    def note(self, project: Project, run: Run, hint: Hint | None) -> None:
        if run.verdict is not Verdict.FAILED or (cause := run.cause) is None:
            return
        key = (run.session, project.root, cause.fingerprint + (run.focus.goal.key if cause.vague else ""))
        if hint:
            self._hints[key] = (hint.id, hint.offer.gotcha.id)
        hint_id, gotcha_id = self._hints.get(key) or (None, None)
        self._by_session[run.session] = LastFailure(
            root=project.root,
            fingerprint=cause.fingerprint,
            command=line_to_rerun(run.focus.goal),
            cwd=run.focus.goal.inside,
            hint_id=hint_id,
            gotcha_id=gotcha_id,
        )

    def of(self, session: str) -> LastFailure | None:
        """None also when the daemon has restarted since."""
        return self._by_session.get(session)
