"""An error that has not been seen to pass yet."""

import posixpath
import re
from dataclasses import dataclass, field

from agentlearnd.core.commands.arguments import is_path
from agentlearnd.core.commands.goals import Goal, Match
from agentlearnd.core.commands.same_work import match
from agentlearnd.core.diagnosis.cause import Cause
from agentlearnd.core.diagnosis.likeness import is_cut_short
from agentlearnd.core.fixes.steps import Step
from agentlearnd.core.project import digest

_FILE_NAME = re.compile(r"[\w.@/-]*\.[A-Za-z]\w{0,7}\b")


def named_files(cause: Cause, goal: Goal) -> list[str]:
    """The project files that a failure may be about: those in its error, its script and its operands."""
    call = goal.call
    names = [*cause.paths[:5], *_FILE_NAME.findall(cause.error)[:5], *[*filter(is_path, call.words)][:3]]
    names += [call.script, f"{call.script}.py"] if call.script else []
    paths = {posixpath.normpath(name) for name in names} | {goal.resolve(name) for name in names}
    return sorted(path for path in paths if path != "." and not path.startswith(("/", "..", "~", ".git/")))


@dataclass(frozen=True, slots=True)
class GivenHint:
    id: int
    steps: tuple[Step, ...]


@dataclass(slots=True, kw_only=True)
class Pending:
    """`opened`, `repeated` and `got_past` are places in the journal."""

    cause: Cause
    goals: list[Goal]  # each distinct call that met it, the first one first
    sessions: list[str]
    source: str
    failed_at: float
    last_failed_at: float
    opened: int
    repeated: int  # its latest occurrence: what came before did not help
    got_past: int | None = None  # the goal went on to fail in another way, so the lesson is provisional
    got_past_with: Goal | None = None
    helped_until: int = 0  # it had got past by then, and came back in a shell that lacks the same set-up
    passed_elsewhere: bool = False  # unchanged, in another shell: so the files are not at fault
    failures: int = 1
    commands_since: int = 0
    own_commands_since: int = 0  # in the sessions where it failed
    seconds_to_fail: float | None = None
    ends_in_error: bool = False
    tests_run: int = 0
    sources: str = ""  # the text of its named files; raw, so set only on a copy, while the fix is picked
    preludes: list[str] = field(default_factory=list)  # calls that came before it on a failing line
    call_ids: list[str] = field(default_factory=list)
    hints: list[GivenHint] = field(default_factory=list)

    def is_same(self, cause: Cause, goal: Goal) -> bool:
        if cause.fingerprint != self.cause.fingerprint:
            return is_cut_short(cause, self.cause.error, self.cause.others)
        if not cause.vague or any(goal.key == known.key for known in self.goals):
            return True
        return self.covered_by(goal) is not None

    def covered_by(self, later: Goal) -> tuple[Goal, Match] | None:
        """The failed call that `later` redoes with the least change."""
        matches = [(goal, found) for goal in self.goals if (found := match(goal, later, self.cause))]
        return min(matches, key=lambda pair: pair[1].distance, default=None)


def pending_id(project_id: str, pending: Pending) -> str:
    """What `forget` knows it by."""
    return digest(project_id, "pending", pending.cause.fingerprint)
