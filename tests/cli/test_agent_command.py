"""`agentlearnd agent`, on a session whose runner's part the test plays over the socket."""

import json
import os
import subprocess

import pytest

from agentlearnd.workspace import runner_locks
from tests.support.user import BIN, wait_for

pytestmark = pytest.mark.integration


class Played:
    def __init__(self, user):
        self.user, self.root = user, user.project()
        self.lock = os.fdopen(runner_locks.hold(user.data, "token"))
        order = {"harness": "codex", "cwd": self.root, "runner": "token", "live_steer": True, "task": "Work."}
        self.runner("attach", **order)
        self.settle(self.begin(), "accepted")
        self.runner("run_started", id="run1", conversation="abc123")

    def runner(self, method, **params):
        return self.user.call(f"agent.runner.{method}", session="abc123", generation=1, **params)

    def begin(self):
        return self.runner("begin", id=self.runner("claim", wait_s=50)["id"])

    def settle(self, command, outcome):
        self.runner("settle", id=command["id"], outcome=outcome)

    def cli(self, *words, **options):
        return self.user.cli("agent", *words, cwd=self.root, **options)

    def spawn(self, *words):
        argv = [BIN / "agentlearnd", "agent", *words]
        return subprocess.Popen(argv, cwd=self.root, env=self.user.env, stdout=subprocess.PIPE, text=True)


@pytest.fixture
def played(served):
    session = Played(served)
    yield session
    session.lock.close()


def test_wait_follows_a_receipt(played):
    waiting = played.spawn("steer", "abc", "go", "left", "--wait")
    command = played.begin()
    assert command["text"] == "go left"
    played.settle(command, "accepted")
    assert waiting.communicate(timeout=60)[0] == f"{command['id']} steer: accepted (live steer)\n"
    assert waiting.returncode == 0


def test_wait_ends_when_the_runner_dies(played):
    waiting = played.spawn("steer", "abc", "go", "--wait", "--json")
    played.begin()
    played.lock.close()
    receipt = json.loads(waiting.communicate(timeout=60)[0])
    assert (waiting.returncode, receipt["state"]) == (1, "uncertain")
    assert "agent resume abc123" in played.cli("follow-up", "abc", "later").stderr


def test_follow_outlasts_the_daemon(played, served):
    played.runner("say", id="e1", kind="tool", text="make\nmake test")
    following = played.spawn("output", "abc", "--follow")
    assert following.stdout.readline() == "$ make\n"
    served.stop_daemon()
    wait_for(lambda: served.cli("status").returncode == 0, "the follower to start a daemon")
    played.runner("say", id="e2", kind="result", text="\x1b]0;title\x07ok\n" + "noise\n" * 5000)
    played.runner("run_ended", outcome="completed")
    rest = following.stdout.read()
    assert rest.startswith("  make test\n  | ok\n") and rest.endswith("-- idle\n") and len(rest) < 3000
    assert following.wait(60) == 0


def test_a_message_can_time_out_and_be_taken_back(played):
    done = played.cli("follow-up", "abc", "-", "--timeout", "0.05", "--json", input="\ufeffone\ntwo\r\n")
    receipt = json.loads(done.stdout)
    assert (done.returncode, receipt["state"], receipt["text"]) == (1, "persisted", "one\ntwo")
    assert "superseded" in played.cli("cancel", receipt["id"]).stdout
    assert "superseded already" in played.cli("cancel", receipt["id"]).stderr
    listed = json.loads(played.cli("receipts", "abc", "--json").stdout)
    assert [(one["kind"], one["state"]) for one in listed] == [("start", "accepted"), ("follow-up", "superseded")]
    assert "generation 1" in played.cli("receipts", "--events").stdout


def test_text_that_a_reply_cannot_carry_follows_it(played):
    played.runner("ask", id="d-1f", kind="permission", prompt="rm -rf build", choices=["allow", "deny"])
    assert "waiting" in played.cli("list").stdout
    assert played.cli("decide", "d-1f", "Deny", "use make clean").returncode == 0
    sent = [played.begin() for _ in range(2)]
    assert [(one["effect"], one["choice"], one["text"]) for one in sent] == [
        ("decision", "deny", ""),
        ("live_steer", None, "use make clean"),
    ]


def test_options_may_stand_between_the_words(played):
    for words in (["abc", "--json", "go left"], ["--json", "abc", "--", "--left"]):
        assert json.loads(played.cli("steer", *words).stdout)["text"] == words[-1]


def test_mistakes_are_named(played):
    for words, status, message in [
        (["steer"], 2, "name a SESSION"),
        (["steer", "abc"], 2, "TEXT is missing"),
        (["steer", "abc", " "], 1, "needs some text"),
        (["steer", "xyz", "go"], 1, "no session 'xyz'"),
        (["steer", "abc", "x" * 100_001], 1, "limit of 100000"),
        (["resume", "abc"], 1, "the session is running"),
        (["decide", "d-00", "allow"], 1, "no decision"),
        (["limits", "--max-context", "-1"], 2, "--max-context"),
    ]:
        done = played.cli(*words)
        assert (done.returncode, message in done.stdout + done.stderr) == (status, True), done
