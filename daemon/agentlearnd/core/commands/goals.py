"""A call in its place, and how a later one that does the same work differs from it."""

import posixpath
from dataclasses import dataclass, field

from agentlearnd.core.commands.arguments import arguments_of
from agentlearnd.core.commands.line import Call
from agentlearnd.core.tools import tool_named

MAX_KEY_CHARS = 500


@dataclass(frozen=True, slots=True)
class Goal:
    """A call, and the directory it ran in, relative to the root."""

    call: Call
    directory: str
    excerpt_directory: str = field(default=".", compare=False)  # where the call's excerpt starts
    runs: tuple["Goal", ...] = field(default=(), compare=False)  # for a task runner, the task's own commands
    request: str = ""  # the one request to a server that is meant, so that no other, and no restart, passes for it

    @property
    def program(self) -> str:
        """One name for programs that take the same arguments."""
        return self.call.script or tool_named(self.call.tool).same_as or self.call.tool

    @property
    def key(self) -> str:
        arguments = arguments_of(self.call)
        words = (self.directory, self.program, *arguments.targets, *sorted(arguments.selectors))
        return " ".join(words)[:MAX_KEY_CHARS]

    @property
    def is_inside(self) -> bool:
        return not self.directory.startswith(("/", "~", "$"))

    @property
    def inside(self) -> str:
        """Its directory, or the root when that lies outside the project."""
        return self.directory if self.is_inside else "."

    def resolve(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self.directory, path))


@dataclass(frozen=True, slots=True, kw_only=True)
class Match:
    """How a call that does the failing work differs from the one that failed."""

    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    respelled: bool = False  # the only difference is how the same work is named
    moved: bool = False  # it runs elsewhere, and that may be the fix
    reordered: bool = False  # the same words in another order, which matters to a linker
    typo: bool = False
    indirect: bool = False  # it is another command, or a narrower one, so its pass can only bear out a change

    @property
    def distance(self) -> tuple[bool, bool, int]:
        return self.indirect, self.moved, len(self.added) + len(self.removed) + self.reordered
