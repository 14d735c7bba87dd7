"""What `setup` did, as far as the files themselves do not show it, so that `uninstall` can undo it byte for byte."""

from contextlib import suppress
from pathlib import Path

import platformdirs
from pydantic import BaseModel, ValidationError

from agentlearnd.config.places import make_private
from agentlearnd.core.errors import UserError
from agentlearnd.core.project import digest
from agentlearnd.services.setup.targets import Kind, Target
from agentlearnd.workspace.edits import Edit, read_exactly
from agentlearnd.workspace.files import write_atomically
from agentlearnd_client.places import NAME, config_dir, data_dir

LEDGER_NAME = "setup.json"


class Residue(BaseModel):
    """Taking our part out can take a little more, such as an empty `"hooks": {}` that was there before.

    Only that little is kept, since the rest of a settings file may hold secrets.
    """

    of: str  # a digest of the text that it completes
    start: int
    end: int
    text: str


class Entry(BaseModel):
    kind: Kind
    name: str
    created: bool
    residue: Residue | None = None


class Ledger(BaseModel):
    files: dict[Path, Entry] = {}
    folders: list[Path] = []  # that we created
    relay: bool = True
    mcp: bool = True
    alias: bool | None = None  # None until the user has chosen
    offered_mining: bool = False

    @staticmethod
    def path() -> Path:
        return Path(data_dir()) / LEDGER_NAME

    @classmethod
    def load(cls, path: Path | None = None) -> "Ledger":
        path = path or cls.path()
        try:
            return cls.model_validate_json(path.read_bytes())
        except FileNotFoundError:
            return cls()
        except ValidationError:
            raise UserError(f"{path} is damaged; delete it, and run the command again") from None

    @classmethod
    def of_default_instance(cls) -> "Ledger":
        return cls.load(platformdirs.user_data_path(NAME) / LEDGER_NAME)

    def save(self) -> None:
        self._note_missing(self.path().parent)
        self._note_missing(Path(config_dir()))  # The daemon will create it.
        make_private(self.path().parent)
        write_atomically(self.path(), self.model_dump_json(indent=1).encode(), 0o600)

    def install(self, target: Target, edit: Edit) -> None:
        """The record is written first, so that an interruption leaves nothing unrecorded."""
        self._record(target, edit.before, edit.after or "")
        self._note_missing(target.path.resolve().parent)
        self.save()
        edit.apply()

    def adopt(self, targets: list[Target]) -> None:
        """Record files that were up to date already, and the choices, which may have changed no file."""
        for target in targets:
            if target.path not in self.files and (text := read_exactly(target.path)):
                self._record(target, text, text)
        if self.files:
            self.save()

    def removing(self, target: Target) -> Edit:
        text = read_exactly(target.path)
        return Edit(target.path, text, self._original(target, text))

    def _record(self, target: Target, before: str | None, after: str) -> None:
        original = self._original(target, before)
        residue = _residue(target.removed(after) or "", original) if original else None
        self.files[target.path] = Entry(kind=target.kind, name=target.name, created=original is None, residue=residue)

    def _original(self, target: Target, text: str | None) -> str | None:
        """The file as it would be had we never touched it."""
        if text is None or (rest := target.removed(text)) == text:
            return text
        if entry := self.files.get(target.path):
            rest = rest or (None if entry.created else "")
            if rest is not None and (residue := entry.residue) and residue.of == digest(rest):
                rest = rest[: residue.start] + residue.text + rest[residue.end :]
        return rest

    def close(self) -> None:
        """Delete the ledger, and those of our folders that nothing has been put in since."""
        self.path().unlink(missing_ok=True)
        for folder in sorted(self.folders, reverse=True):
            with suppress(OSError):
                folder.rmdir()

    def _note_missing(self, folder: Path) -> None:
        self.folders += [path for path in (folder, *folder.parents) if not path.exists() and path not in self.folders]


def _residue(rest: str, original: str) -> Residue | None:
    if rest == original:
        return None
    start = _shared_start(rest, original)
    tail = _shared_start(rest[start:][::-1], original[start:][::-1])
    return Residue(of=digest(rest), start=start, end=len(rest) - tail, text=original[start : len(original) - tail])


def _shared_start(one: str, other: str) -> int:
    differences = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))
