"""Diagnoses, and the exact patterns among them."""

from typing import Annotated, Literal

from pydantic import Field

from agentlearnd.core.history.patterns import (
    MAX_CAUSE_CHARS,
    MAX_EVIDENCE_CHARS,
    MAX_MINED_IDS,
    AgentFailure,
    Mined,
    mine,
)
from agentlearnd.core.learning.closure import Diagnosis
from agentlearnd.server.methods.gotchas import OfProject, project_of
from agentlearnd.server.rpc import InProject, Params, method
from agentlearnd.services.app import App
from agentlearnd.services.history import diagnoses
from agentlearnd.store.diagnoses import of_project

LATEST_MINED = 5000

DiagnosisId = Annotated[str, Field(pattern=r"^[A-Za-z0-9_:-]{1,80}$")]


class Page(OfProject):
    limit: int = Field(default=50, ge=1, le=1000)
    offset: int = Field(default=0, ge=0, le=10**9)


class One(Params):
    id: DiagnosisId


class Several(Params):
    ids: list[DiagnosisId] = Field(min_length=1, max_length=MAX_MINED_IDS)


class Recorded(InProject):
    type: AgentFailure
    status: Literal["supported", "inconclusive"] = "supported"
    root_cause: str = Field(max_length=MAX_CAUSE_CHARS)
    evidence: str = Field(default="", max_length=MAX_EVIDENCE_CHARS)
    command: str = Field(default="", max_length=2000)
    session: str = Field(default="", max_length=200)


@method("diagnoses")
async def listing(app: App, params: Page) -> list[Diagnosis]:
    return await app.db.query(of_project, (await project_of(app, params)).id, params.limit, params.offset)


@method("diagnosis")
async def one(app: App, params: One) -> Diagnosis:
    return diagnoses.fetch(app, [params.id])[0]


@method("record_diagnosis")
async def record(app: App, params: Recorded) -> Diagnosis:
    return await diagnoses.record(app, **params.model_dump())


@method("mine_patterns")
async def among_given(app: App, params: Several) -> Mined:
    return diagnoses.with_fixes(app.db.reader, mine(diagnoses.fetch(app, params.ids)))


@method("patterns")
async def in_project(app: App, params: OfProject) -> Mined:
    project = (await project_of(app, params)).id
    return await app.db.query(lambda db: diagnoses.with_fixes(db, mine(of_project(db, project, LATEST_MINED))))
