from pathlib import Path

import pytest

from agentlearnd.core.project import normalise_remote
from agentlearnd.workspace.identity import identify
from agentlearnd.workspace.remotes import real_url
from agentlearnd.workspace.snapshots import Snapshot, look_again
from tests.support.desk import Desk
from tests.support.user import write_files


@pytest.mark.parametrize(
    "url",
    [
        "git@Example.test:team/app.git",
        "https://me:p@ss@example.test/team/app/",
        "ssh://git@example.test:22/team/app.git",
    ],
)
def test_spellings_of_one_remote(url):
    assert normalise_remote(url, "/work") == "example.test/team/app"


def test_worktrees_share_a_project_and_not_a_root(user):
    root = user.project(files={"a/b.txt": ""})
    user.git(root, "worktree", "add", "-q", "../other")
    main, other = identify(str(root / "a")), identify(str(root.parent / "other"))
    assert (main.id, main.root, other.root) == (other.id, str(root), str(root.parent / "other"))


def test_the_nearest_manifest_marks_a_project_and_git_init_keeps_it(user):
    root = user.project(files={"go.mod": "", "cmd/main.go": ""}, git=False)
    before = identify(str(root / "cmd"))
    user.git(root, "init", "-q")
    assert (before.root, before.id) == (str(root), identify(str(root / "cmd")).id)


def test_a_snapshot_writes_nothing_in_git_and_runs_nothing_from_its_config(user):
    root = user.project(files={"a b.txt": "old\n", ".gitattributes": "* filter=spy\n"})
    for key in ("filter.spy.clean", "core.fsmonitor"):
        user.git(root, "config", key, f"touch {user.base}/ran; cat")
    before = {path: path.stat().st_mtime_ns for path in (root / ".git").rglob("*")}
    snapshot = Snapshot(root=str(root), is_git=True, since=0)
    look_again(snapshot, [], 10_000)
    (root / "a b.txt").write_text("new\n")
    (root / "link").symlink_to("/etc/passwd")
    edits = {edit.path: (edit.before, edit.after) for edit in look_again(snapshot, [], 10_000)}
    assert edits == {"a b.txt": ("old\n", "new\n"), "link": (None, "")}
    assert not (user.base / "ran").exists()
    assert {path: path.stat().st_mtime_ns for path in (root / ".git").rglob("*")} == before


SSH_CONFIG = """\
Include conf.d/*
Host forge.test
  HostName ssh.forge.test
Host git.corp.test
  HostName gate-7.corp.test
Host box
  HostName 10.0.0.5
Match host other
  HostName wrong.test
HOST forge.test-* !forge.test-not\r
  hostname=forge.test\r
"""


@pytest.mark.parametrize(
    ("url", "location"),
    [
        ("git@work:team/app.git", "forge.test/team/app"),
        ("ssh://git@work:2222/team/app", "forge.test/team/app"),
        ("git@forge.test-home:team/app", "forge.test/team/app"),
        ("f:team/app", "forge.test/team/app"),
        ("git@forge.test:team/app", "forge.test/team/app"),
        ("git@forge.test-not:team/app", "forge.test-not/team/app"),
        ("git@git.corp.test:team/app", "git.corp.test/team/app"),
        ("https://work/team/app", "work/team/app"),
        ("box:app", "box/app"),
        ("other:app", "other/app"),
    ],
)
def test_an_alias_for_a_host_is_seen_through(url, location):
    files = {
        ".ssh/config": SSH_CONFIG,
        ".ssh/conf.d/work": "Host a work # mine\n\tHostName forge.test\n",
        ".gitconfig": '[url "git@work:"]\n\tinsteadOf = f:\n',
    }
    write_files(Path.home(), files)
    assert normalise_remote(real_url(url), "/work") == location


async def test_what_was_stored_under_an_alias_joins_the_real_project(app, user, monkeypatch):
    desks = [Desk(app, user, user.project(name)) for name in ("plain", "aliased")]
    for desk, url in zip(desks, ("https://forge.test/team/app", "git@work:team/app"), strict=True):
        user.git(desk.root, "remote", "add", "origin", url)
        await desk.run("make", 2, f"error: no rule for {desk.root.name}")
        await desk.run("./configure")
        await desk.run("make")
    assert len(desks[0].gotchas()) == 1
    monkeypatch.setenv("HOME", str(user.home))
    write_files(user.home, {".ssh/config": "Host work\nHostName forge.test\n"})
    await app.project(str(desks[1].root))
    assert len(desks[1].gotchas()) == len(desks[0].gotchas()) == 2
