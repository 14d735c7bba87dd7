"""Brings the gotchas that an earlier release stored up to date, at the daemon's start."""

from dataclasses import replace

from agentlearnd.core.diagnosis import FINGERPRINT_PREFIX, refingerprint
from agentlearnd.core.gotchas.upgrading import retyped, with_scope
from agentlearnd.store import gotchas
from agentlearnd.store.database import Db


def upgrade_gotchas(db: Db, now: float) -> None:
    """None is deleted, and each keeps its id."""
    for gotcha in gotchas.without_scope(db):
        gotchas.save(db, with_scope(gotcha, now))
    for gotcha in gotchas.with_other_version(db, FINGERPRINT_PREFIX):
        fingerprint = refingerprint(gotcha.error, gotcha.evidence, tool=gotcha.tool)
        gotchas.save(db, replace(retyped(gotcha), fingerprint=fingerprint))
