"""Takes someone's word on whether a fix helped."""

from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.learning.closure import Closure
from agentlearnd.core.project import Project
from agentlearnd.services.app import App
from agentlearnd.services.hints import outcomes
from agentlearnd.services.learning.checkout import Checkout
from agentlearnd.services.learning.checkouts import Checkouts
from agentlearnd.store import hints


async def give_feedback(app: App, project: Project, gotcha: Gotcha, helped: bool) -> None:
    checkouts, now = app.part(Checkouts), app.clock()
    await checkouts.settle(project)
    hint = hints.latest(app.db.reader, project.id, gotcha.id)
    # Someone else's steps do not become this user's own history by being applied.
    is_own = gotcha.origin in ("learned", "manual") and (hint is not None or gotcha.kind == "fix")
    steps = outcomes.steps_said(app.db.reader, hint) if hint else gotcha.steps
    closures: list[Closure] = []

    async def close(checkout: Checkout) -> list[Closure]:
        for pending in list(checkout.tracker.pending):
            was_hinted = hint is not None and any(given.id == hint.id for given in pending.hints)
            if was_hinted or pending.cause.fingerprint == gotcha.fingerprint:
                closures.append(checkout.tracker.close(pending, "fixed", now, steps if is_own else ()))
        return closures

    was_news = await app.db.write(outcomes.told, project, gotcha.id, "worked" if helped else "failed", now)
    if helped and checkouts.get(project.root):
        checkouts.queue(project, close)
        await checkouts.settle(project)
    if helped and was_news and not any(closure.steps for closure in closures):
        await app.db.write(outcomes.observe, gotcha.id, "fixed", now)
