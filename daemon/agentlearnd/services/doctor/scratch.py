"""A daemon of its own for round trips, so that they leave nothing behind."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from agentlearnd_client import agents
from agentlearnd_client.autostart import call, stop_daemon

FAILING_COMMAND = "sh check.sh"
_ERROR = "error: cannot open doctor.conf: No such file or directory"


@dataclass(frozen=True, slots=True)
class Lesson:
    """A project in which FAILING_COMMAND fails, and has a proven fix."""

    root: Path
    fix: str


@contextmanager
def scratch_home() -> Iterator[Path]:
    """Within it, this process and its children use a private instance."""
    saved = dict(os.environ)
    with tempfile.TemporaryDirectory(prefix="agentlearnd-", ignore_cleanup_errors=True) as folder:
        for name in saved:
            # Hooks stay off inside an agent's shell, which is one place where `doctor` gets run.
            if name.startswith("AGENTLEARND_") or name in agents.MARKS:
                del os.environ[name]
        # The question is whether an answer comes, however busy the machine is.
        os.environ.update(AGENTLEARND_HOME=folder, AGENTLEARND_HINT_WAIT_MS="10000", AGENTLEARND_HOOK_SECONDS="10")
        try:
            yield Path(folder).resolve()
        finally:
            stop_daemon()
            os.environ.clear()
            os.environ.update(saved)


def teach(home: Path) -> Lesson:
    """Each lesson has a project and a fix of its own, so that one round trip cannot pass for another."""
    lesson = Lesson(Path(tempfile.mkdtemp(dir=home)), f"make conf{secrets.randbelow(10**6)}")
    (lesson.root / "Makefile").touch()
    (lesson.root / "check.sh").write_text(f"echo '{_ERROR}' >&2\nexit 1\n")
    for session in ("first", "second"):
        for command, status in ((FAILING_COMMAND, 1), (lesson.fix, 0), (FAILING_COMMAND, 0)):
            output = _ERROR if status else ""
            call("report", command=command, exit_code=status, output=output, cwd=str(lesson.root), session=session)
            call("gotchas", cwd=str(lesson.root))  # Answers once the report is processed.
    return lesson
