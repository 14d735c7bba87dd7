"""`import`: lines are checked as they arrive and wait in a nameless file, and one transaction stores them all."""

import asyncio
import pickle
import secrets
import tempfile
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from agentlearnd.core.errors import UserError
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.learning.closure import Diagnosis
from agentlearnd.core.project import Project, digest
from agentlearnd.core.sharing.intake import MAX_COUNT, Intake, build, identifier, parse_object, within
from agentlearnd.core.sharing.team_file import lesson_key
from agentlearnd.services.app import App
from agentlearnd.services.privacy import Privacy
from agentlearnd.store import diagnoses, gotchas, projects, transfer
from agentlearnd.store.database import Db
from agentlearnd.store.hints import HintRecord

MAX_OPEN_IMPORTS = 4


@dataclass(frozen=True, slots=True)
class ProjectRecord:
    id: str
    name: str
    root: str
    seen_at: float


Record = ProjectRecord | Gotcha | Diagnosis | HintRecord
History = TypeVar("History", Diagnosis, HintRecord)


class Import:
    """One file's way in. Records that name no project go to `project`."""

    def __init__(self, app: App, project: Project) -> None:
        self._project = project
        self._now = app.clock()
        self._intake = Intake(app.part(Privacy).redactor, self._now)
        self._named: set[str] = set()
        self._lines = 0
        self._batches = 0
        self._staged = tempfile.TemporaryFile(dir=app.places.data)  # noqa: SIM115 - it outlives the request
        self._local_ids: dict[tuple[str, str], str] = {}  # of the gotchas that have another id here
        self._new_ids: set[str] = set()

    def check(self, lines: list[str]) -> None:
        records = []
        for line in lines:
            self._lines += 1
            try:
                if line.strip():
                    records.append(self._record(parse_object(line.removeprefix("\ufeff"))))
            except UserError as error:
                raise UserError(f"line {self._lines}: {error}") from None
        pickle.dump(records, self._staged)
        self._batches += 1

    def store(self, db: Db) -> dict[str, Any]:
        added, known = Counter[str](), Counter[str]()
        remembered = False
        self._staged.seek(0)
        for _ in range(self._batches):
            for record in pickle.load(self._staged):
                if not remembered and getattr(record, "project", None) == self._project.id:
                    projects.remember(db, self._project, self._now)
                    remembered = True
                kind, is_new = self._store(db, record)
                (added if is_new else known)[kind] += 1
        transfer.drop_stale_claims(db)
        return {"added": added, "known": known}

    def close(self) -> None:
        self._staged.close()

    def _record(self, fields: dict[str, Any]) -> Record:
        kind, intake = str(fields.get("record", "gotcha")).strip().lower(), self._intake
        if kind == "project":
            given = build(ProjectRecord, fields)
            self._named.add(identifier("id", given.id))
            name, root = intake.text("name", given.name), intake.text("root", given.root)
            return ProjectRecord(given.id, name, root, intake.time("seen_at", given.seen_at))
        project = str(fields.get("project"))
        project = project if project in self._named else self._project.id
        if kind == "gotcha":
            gotcha = intake.gotcha(fields)
            return replace(gotcha, project=project, id=gotcha.id if "id" in fields else lesson_key(gotcha)[:12])
        if kind == "diagnosis":
            diagnosis = self._cleaned(build(Diagnosis, {**fields, "project": project}))
            within("failures", diagnosis.failures, MAX_COUNT)
            return diagnosis
        if kind == "hint":
            return self._cleaned(build(HintRecord, {**fields, "project": project, "id": 0}))
        raise UserError(f"record: should be one of {', '.join(transfer.KINDS)}")

    def _cleaned(self, record: History) -> History:
        changes: dict[str, Any] = {}
        for key in record.__dataclass_fields__:
            value = getattr(record, key)
            if isinstance(value, float):
                changes[key] = self._intake.time(key, value)
            elif isinstance(value, str) and value:
                is_id = key in ("id", "project", "gotcha_id", "fingerprint")
                changes[key] = identifier(key, value) if is_id else self._intake.text(key, value)
        return replace(record, **changes)

    def _store(self, db: Db, record: Record) -> tuple[str, bool]:
        if isinstance(record, ProjectRecord):
            return "project", transfer.add_project(db, record.id, record.name, record.root, record.seen_at)
        if isinstance(record, Gotcha):
            return "gotcha", self._store_gotcha(db, record)
        if given := (record.gotcha_id or "").lower():
            record = replace(record, gotcha_id=self._local_ids.get((record.project, given), given))
        if isinstance(record, HintRecord):
            return "hint", transfer.add_hint(db, record)
        local_id, is_known = _place(db, "diagnosis", record)
        diagnoses.add(db, replace(record, id=local_id))
        return "diagnosis", not is_known

    def _store_gotcha(self, db: Db, gotcha: Gotcha) -> bool:
        """What is here already stays as it is: a file never changes the steps of a gotcha that the user trusts."""
        local_id, is_known = _place(db, "gotcha", gotcha)
        if not is_known:
            for other in gotchas.for_failure(db, gotcha.project, gotcha.fingerprint):
                if other.origin != "team" and other.id not in self._new_ids and lesson_key(other) == lesson_key(gotcha):
                    local_id, is_known = other.id, True
        if local_id != gotcha.id:
            self._local_ids[gotcha.project, gotcha.id] = local_id
        if not is_known:
            gotchas.save(db, replace(gotcha, id=local_id, origin="imported"))
            transfer.claim_origin(db, local_id, gotcha.origin)
            self._new_ids.add(local_id)
        return not is_known


def _place(db: Db, kind: str, record: Gotcha | Diagnosis) -> tuple[str, bool]:
    """The record's id here, and whether it is stored already. It keeps its id unless another project has that."""
    other_id = digest(record.project, record.id, length=max(len(record.id), 12))
    if transfer.owner(db, kind, other_id):
        return other_id, True
    owner = transfer.owner(db, kind, record.id)
    return (record.id, owner is not None) if owner in (None, record.project) else (other_id, False)


class Imports:
    """The imports whose lines are still arriving. One whose client went away is pushed out by later ones."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._open: dict[str, Import] = {}

    async def feed(self, project: Project, token: str | None, lines: list[str], last: bool) -> dict[str, Any]:
        if token is not None and token not in self._open:
            raise UserError("the import was interrupted; run it again")
        current = self._open.pop(token) if token else Import(self._app, project)
        try:
            await asyncio.to_thread(current.check, lines)
            if last:
                result = await self._app.db.write(current.store)
        except BaseException:
            current.close()
            raise
        if last:
            current.close()
            return result
        token = token or secrets.token_hex(8)
        self._open[token] = current
        if len(self._open) > MAX_OPEN_IMPORTS:
            self._open.pop(next(iter(self._open))).close()
        return {"token": token}
