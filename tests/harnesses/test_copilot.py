import json
import subprocess
import sys

import pytest

from agentlearnd.core.errors import UserError
from agentlearnd.harnesses.copilot.results import shell_result
from agentlearnd.harnesses.hooking import Edit, Reply, hook_format
from agentlearnd.harnesses.installing import installer
from agentlearnd.harnesses.registering import registrar
from tests.support.hooked import SAMPLES, sample
from tests.support.transcripts import digest, write_rows
from tests.support.user import write_files

HOOKS = hook_format("copilot")


def read(name, **changes):
    return HOOKS.read(sample("copilot", name) | changes, {}, False)


def test_recorded_calls_are_read():
    failed = read("PostToolUse.fail").call
    assert (failed.command, failed.exit_code) == ("sh test.sh", 3)
    assert failed.output == "running 1 test\nerror: build directory is missing"
    assert read("PostToolUse.edit").call.edits == (Edit("/home/dev/project/app.conf", "mode=broken", "mode=ok", False),)
    rejected = read("PostToolUseFailure.edit")
    assert (rejected.call.outcome, rejected.call.edits) == ("failed", ())
    assert rejected.session == sample("copilot", "PostToolUseFailure.edit")["parent_agent_id"] != rejected.subagent
    patch = "*** Begin Patch\n*** Add File: .env\n+A=1\n*** End Patch\n"
    assert read("PostToolUse.edit", tool_input=patch).call.edits == (
        Edit("/home/dev/project/.env", None, "A=1\n", True),
    )
    assert {HOOKS.write(read(path.stem), Reply()) for path in (SAMPLES / "copilot/hooks").iterdir()} == {""}


def test_a_command_that_outlasts_its_call_is_reported_once_by_the_poll_that_sees_it_end():
    assert read("PostToolUse.long").call.command == ""
    assert read("PostToolUse.poll", session_id="another").call.command == ""
    ended = read("PostToolUse.poll").call
    assert (ended.command, ended.exit_code, ended.output) == ("sh slow.sh", 0, "started\nfinished")
    assert read("PostToolUse.poll").call.command == ""


@pytest.mark.parametrize(
    ("shown", "outcome", "code", "in_background"),
    [
        ("<shellId: 1 completed with exit code 0>\n<shellId: 2 completed with exit code 7>", "failed", 7, False),
        ("<detached command with shellId: a-b completed with exit code 1>\r\n", "failed", 1, False),
        ("<command started in background with shellId: bg>", "unknown", None, True),
        ("<command started in detached background with shellId: 4. You will be notified.>", "unknown", None, True),
        ("<command with id: 4 stopped>", "interrupted", None, False),
        ("<html>", "unknown", None, False),
    ],
)
def test_only_the_last_line_says_how_a_command_ended(shown, outcome, code, in_background):
    result = shell_result(shown)
    assert (result.outcome, result.exit_code, result.in_background) == (outcome, code, in_background)


def test_a_large_output_is_read_only_from_a_file_of_copilots_own(tmp_path):
    def output(name):
        notice = f"Output too large to read at once (1 MB). Saved to: {tmp_path / name}\nPreview (first 500 chars):\n"
        return shell_result(f"{notice}start\n<shellId: 0 completed with exit code 1>").output

    write_files(tmp_path, {"1-copilot-tool-output-a.txt": "start\n" + "x" * 900_000 + "end", "key": "PRIVATE"})
    (tmp_path / "2-copilot-tool-output-a.txt").symlink_to("key")
    whole = output("1-copilot-tool-output-a.txt")
    assert (whole[:5], whole[-3:], len(whole) < 300_000) == ("start", "end", True)
    assert output("2-copilot-tool-output-a.txt") == output("3-copilot-tool-output-gone.txt") == "start"
    assert "PRIVATE" not in output("key")


COMMON = {"session_id": "s", "cwd": "/p"}
VS_CODE = COMMON | {"timestamp": "2026-12-27T11:00:00.000Z"}
VS_CODE_CALL = {"tool_name": "run_in_terminal", "tool_input": {"command": "make"}, "tool_use_id": "call_1"}
CURSOR = COMMON | {"conversation_id": "s", "cursor_version": "3.18.0", "workspace_roots": ["/p"]}


@pytest.mark.parametrize("harness", ["claude-code", "copilot"])
@pytest.mark.parametrize(
    ("payload", "env"),
    [
        (VS_CODE | VS_CODE_CALL | {"hook_event_name": "PostToolUse", "tool_response": "make: *** Error 2"}, {}),
        (VS_CODE | {"hook_event_name": "Stop", "transcript_path": "/t.jsonl", "stop_hook_active": False}, {}),
        (VS_CODE | {"hook_event_name": "SessionStart", "source": "new"}, {"VSCODE_CWD": "/"}),
        (CURSOR | {"hook_event_name": "postToolUse", "tool_name": "Shell", "tool_input": {"command": "make"}}, {}),
    ],
)
def test_the_agents_of_editors_are_not_taken_for_ours(harness, payload, env):
    assert hook_format(harness).read(payload, env, False) is None


def test_copilot_cli_is_heard_once_wherever_it_runs():
    for name in ("SessionStart", "PostToolUse.fail", "Stop"):
        payload = sample("copilot", name)
        assert HOOKS.read(payload, {"VSCODE_CWD": "/", "COPILOT_CLI": "1"}, False)
        assert hook_format("claude-code").read(payload, {}, False) is None


def test_a_late_end_and_a_denial_in_a_transcript(tmp_path):
    def call(number, command, **result):
        start = {"toolCallId": f"c{number}", "toolName": "bash", "arguments": {"command": command}}
        end = {"toolCallId": f"c{number}", "success": "result" in result, **result}
        return [("tool.execution_start", start), ("tool.execution_complete", end)]

    events = [
        ("session.start", {"sessionId": "s", "context": {"cwd": "/p"}}),
        *call(1, "serve", result={"content": "<command started in background with shellId: a>"}),
        *call(2, "rm x", error={"message": "Denied", "code": "denied"}),
        *call(3, "build", result={"content": "<command with shellId: b is still running after 30 seconds.>"}),
        ("system.notification", {"kind": {"type": "shell_completed", "shellId": "a", "exitCode": 4}}),
        ("system.notification", {"kind": {"type": "shell_completed", "shellId": "b", "exitCode": 2}}),
    ]
    write_rows(tmp_path / "events.jsonl", [{"type": kind, "data": data} for kind, data in events])
    (session,), tally = digest(tmp_path)
    ran = [(call["command"], call["exit_code"]) for call in session["shell_calls"]]
    assert (ran, tally.broken_lines) == ([("serve", 4), ("rm x", None), ("build", 2)], 0)


def test_switches_are_noticed_and_a_file_of_the_users_own_is_left_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("COPILOT_HOME", str(tmp_path))
    agent, tools = installer("copilot"), registrar("copilot")
    assert (agent.problems(), tools.is_turned_off()) == ([], False)
    write_files(tmp_path, {"settings.json": '{"disableAllHooks": true, "disabledMcpServers": ["agentlearnd"]}'})
    assert ("disableAllHooks" in agent.problems()[0], tools.is_turned_off()) == (True, True)
    assert agent.removed('{"version": 1}') == '{"version": 1}'
    with pytest.raises(UserError, match="move it away"):
        agent.installed('{"version": 1}')


def test_no_call_is_denied_once_we_are_removed(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    (hook,) = json.loads(installer("copilot").installed(None))["hooks"]["PreToolUse"]
    done = subprocess.run(["bash", "-c", hook["bash"]], input=b"{}", capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
