"""What a failure mentions, in the forms that the signals ask for."""

import posixpath
import re
from collections.abc import Sequence

from agentlearnd.core.diagnosis.cause import Fault, Thing
from agentlearnd.core.learning.candidates import Candidate
from agentlearnd.core.learning.pending import Pending
from agentlearnd.core.learning.words import telling_words
from agentlearnd.core.tools import Role, ecosystem_of_file, ecosystem_of_tool, has_role

MAX_SOURCE_CHARS = 8000


class Clues:
    def __init__(self, pending: Pending, candidates: Sequence[Candidate], session: str, line_changed: bool) -> None:
        """`session` is the one in which the goal passed, and `line_changed` says that it was typed differently."""
        self.cause, self.goal = cause, goal = pending.cause, pending.goals[0]
        self.goals = pending.goals
        self.sessions = {*pending.sessions, session}
        self.hinted = [step for hint in pending.hints for step in hint.steps]
        self.line_changed = line_changed
        self.untried = [candidate for candidate in candidates if not candidate.tried]
        self.sources = pending.sources  # the text of the files that the failure names
        self.output = f"{cause.error}\n{cause.evidence}"

        tool_words = telling_words(goal.call.tool)
        self.subject_words = telling_words(cause.subject)
        self.error_words = telling_words(cause.error) - tool_words
        self.output_words = telling_words(cause.evidence, *cause.paths) - telling_words(goal.call.text)
        self.line_words = tool_words | telling_words(goal.call.script or "", *goal.call.words)
        self.source_words = telling_words(self.sources[:MAX_SOURCE_CHARS])
        by_file = next(filter(None, map(ecosystem_of_file, cause.paths)), None)
        self.ecosystem = ecosystem_of_tool(goal.call.tool) or by_file

    @property
    def is_about_the_repository(self) -> bool:
        return self.cause.fault is Fault.REPOSITORY or has_role(self.goal.call.tool, Role.VERSION_CONTROL)

    def lacks(self, *things: Thing) -> bool:
        return self.cause.fault is Fault.MISSING and self.cause.thing in things

    def names_file(self, path: str) -> bool:
        """Whether the output, or the failing line, names it."""
        call = self.goal.call
        given = {self.goal.resolve(word.rpartition("=")[2]) for word in (*call.launch, *call.words, *call.inputs)}
        if path in given or self.error_names_file(path):
            return True
        printed = (posixpath.normpath(name) for name in self.cause.paths)
        return any(f"/{path}".endswith(f"/{name}") or name.endswith(f"/{path}") for name in printed)

    def error_names_file(self, path: str) -> bool:
        return holds_name(self.cause.error, posixpath.basename(path))


def holds_name(text: str, name: str) -> bool:
    """Whether the name stands in the text by itself, and not as a part of a longer one."""
    if len(name) < 2 or name not in text:
        return False
    return re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)", text) is not None
