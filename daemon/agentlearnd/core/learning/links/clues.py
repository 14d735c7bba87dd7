"""What a failure mentions, and what sort of failure it is."""

import posixpath
import re
from enum import IntEnum

from agentlearnd.core.commands import ecosystems
from agentlearnd.core.commands.goals import Goal
from agentlearnd.core.commands.slips import MISSING
from agentlearnd.core.diagnosis.cause import Cause
from agentlearnd.core.fixes.patches import changed_lines
from agentlearnd.core.fixes.steps import PatchStep, RunStep, Step, VariableStep
from agentlearnd.core.learning.words import telling_words


class Link(IntEnum):
    NONE = 0
    POSSIBLE = 1  # nothing speaks against it
    FITTING = 2  # it is the sort of change that mends this sort of failure, but on a thing that nothing mentions
    KINDRED = 3  # it is a command of the same tool or language
    RELATED = 4  # it configures that tool, or touches something that the output mentions
    NAMED = 5  # it deals with the very thing that the error names


_UNREACHABLE = re.compile(r"connect|refused|ECONN|socket|unreachable|not running|no response|timed? ?out", re.I)
_TRANSIENT = re.compile(r"timed? ?out|connection reset|temporar|try again|\b(429|50[234])\b", re.I)
_ABOUT_FILES = re.compile(r"permission|denied|exists|not empty|EACCES|lock|unprotected|writ|stale|space", re.I)
_UNRECORDED = re.compile(
    r"uncommitted|unstaged|untracked|dirty (work|tree|repo)|(tree|directory|repo\w*) is dirty|not clean"
    r"|local changes|not (yet )?committed",
    re.I,
)
_ABOUT_GIT = re.compile(
    r"^fatal: (?!\[)|\b[Gg]it [a-z]|merge.base|\bHEAD\b(?! /)|\borigin/|shallow (clone|repo)|current branch"
    r"|no (version )?tags?\b"
)
_TAKEN = re.compile(r"in use|EADDRINUSE|already running|lock|busy", re.I)


def is_about_git(cause: Cause, goal: Goal) -> bool:
    """Whether the state of the repository is at fault, and not the code in it."""
    is_said = cause.category != "test" and (_ABOUT_GIT.search(cause.error) or _UNRECORDED.search(cause.error))
    return goal.call.tool == "git" or bool(is_said)


def words_of(step: Step) -> frozenset[str]:
    match step:
        case RunStep():
            return telling_words(step.command)
        case VariableStep():
            return telling_words(step.name, step.value or "")
        case PatchStep():
            removed, added = changed_lines(step.hunks)
            return telling_words(step.path, *removed, *added, "" if step.hunks else step.summary)
    return frozenset()


class Clues:
    def __init__(self, cause: Cause, goal: Goal, sources: str) -> None:
        """`sources` is the text of the files that the failure names, where it is known."""
        self.cause, self.goal, self.sources = cause, goal, sources
        self.output = f"{cause.error} {cause.evidence}"
        tool_words = telling_words(goal.call.tool)
        self.subject = telling_words(cause.error) - tool_words
        self.printed = telling_words(cause.evidence, *cause.paths) - telling_words(goal.call.text)
        self.context = tool_words | telling_words(
            cause.evidence, *cause.paths, goal.call.script or "", *goal.call.words
        )
        by_file = next(filter(None, map(ecosystems.of_file, cause.paths)), None)
        self.ecosystem = ecosystems.of_tool(goal.call.tool) or by_file
        self.lacks_something = MISSING.search(cause.error) is not None or cause.category == "dependency"
        self.is_about_files = _ABOUT_FILES.search(cause.error) is not None
        self.wants_a_commit = _UNRECORDED.search(cause.error) is not None
        self.is_about_git = is_about_git(cause, goal)
        self.is_taken = _TAKEN.search(cause.error) is not None
        self.is_unreachable = _UNREACHABLE.search(cause.error) is not None
        self.mentions_a_server = _UNREACHABLE.search(self.output) is not None
        self.is_transient = _TRANSIENT.search(cause.error) is not None
        self.is_often_flaky = self.is_transient or (cause.category == "test" and not self.lacks_something)

    @property
    def by_default(self) -> Link:
        """For a change that merely came in between. Some failures often pass by themselves, or by an unseen hand."""
        return Link.NONE if self.is_often_flaky or self.is_unreachable else Link.POSSIBLE

    def is_foreign(self, ecosystem: ecosystems.Ecosystem | None) -> bool:
        return ecosystem is not None and self.ecosystem is not None and ecosystem is not self.ecosystem

    def is_own(self, ecosystem: ecosystems.Ecosystem | None) -> bool:
        return ecosystem is not None and ecosystem is self.ecosystem

    def names_file(self, path: str) -> bool:
        call = self.goal.call
        given = {self.goal.resolve(word.rpartition("=")[2]) for word in (*call.launch, *call.words, *call.inputs)}
        if path in given or self.is_subject(path):
            return True
        printed = (posixpath.normpath(name) for name in self.cause.paths)
        return any(f"/{path}".endswith(f"/{name}") or name.endswith(f"/{path}") for name in printed)

    def is_subject(self, path: str) -> bool:
        name = re.escape(posixpath.basename(path))
        return len(name) > 2 and re.search(rf"(?<![\w.-]){name}(?![\w-]|\.\w)", self.cause.error) is not None

    def in_output(self, name: str) -> bool:
        return re.search(rf"\b{re.escape(name)}\b", self.output) is not None

    def in_sources(self, name: str) -> bool:
        return len(name) > 1 and re.search(rf"\b{re.escape(name)}\b", self.sources) is not None
