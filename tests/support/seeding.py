"""Puts gotchas straight into a database, for tests of what is done with them and not of how they are learned."""

import sqlite3
import time
from contextlib import closing, contextmanager

from agentlearnd.core.diagnosis import diagnose
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.project import digest
from agentlearnd.core.redaction import Redactor
from agentlearnd.store import gotchas, projects
from agentlearnd.workspace.identity import identify


def gotcha_for(root, output, *steps, **fields):
    """A gotcha that a failure with this output recalls."""
    project, now = identify(str(root)), time.time() - 60
    cause = diagnose(output, tool=fields.get("tool", ""), root=project.root, exit_code=1, redactor=Redactor())
    known = {"fingerprint": cause.fingerprint, "error": cause.error, "evidence": cause.evidence}
    made = {"id": digest(project.id, output, repr(steps), length=12), "created_at": now, "confirmed_at": now}
    return Gotcha(**{"project": project.id, "steps": steps, **known, **made, **fields})


@contextmanager
def database(path):
    with closing(sqlite3.connect(path, timeout=30)) as db, db:
        db.row_factory = sqlite3.Row
        db.execute("BEGIN IMMEDIATE")
        yield db


def seed(path, root, *seeds):
    """`path` is the database of a daemon that has started. Returns the first gotcha."""
    with database(path) as db:
        projects.remember(db, identify(str(root)), time.time())
        for gotcha in seeds:
            gotchas.save(db, gotcha)
    return seeds[0] if seeds else None
