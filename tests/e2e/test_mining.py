import json
import os
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.transcripts import SAMPLE_ROOT, SAMPLES, ClaudeSession, copy_sample, write_rows
from tests.support.user import wait_for

ERROR = "ModuleNotFoundError: No module named 'yaml'"
SECRET = "ghp_" + "a1B2c3D4e5" * 4


def fixing(root, **options):
    return ClaudeSession(root, **options).shell("pytest", 1, ERROR).shell("pip install pyyaml").shell("pytest")


def mine(user, *path, cwd=None):
    return user.cli_json("learn", "--mine", *path, cwd=cwd)


def lessons(user, root):
    return [(gotcha["fix"], gotcha["occurrences"]) for gotcha in user.call("gotchas", cwd=root)]


def claude_folder(user):
    return user.home / ".claude/projects/-app"


def test_every_agent_is_found_and_teaches_a_project_that_is_gone(served):
    folders = {
        "claude-code": ".claude/projects/-home-dev-project",
        "codex": ".codex/sessions/2026/12/25",
        "opencode": ".local/share/opencode",
        "gemini": ".gemini/tmp/project/chats",
        "copilot": ".copilot/session-state/5d690aec",
        "pi": ".pi/agent/sessions/--home-dev-project--",
    }
    for name, folder in folders.items():
        copy_sample(name, served.home / folder)
    report = mine(served)
    assert (report["result"], report["sessions"], report["tool_calls"], report["projects"]) == ("ok", 6, 68, 1)
    assert report["recurring_errors"][0]["sessions"] == 6
    (gotcha,) = served.call("gotchas", cwd=SAMPLE_ROOT, archived=True)
    assert ("mkdir -p build" in gotcha["fix"], gotcha["occurrences"]) == (True, 6)
    assert gotcha["created_at"] == pytest.approx(1798194515, abs=2)  # the transcript's time, not today's
    assert {found["harness"] for found in served.call("sessions", cwd=SAMPLE_ROOT)} == set(folders)
    assert served.call("session", id="35127f4c")["context_per_turn"][:2] == [1161, 1172]
    (loop,) = [found for found in served.call("corrections", cwd=SAMPLE_ROOT)["corrections"] if found["type"] == "loop"]
    assert (loop["frequency"], loop["session_count"], loop["confidence"]) == (24, 6, 0.95)

    assert (mine(served)["transcripts"], mine(served)["unchanged"]) == (0, 6)
    shutil.copytree(served.home, served.base / "backup")
    assert mine(served, served.base / "backup")["learned"] == []
    assert served.call("gotchas", cwd=SAMPLE_ROOT, archived=True)[0]["occurrences"] == 6
    assert loop in served.call("corrections", cwd=SAMPLE_ROOT)["corrections"]


def test_a_sub_agent_that_fixes_it_later_is_read_with_its_parent(served):
    root, folder = served.project(), claude_folder(served)
    parent = ClaudeSession(root).shell("pytest", 1, ERROR).shell("pytest", 1, ERROR)
    parent.write(folder)
    assert "2 failures in 1 session" in served.cli("learn", "--mine").stdout
    ClaudeSession(root, parent.id, parent.at, "kid").shell("pip install pyyaml").shell("pytest").write(folder)
    done = served.cli("learn", "--mine")
    assert "fix: pip install pyyaml" in done.stdout
    assert "Mining: 0 of 2 transcripts" in done.stderr
    assert lessons(served, root) == [("pip install pyyaml", 1)]


@pytest.mark.parametrize("harness", ["claude-code", "gemini"])
def test_what_hooks_reported_is_not_counted_again(served, harness):
    root = served.project()
    path = next(copy_sample(harness, served.base / "t/chats").glob("*.jsonl"))
    path.write_text(path.read_text().replace(SAMPLE_ROOT, str(root)))
    (served.base / "t/.project_root").write_text(str(root))
    failed, passed = (next((SAMPLES / harness / "hooks").glob(f"*.{case}.json")) for case in ("fail", "pass"))
    for number, (file, command) in enumerate(
        [(failed, "sh test.sh"), (passed, "mkdir -p build"), (passed, "sh test.sh")]
    ):
        payload = json.loads(file.read_text().replace(SAMPLE_ROOT, str(root)))
        payload["tool_input"]["command"] = command
        if number and "tool_use_id" in payload:
            payload["tool_use_id"] += str(number)
        served.cli("hook", harness, input=json.dumps(payload))
    assert wait_for(lambda: lessons(served, root)) == [("mkdir -p build", 1)]
    assert mine(served, path)["sessions"] == 1
    assert lessons(served, root) == [("mkdir -p build", 1)]


