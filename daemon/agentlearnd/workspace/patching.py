"""Applies a fix's file edits: all of them, or none."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from agentlearnd.core.errors import UserError
from agentlearnd.core.fixes.applying import stays_inside
from agentlearnd.core.fixes.patches import apply_hunks
from agentlearnd.core.fixes.steps import Hunk, PatchStep
from agentlearnd.core.project import relative_to
from agentlearnd.workspace.files import read_bytes, write_atomically

MAX_PATCHED_BYTES = 16 << 20


@dataclass(frozen=True, slots=True)
class Rewrite:
    """None stands for no file."""

    path: Path
    before: bytes | None
    after: bytes | None
    mode: int


def inside(root: str, path: str) -> str:
    """Where `path` really leads. Raises UserError when that is outside the project, or under .git."""
    target = os.path.realpath(os.path.join(root, path)) if stays_inside(path) else None
    relative = target and relative_to(root, target)
    if not target or not relative or not stays_inside(relative):
        raise UserError(f"{path} leads outside the project, or into .git")
    return target


def plan_edits(root: str, steps: Sequence[PatchStep]) -> list[Rewrite]:
    """It writes nothing. A change that the file already has is left out."""
    edits: dict[Path, Rewrite] = {}
    for step in steps:
        path = Path(inside(root, step.path))
        if step.change == "delete" and Path(root, step.path).is_symlink():
            raise UserError(f"{step.path} is a symlink now")
        earlier = edits.get(path) or _unchanged(path, step.path)
        edits[path] = Rewrite(path, earlier.before, _changed(earlier.after, step), earlier.mode)
    return [edit for edit in edits.values() if edit.before != edit.after]


def apply_edits(edits: Sequence[Rewrite]) -> None:
    new_folders = {folder for edit in edits for folder in edit.path.parents if not folder.exists()}
    done = []
    try:
        for edit in edits:
            _put(edit.path, edit.after, edit.mode)
            done.append(edit)
    except BaseException:
        for edit in done:
            _put(edit.path, edit.before, edit.mode)
        for folder in sorted(new_folders, reverse=True):
            with suppress(OSError):
                folder.rmdir()
        raise


def _unchanged(path: Path, name: str) -> Rewrite:
    if not path.exists():
        return Rewrite(path, None, None, 0o644)
    if (content := read_bytes(path, MAX_PATCHED_BYTES)) is None:
        raise UserError(f"{name} is not a readable file of at most {MAX_PATCHED_BYTES >> 20} MiB")
    return Rewrite(path, content, content, path.stat().st_mode & 0o7777)


def _changed(content: bytes | None, step: PatchStep) -> bytes | None:
    text = None if content is None else content.decode(errors="surrogateescape")
    if step.change == "create":
        wanted = "".join(hunk.after for hunk in step.hunks)
        if text not in (None, wanted):
            raise UserError(f"{step.path} exists already, with other content")
        return wanted.encode()
    if step.change == "delete":
        if text is not None and step.hunks and apply_hunks(text, step.hunks) != "":
            raise UserError(f"{step.path} is no longer the file that was deleted")
        return None
    if text is None:
        raise UserError(f"{step.path} does not exist")
    if (patched := apply_hunks(text, step.hunks)) is not None:
        return patched.encode(errors="surrogateescape")
    undo = tuple(Hunk(before=hunk.after, after=hunk.before, line=hunk.line) for hunk in step.hunks)
    if apply_hunks(text, undo) is None:
        raise UserError(f"the patch no longer applies to {step.path}")
    return content


def _put(path: Path, content: bytes | None, mode: int) -> None:
    if content is None:
        path.unlink()
    else:
        write_atomically(path, content, mode)
