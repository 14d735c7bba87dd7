import json
import os
import shutil
import sqlite3
from contextlib import closing

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentlearnd.core.history.transcript import Edit, Run
from agentlearnd.harnesses.reading import Tally
from agentlearnd.harnesses.transcripts import families, find_files, read_family
from agentlearnd.services.history.digesting import find_sources
from tests.support.transcripts import (
    SAMPLE_NAMES,
    SAMPLE_ROOT,
    SAMPLES,
    ClaudeSession,
    copy_sample,
    digest,
    write_rows,
)
from tests.support.user import write_files

LINE_FORMATS = ["claude-code", "codex", "codex/direct-tools", "gemini", "copilot", "pi"]


def items(path, kind):
    tally = Tally()
    streams = [read_family(family, tally) for family in families(find_sources(str(path), tally)).values()]
    return [item for stream in streams for item in stream if isinstance(item, kind)]


def sample_file(name):
    return next((SAMPLES / name).glob("*.jsonl"))


def sample_rows(name):
    return [json.loads(line) for line in sample_file(name).read_text().splitlines()]


def figures(session):
    calls = [(call["command"], call["exit_code"]) for call in session["shell_calls"]]
    tokens = {name: count for name, count in session["tokens"].items() if name != "total"}
    return session["model_responses"], session["tool_calls"], calls, session["edited_files"], tokens


@pytest.mark.parametrize("name", SAMPLE_NAMES)
def test_figures_match_the_script_that_made_each_sample(name, tmp_path):
    expected = json.loads((SAMPLES / name / "expected.json").read_text())
    (main, *children), tally = digest(copy_sample(name, tmp_path))
    assert [figures(found) for found in (main, *children)] == [figures(e) for e in (expected, *expected["subagents"])]
    assert (main["harness"], main["parent"], main["total_tokens"]) == (
        expected["cli"],
        None,
        expected["tokens"]["total"],
    )
    assert all(child["parent"] == main["id"] != child["id"] for child in children)
    assert tally.report() == Tally().report()
    if not children:
        assert {run.cwd for run in items(tmp_path, Run)} == {SAMPLE_ROOT}
        assert items(tmp_path, Run)[0].output.strip() == "running 1 test\nerror: build directory is missing"
        assert [(e.before.strip(), e.after.strip()) for e in items(tmp_path, Edit)] == [("mode=broken", "mode=ok")]
        loops = [(loop["call"], loop["repetitions"], loop["first_turn"], loop["stuck"]) for loop in main["loops"]]
        assert loops == [("cat missing.txt", 4, 6, True)]


def test_samples_keep_their_figures_in_one_folder_whatever_their_names(tmp_path):
    apart = [found for n, name in enumerate(SAMPLE_NAMES) for found in digest(copy_sample(name, tmp_path / str(n)))[0]]
    for path in tmp_path.glob("*/*.jsonl"):
        path.rename(path.with_suffix(".txt"))
    assert sorted(map(figures, digest(tmp_path)[0]), key=str) == sorted(map(figures, apart), key=str)


@pytest.mark.parametrize("name", [*LINE_FORMATS, "opencode"])
def test_a_copy_counts_nothing_twice(name, tmp_path):
    once = digest(copy_sample(name, tmp_path / "a"))[0]
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    twice, tally = digest(tmp_path)
    assert twice == once
    assert tally.repeated_calls == once[0]["tool_calls"]


def test_a_fork_keeps_only_its_own_calls(tmp_path):
    original = ClaudeSession("/p").shell("make")
    os.utime(original.write(tmp_path), (1, 1))
    fork = ClaudeSession("/p", at=original.at)
    fork.rows = [row | {"sessionId": fork.id} for row in original.rows]
    fork.shell("make test").write(tmp_path)
    found = [(s["id"], s["shell_calls"][0]["command"], s["total_tokens"]) for s in digest(tmp_path)[0]]
    assert found == [(original.id, "make", 1020), (fork.id, "make test", 1020)]