def test_only_a_fix_from_the_agents_own_folders_runs_without_a_typed_yes(served):
    for name, folder in (("own", claude_folder(served)), ("sent", served.home / "Downloads")):
        root = served.project(name)
        fixing(root).write(folder)
        (learned,) = mine(served, folder)["learned"]
        assert bool(served.cli_json("fix", learned["id"], cwd=root)["needs_typed_yes"]) == (name == "sent")


def test_an_edit_comes_from_the_transcript_and_not_from_the_file(served):
    root = served.project(files={"app.conf": "mode=other\n"})
    session = ClaudeSession(root).shell("./check.sh", 1, "error: app.conf: unknown mode 'broken'")
    mine(served, session.edit("app.conf", "mode=broken", "mode=ok").shell("./check.sh").write(served.base))
    assert "-mode=broken\n+mode=ok" in served.call("gotchas", cwd=root)[0]["diff"]


def test_ignored_and_secret_text_is_stored_nowhere(served):
    root, hidden = served.project(), served.project("top-secret")
    served.configure(
        f'[privacy]\nignore_directories = ["{hidden}"]\nignore_commands = ["vault"]\nredact = ["ACME-[0-9]+"]\n'
    )
    fixing(hidden).write(served.home / ".claude/projects/-top-secret")
    session = fixing(root).call("Read", {"file_path": f"{hidden}/plan.txt"}, "the plan")
    for _ in range(3):
        session.shell("vault read launch-codes", 1, "error: sealed")
        session.shell(f"./deploy.sh {SECRET} ACME-123", 1, f"error: bad token {SECRET}")
    session.write(claude_folder(served))
    assert mine(served)["sessions"] == 1
    assert lessons(served, hidden) == []
    served.stop_daemon()
    stored = b"".join(file.read_bytes() for file in served.data.glob("agentlearnd.[dl]*"))
    assert b"./deploy.sh [redacted] [redacted]" in stored
    assert [text for text in (SECRET, "ACME-123", "launch-codes", "top-secret") if text.encode() in stored] == []

    served.configure("")
    mine(served)
    assert lessons(served, hidden) == [("pip install pyyaml", 1)]


def test_plain_calls_go_to_the_current_project(served):
    root = served.project()
    steps = [("pytest", 1, ERROR), ("pip install pyyaml", 0, ""), ("pytest", 0, "")]
    rows = [{"tool": "bash", "args": {"command": line}, "exit_code": code, "output": out} for line, code, out in steps]
    mine(served, write_rows(served.base / "calls.jsonl", rows), cwd=root)
    assert lessons(served, root) == [("pip install pyyaml", 1)]


@pytest.mark.parametrize("command", [("digest",), ("learn", "--mine")], ids=" ".join)
def test_nothing_found_is_not_could_not_read(served, command):
    (empty := served.base / "empty").mkdir()
    (empty / "notes.txt").write_text("no transcript")
    assert served.cli_json(*command, empty)["result"] == "nothing_found"
    (empty / "bad.jsonl").write_bytes(b"\x00\x01")
    done = served.cli(*command, empty, "--json")
    assert (done.returncode, json.loads(done.stdout)["result"]) == (1, "could_not_read")
    assert "could not read" in done.stderr
    missing = served.cli(*command, empty / "missing")
    assert (missing.returncode, "No such file" in missing.stderr) == (1, True)


def test_digest_needs_no_daemon_and_reads_as_text_too(user):
    path = SAMPLES / "codex/direct-tools"
    user.configure('[history.kinds]\nbulk = ["sh big.sh"]\n')
    (session,) = user.cli_json("digest", path)["sessions"]
    assert session["largest_outputs"][0] == {"call": "sh big.sh", "kind": "bulk", "turn": 10, "chars": 40219}
    assert session["context"] == {"first": 1111, "last": 1243, "peak": 1243, "growth": 132}
    assert "STUCK: 4x in turns 6-9, 4,840 tokens: cat missing.txt" in user.cli("digest", path).stdout
    assert not user.socket.exists()


def test_only_the_changed_sessions_of_a_database_are_read_again(served):
    path = copy_sample("opencode/subagent", served.base / "t") / "opencode.db"
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("ATTACH ? AS other", [str(copy_sample("opencode", served.base / "other") / "opencode.db")])
        reports = [mine(served, path)]
        for table in ("session", "message", "part"):
            db.execute(f"INSERT INTO main.{table} SELECT * FROM other.{table}")
        reports.append(mine(served, path))
    assert [(report["sessions"], report["unchanged"]) for report in reports] == [(2, 0), (1, 2)]


