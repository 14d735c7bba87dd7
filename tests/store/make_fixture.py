"""python -m tests.store.make_fixture: writes a database of today's format by driving a real daemon.

Run it when a format is about to be released, and never for one that was. From then on the tests refuse a change to it.
"""

import gzip
import shutil
import tempfile
from contextlib import closing
from pathlib import Path

from agentlearnd.store import schema
from agentlearnd.store.connections import connect_untouched
from agentlearnd.workspace import runner_locks
from tests.support.desk import NO_YAML, REFUSED, red_test
from tests.support.hooked import Hooked
from tests.support.transcripts import ClaudeSession
from tests.support.user import User, write_files

FIXTURES = Path(__file__).with_name("fixtures")
REMOTE = "https://git.example.com/team/shop.git"


def empty_tables(db):
    tables = [name for (name,) in db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")]
    return [table for table in tables if not db.execute(f"SELECT 1 FROM {table}").fetchone()]


def _learn(user, root):
    for session in "ab":
        user.teach(root, "python app.py", NO_YAML, "pip install pyyaml", session)
    user.report(root, "./serve", 1, "error: app.toml: port 1 is not allowed without MODE")
    write_files(root, {"app.toml": "port = 8000\n"})
    user.report(root, "export MODE=dev", env={"MODE": "dev"})
    user.report(root, "./serve")
    write_files(root, {"dev.env": "export REGION=north\n"})
    user.report(root, "source dev.env", env={"REGION": "north"})
    user.report(root, "doas make install", 127, "sh: 1: doas: not found", "c")
    user.report(root, "make install", session="c")
    user.report(root, "doas make clean", 127, "sh: 1: doas: not found", "c")  # Its hint is carried to this line.
    user.call("add", cwd=root, error="error: the VPN is down", fix="connect to the VPN", pinned=True)
    user.call("import", cwd=root, lines=['{"error": "error: no licence", "fix": "ask IT", "origin": "learned"}'])
    write_files(root, {".agentlearnd/gotchas/a.json": '{"error": "error: no schema", "fix": "generate it"}'})
    user.call("trust", cwd=root, trusted=True)


def _lint_and_retry(user, root):
    for rule, before, after in (("T201", "print(1)", "log.info(1)"), ("B904", "raise Bad", "raise Bad from error")):
        for session in "de":
            path = f"{session}{rule}.py"
            write_files(root, {path: f"{before}\n"})
            user.report(root, "ruff check .", 1, f"{path}:1:1: {rule} not allowed here\nFound 1 error.\n", session)
            write_files(root, {path: f"{after}\n"})
            user.report(root, "ruff check .", session=session)
    conventions = [gotcha for gotcha in user.call("gotchas", cwd=root) if gotcha["kind"] == "convention"]
    user.call("forget", id=conventions[0]["id"])
    user.report(root, "pytest", 1, red_test("test_total", "total() == 2"), "f")
    user.report(root, "pytest", 0, "3 passed in 0.02s\n", "f")


def _mine(user, root):
    session = ClaudeSession(root, "mined")
    for _ in range(5):
        session.shell("make", 2, "make: *** No rule to make target 'gen.h'.  Stop.")
    session.shell("./configure").shell("make").write(user.home / ".claude/projects/-shop")
    user.cli("learn", "--mine", check=True)
    user.cli("analyze", "mined", cwd=root, check=True)


def _steer(user, root):
    Hooked(user, "claude-code", root, session="hooked").send("start")
    user.call("agent.limits", cwd=root, max_context=90_000)
    runner_locks.hold(user.data, "runner")
    attach = {"cwd": root, "harness": "codex", "runner": "runner", "live_steer": True, "task": "Tidy up"}
    runner = {
        "session": "driven",
        "generation": user.call("agent.runner.attach", session="driven", **attach)["generation"],
    }
    command = user.call("agent.runner.claim", **runner)["id"]
    user.call("agent.runner.begin", id=command, **runner)
    user.call("agent.runner.run_started", id=command, conversation="driven", **runner)
    user.call("agent.runner.settle", id=command, outcome="accepted", **runner)
    user.call("agent.runner.say", id="said", kind="text", text="Tidying", **runner)
    user.call(
        "agent.runner.ask", id="asked", kind="permission", prompt="Run make?", choices=["allow", "deny"], **runner
    )


def main():
    base = Path(tempfile.mkdtemp(prefix="ald-")).resolve()
    user = User(base)
    try:
        root = user.start_daemon().project("shop", {"app.toml": "port = 1\n"})
        user.git(root, "remote", "add", "origin", REMOTE)
        for part in (_learn, _lint_and_retry, _mine, _steer):
            part(user, root)
        user.report(root, "curl localhost:8080", 7, REFUSED)  # left pending
        user.stop_daemon()
        with closing(connect_untouched(path := user.data / "agentlearnd.db")) as db:
            assert not (empty := empty_tables(db)), f"nothing here fills {empty}"
        FIXTURES.mkdir(exist_ok=True)
        (FIXTURES / f"format-{schema.latest_format()}.db.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))
    finally:
        user.close()
        shutil.rmtree(base)


if __name__ == "__main__":
    main()
