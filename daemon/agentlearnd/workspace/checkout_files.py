"""A checkout as it is now, for fitting a fix to it. Nothing here forks, or reads much."""

import os
from contextlib import suppress
from itertools import islice

from agentlearnd.core.redaction import Redactor
from agentlearnd.workspace.files import read_bytes, read_text

MAX_NAMES = 2000
HEAD_BYTES = 4
_ON_A_BRANCH = "ref: refs/heads/"


class CheckoutFiles:
    def __init__(self, root: str, redactor: Redactor) -> None:
        self.root = root
        self._redactor = redactor
        self._texts: dict[str, str | None] = {}  # Several fixes for one failure often edit the same file.

    def exists(self, path: str) -> bool:
        return os.path.exists(os.path.join(self.root, path))

    def is_executable(self, path: str) -> bool:
        with suppress(OSError, ValueError):
            return bool(os.stat(os.path.join(self.root, path)).st_mode & 0o100)
        return False

    def changed_at(self, path: str) -> float:
        with suppress(OSError, ValueError):
            return os.stat(os.path.join(self.root, path)).st_mtime
        return 0

    def cloned_at(self) -> float:
        """Git writes a clone's `description`, or a worktree's `.git` file, only once. 0 where there is neither."""
        return self.changed_at(".git/description" if os.path.isdir(f"{self.root}/.git") else ".git")

    def names_in(self, folder: str) -> list[str]:
        with suppress(OSError, ValueError), os.scandir(os.path.join(self.root, folder)) as entries:
            return [entry.name for entry in islice(entries, MAX_NAMES)]
        return []

    def text(self, path: str) -> str | None:
        if path not in self._texts:
            text = read_text(os.path.join(self.root, path))
            self._texts[path] = text and self._redactor.text(text)
        return self._texts[path]

    def head(self, path: str) -> bytes:
        return (read_bytes(os.path.join(self.root, path)) or b"")[:HEAD_BYTES]

    def branch(self) -> str:
        git_dir = f"{self.root}/.git"
        if pointer := read_text(git_dir):  # a worktree or submodule
            git_dir = os.path.join(self.root, pointer.removeprefix("gitdir:").strip())
        head = read_text(f"{git_dir}/HEAD") or ""
        return head.removeprefix(_ON_A_BRANCH).strip() if head.startswith(_ON_A_BRANCH) else ""