def test_a_paused_daemon_refuses(served):
    served.call("pause")
    done = served.cli("learn", "--mine", fixing(served.project()).write(served.base))
    assert (done.returncode, "paused" in done.stderr) == (1, True)


def test_what_an_agent_did_during_a_pause_is_never_mined(served):
    root = served.project()
    session = fixing(root)
    served.call("pause")
    during = time.time()
    served.call("unpause")
    for command, code in (("./launch.sh secret-plan", 1), ("mkdir secret-plan", 0), ("./launch.sh secret-plan", 0)):
        session.at = during - 7  # It starts before the pause, and ends after it.
        session.shell(command, code, "error: secret-plan: no such directory" * code)
    mine(served, session.write(served.base))
    assert lessons(served, root) == [("pip install pyyaml", 1)]
    assert [call["command"] for call in served.call("session", id=session.id)["shell_calls"]] == [
        "pytest",
        "pip install pyyaml",
        "pytest",
    ]


def test_forgetting_erases_its_words_from_digests_corrections_and_analyses(served):
    root, failing = served.project(), "./deploy.sh  --to zanzibar " + "x" * 200
    served.configure("[analyst]\ncommand = []\n")
    session = ClaudeSession(root).shell("make")
    for _ in range(3):
        session.shell(failing, 1, ERROR)
    session.shell("pip install pyyaml").shell(failing).write(claude_folder(served))
    (learned,) = mine(served)["learned"]
    assert "zanzibar" in served.cli("analyze", cwd=root).stdout
    assert "zanzibar" in served.cli("learn", cwd=root).stdout

    served.cli("forget", learned["id"], check=True)
    kept = [call["command"] for call in served.call("session", id=session.id)["shell_calls"]]
    assert kept == ["make", *["[forgotten]"] * 5]
    stored = b"".join(file.read_bytes() for file in served.data.glob("agentlearnd.[dl]*"))
    assert [word for word in (b"zanzibar", b"yaml") if word in stored] == []


def test_following_starts_and_stops_with_its_setting(served):
    def watches():
        descriptors = Path(f"/proc/{served.daemon.pid}/fdinfo")
        inode = f"ino:{os.stat(folder).st_ino:x} "
        return inode in served.run("sh", "-c", f"cat {descriptors}/*").stdout

    root, folder = served.project(), claude_folder(served)
    session = ClaudeSession(root).shell("pytest", 1, ERROR)
    session.write(folder)
    assert not watches()
    served.configure("[history]\nfollow = true\n")
    wait_for(lambda: served.call("sessions", cwd=root), "the first round")
    assert served.call("unfixed", cwd=root) == []
    wait_for(watches, "the watch")
    session.shell("pip install pyyaml").shell("pytest").write(folder)
    assert wait_for(lambda: lessons(served, root), "the lesson", timeout=120) == [("pip install pyyaml", 1)]
    served.configure("")
    wait_for(lambda: served.call("status") and not watches(), "the watch to end")


def test_guesses_are_drawn_across_sessions_in_time_order_and_once(served):
    root, began = served.project(), time.time() - 9000
    # The names sort against time. Taken last, the contrary example would withdraw the pattern.
    for hour, (name, package) in enumerate([("roadrunner", "acme-sdk"), *((n, n) for n in ("arrow", "httpx", "rich"))]):
        session = ClaudeSession(root, f"session-{9 - hour}", began + 1000 * hour)
        session.shell("pytest", 1, ERROR.replace("yaml", name)).shell(f"poetry add {package}").shell("pytest")
        session.shell("ruff check .", 1, f"{name}.py:1:1: T201 `print` found\n")
        session.edit(f"{name}.py", "print(total)", "log.info(total)").shell("ruff check .")
        session.write(claude_folder(served))
    mine(served)
    guesses = {gotcha["kind"]: gotcha for gotcha in served.call("gotchas", cwd=root) if gotcha["kind"] != "fix"}
    assert (guesses["convention"]["occurrences"], len(guesses["convention"]["examples"])) == (4, 4)
    for guess in guesses["pattern"], guesses["convention"]:
        times = [observation["at"] for observation in guess["observations"]]
        assert times == sorted(times) and {observation["event"] for observation in guess["observations"]} == {"fixed"}
    before = lessons(served, root)
    shutil.copytree(claude_folder(served), served.base / "copy")
    assert (mine(served, served.base / "copy")["learned"], lessons(served, root)) == ([], before)
