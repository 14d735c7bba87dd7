"""What `recipe` needs to know. It runs the steps itself, outside the daemon."""

from typing import Annotated, Any

from pydantic import Field

from agentlearnd.core.fixes.steps import RunStep
from agentlearnd.server.methods.gotchas import OfProject, project_of
from agentlearnd.server.rpc import InProject, method
from agentlearnd.services.app import App
from agentlearnd.services.privacy import Privacy
from agentlearnd.services.recipe import recipes
from agentlearnd.services.recipe.trail import Trail


class InShell(InProject):
    env: Annotated[dict[str, str], Field(max_length=20_000)] | None = None  # only compared, and never kept


class Begun(InProject):
    step: RunStep


@method("recipe")
async def recipe(app: App, params: InShell) -> dict[str, Any]:
    return await recipes.view(app, await project_of(app, OfProject(cwd=params.cwd)), params.env)


@method("recipe_step")
async def recipe_step(app: App, params: Begun) -> None:
    """A step is about to run. Its pass comes as a `report`."""
    if app.part(Privacy).allows(params.cwd, params.step.command):
        app.part(Trail).begin((await app.project(params.cwd)).root, params.step, app.clock())
