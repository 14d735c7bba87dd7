"""Export and import, a page at a time."""

from typing import Annotated, Any

from pydantic import Field

from agentlearnd.server.rpc import InProject, method
from agentlearnd.services.app import App
from agentlearnd.services.learning.learner import Learner
from agentlearnd.services.privacy import Privacy
from agentlearnd.services.sharing.exporting import export_page
from agentlearnd.services.sharing.importing import Imports
from agentlearnd.store.transfer import KINDS


class ExportParams(InProject):
    all: bool = False
    cursor: tuple[Annotated[int, Field(ge=0, lt=len(KINDS))], str | int] = (0, "")


class ImportParams(InProject):
    lines: list[str]
    token: str | None = None
    last: bool = True


@method("export")
async def export(app: App, params: ExportParams) -> dict[str, Any]:
    project = await app.project(params.cwd)
    await app.part(Learner).settled(project)
    return await app.db.query(export_page, "" if params.all else project.id, params.cursor)


@method("import")
async def import_(app: App, params: ImportParams) -> dict[str, Any]:
    app.part(Privacy).require_rules()
    return await app.part(Imports).feed(await app.project(params.cwd), params.token, params.lines, params.last)
