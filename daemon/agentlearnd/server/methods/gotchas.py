"""Reading and changing gotchas."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from agentlearnd.core.diagnosis.cause import Category, Severity
from agentlearnd.core.diagnosis.silence import stands_in
from agentlearnd.core.errors import UserError
from agentlearnd.core.project import Project
from agentlearnd.server.rpc import AbsolutePath, InProject, Params, method
from agentlearnd.services.app import App
from agentlearnd.services.gotchas import catalog, forgetting
from agentlearnd.services.hints.feedback import give_feedback
from agentlearnd.services.hints.recall import bring_up_to_date, occasion_of_text, offers_for
from agentlearnd.services.learning.checkouts import Checkouts
from agentlearnd.services.privacy import Privacy
from agentlearnd.store import gotchas, projects
from agentlearnd.store.database import Db

Text = Annotated[str, StringConstraints(max_length=2000)]
Count = Annotated[int, Field(ge=0, le=10**9)]
# A longer list is read and rendered away from the event loop.
SHORT_LIST = 200
NEVER_HINTED = "this error identifies nothing, so it will not be hinted; give a line that the command printed"


class OfProject(Params):
    cwd: AbsolutePath | None = None
    project: Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{1,64}$")] | None = None
    limit: Count | None = None

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if self.cwd is None and self.project is None and not isinstance(self, Search):
            raise ValueError('"cwd" or "project" is required')
        return self


async def project_of(app: App, params: OfProject) -> Project:
    """With every earlier report for it processed."""
    if params.cwd is not None:
        project = await app.project(params.cwd)
        await bring_up_to_date(app, project)
    else:
        project = Project(id=params.project or "", name="", root="")
    await app.part(Checkouts).settle(project)
    return project


class Listing(OfProject):
    offset: Count = 0
    archived: bool = False
    one_offs: bool = True


@method("gotchas")
async def listing(app: App, params: Listing) -> list[dict[str, Any]]:
    project, now = await project_of(app, params), app.clock()
    limit = -1 if params.limit is None else params.limit

    def read(db: Db) -> list[dict[str, Any]]:
        found = gotchas.of_project(
            db, project.id, now, limit=limit, offset=params.offset, archived=params.archived, one_offs=params.one_offs
        )
        return [catalog.view(gotcha, now) for gotcha in found]

    return read(app.db.reader) if 0 <= limit <= SHORT_LIST and not params.offset else await app.db.query(read)


@method("one_offs")
async def count_one_offs(app: App, params: OfProject) -> int:
    """How many a list without them leaves out."""
    return await app.db.query(gotchas.count_one_offs, (await project_of(app, params)).id, app.clock())


class Search(OfProject):
    text: Text


@method("search")
async def search(app: App, params: Search) -> list[dict[str, Any]]:
    """Without a project it searches all of them."""
    project = (await project_of(app, params)).id if params.cwd or params.project else None
    found = await app.db.query(gotchas.search, project, params.text, params.limit or 50)
    names = {known["id"]: known["name"] for known in await app.db.query(projects.listing)}
    return [catalog.view(gotcha, app.clock()) | {"project_name": names.get(gotcha.project, "")} for gotcha in found]


class Recall(InProject):
    text: str


@method("recall")
async def recall(app: App, params: Recall) -> list[dict[str, Any]]:
    """The known fixes for an error's text, best first. It counts as no hint."""
    project = await project_of(app, OfProject(cwd=params.cwd))
    if (cause := await catalog.cause_of(app, project, params.text)) is None:
        return []
    return [
        catalog.view_of_offer(offer, app.clock(), universal=offer.gotcha.project != project.id)
        for offer in offers_for(app, occasion_of_text(app, project, cause))
    ]


class One(Params):
    id: Text


@method("gotcha")
async def one(app: App, params: One) -> dict[str, Any]:
    return catalog.view(catalog.find(app, params.id), app.clock())


class Fields(Params):
    fix: Text | None = None  # advice in words
    commands: Annotated[tuple[Text, ...], Field(max_length=20)] = ()  # steps that `fix` can run
    category: Category | None = None
    severity: Severity | None = None
    pinned: bool | None = None
    expires_at: float | None = None  # given as null, it removes the expiry

    def changes(self, *more: str) -> dict[str, Any]:
        given = self.model_dump(include={"category", "severity", "pinned", *more}, exclude_none=True)
        return given | self.model_dump(include={"expires_at"}, exclude_unset=True)


class Add(Fields, InProject):
    error: str
    origin: Literal["manual", "agent"] = "manual"


@method("add")
async def add(app: App, params: Add) -> dict[str, Any]:
    app.part(Privacy).require_rules()
    if params.origin == "agent" and not app.part(Privacy).allows(params.cwd):
        raise UserError("nothing was recorded: learning is paused, or this directory is ignored")
    steps = catalog.written_steps(app, params.fix, params.commands)
    gotcha = await catalog.add(app, await app.project(params.cwd), params.error, steps, **params.changes("origin"))
    shown = catalog.view(gotcha, app.clock())
    return shown | {"warning": NEVER_HINTED} if stands_in(gotcha.error) else shown


class Edit(Fields, One):
    error: str | None = None
    archived: bool | None = None


@method("edit")
async def edit(app: App, params: Edit) -> dict[str, Any]:
    changes = params.changes("error", "archived")
    if params.error or params.fix or params.commands:
        app.part(Privacy).require_rules()
    if params.fix is not None or params.commands:
        changes["steps"] = catalog.written_steps(app, params.fix, params.commands)
    return catalog.view(await catalog.edit(app, params.id, **changes), app.clock())


class Forget(Params):
    id: Text | None = None
    ids: Annotated[tuple[Text, ...], Field(max_length=1000)] = ()


@method("forget")
async def forget(app: App, params: Forget) -> dict[str, Any] | list[dict[str, Any]]:
    """`id` is answered with what was erased, and `ids` with a list."""
    if (params.id is None) == (not params.ids):
        raise UserError('either "id" or "ids" is required')
    erased = await forgetting.forget(app, params.ids if params.id is None else [params.id])
    return erased if params.id is None else erased[0]


class Feedback(One, InProject):
    helped: bool


@method("feedback")
async def feedback(app: App, params: Feedback) -> dict[str, Any]:
    gotcha = catalog.find(app, params.id)
    await give_feedback(app, await app.project(params.cwd), gotcha, params.helped)
    return catalog.view(catalog.find(app, gotcha.id), app.clock())


@method("projects")
async def list_projects(app: App, params: Params) -> list[dict[str, Any]]:
    found = {project["id"]: project | {"pending": 0} for project in projects.listing(app.db.reader)}
    for checkout in app.part(Checkouts).all():
        project = checkout.project
        unstored = {"id": project.id, "name": project.name, "root": project.root, "gotchas": 0, "pending": 0}
        found.setdefault(project.id, unstored | {"seen_at": app.clock()})["pending"] += len(checkout.tracker.pending)
    return sorted(found.values(), key=lambda project: -project["seen_at"])
