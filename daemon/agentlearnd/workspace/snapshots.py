"""Notices which files of a checkout changed since a failure, by looking again and not by watching.

Files that equal HEAD need no copy, since git has one. It blocks, so it is called away from the event loop.
"""

import os
import stat
import time
from collections import deque
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import filterfalse, islice

from agentlearnd.core import filekinds
from agentlearnd.core.learning.journal import Edit
from agentlearnd.workspace import git, submodules
from agentlearnd.workspace.files import read_bytes
from agentlearnd.workspace.identity import is_too_wide
from agentlearnd.workspace.ignoring import Ignored

MAX_FILES = 2000
MAX_LISTED = 100_000
MAX_COPIED_CHARS = 1_000_000
MAX_EDITS_A_SCAN = 200
MAX_WALKED_FOLDERS = 300
# File times advance in ticks, so a file this fresh may change again without a new stamp.
TICK_S = 0.02


@dataclass(slots=True)
class Copy:
    stamp: tuple[int, int, int] | None  # None when the file is absent
    text: str | None = None  # None when it is binary, too large or past the budget


@dataclass(slots=True, kw_only=True)
class Snapshot:
    root: str
    is_git: bool
    since: float  # a file modified after this counts as changed, even if the first look comes later
    heads: dict[str, str | None] = field(default_factory=dict)  # by the prefix of a repository: "" or a submodule's
    looked_at: float = 0.0
    seconds_a_look: float = 0.0
    files: dict[str, Copy] = field(default_factory=dict)

    def text_of(self, path: str) -> str | None:
        return self.files[path].text if path in self.files else None

    @property
    def copied_chars(self) -> int:
        return sum(len(copy.text or "") for copy in self.files.values())


def look_again(snapshot: Snapshot, named: Sequence[str], budget: int, private: Ignored | None = None) -> list[Edit]:
    """Brings the snapshot up to date, and returns the differences.

    `named` files are followed even when git ignores them. A `private` file is never read, and its name is not kept.
    """
    began, old_heads, is_first = time.time(), dict(snapshot.heads), not snapshot.looked_at
    stopwatch = time.monotonic()
    listed = _differing_paths(snapshot, is_first)
    room = min(budget, MAX_COPIED_CHARS - snapshot.copied_chars)
    edits: list[Edit] = []
    unseen: list[Edit] = []  # changed, with no copy of our own to compare with
    for path in dict.fromkeys((*named, *snapshot.files, *listed)):
        if private and private.covers_path(f"{snapshot.root}/{path}"):
            snapshot.files.pop(path, None)
            continue
        known = snapshot.files.get(path)
        if known is None and len(snapshot.files) >= MAX_FILES:
            continue
        stamp, changed_at = _stamp(snapshot.root, path)
        if known and known.stamp == stamp and not (known.text is not None and changed_at > snapshot.looked_at - TICK_S):
            continue
        differs = path in listed or (stamp is not None and changed_at > began - TICK_S)  # or did so after git looked
        is_new = known is None and differs and changed_at > snapshot.since and not (is_first and stamp is None)
        is_news = (known is not None or is_new) and len(edits) + len(unseen) < MAX_EDITS_A_SCAN
        text = _text(read_bytes(f"{snapshot.root}/{path}")) if stamp and (is_news or stamp[1] <= room) else None
        if known is None and not is_new and _stamp(snapshot.root, path)[0] != stamp:
            continue  # It changed as it was read, so this is no baseline. The next look finds the edit.
        kept = text if len(text or "") <= room + len((known and known.text) or "") else None
        room -= len(kept or "")
        snapshot.files[path] = Copy(stamp, kept)
        if not is_news:
            continue
        edit = Edit(
            path=path, before=None, after=stamp and (text or ""), at=changed_at, opaque=bool(stamp) and text is None
        )
        if known is None:
            unseen.append(edit)
        elif known.text is None or known.text != text:
            edit.before = known.stamp and (known.text or "")
            edit.opaque |= bool(known.stamp) and known.text is None
            edits.append(edit)
    for prefix, own in _by_repository(unseen, snapshot.heads).items():
        head = old_heads.get(prefix) if prefix in old_heads else snapshot.heads.get(prefix)
        _fill_from_head(snapshot, prefix, head, own, is_first)
    snapshot.looked_at, snapshot.seconds_a_look = began, time.monotonic() - stopwatch
    return sorted((edit for edit in edits + unseen if edit.opaque or edit.before != edit.after), key=lambda e: e.at)


