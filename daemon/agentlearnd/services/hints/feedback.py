"""Takes someone's word on whether a fix helped."""

from dataclasses import replace

from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.learning.closure import Closure
from agentlearnd.core.project import Project
from agentlearnd.services.app import App
from agentlearnd.services.learning.checkout import Checkout
from agentlearnd.services.learning.checkouts import Checkouts
from agentlearnd.store import gotchas, hints
from agentlearnd.store.database import Db

# Within this time, a word on a hint that was settled the same way is the same news twice.
SAME_NEWS_S = 3600


async def give_feedback(app: App, project: Project, gotcha: Gotcha, helped: bool) -> None:
    checkouts, now = app.part(Checkouts), app.clock()
    closures: list[Closure] = []

    async def close(checkout: Checkout) -> list[Closure]:
        tracker = checkout.tracker
        mended = [pending for pending in tracker.pending if pending.cause.fingerprint == gotcha.fingerprint]
        # Someone else's steps do not become this user's own history by being applied.
        steps = gotcha.steps if gotcha.origin in ("learned", "manual") else ()
        closures.extend(tracker.close(pending, "fixed", now, steps) for pending in mended)
        return closures

    await checkouts.settle(project)
    was_news = await app.db.write(_settle, project, gotcha.id, "worked" if helped else "failed", now)
    if helped and checkouts.get(project.root):
        checkouts.queue(project, close)
        await checkouts.settle(project)
    if helped and was_news and not any(closure.steps for closure in closures):
        await app.db.write(_count, gotcha.id, "occurrences", now)


def _settle(db: Db, project: Project, gotcha_id: str, sequel: hints.Sequel, now: float) -> bool:
    hint = hints.latest(db, project.id, gotcha_id)
    if hint and hint.sequel is None:
        hints.settle(db, hint.id, sequel, now)
    elif hint and hint.sequel == sequel and now - hint.at < SAME_NEWS_S:
        return False
    else:
        _count(db, gotcha_id, sequel, now)
    return True


def _count(db: Db, gotcha_id: str, counter: str, now: float) -> None:
    if gotcha := gotchas.get(db, gotcha_id):
        gotcha = replace(gotcha, **{counter: getattr(gotcha, counter) + 1})
        gotchas.save(db, gotcha if counter == "failed" else replace(gotcha, confirmed_at=now))
