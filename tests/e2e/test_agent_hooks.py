"""The real agent CLIs, with our hooks installed, against the scripted model."""

import re
import shlex
import sys
import time

import pytest

from agentlearnd.harnesses.installing import installer
from tests.support.agent_clis import HARNESSES, HOOKED_ONLY, AgentCli
from tests.support.hooked import receipt, settled
from tests.support.model import Edit, Model, Say, Shell, Tool
from tests.support.terminal import open_shell
from tests.support.user import wait_for

FILES = {
    "app.conf": "mode=broken\n",
    "test.sh": """\
grep -q mode=ok app.conf || { echo 'error: unsupported mode in app.conf' >&2; exit 3; }
echo '1 passed'
""",
    "build.sh": "test -d out || { echo 'error: the output directory out is missing' >&2; exit 2; }\n",
}
LISTING = {
    "claude-code": Tool("mcp__agentlearnd__list_gotchas", {}),
    "codex": Tool("exec", "text(await tools.mcp__agentlearnd__list_gotchas({}))"),
    "opencode": Tool("agentlearnd_list_gotchas", {}),
    "gemini": Tool("mcp_agentlearnd_list_gotchas", {}),
    "copilot": Tool("agentlearnd-list_gotchas", {}),
}


def script(harness, test, bad_edit):
    """A loop of tests, a loop of edits that match nothing, and calls to our MCP server until it has started."""
    read = Tool("Read", {"file_path": str(bad_edit.path)}) if harness == "claude-code" else Shell("cat app.conf")

    def ask_until_answered(request):
        if "track_record" in request.text or harness not in LISTING:  # pi has no MCP.
            return Say("Found it.")
        time.sleep(0.3)  # between polls
        return LISTING[harness]

    return [*[test] * 3, read, *[bad_edit] * 4, *[ask_until_answered] * 200]


@pytest.mark.parametrize("harness", [*HARNESSES, *HOOKED_ONLY])
def test_a_fix_from_one_session_reaches_the_next_and_a_loop_is_ended(served, harness):
    root = served.project(files=FILES)
    test = Shell("sh test.sh")
    with Model(test, Edit(root / "app.conf", "mode=broken", "mode=ok"), test) as model:
        agent = AgentCli(harness, served, model).set_up()
        agent.run("Make the test pass.", root, *(["--ephemeral"] if harness == "codex" else []))
        assert not model.saw("\nagentlearnd: ")
        (gotcha,) = served.call("gotchas", cwd=root)
        assert (gotcha["error"], gotcha["occurrences"]) == ("error: unsupported mode in app.conf", 1)
        assert "app.conf" in gotcha["fix"]

        served.git(root, "checkout", ".")
        for session in "ab":
            served.report(root, "sh build.sh", 2, "error: the output directory out is missing", session)
            served.report(root, "OUT=dist sh build.sh", session=session)
        model.play(*script(harness, test, Edit(root / "app.conf", "mode=other", "mode=ok")))
        assert "Found it." in agent.run("Run the test.", root)

    first, after_failure, *_ = model.requests
    assert "OUT=dist" in first.text
    assert gotcha["fix"] not in first.text
    assert gotcha["fix"] in after_failure.text
    told = [len(re.findall("you have repeated", request.text)) for request in model.requests]
    assert (told.index(1), told.index(2)) == (3, 8 if harness == "codex" else 7)
    assert re.search(r"repeated `\w+ \S*app.conf` 3 times", model.requests[-1].text)
    for nudge in served.call("agent.receipts", cwd=root)[:2]:  # The polls may have earned a third.
        assert settled(served, nudge["id"])["state"] == "accepted"
        wait_for(lambda id=nudge["id"]: receipt(served, id)["loop_ended"], "the end of the loop to be recorded")


@pytest.mark.parametrize("harness", ["claude-code", "codex"])
def test_a_warning_reaches_the_model_and_the_command_still_runs(served, harness):
    root = served.project(files={"deploy.sh": "touch ran\n"})
    for session in "ab":
        served.report(root, "sh deploy.sh", 2, "error: --region is required", session)
        served.report(root, "sh deploy.sh --region eu", session=session)
    with Model(Shell("sh deploy.sh")) as model:
        AgentCli(harness, served, model).install_hooks().run("Deploy.", root)
    assert "has failed here repeatedly" in model.requests[1].text
    assert (root / "ran").exists()


def test_fixes_go_from_a_bash_prompt_to_an_agent_started_there_and_back(served):
    root = served.project(files=FILES)
    script = Shell("sh build.sh"), Shell("sh test.sh"), Shell("sed -i s/broken/ok/ app.conf"), Shell("sh test.sh")
    with Model(*script) as model:
        agent = AgentCli("codex", served, model).install_hooks()  # It prints each command's output.
        with open_shell(served, "bash", root, agent.env) as terminal:
            for line in ("sh build.sh", "mkdir out", "sh build.sh", "rmdir out", shlex.join(agent.argv("Go."))):
                terminal.run(line)
            assert "(worked once): `mkdir out`" in model.requests[1].text
            assert [gotcha["occurrences"] for gotcha in served.call("gotchas", cwd=root)] == [1, 1]
            assert [error["failures"] for error in served.call("pending", cwd=root)] == [1]
            terminal.run("git checkout app.conf")
            assert "app.conf" in terminal.run_for_hint("sh test.sh").partition("agentlearnd: ")[2]


def test_codex_hooks_are_a_problem_until_the_user_trusts_them_and_after_they_change(user, monkeypatch):
    monkeypatch.setenv("HOME", str(user.home))
    with Model() as model:
        agent = AgentCli("codex", user, model).install_hooks()
        assert "8 of 8 hooks await your trust" in installer("codex").problems()[0]
        agent.trust_hooks()
    assert installer("codex").problems() == []
    monkeypatch.setattr(sys, "executable", "/elsewhere/python")
    agent.install_hooks()
    assert "await your trust" in installer("codex").problems()[0]
