"""Follows `cd`, `pushd` and `popd` along one line."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass

MOVES = ("cd", "pushd", "popd")

_HOME = re.compile(r"^(\$HOME|\$\{HOME\})(?=/|$)")
_EXPANDS = re.compile(r"[$`*?\[{(]|^[+=]|^~[+-]")


@dataclass(frozen=True, slots=True)
class Whereabouts:
    """Paths are relative to where the line started, unless they start with `/` or `~`."""

    directory: str = "."
    previous: str | None = None
    stack: tuple[str, ...] = ()

    def after(self, tool: str, words: Sequence[str]) -> tuple["Whereabouts", bool]:
        """Where this move leads, and whether that is certain from the line alone."""
        operands = [word for word in words if word == "-" or word[:1] != "-"]
        if tool == "popd":
            if not self.stack or words:
                return self, False
            return Whereabouts(self.stack[-1], self.directory, self.stack[:-1]), True
        if tool == "pushd" and not operands:
            return self, False
        stack = (*self.stack, self.directory) if tool == "pushd" else self.stack
        target = _HOME.sub("~", operands[0]) if operands else "~"
        if target == "-":
            return Whereabouts(self.previous or self.directory, self.directory, stack), self.previous is not None
        path = target if target.startswith(("~", "$")) else posixpath.join(self.directory, target)
        directory = posixpath.normpath(path)
        is_certain = len(words) == len(operands) <= 1 and not _EXPANDS.search(target)
        if path.startswith("~") and not directory.startswith("~"):  # It went up from the home directory.
            directory, is_certain = path, False
        return Whereabouts(directory, self.directory, stack), is_certain
