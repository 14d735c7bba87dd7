import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentlearnd.core.errors import UserError
from agentlearnd.workspace.memory_files import MARKERS, plan, with_block

START, END = MARKERS.start, MARKERS.end
BLOCK = f"{START}\n- new\n{END}\n"


def apply(root, body="- new"):
    edits = [edit for edit in plan(root, body) if edit.changes]
    for edit in edits:
        edit.apply()
    return [edit.path.name for edit in edits]


def test_only_agents_md_is_created(tmp_path):
    (tmp_path / "GEMINI.md").write_text("# Gemini")
    (tmp_path / "CLAUDE.md").write_text("@AGENTS.md\n")
    assert apply(tmp_path) == ["AGENTS.md", "GEMINI.md"]
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "AGENTS.md": BLOCK,
        "GEMINI.md": f"# Gemini\n\n{BLOCK}",
        "CLAUDE.md": "@AGENTS.md\n",
    }
    assert apply(tmp_path) == []


def test_nothing_to_say_creates_nothing(tmp_path):
    assert apply(tmp_path, "") == []


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("start", [START, "  <!--AgentLearnd:START-->\t"])
def test_all_else_in_the_file_stays(tmp_path, newline, start):
    def saved(block):
        return b"\xef\xbb\xbf" + f"# caf\xe9\n{block}after".replace("\n", newline).encode("latin-1")

    path = tmp_path / "AGENTS.md"
    path.write_bytes(saved(f"{start}\n- old\n{END}\n"))
    path.chmod(0o640)
    apply(tmp_path)
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (saved(BLOCK), 0o640)


@pytest.mark.skipif(os.getuid() != 0, reason="only root can give a file away")
def test_the_owner_stays(tmp_path):
    (path := tmp_path / "AGENTS.md").touch()
    os.chown(path, 1234, 5678)
    assert apply(tmp_path) and (path.stat().st_uid, path.stat().st_gid) == (1234, 5678)


def test_a_block_right_after_a_bom_is_found():
    assert with_block(f"\ufeff{START}\n{END}\n", "- new") == f"\ufeff{BLOCK}"


def test_markers_in_a_code_block_are_an_example():
    text = f"````md\n```\n{START}\n```\n````\nSee `{END}`.\n"
    assert with_block(text, "- new") == f"{text}\n{BLOCK}"


def test_a_file_linked_to_another_is_written_once(tmp_path):
    (tmp_path / "GEMINI.md").write_text("rules\n")
    (tmp_path / "AGENTS.md").symlink_to("GEMINI.md")
    (tmp_path / "CLAUDE.local.md").symlink_to("AGENTS.md")
    assert apply(tmp_path) == ["AGENTS.md"]
    assert (tmp_path / "AGENTS.md").is_symlink() and (tmp_path / "CLAUDE.local.md").is_symlink()
    assert (tmp_path / "GEMINI.md").read_text() == f"rules\n\n{BLOCK}"


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (f"a\n{START}\n".encode(), "line 2 and .* is missing"),
        (f"{END}\n".encode(), "is missing and .* line 1"),
        (f"{END}\n{START}\n".encode(), "line 2 and .* line 1"),
        ((BLOCK * 2).encode(), "lines 1, 4"),
        ("text".encode("utf-16"), "save it as UTF-8"),
        (b"x" * 5_000_000, "limit of 4 MiB"),
    ],
    ids=range(6),
)
def test_one_bad_file_stops_every_write(tmp_path, content, complaint):
    (tmp_path / "GEMINI.md").write_bytes(content)
    with pytest.raises(UserError, match=f"GEMINI.md: .*{complaint}"):
        apply(tmp_path)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [content]


@pytest.mark.parametrize("target", ["../.bashrc", ".git/config", "AGENTS.md"])
def test_a_link_to_something_that_is_no_document_is_refused(tmp_path, target):
    (root := tmp_path / "project").mkdir()
    (root / "AGENTS.md").symlink_to(target)
    with pytest.raises(UserError, match="link"):
        plan(root, "- new")


def test_an_edit_made_meanwhile_is_not_overwritten(tmp_path):
    (edit,) = plan(tmp_path, "- new")
    edit.path.write_text("mine")
    with pytest.raises(UserError, match="changed meanwhile"):
        edit.apply()


@given(st.lists(st.sampled_from(["text", "```", "~~~", "", "\ufeff", "<!-- x -->"])), st.sampled_from(["\n", "\r\n"]))
def test_writing_is_idempotent_and_can_be_undone(lines, newline):
    text = "".join(line + newline for line in lines)
    written = with_block(text, "- new")
    assert written.startswith(text)
    assert with_block(with_block(written, "- other"), "- new") == written
    assert with_block(written, "") == text
