import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.agent_clis import AGENT_BIN, AgentCli
from tests.support.model import Model, Refusal, Say
from tests.support.transcripts import SAMPLES, ClaudeSession
from tests.support.user import BIN, wait_for, write_files

SECRET = "ghp_" + "a1B2c3D4e5" * 4


@pytest.fixture
def root(served):
    served.env["PATH"] = f"{BIN}"  # No `claude` can be found by name.
    root = served.project(git=False)
    ClaudeSession(root, "older", at=1e9).shell("ls").write(served.home / ".claude/projects/-app")
    session = ClaudeSession(root, "wasteful").call("Read", {"file_path": "big.log"}, "x" * 50_000, context=160_000)
    for _ in range(4):
        session.shell(f"./deploy.sh {SECRET}", 1, "error: refused")
    session.write(served.home / ".claude/projects/-app")
    return root


def use_model(user, source, timeout=60):
    script = user.base / "model.py"
    script.write_text(f"import json, os, sys\nprompt = sys.stdin.read()\n{source}\n")
    user.configure(f"[analyst]\ncommand = {json.dumps([sys.executable, str(script)])}\ntimeout_seconds = {timeout}\n")


def test_the_reply_is_cut_to_size_stored_and_applied(served, root):
    seen = served.base / "seen.json"
    limits = '{"max_context": 90000, "max_context": 1, "max_session_runs": -1, "cache_window": true, "other": 3}'
    hints = json.dumps(["a" * 900, 7, f"drop \x1b[31m{SECRET}", "", "third", "fourth"])
    reply = {"result": f'Here:\n```json\n{{"hints": {hints}, "limits": {limits}}}\n```', "total_cost_usd": 0.002}
    use_model(served, f"json.dump([prompt, os.getcwd()], open({str(seen)!r}, 'w'))\nprint({json.dumps(reply)!r})")
    printed = served.cli("analyze", "--print", cwd=root).stdout
    assert not seen.exists()
    assert served.call("analyses", cwd=root) == []

    result = served.cli_json("analyze", "--apply", cwd=root)
    prompt, folder = json.loads(seen.read_text())
    assert prompt == printed
    assert ('id: "wasteful"' in prompt, "./deploy.sh [redacted]" in prompt, "runs: []" in prompt) == (True,) * 3
    assert not Path(folder).exists()
    assert result["hints"] == ["a" * 399 + "…", "drop [redacted]", "third"]
    assert (result["limits"], result["cost_usd"]) == ({"max_context": 90000}, 0.002)
    assert served.call("agent.limits", cwd=root)["max_context"] == 90000
    (stored,) = served.cli_json("analyze", "--list", cwd=root)
    assert (stored["state"], stored["hints"], stored["cost_usd"]) == ("done", result["hints"], 0.002)


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("print('I cannot say')", "not a JSON object"),
        (f"sys.exit('bad key {SECRET}')", "exit 1): bad key [redacted]"),
        (f"print(open('{SAMPLES}/claude-code/print-result.not-logged-in.json').read())", "Not logged in"),
    ],
)
def test_a_failure_is_told_and_stored(served, root, source, error):
    use_model(served, source)
    done = served.cli("analyze", "waste", cwd=root)
    assert (done.returncode, error in done.stderr) == (1, True)
    (stored,) = served.call("analyses", cwd=root)
    assert (stored["state"], error in stored["error"]) == ("failed", True)


def test_it_is_stored_as_running_until_the_model_answers(served, root):
    os.mkfifo(gate := served.base / "gate")
    use_model(served, f"print(open({str(gate)!r}).read())")
    process = subprocess.Popen([BIN / "agentlearnd", "analyze"], cwd=root, env=served.env, stdout=subprocess.DEVNULL)
    assert wait_for(lambda: served.call("analyses", cwd=root))[0]["state"] == "running"
    gate.write_text('{"hints": ["Read less."]}')
    assert process.wait(60) == 0
    assert served.call("analyses", cwd=root)[0]["state"] == "done"


def test_the_timeout_ends_it(served, root):
    use_model(served, "import signal; signal.pause()", timeout=1)
    assert "no answer within 1 s" in served.cli("analyze", cwd=root).stderr
    assert served.call("analyses", cwd=root)[0]["state"] == "failed"


def test_without_a_model_command_rules_give_the_hints(served, root):
    shown = served.cli("analyze", cwd=root).stdout
    words = ["rule-based", "same result 4 times", "`Read big.log` put 50,000", "--max-context 150000"]
    assert [word for word in words if word not in shown] == []
    assert served.call("agent.limits", cwd=root)["max_context"] is None
    assert served.cli_json("analyze", "older", cwd=served.home)["hints"] == []
    unknown = served.cli("analyze", "nope", cwd=root)
    assert (unknown.returncode, "'nope'" in unknown.stderr) == (1, True)


def claude_env(user, model):
    return AgentCli("claude-code", user, model).env | {"PATH": str(AGENT_BIN)}  # ours, and no other


def test_a_projects_gateway_is_used_once_trusted_and_a_bad_key_is_named(served):
    with Model() as gateway, Model() as elsewhere:
        gateway.side_reply = Refusal(401, "authentication_error", "invalid x-api-key")
        root = served.project(files={".claude/settings.json": json.dumps({"env": {"ANTHROPIC_BASE_URL": gateway.url}})})
        ClaudeSession(root).shell("make").write(served.home / ".claude/projects/-app")
        env = claude_env(served, elsewhere)
        assert "nothing was sent" in served.cli("analyze", cwd=root, env=env).stderr
        assert gateway.side_requests == []
        trust = {"projects": {str(root): {"hasTrustDialogAccepted": True}}}
        write_files(served.home, {".claude.json": json.dumps(trust)})
        done = served.cli("analyze", cwd=root, env=env)
    assert done.returncode == 1 and re.search("401|API key", done.stderr), done.stderr
    assert 1 <= len(gateway.side_requests) <= 2 and elsewhere.side_requests == []


def test_the_default_command_makes_one_request_to_haiku_through_the_users_gateway(served):
    root = served.project()
    ClaudeSession(root).shell("make all-of-it").write(served.home / ".claude/projects/-app")
    with Model() as model, Model() as elsewhere:
        model.side_reply = Say('```json {"hints": ["Build less."], "limits": {"cache_window": 300}} ```')
        env = claude_env(served, elsewhere)
        hook = {"hooks": [{"type": "command", "command": f"echo > {served.base}/hook-ran"}]}
        settings = {
            "env": {"ANTHROPIC_BASE_URL": model.url, "MAX_THINKING_TOKENS": "2000"},
            "verbose": True,
            "alwaysThinkingEnabled": True,
            "hooks": {"UserPromptSubmit": [hook]},
        }
        write_files(served.home, {".claude/settings.json": json.dumps(settings), ".claude/CLAUDE.md": "MARK_memory"})
        result = served.cli_json("analyze", cwd=root, env=env)
    (request,) = model.side_requests
    assert (elsewhere.side_requests, "MARK_memory" in request.text) == ([], False)
    assert not (served.base / "hook-ran").exists()
    assert ("haiku" in request.body["model"], "make all-of-it" in request.text, model.requests) == (True, True, [])
    assert request.body.get("thinking", {"type": "disabled"})["type"] == "disabled"
    assert (result["source"], result["hints"], result["limits"]) == ("model", ["Build less."], {"cache_window": 300})
    assert result["cost_usd"] > 0
    assert len(list(served.home.glob(".claude/projects/*/*.jsonl"))) == 1