@pytest.mark.parametrize("name", LINE_FORMATS)
def test_a_resaved_and_damaged_file_reads_like_a_clean_one(name, tmp_path):
    lines = [json.dumps(row).encode() for row in sample_rows(name)]
    lines[20:20] = [b"", b'{"type":"user","mess', b"\xff\xfe", b"[1]", b'{"type":"from-the-future"}']
    (tmp_path / "t.jsonl").write_bytes(b"\xef\xbb\xbf" + b"\r\n".join(lines))
    found, tally = digest(tmp_path)
    assert found == digest(sample_file(name))[0]
    assert (tally.broken_lines, tally.unknown_records) == (3, 1)


@pytest.mark.parametrize("name", LINE_FORMATS)
@given(data=st.data())
def test_no_value_in_any_place_breaks_a_reader(name, tmp_path, data):
    rows = [row for row in sample_rows(name) if len(str(row)) < 3000]
    for _ in range(12):
        holder, key = rows, data.draw(st.integers(0, len(rows) - 1))
        while isinstance(holder[key], dict | list) and holder[key] and data.draw(st.integers(0, 4)):
            holder = holder[key]
            key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        holder[key] = data.draw(st.sampled_from([None, -1, 1e300, 2**63, True, "", "x\ud800", [], [[]], {}]))
    found, tally = digest(write_rows(tmp_path / "t.jsonl", rows))
    assert orjson.dumps(found)
    assert not tally.unreadable


def test_how_claude_code_commands_end(tmp_path):
    session = ClaudeSession("/p")
    for shown in ("make: no rule", "The user doesn't want to proceed", "Exit code 143\nCommand timed out after 2m"):
        session.call("Bash", {"command": "make"}, shown, error=True)
    session.shell("make", 1, "Command timed out after all")
    session.shell("make", toolUseResult={"backgroundTaskId": "b", "timedOutAfterMs": 1000})
    session.shell("make", toolUseResult={"backgroundTaskId": "c"})
    summary = '<summary>Background command "make" failed with exit code 4</summary>'
    session.prompt(f"<task-notification>\n<tool-use-id>{session.call_ids[-1]}</tool-use-id>\n{summary}")
    session.shell("make").rows.pop()
    path = session.write(tmp_path)
    outcomes = ["failed", "refused", "timeout", "failed", "timeout", "unknown", "unknown"]
    assert [run.outcome for run in items(path, Run)] == outcomes
    assert [call["exit_code"] for call in digest(path)[0][0]["shell_calls"]] == [1, None, 143, 1, None, 4, None]


def test_an_older_codex_rollout_has_the_same_figures(tmp_path):
    rows = sample_rows("codex/direct-tools")
    older = [r for r in rows if r["type"] != "token_usage_record" and r["payload"].get("type") != "item_completed"]
    found = digest(write_rows(tmp_path / "t.jsonl", older))[0]
    assert figures(found[0]) == figures(digest(sample_file("codex/direct-tools"))[0][0])


def test_an_older_gemini_document_has_the_same_figures(tmp_path):
    header, *rows = sample_rows("gemini")
    messages = {row["id"]: row for row in rows if "id" in row}
    (tmp_path / "session.json").write_text(json.dumps(header | {"messages": list(messages.values())}, indent=2))
    assert figures(digest(tmp_path)[0][0]) == figures(digest(sample_file("gemini"))[0][0])


def test_a_broken_message_in_a_gemini_document_costs_only_itself(tmp_path):
    header, *rows = sample_rows("gemini")
    messages = [{"type": "gemini"}, {"type": "user"}, *{row["id"]: row for row in rows if "id" in row}.values()]
    (tmp_path / "session.json").write_text(json.dumps(header | {"messages": messages}, indent=2))
    found, tally = digest(tmp_path)
    assert ([*map(figures, found)], tally.broken_lines) == ([figures(digest(sample_file("gemini"))[0][0])], 2)


def test_files_that_vanish_during_the_search_cost_no_others(tmp_path, monkeypatch):
    def scan_and_remove(folder):
        entries = sorted(scan(folder), key=lambda entry: entry.name)
        for name in ("a.tmp", "opencode.db-wal"):
            (tmp_path / name).unlink()
        return entries

    copy_sample("opencode", tmp_path)
    write_files(tmp_path, {"a.tmp": "", "opencode.db-wal": ""})
    scan = os.scandir
    with monkeypatch.context() as patched:
        patched.setattr(os, "scandir", scan_and_remove)
        found, tally = digest(tmp_path)
    assert (len(found), tally.unreadable) == (1, {})


