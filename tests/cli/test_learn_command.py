import json

import pytest

from agentlearnd.workspace.memory_files import MARKERS
from tests.support.transcripts import ClaudeSession
from tests.support.user import wait_for, write_files

MISSING = "ModuleNotFoundError: No module named 'yaml'\n"


@pytest.fixture
def root(served):
    """A project with one fix that was seen twice, and one that was seen once."""
    root = served.project(files={"src/app.py": "", "GEMINI.md": "# Rules\r\n"})
    for session in ("a", "b"):
        served.teach(root, "python3 src/app.py", MISSING, "pip install pyyaml", session)
    served.teach(root, "make", "error: no rule for zebra\n", "./configure")
    return root


def test_only_what_is_proven_or_pinned_is_listed_and_nothing_is_written(served, root):
    shown = served.cli("learn", cwd=root).stdout
    assert "fix: pip install pyyaml" in shown and "zebra" not in shown
    (once,) = served.call("search", cwd=root, text="zebra")
    served.call("edit", id=once["id"], pinned=True)
    listed = served.cli_json("learn", cwd=root)["learnings"]
    assert [gotcha["fix"] for gotcha in listed] == ["./configure", "pip install pyyaml"]

    assert "+- If `make` fails with" in served.cli("learn", "--apply", "--dry-run", cwd=root).stdout
    assert served.git(root, "status", "--porcelain") == ""


def test_the_block_changes_only_when_the_learnings_do(served, root):
    served.cli("learn", "--apply", cwd=root / "src", check=True)
    written = (root / "AGENTS.md").read_bytes()
    assert b"the fix is `pip install pyyaml`" in written
    assert (root / "GEMINI.md").read_bytes() == b"# Rules\r\n\r\n" + written.replace(b"\n", b"\r\n")
    assert not (root / "CLAUDE.local.md").exists()

    served.teach(root, "python3 src/app.py", MISSING, "pip install pyyaml", "c")
    assert "up to date" in served.cli("learn", "--apply", cwd=root).stdout

    served.call("forget", id=served.call("learnings", cwd=root)[0]["id"])
    served.cli("learn", "--apply", cwd=root, check=True)
    assert (root / "GEMINI.md").read_bytes() == b"# Rules\r\n"


def test_broken_markers_get_an_error_and_no_write(served, root):
    write_files(root, {"GEMINI.md": f"{MARKERS.start}\nmine\n"})
    done = served.cli("learn", "--apply", cwd=root)
    assert done.returncode == 1 and "GEMINI.md: our markers are broken" in done.stderr
    assert not (root / "AGENTS.md").exists()


def test_a_fix_proven_in_other_projects_is_a_learning_here_too(served):
    for name in ("one", "two", "three"):
        project = served.project(name)
        for session in ("a", "b"):
            served.teach(project, "docker ps", "Cannot connect to the Docker daemon\n", "colima start", name + session)
    (learning,) = served.cli_json("learn", cwd=served.project("new"))["learnings"]
    assert (learning["fix"], learning["universal"]) == ("colima start", True)


def test_a_mined_correction_is_shown_at_once_and_written_when_it_recurs(served):
    root = served.project()
    for recurs in (False, True):
        session = ClaudeSession(root)
        for _ in range(3):
            session.call("Grep", {"pattern": "zebra"}, "No matches")
        served.cli("learn", "--mine", session.write(served.base / "transcripts"), check=True)
        shown = served.cli("memory", "--full", cwd=root).stdout
        assert "zebra" in shown and ("(seen once)" in shown) != recurs
        served.cli("learn", "--apply", cwd=root, check=True)
        assert (root / "AGENTS.md").exists() == recurs
    assert "zebra" in (root / "AGENTS.md").read_text()


def test_each_agent_is_reached_once_or_told_how(served, root):
    (root / "GEMINI.md").unlink()
    write_files(root, {"CLAUDE.md": "Write `@AGENTS.md` to import it.\n"})
    assert "> GEMINI.md" in served.cli("learn", "--apply", cwd=root).stdout
    assert "pyyaml" in (root / "CLAUDE.md").read_text()
    write_files(root, {"GEMINI.md": "@./AGENTS.md\n"})
    assert "GEMINI.md" not in served.cli("learn", "--apply", cwd=root).stdout
    assert (root / "GEMINI.md").read_text() == "@./AGENTS.md\n"


def test_a_hooked_session_gives_its_corrections_and_no_other_is_read(served):
    root = served.project()
    hooked, earlier = ClaudeSession(root), ClaudeSession(root)
    for session, pattern in ((hooked, "zebra"), (earlier, "yak")):
        for _ in range(3):
            session.call("Grep", {"pattern": pattern}, "No matches")
        session.write(served.home / ".claude/projects/app")
    payload = {"hook_event_name": "Stop", "session_id": hooked.id, "cwd": str(root)}
    served.cli("hook", "claude-code", input=json.dumps(payload))
    wait_for(lambda: served.call("corrections", cwd=root)["corrections"], timeout=90)
    assert [found["subject"] for found in served.call("corrections", cwd=root)["corrections"]] == ["Grep zebra"]
    assert served.cli("digest", served.home / ".claude").stdout.startswith("2 sessions\n  calls      6,")
