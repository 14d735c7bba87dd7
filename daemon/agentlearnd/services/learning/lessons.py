"""Stores what a closed failure leaves: its diagnosis, any lesson, and the outcomes of its hints."""

from dataclasses import replace

from agentlearnd.core.gotchas.evidence import observed
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.gotchas.keys import example_key, pattern_key
from agentlearnd.core.gotchas.scope import scoped
from agentlearnd.core.guesses.patterns import is_contrary, patterns_among, template_of
from agentlearnd.core.learning.closure import Closure, Diagnosis
from agentlearnd.core.learning.lessons import learn
from agentlearnd.core.learning.mends import Mend
from agentlearnd.core.learning.ties import untied
from agentlearnd.core.project import Project, digest
from agentlearnd.core.redaction import Redactor
from agentlearnd.services.hints import outcomes
from agentlearnd.services.learning import conventions
from agentlearnd.store import diagnoses, gotchas, projects, weighings
from agentlearnd.store.database import Db
from agentlearnd.workspace.checkout_files import CheckoutFiles


def record(db: Db, project: Project, closure: Closure | Mend, *, is_foreign: bool = False) -> Gotcha | None:
    """Run it through `Database.write`. Returns the gotcha that was learned or strengthened, if any."""
    if isinstance(closure, Mend):
        return conventions.record(db, project, closure, is_foreign=is_foreign)
    if closure.reason == "tie":
        closure = untied(closure, weighings.of_last_tie(db, project.id, closure.cause.fingerprint))
    outcomes.failure_closed(db, closure)
    if not diagnoses.count_once(db, closure.call_ids, closure.reason == "fixed", closure.closed_at):
        return None
    projects.remember(db, project, closure.closed_at)
    gotcha = _learn(db, project, closure, is_foreign) if closure.steps else None
    if closure.reason == "flaky":
        _doubt_what_was_credited(db, project, closure)
    diagnosis = _diagnosis(project, closure, gotcha)
    diagnoses.add(db, diagnosis)
    if closure.is_fluke:
        diagnoses.add_fluke(db, diagnosis.id)
    weighings.add(db, diagnosis.id, closure.weighed)
    return gotcha


def _learn(db: Db, project: Project, closure: Closure, is_foreign: bool) -> Gotcha:
    fingerprint = closure.cause.fingerprint
    known = gotchas.for_failure(db, project.id, fingerprint)
    is_flaky = diagnoses.times_flaky(db, project.id, fingerprint) > 0
    gotcha = learn(project.id, known, closure, CheckoutFiles(project.root, Redactor()), is_flaky=is_flaky)
    if is_foreign:
        gotcha = _as_foreign(gotcha, gotchas.get(db, gotcha.id))
    gotchas.save(db, gotcha)
    if gotcha.shape and gotcha.is_listed:
        _update_patterns(db, gotcha, closure)
    return gotcha


def _as_foreign(learned: Gotcha, known: Gotcha | None) -> Gotcha:
    """Someone else's history may confirm a fix, but it puts no text into one that runs without a typed yes."""
    if known is None or known.origin == "imported":
        return replace(learned, origin="imported")
    own = {name: getattr(known, name) for name in ("steps", "slots", "command", "cwd", "origin")}
    return replace(learned, **own)


def _update_patterns(db: Db, example: Gotcha, closure: Closure) -> None:
    """A pattern is stored once two examples bear it out, and withdrawn by one that does not."""
    now, template = closure.closed_at, template_of(example)
    examples = gotchas.with_key(db, example.project, example_key(example.shape))
    borne_out = {pattern.id: pattern for pattern in patterns_among(examples, example.project, now)}
    for stored in gotchas.with_key(db, example.project, pattern_key(example.shape)):
        drawn = borne_out.pop(stored.id, None)
        if drawn and template == template_of(stored):
            gotchas.save(db, observed(replace(stored, examples=drawn.examples), "fixed", now, closure.session))
        elif template != template_of(stored) and is_contrary(example, stored):
            gotchas.save(db, observed(stored, "contradicted", now, closure.session))
    for pattern in borne_out.values():
        if len(pattern.examples) > 1:
            gotchas.save(db, pattern)


def _doubt_what_was_credited(db: Db, project: Project, closure: Closure) -> None:
    """What came between a flaky test's failure and its pass, just once, was probably luck."""
    for gotcha in gotchas.for_failure(db, project.id, closure.cause.fingerprint):
        if gotcha.origin == "learned" and gotcha.kind == "fix" and gotcha.occurrences == 1 and gotcha.is_listed:
            gotchas.save(db, scoped(gotcha, closure.closed_at, is_flaky=True))


def _diagnosis(project: Project, closure: Closure, gotcha: Gotcha | None) -> Diagnosis:
    cause = closure.cause
    return Diagnosis(
        id=digest(project.id, cause.fingerprint, closure.session, repr(closure.failed_at), closure.reason),
        project=project.id,
        status="supported" if closure.reason == "fixed" else "inconclusive",
        type=cause.category,
        root_cause=cause.error,
        evidence=cause.evidence,
        reason=closure.reason,
        fingerprint=cause.fingerprint,
        command=closure.command,
        session=closure.session,
        source=closure.source,
        failures=closure.failures,
        failed_at=closure.failed_at,
        closed_at=closure.closed_at,
        gotcha_id=gotcha.id if gotcha else None,
        hinted=bool(closure.hint_ids),
    )
