"""Works out which files `share` would write. The CLI shows them and writes them."""

from typing import Any

from agentlearnd.core.errors import UserError
from agentlearnd.core.fixes.rendering import render_fix
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.project import Project
from agentlearnd.core.sharing import team_file
from agentlearnd.core.sharing.anonymity import Anonymiser
from agentlearnd.core.sharing.intake import Intake
from agentlearnd.core.text.terminal import one_line
from agentlearnd.services.app import App
from agentlearnd.services.gotchas.catalog import find
from agentlearnd.services.privacy import Privacy
from agentlearnd.services.sharing.team import Reading, Team
from agentlearnd.store import gotchas
from agentlearnd.store.database import Db

MAX_CONSIDERED = 5000


async def plan(app: App, project: Project, ids: list[str], home: str, names: list[str]) -> dict[str, Any]:
    """Gotchas named in `ids` need no proof: the person vouches for them."""
    chosen = [find(app, prefix) for prefix in ids]
    if stranger := next((gotcha for gotcha in chosen if gotcha.project != project.id), None):
        raise UserError(f"gotcha {stranger.id} belongs to another project")
    reading = await app.part(Team).read(project)
    if reading.problem:
        raise UserError(reading.problem)
    now = app.clock()
    app.part(Privacy).require_rules()
    intake, anonymiser = Intake(app.part(Privacy).redactor, now), Anonymiser(project.root, home, names)

    def work(db: Db) -> dict[str, Any]:
        own = [] if chosen else gotchas.of_project(db, project.id, now, limit=MAX_CONSIDERED, one_offs=False)
        proven = [gotcha for gotcha in own if team_file.is_worth_sharing(gotcha, now)]
        unproven = sum(gotcha.origin != "team" for gotcha in own) - len(proven)
        return {"root": project.root, "unproven": unproven, **_files(chosen or proven, reading, intake, anonymiser)}

    return await app.db.query(work)


def _files(candidates: list[Gotcha], reading: Reading, intake: Intake, anonymiser: Anonymiser) -> dict[str, Any]:
    present = {team_file.lesson_key(gotcha) for gotcha in reading.gotchas}
    files: list[dict[str, str]] = []
    withheld, already, no_room = [], 0, 0
    for gotcha in candidates:
        if team_file.lesson_key(gotcha) in present:
            already += 1
        elif len(reading.files) + len(files) >= team_file.MAX_FILES:
            no_room += 1
        else:
            try:
                name, text = team_file.write(anonymiser.gotcha(intake.again(gotcha)))
            except UserError as error:
                withheld.append({"id": gotcha.id, "error": gotcha.error, "reason": str(error)})
                continue
            if name in reading.files:  # With its paths replaced, it is a fix that is there.
                already += 1
            else:
                path, fix = f"{team_file.FOLDER}/{name}", one_line(render_fix(gotcha.steps))
                files.append({"id": gotcha.id, "path": path, "text": text, "error": gotcha.error, "fix": fix})
    return {"files": files, "withheld": withheld, "already": already, "no_room": no_room}
