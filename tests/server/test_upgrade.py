import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.support.installed import Installation, build, copy_source

pytestmark = pytest.mark.integration

NEW_METHOD = """
from agentlearnd.server.rpc import Params, method

@method("novelty")
async def novelty(app, params: Params):
    return "new code"
"""


@pytest.fixture
def source(user):
    return copy_source(user.base / "source")


@pytest.fixture
def installed(user, source):
    """An installed copy, whose daemon runs."""
    installation = Installation(user.base / "venv", build(source))
    user.daemon = subprocess.Popen([installation.command, "serve"], env=user.env, stderr=subprocess.PIPE, text=True)
    with user.daemon.stderr:
        assert "listening" in user.daemon.stderr.readline()
        yield installation


def test_the_daemon_follows_its_package_through_reinstall_upgrade_and_removal(user, source, installed):
    def reinstall(name, text):
        """Stopped meanwhile, since a daemon that looks in the middle of it finds no package, and leaves."""
        (source / name).write_text(text)
        user.daemon.send_signal(signal.SIGSTOP)
        installed.install(build(source))
        user.daemon.send_signal(signal.SIGCONT)

    reinstall("daemon/agentlearnd/server/methods/novelty.py", NEW_METHOD)
    assert user.call("novelty") == "new code"

    reinstall("client/agentlearnd_client/__init__.py", '__version__ = "99.0"\n')
    status = user.call("status")
    assert (status["version"], status["pid"]) == ("99.0", user.daemon.pid)

    installed.uninstall()
    assert user.daemon.wait(30) == 0
    assert "Traceback" not in user.daemon.stderr.read()
    assert not user.socket.exists()


def test_a_newer_copy_elsewhere_takes_over_and_an_older_one_does_not(served, source):
    (source / "client/agentlearnd_client/__init__.py").write_text('__version__ = "99.0"\n')
    newer = Installation(served.base / "venv", build(source))
    ask = "from agentlearnd_client.autostart import call; print(call('status')['version'])"
    assert served.run(newer.python, "-c", ask).stdout == "99.0\n"
    assert served.daemon.wait(30) == 0
    assert served.run("python", "-c", ask).stdout == "99.0\n"


def test_a_daemon_that_cannot_be_found_makes_room(new_user):
    users = {name: new_user().start_daemon() for name in ("agentlearnd.sock", "agentlearnd.lock")}
    for name, user in users.items():
        (user.data / name).unlink()
    assert [user.daemon.wait(30) for user in users.values()] == [0, 0]


def test_a_daemon_that_fails_at_start_up_is_reported_as_that(user):
    user.data.mkdir()
    with closing(sqlite3.connect(user.data / "agentlearnd.db")) as db:
        db.execute("PRAGMA user_version = 99")
    assert "run `agentlearnd serve` to see why" in user.cli("gotchas").stderr
    assert "upgrade agentlearnd" in user.cli("serve").stderr
