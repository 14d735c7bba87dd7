import json

import pytest

from agentlearnd.harnesses.hooking import Edit, Reply, hook_format
from agentlearnd.harnesses.installing import installer
from agentlearnd.harnesses.pi.results import ending
from tests.support.hooked import SAMPLES, sample
from tests.support.transcripts import copy_sample, digest, write_rows

HOOKS = hook_format("pi")


def read(name):
    return HOOKS.read(sample("pi", name), {}, False)


def test_recorded_calls_are_read():
    failed = read("tool_result.fail").call
    assert (failed.command, failed.exit_code) == ("sh test.sh", 3)
    assert failed.output == "running 1 test\nerror: build directory is missing\n"
    assert read("tool_result.large").call.output.rstrip().endswith("200000")
    assert read("tool_result.edit").call.edits == (Edit("/home/dev/project/app.conf", "mode=broken", "mode=ok", False),)
    assert {HOOKS.write(read(path.stem), Reply()) for path in (SAMPLES / "pi/hooks").iterdir()} == {""}


@pytest.mark.parametrize(
    ("shown", "is_error", "expected"),
    [
        ("(no output)\n\nCommand exited with code 1", True, ("failed", 1, "")),
        ("x\n\nCommand exited with code 1", False, ("ok", 0, "x\n\nCommand exited with code 1")),
        ("x\n\nCommand timed out after 5 seconds", True, ("timeout", None, "x")),
        ("Command aborted", True, ("interrupted", None, "")),
        ("Not allowed here", True, ("refused", None, "Not allowed here")),
    ],
)
def test_how_a_command_ended_whatever_an_extension_added(shown, is_error, expected):
    content = [{"type": "text", "text": text} for text in (shown, "agentlearnd: known fix")]
    assert ending("bash", content, is_error) == expected


def test_a_fork_keeps_only_what_is_new_and_a_hidden_command_stays_hidden(tmp_path):
    original = next(copy_sample("pi", tmp_path).glob("*.jsonl"))
    header, *rows = map(json.loads, original.read_text().splitlines())
    typed = {"role": "bashExecution", "command": "make", "output": "", "exitCode": 2}
    hidden = typed | {"command": "cat key", "excludeFromContext": True}
    own = [{"type": "message", "id": str(n), "message": message} for n, message in enumerate([typed, hidden])]
    write_rows(tmp_path / "fork.jsonl", [header | {"id": "fork", "timestamp": "2099-01-01T00:00:00Z"}, *rows, *own])
    first, fork = digest(tmp_path)[0]
    assert (first["tool_calls"], fork["tool_calls"], fork["total_tokens"]) == (11, 0, 0)
    assert [(call["command"], call["exit_code"]) for call in fork["shell_calls"]] == [("make", 2)]


def test_another_program_called_pi_is_not_the_agent(tmp_path, monkeypatch):
    for package, present in (("digits", False), ("pi-coding-agent", True)):
        (tmp_path / package).mkdir()
        (tmp_path / package / "pi").touch(0o755)
        monkeypatch.setenv("PATH", str(tmp_path / package))
        assert installer("pi").is_present() == present
