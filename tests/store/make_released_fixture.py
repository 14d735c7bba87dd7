"""python -m tests.store.make_released_fixture BIN: has a released build write a database, an export and team files.

BIN is the `agentlearnd` of that release. What is in fixtures/released was written by commit 80734bd.
"""

import gzip
import json
import shutil
import sys
import tempfile
import time
from pathlib import Path

from tests.store.make_fixture import FIXTURES, REMOTE
from tests.store.released_lessons import FILES, LEARNED, MANUAL
from tests.support.user import User, write_files

RELEASED = FIXTURES / "released"


def _teach(user, root, lesson, session):
    user.report(root, lesson.command, 1, lesson.output, session)
    time.sleep(0.1)  # File times are coarse, and an edit must clearly follow the failure.
    write_files(root, lesson.edits)
    for command in lesson.commands:
        user.report(root, command, session=session)
    for name, value in lesson.variables.items():
        user.report(root, f"export {name}={value}", session=session, env={name: value})
    user.report(root, lesson.corrected or lesson.command, session=session)
    user.git(root, "commit", "-qam", "work", "--allow-empty")


def _learn(user, root):
    """Returns each lesson's id by its name."""
    ids = {}
    for name, lesson in LEARNED.items():
        for number in range(lesson.times):
            _teach(user, root, lesson, f"{name} {number}")
        (ids[name],) = {gotcha["id"] for gotcha in user.call("gotchas", cwd=root)} - set(ids.values())
    ids["manual"] = user.call("add", cwd=root, error=MANUAL.output.strip(), fix="connect to the VPN", pinned=True)["id"]
    return ids


def main(binary):
    base = Path(tempfile.mkdtemp(prefix="ald-")).resolve()
    user = User(base, binary=Path(binary).absolute())
    try:
        root = user.start_daemon().project("shop", FILES)
        user.git(root, "remote", "add", "origin", REMOTE)
        ids = _learn(user, root)
        listed = {"written_at": time.time(), "ids": ids, "gotchas": user.call("gotchas", cwd=root)}
        exported = user.cli("export", cwd=root, check=True).stdout
        user.cli("share", "--yes", *ids.values(), cwd=root)
        user.stop_daemon()

        shutil.copytree(root / ".agentlearnd/gotchas", RELEASED / "team")
        (RELEASED / "listed.json").write_text(json.dumps(listed, indent=1) + "\n")
        (RELEASED / "export.jsonl").write_text(exported)
        database = (user.data / "agentlearnd.db").read_bytes()
        (RELEASED / "agentlearnd.db.gz").write_bytes(gzip.compress(database, mtime=0))
    finally:
        user.close()
        shutil.rmtree(base)


if __name__ == "__main__":
    main(*sys.argv[1:])
