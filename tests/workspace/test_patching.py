import pytest

from agentlearnd.core.errors import UserError
from agentlearnd.core.fixes.steps import Hunk, PatchStep
from agentlearnd.workspace import patching
from agentlearnd.workspace.patching import apply_edits, plan_edits
from tests.support.user import write_files

EDIT = PatchStep(path="a.ini", hunks=(Hunk(before="[x]\nport = 1\n", after="[x]\nport = 2\n", line=1),))
CREATE = PatchStep(path="new/dir/b", change="create", hunks=(Hunk(before="", after="b\n"),))
DELETE = PatchStep(path="old", change="delete", hunks=(Hunk(before="old\n", after=""),))


@pytest.fixture
def root(tmp_path):
    write_files(tmp_path / "p", {"a.ini": b"[x]\nport = 1\n# caf\xe9\n", "old": "old\n", ".git/config": ""})
    (tmp_path / "p/a.ini").chmod(0o750)
    return tmp_path.resolve() / "p"


def tree(root):
    return {str(path): path.is_file() and (path.read_bytes(), path.stat().st_mode) for path in root.rglob("*")}


def test_edits_keep_other_bytes_and_the_mode_and_apply_once(root):
    apply_edits(plan_edits(str(root), [EDIT, CREATE, DELETE]))
    assert (root / "a.ini").read_bytes() == b"[x]\nport = 2\n# caf\xe9\n"
    assert (root / "a.ini").stat().st_mode & 0o777 == 0o750
    assert (root / "new/dir/b").read_text() == "b\n"
    assert not (root / "old").exists()
    assert plan_edits(str(root), [EDIT, CREATE, DELETE]) == []


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.ini": "[x]\nport = 3\n"}, "no longer applies to a.ini"),
        ({"a.ini": None}, "a.ini does not exist"),
        ({"new/dir/b": "mine\n"}, "exists already"),
        ({"old": "old\nand new work\n"}, "no longer the file"),
    ],
)
def test_a_file_that_moved_on_is_refused(root, files, message):
    write_files(root, files)
    with pytest.raises(UserError, match=message):
        plan_edits(str(root), [EDIT, CREATE, DELETE])


@pytest.mark.parametrize("target", ["..", ".git"])
def test_a_symlink_cannot_lead_an_edit_away(root, target):
    (root / "new").symlink_to(target)
    with pytest.raises(UserError, match="leads outside"):
        plan_edits(str(root), [CREATE])


def test_a_failed_write_undoes_the_others(root, monkeypatch):
    write, before = patching.write_atomically, tree(root)

    def full_disk(path, content, mode):
        if b"port = 2" in content:
            raise OSError("no space left")
        write(path, content, mode)

    monkeypatch.setattr(patching, "write_atomically", full_disk)
    with pytest.raises(OSError, match="no space"):
        apply_edits(plan_edits(str(root), [CREATE, DELETE, EDIT]))
    assert tree(root) == before