def test_a_database_that_is_reached_by_a_link_is_stamped_with_its_wal(tmp_path):
    real = copy_sample("opencode", tmp_path / "real") / "opencode.db"
    (folder := tmp_path / "home/.local/share/opencode").mkdir(parents=True)
    (folder / "opencode.db").symlink_to(real)
    before = find_files(None, Tally())
    write_files(real.parent, {"opencode.db-wal": "more"})
    assert find_files(None, Tally()) != before


def test_gemini_takes_its_folder_from_the_file_beside_the_chats(tmp_path):
    copy_sample("gemini/subagent", tmp_path / "chats")
    (tmp_path / ".project_root").write_text("/srv/app\n")
    assert [found["cwd"] for found in digest(tmp_path)[0]] == ["/srv/app", "/srv/app"]


def test_opencode_is_read_while_it_writes_and_left_as_it_was(tmp_path):
    path = copy_sample("opencode", tmp_path) / "opencode.db"
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.executescript("PRAGMA journal_mode = WAL; DELETE FROM part WHERE data LIKE '%slow.sh%'; BEGIN IMMEDIATE;")
        assert digest(tmp_path)[0][0]["tool_calls"] == 10
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert digest(path)[0][0]["tool_calls"] == 10
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_plain_rows_in_every_spelling(tmp_path):
    rows = [
        {"tool_name": "bash", "arguments": {"command": "make"}, "tokens": 5, "exit_code": 2, "output": "no"},
        {"tool": "bash", "args": '{"command": "make"}', "token_count": "6", "exit_code": 2, "output": "no"},
        {"Name": "bash", "Input": {"command": "make"}, "tokens": 7, "exit_code": 2, "output": "no", "id": 1},
        {"name": "bash", "input": {"command": "make"}, "tokens": 7, "id": 1},
        *[{"tool": "read", "args": {"path": "a"}}] * 3,
        {"note": "something else"},
    ]
    (found,), tally = digest(write_rows(tmp_path / "calls.jsonl", rows))
    assert (found["id"], found["harness"], found["tool_calls"], found["total_tokens"]) == ("calls", "plain", 6, 18)
    loops = [(loop["call"], loop["tokens"], loop["stuck"]) for loop in found["loops"]]
    assert loops == [("make", 18, True), ("read a", 0, False)]
    assert (tally.unknown_records, tally.repeated_calls) == (1, 1)


def test_a_call_is_named_without_file_content_or_typed_keys(tmp_path):
    calls = {
        "apply_patch .env": {"tool": "apply_patch", "args": "*** Begin Patch\n*** Add File: .env\n+PIN=4711\n"},
        "write_stdin session_id=7": {"tool": "write_stdin", "args": {"session_id": 7, "chars": "hunter2"}},
        "login user=me password=[redacted]": {"tool": "login", "args": {"user": "me", "password": "hunter2"}},
    }
    (found,), _ = digest(write_rows(tmp_path / "calls.jsonl", [call for call in calls.values() for _ in range(3)]))
    assert [loop["call"] for loop in found["loops"]] == list(calls)


def test_a_tool_that_claudes_api_runs_itself_is_a_call(tmp_path):
    content = [
        {"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {"query": "toml"}},
        {"type": "web_search_tool_result", "tool_use_id": "s1", "content": []},
    ]
    row = {"type": "assistant", "sessionId": "s", "message": {"id": "m", "content": content}}
    assert digest(write_rows(tmp_path / "s.jsonl", [row]))[0][0]["calls_by_kind"] == {"web": 1}


def test_glances_and_edit_and_lint_cycles_are_repeats_and_not_loops(tmp_path):
    session = ClaudeSession(SAMPLE_ROOT)
    for _ in range(3):
        session.shell("git status", 0, "nothing to commit")
    for number in range(4):
        session.shell("ruff check .", 1, "Found 1 error.")
        session.call("Edit", {"file_path": "a.py", "old_string": f"x{number}", "new_string": "y"}, "Updated")
    session.write(tmp_path)
    (found,), _ = digest(tmp_path)
    assert (found["loops"], {repeat["call"] for repeat in found["repeats"]}) == ([], {"git status", "ruff check ."})
