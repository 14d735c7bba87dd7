"""A change to one of the user's text files, which is worked out and shown before it is made."""

import difflib
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from agentlearnd.core.errors import UserError
from agentlearnd.workspace.files import write_atomically

MAX_EDITED_BYTES = 4 << 20


def read_exactly(path: Path) -> str | None:
    """None if there is no file. A BOM, CRLF and bytes that are not UTF-8 all survive a round trip."""
    if not path.exists():
        return None
    if not path.is_file():
        raise UserError("not a regular file")
    if path.stat().st_size > MAX_EDITED_BYTES:
        raise UserError(f"larger than the limit of {MAX_EDITED_BYTES >> 20} MiB")
    text = path.read_bytes().decode(errors="surrogateescape")
    if "\0" in text:
        raise UserError("it holds NUL bytes, as UTF-16 does; save it as UTF-8 text")
    return text


@dataclass(frozen=True, slots=True)
class Edit:
    """None stands for no file."""

    path: Path
    before: str | None
    after: str | None
    new_mode: int = 0o644

    def __post_init__(self) -> None:
        # Replacing a file needs only its folder's permission, but a read-only file is meant to stay as it is.
        if (
            self.changes
            and self.path.exists()
            and not (self.path.stat().st_mode & 0o200 and os.access(self.path, os.W_OK))
        ):
            raise UserError("it is read-only")

    @property
    def changes(self) -> bool:
        return self.before != self.after

    @property
    def verb(self) -> str:
        return "create" if self.before is None else "delete" if self.after is None else "edit"

    def diff(self, name: str) -> str:
        """Fit to print, whatever the file holds."""
        old, new = ((text or "").splitlines() for text in (self.before, self.after))
        names = ("/dev/null" if text is None else name for text in (self.before, self.after))
        lines = difflib.unified_diff(old, new, next(names), next(names), lineterm="")
        return "\n".join("".join(c if c.isprintable() or c == "\t" else "\ufffd" for c in line) for line in lines)

    def apply(self) -> None:
        if read_exactly(self.path) != self.before:
            raise UserError(f"{self.path} has changed meanwhile; run the command again")
        if self.after is None:
            self.path.resolve().unlink(missing_ok=True)
            return
        old = None if self.before is None else self.path.stat()
        write_atomically(self.path, self.after.encode(errors="surrogateescape"), self.new_mode)
        if old:  # Root in a container must not take over a file of the host's user.
            with suppress(OSError):
                os.chown(self.path, old.st_uid, old.st_gid)
