import json
import signal
import subprocess

import pytest

from agentlearnd.harnesses import NAMES
from agentlearnd.harnesses.hook_table import client_argv
from tests.support.hooked import Hooked, sample
from tests.support.user import wait_for

START = json.dumps(sample("codex", "SessionStart"))
SILENT = (0, "", "")


def outcome(done):
    return done.returncode, done.stdout, done.stderr


def test_without_a_daemon_it_is_silent_and_starts_one(user):
    assert outcome(user.run(*client_argv("codex"), input=START, env={"AGENTLEARND_DISABLE": "1"})) == SILENT
    assert not user.data.exists()
    assert outcome(user.run(*client_argv("codex"), input=START)) == SILENT
    wait_for(user.socket.exists, "the daemon")


def test_unknown_payloads_get_silence_and_log_nothing(served):
    odd = {"session_id": "s", "cwd": "/", "hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": 5}
    payloads = ["", "[]", "{", "{}", '{"cwd": 1}', "\0", json.dumps(odd), '{"hook": "handed"}']
    for harness in (*NAMES, "other"):
        for payload in payloads:
            assert outcome(served.run(*client_argv(harness), input=payload)) == SILENT
    assert outcome(served.run(*client_argv("codex"), input='{"a": "' + "x" * (17 << 20) + '"}')) == SILENT
    assert "Traceback" not in (served.data / "agentlearnd.log").read_text()


def test_it_gives_up_on_a_daemon_that_hangs_and_then_takes_no_command(served):
    agent = Hooked(served, "claude-code", served.project())
    agent.before("make")
    steer = agent.command("steer", "go left")
    served.daemon.send_signal(signal.SIGSTOP)
    hurried = Hooked(served, "claude-code", agent.cwd, env={"AGENTLEARND_HOOK_SECONDS": "0.2"})
    assert hurried.send("after") == ""
    served.daemon.send_signal(signal.SIGCONT)
    assert "go left" in agent.after("make"), steer


@pytest.mark.parametrize("fault", ["frozen", "stopped"])
def test_a_hint_that_its_hook_missed_comes_once_with_a_later_hook(served, fault):
    root = served.project()
    served.teach(root, "sh build.sh", "error: no key", "make key")
    agent = Hooked(served, "claude-code", root)
    agent.before("sh build.sh")
    if fault == "frozen":
        served.daemon.send_signal(signal.SIGSTOP)
    else:
        served.stop_daemon()
    assert agent.after("sh build.sh", 1, "error: no key") == ""
    served.daemon.send_signal(signal.SIGCONT)
    wait_for(lambda: served.status() and served.call("pending", cwd=root), "the failure")
    assert served.call("gotchas", cwd=root)[0]["hinted"] == 0
    told = wait_for(lambda: agent.run("ls"))
    assert "earlier command `sh build.sh`" in told and "`make key`" in told
    wait_for(lambda: served.call("gotchas", cwd=root)[0]["hinted"] == 1, "the confirmation")
    assert agent.run("sh build.sh", 1, "error: no key") == ""


def test_it_gives_up_on_a_payload_that_never_ends(user):
    env = {**user.env, "AGENTLEARND_HOOK_SECONDS": "0.1"}
    with subprocess.Popen(client_argv("gemini"), stdin=subprocess.PIPE, env=env) as hook:
        assert hook.wait(30) == 0


@pytest.mark.parametrize("arguments", [[], ["cursor"], ["codex", "--new"]])
def test_even_a_usage_error_exits_0(user, arguments):
    done = user.cli("hook", *arguments, input=START)
    assert (done.returncode, done.stdout) == (0, "")
    assert "usage:" in done.stderr


def test_the_command_takes_a_payload_with_a_bom_and_crlf(served):
    payload = "\ufeff" + json.dumps(sample("codex", "SessionStart", served.project()), indent=2).replace("\n", "\r\n")
    assert outcome(served.cli("hook", "codex", input=payload)) == SILENT
    assert [session["harness"] for session in served.call("agent.list")] == ["codex"]
