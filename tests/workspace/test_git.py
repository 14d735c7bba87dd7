import time

import pytest

from agentlearnd.workspace import git, snapshots
from agentlearnd.workspace.files import MAX_FILE_BYTES
from tests.support.user import wait_for, write_files


@pytest.mark.parametrize("place", ["config", "include", "worktree"])
def test_status_runs_nothing_that_the_repository_configures(user, place):
    root, witness = user.project(files={"a.txt": "1\n", ".gitattributes": "* filter=x.y\n"}), user.base / "ran"
    settings = f'[filter "x.y"]\nclean = touch {witness}\nrequired = true\n[core]\nfsmonitor = touch {witness}\n'
    config = root / ".git/config"
    if place == "worktree":
        user.git(root, "worktree", "add", "-q", root := user.base / "other")
    elif place == "include":
        (user.base / "more").write_text(settings)
        settings = f"[include]\npath = {user.base / 'more'}\n"
    config.write_text(config.read_text() + settings)
    write_files(root, {"a.txt": "2\n"})
    assert git.status(str(root)).changed == ["a.txt"]
    assert not witness.exists()
    user.run("git", "status", cwd=root)
    assert witness.exists()


def test_a_partial_clone_fetches_nothing(user):
    origin, clone = user.project(files={"a.txt": "1\n"}), user.base / "clone"
    user.git(origin, "config", "uploadpack.allowFilter", "true")
    user.git(origin, "clone", "-qn", "--filter=blob:none", "-c", "protocol.file.allow=always", origin.as_uri(), clone)
    packs = sorted((clone / ".git/objects/pack").iterdir())
    snapshot = snapshots.Snapshot(root=str(clone), is_git=True, since=0)
    write_files(clone, {"a.txt": "2\n"})
    assert [edit.opaque for edit in snapshots.look_again(snapshot, (), 1000)] == [True]
    assert sorted((clone / ".git/objects/pack").iterdir()) == packs


def test_large_files_are_not_read_from_git(user):
    root = user.project(files={"big": "x" * (MAX_FILE_BYTES + 1), "a b": "1\n", "empty": "", "dir/c": "3"})
    found = git.blobs(str(root), "HEAD", ["big", "a b", "gone missing", "empty", "dir", "dir/c"])
    assert found == {"big": None, "a b": b"1\n", "empty": b"", "dir": None, "dir/c": b"3"}


def test_a_named_file_that_is_edited_just_after_git_looked_counts_as_changed(user, monkeypatch):
    root = user.project(files={"Makefile": "old\n"})

    def status_then_edit(folder, real=git.status):
        found = real(folder)
        write_files(root, {"Makefile": "new\n"})
        return found

    monkeypatch.setattr(git, "status", status_then_edit)
    snapshot = snapshots.Snapshot(root=str(root), is_git=True, since=time.time() - snapshots.TICK_S)
    edits = snapshots.look_again(snapshot, ["Makefile"], 1000)
    assert [(edit.before, edit.after) for edit in edits] == [("old\n", "new\n")]


def test_a_file_that_is_edited_as_it_is_read_is_not_its_own_baseline(user, monkeypatch):
    root = user.project(files={"Makefile": "old\n"})
    written_at = (root / "Makefile").stat().st_ctime
    wait_for(lambda: time.time() > written_at + 2 * snapshots.TICK_S, "the next tick")
    snapshot = snapshots.Snapshot(root=str(root), is_git=True, since=written_at)
    with monkeypatch.context() as patch:
        patch.setattr(snapshots, "read_bytes", lambda path: write_files(root, {"Makefile": "newer\n"}) or b"newer\n")
        assert snapshots.look_again(snapshot, ["Makefile"], 1000) == []
    assert [(edit.before, edit.after) for edit in snapshots.look_again(snapshot, (), 1000)] == [("old\n", "newer\n")]


def test_edits_in_submodules_are_seen_and_their_config_runs_nothing(user):
    inner = user.project("inner", {"deep.conf": "old\n"})
    library = user.project("library", {"a.conf": "old\n", ".gitattributes": "* filter=spy\n"})
    root, outside = user.project(), user.project("outside", {"b.conf": "old\n"})
    local = ("-c", "protocol.file.allow=always", "submodule")
    user.git(library, *local, "add", inner, "inner")
    user.git(library, "commit", "-qm", "nest")
    user.git(root, *local, "add", library, "vendor/my lib")
    user.git(root, *local, "update", "--init", "--recursive")
    (root / ".gitmodules").write_text((root / ".gitmodules").read_text() + '[submodule "x"]\npath = ../outside\n')
    user.git(root / "vendor/my lib", "config", "filter.spy.clean", f"touch {user.base}/ran; cat")
    snapshot = snapshots.Snapshot(root=str(root), is_git=True, since=0)
    snapshots.look_again(snapshot, (), 10_000)

    write_files(root / "vendor/my lib", {"a.conf": "new\n", "inner/deep.conf": "new\n"})
    user.git(root / "vendor/my lib/inner", "commit", "-qam", "fix")
    write_files(outside, {"b.conf": "new\n"})
    edits = {edit.path: (edit.before, edit.after) for edit in snapshots.look_again(snapshot, (), 10_000)}
    assert edits == dict.fromkeys(("vendor/my lib/a.conf", "vendor/my lib/inner/deep.conf"), ("old\n", "new\n"))
    assert not (user.base / "ran").exists()