def _differing_paths(snapshot: Snapshot, is_first: bool) -> dict[str, None]:
    """In order of their claim to a copy."""
    paths: list[str] = []
    try:
        if snapshot.is_git:
            paths = _differing_in(snapshot, "")
    except git.GitError:
        snapshot.is_git = not is_first
    if snapshot.is_git:
        for prefix in submodules.prefixes(snapshot.root):
            with suppress(git.GitError):
                paths += _differing_in(snapshot, prefix)
    else:
        paths = sorted(_walk(snapshot.root), key=filekinds.is_settings, reverse=True)
    return dict.fromkeys(islice(filterfalse(filekinds.is_litter, paths[:MAX_LISTED]), MAX_FILES))


def _differing_in(snapshot: Snapshot, prefix: str) -> list[str]:
    folder, old_head = f"{snapshot.root}/{prefix}", snapshot.heads.get(prefix)
    status = git.status(folder)
    paths = status.changed + [path for path in status.ignored if "/" not in path or filekinds.is_settings(path)]
    if old_head and status.head and old_head != status.head:
        paths += git.changed_between(folder, old_head, status.head)[:MAX_EDITS_A_SCAN]
    snapshot.heads[prefix] = status.head
    return [prefix + path for path in paths + status.untracked]


def _by_repository(edits: list[Edit], prefixes: Collection[str]) -> dict[str, list[Edit]]:
    grouped: dict[str, list[Edit]] = {}
    for edit in edits:
        innermost = max(filter(edit.path.startswith, prefixes), key=len, default="")
        grouped.setdefault(innermost, []).append(edit)
    return grouped


def _walk(root: str) -> Iterable[str]:
    if is_too_wide(root):
        return  # No project: only files that an error names are followed.
    folders, files = deque([""]), 0
    for _ in range(MAX_WALKED_FOLDERS):
        if not folders:
            return
        folder = folders.popleft()
        try:
            with os.scandir(f"{root}/{folder}") as entries:
                for entry in entries:
                    if (files := files + 1) > MAX_FILES:
                        return
                    if not entry.name.isprintable():
                        continue
                    if not entry.is_dir(follow_symlinks=False):
                        yield folder + entry.name
                    elif entry.name not in filekinds.TOOL_FOLDERS and entry.name[0] != ".":
                        folders.append(f"{folder}{entry.name}/")
        except OSError:
            continue


def _stamp(root: str, path: str) -> tuple[tuple[int, int, int] | None, float]:
    """What tells one state of a file from another, and when it came to be. A removal shows in its folder's time."""
    try:
        info = os.lstat(f"{root}/{path}")
    except OSError:
        return None, _stamp(root, os.path.dirname(path))[1] if path else time.time()
    return None if stat.S_ISDIR(info.st_mode) else (info.st_mtime_ns, info.st_size, info.st_ino), info.st_ctime


def _text(content: bytes | None) -> str | None:
    return None if content is None or b"\0" in content else content.decode(errors="replace")


def _fill_from_head(snapshot: Snapshot, prefix: str, head: str | None, edits: list[Edit], is_first: bool) -> None:
    by_path = {edit.path.removeprefix(prefix): edit for edit in edits}
    try:
        committed = git.blobs(f"{snapshot.root}/{prefix}", head, list(by_path)) if head else {}
    except git.GitError:
        committed = dict.fromkeys(by_path)
    for path, edit in by_path.items():
        if path in committed:
            before = _text(committed[path])
            if before and "\r" not in before and "\r\n" in (edit.after or ""):
                before = before.replace("\n", "\r\n")  # as git checks it out here
            edit.before, edit.opaque = before or "", edit.opaque or before is None
        elif is_first and not (head and _stamp(snapshot.root, os.path.dirname(edit.path))[1] > snapshot.since):
            edit.before, edit.opaque = "", True  # It changed before the first look, and what it held is lost.
