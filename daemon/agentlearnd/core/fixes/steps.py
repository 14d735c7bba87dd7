"""The typed steps of a fix. Paths are relative to the checkout's root, and all text is redacted."""

from dataclasses import dataclass, field
from typing import Literal

# Stands for the checkout's root inside commands and values, so that a fix moves between clones.
ROOT = "${PROJECT_ROOT}"


@dataclass(frozen=True, slots=True, kw_only=True)
class RunStep:
    """Run a command before the one that failed."""

    kind: Literal["command"] = "command"
    command: str
    cwd: str = "."
    in_shell: bool = False  # it changes the shell itself, as `source .venv/bin/activate` does
    stays_up: bool = False  # a server, which needs a terminal of its own
    # Files that were there when it worked: those that it reads, and those that it made. They are no part of its
    # identity, so a team gotcha's id, which is made from its steps' `repr`, does not depend on them.
    needs: tuple[str, ...] = field(default=(), repr=False, compare=False)
    leaves: tuple[str, ...] = field(default=(), repr=False, compare=False)
    # Earlier releases stored a command without the `[ -f x ] ||` before it. Ids are made from `repr`.
    guards_kept: bool = field(default=False, compare=False, repr=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class VariableStep:
    """Export a variable, or unset it when `value` is None."""

    kind: Literal["variable"] = "variable"
    name: str
    value: str | None
    # For a search path that was extended, as in PATH=x:$PATH: `value` holds only the new part.
    extends: Literal["front", "back"] | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class DirectoryStep:
    """Run the failed command from another directory."""

    kind: Literal["directory"] = "directory"
    path: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Hunk:
    """Replace `before` with `after`. Both hold the same lines of context; `line` is where it was, or 0."""

    before: str
    after: str
    line: int = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class PatchStep:
    """Change one file. Without hunks (a large or binary file, or a `.env` file) it can only be described."""

    kind: Literal["patch"] = "patch"
    path: str
    change: Literal["edit", "create", "delete"] = "edit"
    hunks: tuple[Hunk, ...] = ()
    summary: str = ""  # what changed, as in `set "lib" to ["es2021"]`


@dataclass(frozen=True, slots=True, kw_only=True)
class RerunStep:
    """Run this corrected line in place of the one that failed. Always the last step."""

    kind: Literal["rerun"] = "rerun"
    command: str
    added: tuple[str, ...] = ()  # the words that the failing line lacked
    removed: tuple[str, ...] = ()
    replaces: str = field(default="", repr=False, compare=False)  # in a hint, the line that it was fitted to


@dataclass(frozen=True, slots=True, kw_only=True)
class NoteStep:
    """Advice in a person's or an agent's own words. It is shown, never run."""

    kind: Literal["note"] = "note"
    text: str


Step = RunStep | VariableStep | DirectoryStep | PatchStep | RerunStep | NoteStep
