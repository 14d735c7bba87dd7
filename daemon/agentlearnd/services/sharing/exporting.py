"""`export`: a project's records, or every project's, as pages of JSON Lines."""

from typing import Any

import orjson

from agentlearnd.core.fixes.rendering import render_fix
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.sharing.intake import FORMAT, build
from agentlearnd.store import transfer
from agentlearnd.store.database import Db

Cursor = tuple[int, str | int]  # which kind of record, and the last key given


def export_page(db: Db, project: str, cursor: Cursor) -> dict[str, Any]:
    """`project` is "" for all. The records of one project do not name it, so they can be imported into any."""
    index, after = cursor
    kind, lines, damaged = transfer.KINDS[index], [], []
    for key, record in transfer.page(db, kind, project, after):
        after = key
        if record is None:
            damaged.append(key)
            continue
        if kind == "gotcha":
            record["fix"] = render_fix(build(Gotcha, record).steps)
        if project:
            del record["project"]
        lines.append(orjson.dumps({"record": kind, "format": FORMAT, **record}).decode())
    following = (index, after) if lines or damaged else (index + 1, "") if index + 1 < len(transfer.KINDS) else None
    return {"kind": kind, "lines": lines, "damaged": damaged, "cursor": following}
