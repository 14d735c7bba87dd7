"""What came of each hint. Every observation on a hint is made here; each function runs through `Database.write`."""

from collections.abc import Sequence
from dataclasses import replace

from agentlearnd.core.fixes.slots import general_steps
from agentlearnd.core.fixes.steps import Step
from agentlearnd.core.gotchas.evidence import observed, since_last_success
from agentlearnd.core.gotchas.gotcha import Event, Gotcha, Outcome
from agentlearnd.core.hints.occasion import Offer
from agentlearnd.core.hints.outcomes import outcome_of
from agentlearnd.core.learning.closure import Closure
from agentlearnd.core.learning.merging import includes
from agentlearnd.core.project import Project
from agentlearnd.store import gotchas, hints, projects
from agentlearnd.store.database import Db

# Within this time, a word on a hint that was settled the same way is the same news twice.
SAME_NEWS_S = 3600


def shown(db: Db, project: Project, hint: hints.HintRecord, offer: Offer) -> None:
    """A guess is stored when it is first shown."""
    if offer.gotcha.kind != "fix" and gotchas.get(db, hint.gotcha_id) is None:
        projects.remember(db, project, hint.at)
        gotchas.save(db, offer.gotcha)
    hints.add(db, hint)
    if offer.steps != offer.gotcha.steps or offer.is_filled:
        hints.add_steps(db, hint.id, offer.steps, offer.is_filled)
    observe(db, hint.gotcha_id, "hinted", hint.at, hint.session)


def failure_closed(db: Db, closure: Closure) -> None:
    for hint in _open_hints(db, closure.hint_ids):
        if outcome := outcome_of(steps_said(db, hint), closure):
            _settle(db, hint, outcome, closure.closed_at)


def failure_returned(db: Db, hint_ids: Sequence[int], tried: Sequence[Step], now: float) -> None:
    """A hint that was followed, with the same failure after it, loses standing at once."""
    for hint in _open_hints(db, hint_ids):
        if includes(tried, steps_said(db, hint)):
            _settle(db, hint, "failed", now)


def told(db: Db, project: Project, gotcha_id: str, outcome: Outcome, now: float) -> bool:
    """Takes someone's word on a fix. Returns whether that was news."""
    hint = hints.latest(db, project.id, gotcha_id)
    if hint and hint.sequel is None:
        _settle(db, hint, outcome, now)
    elif hint and hint.sequel == outcome and now - hint.at < SAME_NEWS_S:
        return False
    else:
        observe(db, gotcha_id, outcome, now)
    return True


def passed_uncorrected(db: Db, correcting: Sequence[Gotcha], now: float) -> None:
    """The line that these gotchas correct has passed as it was, so nobody need be warned of it."""
    for gotcha in correcting:
        if "needless" not in since_last_success(gotcha):
            observe(db, gotcha.id, "needless", now)


def as_hinted(db: Db, gotcha: Gotcha, hint: hints.HintRecord | None) -> Offer:
    """The steps for `fix` to apply. Without a hint there is no failure to fill a slot from, so they are advice."""
    if hint is not None:
        fitted = hints.steps_of(db, hint.id) or hints.Fitted(gotcha.steps, is_filled=False)
        return Offer(gotcha, fitted.steps, fitted.is_filled)
    return Offer(gotcha, general_steps(gotcha))


def steps_said(db: Db, hint: hints.HintRecord) -> tuple[Step, ...]:
    if fitted := hints.steps_of(db, hint.id):
        return fitted.steps
    gotcha = gotchas.get(db, hint.gotcha_id)
    return gotcha.steps if gotcha else ()


def observe(db: Db, gotcha_id: str, event: Event, at: float, session: str = "") -> None:
    if gotcha := gotchas.get(db, gotcha_id):
        gotchas.save(db, observed(gotcha, event, at, session))


def _open_hints(db: Db, hint_ids: Sequence[int]) -> list[hints.HintRecord]:
    found = (hints.get(db, hint_id) for hint_id in hint_ids)
    return [hint for hint in found if hint and hint.sequel is None]


def _settle(db: Db, hint: hints.HintRecord, outcome: Outcome, now: float) -> None:
    hints.settle(db, hint.id, outcome)
    observe(db, hint.gotcha_id, outcome, now, hint.session)
    guess = gotchas.get(db, hint.gotcha_id)
    if outcome == "worked" and guess and guess.kind in ("pointer", "borrowed"):
        # The failure now gets a fix of its own, beside which the guess would only clutter the lists.
        gotchas.save(db, replace(guess, scope="one-off"))
