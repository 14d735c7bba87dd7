"""Real watchers and dev servers, in a hooked shell, with a real daemon."""

import socket
from dataclasses import dataclass

import pytest

from tests.support.terminal import open_shell
from tests.support.user import TOOLS, need, wait_for, write_files

PLACES = [TOOLS / "watchers/node_modules/.bin", TOOLS / "watchers/python/bin"]
FLASK_APP = """import sqlite3, flask
app = flask.Flask("shop")
@app.get("/users")
def users():
    return str(sqlite3.connect("../shop.db").execute("select * from user").fetchall())
"""
MIGRATION = 'import sqlite3\nsqlite3.connect("../shop.db").execute("create table user (id)")\n'


@dataclass
class Watcher:
    """`broken` lacks `greeting`, which `make_it` creates; saving `broken` again starts a round."""

    command: str
    broken: dict
    make_it: str
    failed: str  # what it prints last in a failing round


NODE_APP = {"a.js": "require('./greeting')\n"}
WATCHERS = {
    "node": Watcher("node --watch a.js", NODE_APP, "touch greeting.js", "Failed running"),
    "nodemon": Watcher("nodemon a.js", NODE_APP, "touch greeting.js", "app crashed"),
    "tsc": Watcher(
        "tsc -w --noEmit --skipLibCheck --lib es5 a.ts",
        {"a.ts": "import * as g from './greeting'\n", "example": "export {}\n"},
        "cp example greeting.ts",
        "Found 1 error",
    ),
    "ptw": Watcher(
        "ptw", {"test_a.py": "def test_a():\n    import greeting\n"}, "touch greeting.py", "1 failed.* in .*\r\n"
    ),
}


@pytest.fixture
def env(served):
    for tool, place in (("nodemon", PLACES[0]), ("ptw", PLACES[1])):
        need(tool, place)
    return {"PATH": ":".join([served.env["PATH"], *map(str, PLACES)]), "NO_COLOR": "1", "PYTHONDONTWRITEBYTECODE": "1"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def lesson(user, root):
    (gotcha,) = wait_for(lambda: user.call("gotchas", cwd=root), "the lesson")
    return gotcha


def save_until(terminal, root, files, condition):
    """A watcher may print its round's end before it listens for changes."""
    for _ in range(30):
        write_files(root, files)
        if terminal.soon(condition, seconds=4):
            return
    raise AssertionError(bytes(terminal.received[-2000:]))


@pytest.mark.parametrize(("name", "shell"), [("node", "bash"), ("nodemon", "zsh"), ("tsc", "fish"), ("ptw", "bash")])
def test_a_clean_round_teaches_and_the_failure_s_return_is_hinted_once(served, env, name, shell):
    watcher = WATCHERS[name]
    root = served.project(files=watcher.broken)
    if name == "ptw":  # It runs the first pytest on the path.
        env["PATH"] = f"{PLACES[1]}:{env['PATH']}"
    with open_shell(served, shell, cwd=root, env=env) as terminal, open_shell(served, "bash", cwd=root) as other:
        terminal.send(f"{watcher.command}\r")
        terminal.expect(watcher.failed)
        wait_for(lambda: served.call("pending", cwd=root), "the failure")
        other.run(watcher.make_it)
        save_until(terminal, root, watcher.broken, lambda: served.call("gotchas", cwd=root))
        assert lesson(served, root)["fix"] == watcher.make_it
        assert b"agentlearnd:" not in terminal.received

        other.run(" rm greeting.*")
        save_until(terminal, root, watcher.broken, lambda: b"agentlearnd:" in terminal.received)
        terminal.expect(f"\n(\x1b\\[[0-9;?]*[a-zA-Z])*agentlearnd: last time this was fixed by: {watcher.make_it}\r\n")
        if name != "tsc":  # It has no round for a file that is saved unchanged.
            save_until(terminal, root, watcher.broken, lambda: served.call("pending", cwd=root)[0]["failures"] > 1)
        terminal.send("\x03")
        terminal.prompt()
        terminal.run("true")
        assert terminal.received.count(b"agentlearnd:") == 1
    assert (lesson(served, root)["occurrences"], len(served.call("pending", cwd=root))) == (1, 1)


def test_a_flask_server_s_error_is_the_cause_of_its_client_s_failure(served, env):
    root, port = served.project(files={"app.py": FLASK_APP, "migrate.py": MIGRATION}), free_port()
    request = f"{need('curl')} -fsS --noproxy '*' http://127.0.0.1:{port}/users"
    with open_shell(served, "zsh", cwd=root, env=env) as server, open_shell(served, "bash", cwd=root) as client:
        server.send(f"flask run -p {port}\r")
        server.expect("Press CTRL")

        def is_joined():
            """On a busy machine, the server's words can come too late for one request."""
            client.run(request)
            return any(len(pending["sessions"]) == 2 for pending in served.call("pending", cwd=root))

        wait_for(is_joined, "one failure in both terminals")
        client.run("python migrate.py")
        assert "[]" in client.run(request)
        fixes = wait_for(lambda: {gotcha["error"]: gotcha["fix"] for gotcha in served.call("gotchas", cwd=root)})
        assert fixes["sqlite3.OperationalError: no such table: user"] == "python migrate.py"
        (served.base / "shop.db").unlink()
        client.run(request)
        server.expect("agentlearnd: last time this was fixed by: python migrate.py")


def test_vite_gets_its_hint_and_stopping_it_frees_its_port(served, env):
    root, port = served.project(files={"main.js": "import 'dayjs'\n"}), free_port()
    error = '[vite] Internal server error: Failed to resolve import "dayjs" from "main.js". Does the file exist?'
    served.teach(root, "vite", error, "npm install dayjs")
    command = f"vite --host 127.0.0.1 --port {port} --strictPort"
    with open_shell(served, "bash", cwd=root, env=env) as first, open_shell(served, "zsh", cwd=root, env=env) as second:
        first.send(f"{command}\r")
        first.expect("to show help")
        served.run(need("curl"), "-s", "--noproxy", "*", f"http://127.0.0.1:{port}/main.js")
        first.expect("agentlearnd: last time this was fixed by: npm install dayjs")
        assert "already in use" in second.run(command)
        wait_for(lambda: len(served.call("pending", cwd=root)) == 2, "both failures")
        first.send("\x03")
        first.prompt()
        second.send(f"{command}\r")
        note = f"stop `{command}`, which was still running in another terminal"
        assert second.soon(lambda: note in [gotcha["fix"] for gotcha in served.call("gotchas", cwd=root)], seconds=60)
