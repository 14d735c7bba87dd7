import json
import os
from dataclasses import replace

import pytest

from agentlearnd.core.fixes.steps import RunStep
from agentlearnd.core.sharing import team_file
from agentlearnd.services.sharing import team_files
from agentlearnd.services.sharing.team import Team
from agentlearnd.store import gotchas
from agentlearnd.workspace import team_folder
from agentlearnd.workspace.team_folder import folder_stamp
from tests.support.seeding import gotcha_for, seed
from tests.support.user import wait_for, write_files

FOLDER = team_file.FOLDER


def shared(name, command="make gen"):
    step = {"kind": "command", "command": command}
    return {f"{FOLDER}/{name}.json": json.dumps({"error": f"no {name}", "steps": [step], "occurrences": 1})}


@pytest.fixture
def root(user):
    return user.project(files=shared("a"))


@pytest.fixture
def offered(app):
    async def look(root, session="s"):
        project = await app.project(str(root))
        await app.part(Team).before_recall(project, session)
        return {gotcha.error: gotcha for gotcha in gotchas.of_project(app.db.reader, project.id, app.clock())}

    return look


@pytest.fixture
async def trusted(app, root):
    await app.part(Team).set_trust(await app.project(str(root)), True)


async def test_until_trusted_there_is_one_notice_and_no_gotcha(app, root, offered):
    project = await app.project(str(root))
    assert await app.part(Team).before_recall(project, "") is None
    assert "shares 1 gotcha; `agentlearnd trust`" in await app.part(Team).before_recall(project, "s")
    assert await Team(app).before_recall(project, "another") is None
    assert await offered(root) == await offered(root, "") == {}


async def test_additions_changes_and_removals_are_followed(root, trusted, offered):
    assert (await offered(root))["no a"].origin == "team"
    write_files(root, {f"{FOLDER}/a.json": None, **shared("b")})
    assert set(await offered(root)) == {"no b"}
    write_files(root, shared("b", "make all"))
    assert (await offered(root, ""))["no b"].steps == (RunStep(command="make all"),)


async def test_an_unchanged_folder_is_not_read_again(root, trusted, offered, monkeypatch):
    wait_for(lambda: team_folder.folder_stamp(str(root)) == team_folder.folder_stamp(str(root)))
    await offered(root)
    monkeypatch.delattr(team_folder, "list_files")
    assert set(await offered(root)) == {"no a"}


async def test_each_worktree_sees_its_own_files_and_counts_survive(app, user, root, trusted, offered):
    other = root.with_name("other")
    user.git(root, "worktree", "add", "-q", other)
    user.git(other, "rm", "-rq", ".agentlearnd")
    await app.db.write(gotchas.save, replace((await offered(root))["no a"], failed=1))
    assert await offered(other) == {}
    assert (await offered(root))["no a"].failed == 1


async def test_a_forgotten_one_stays_away_until_trust_is_renewed(app, root, trusted, offered):
    await app.db.write(gotchas.erase, (await offered(root))["no a"].id)
    write_files(root, shared("b"))
    assert set(await offered(root)) == {"no b"}
    project = await app.project(str(root))
    await app.part(Team).set_trust(project, False)
    assert await app.part(Team).before_recall(project, "s") is None
    assert await offered(root) == {}
    await app.part(Team).set_trust(project, True)
    assert set(await offered(root)) == {"no a", "no b"}


async def test_bad_files_are_named_and_skipped(app, root, trusted, offered):
    write_files(
        root, {f"{FOLDER}/big.json": " " * 40_000, f"{FOLDER}/cut\x1b[2J.json": "{", f"{FOLDER}/README.md": "#"}
    )
    write_files(root.parent, shared("outside"))
    (root / FOLDER / "link.json").symlink_to(root.parent / FOLDER / "outside.json")
    os.mkfifo(root / FOLDER / "pipe.json")
    assert set(await offered(root)) == {"no a"}
    skipped = (await app.part(Team).sync(await app.project(str(root)))).skipped
    assert [line.removeprefix(f"{FOLDER}/").split(" (")[0] for line in skipped] == [
        "big.json: larger than the limit of 32 KiB",
        "cut.json: not JSON",
        "link.json: a symlink, which is not followed",
        "pipe.json: not a regular file",
    ]
    assert "big.json" in next(iter(app.problems.values()))


@pytest.mark.parametrize("link", [".agentlearnd", FOLDER])
async def test_a_symlinked_folder_is_not_followed(app, root, trusted, offered, link):
    wait_for(lambda: folder_stamp(str(root)) == folder_stamp(str(root)), "the folder's time to settle")
    assert await offered(root)
    (root / link).rename(root.parent / "moved")
    (root / link).symlink_to(root.parent / "moved")
    assert await offered(root) == {}
    assert "is a symlink" in next(iter(app.problems.values()))


async def test_the_authors_own_do_not_come_back(app, user, offered):
    root = user.project("mine")
    proven = gotcha_for(root, "error: no table users", RunStep(command="make migrate"))
    seed(app.db.path, root, proven, gotcha_for(root, "error: no luck", RunStep(command="make pray"), failed=1))
    project = await app.project(str(root))
    plan = await team_files.plan(app, project, [], "/home/alice", ["alice"])
    assert ([file["id"] for file in plan["files"]], plan["unproven"]) == ([proven.id], 1)
    write_files(root, {file["path"]: file["text"] for file in plan["files"]})
    assert await app.part(Team).before_recall(project, "s") is None
    await app.part(Team).set_trust(project, True)
    assert {gotcha.origin for gotcha in (await offered(root)).values()} == {"learned"}
    seed(app.db.path, root, replace(proven, occurrences=7))
    again = await team_files.plan(app, project, [], "/home/alice", ["alice"])
    assert (again["files"], again["already"]) == ([], 1)


async def test_what_cannot_be_shared_is_accounted_for(app, root, monkeypatch):
    monkeypatch.setattr(team_file, "MAX_FILES", 2)
    commands = {"createuser alice": 9, "make tables": 5, "make rows": 1}
    seeds = [gotcha_for(root, "error: no table", RunStep(command=text), occurrences=n) for text, n in commands.items()]
    seed(app.db.path, root, *seeds)
    plan = await team_files.plan(app, await app.project(str(root)), [], "/home/alice", ["alice"])
    assert [held["reason"] for held in plan["withheld"]] == ["its fix names your user name"]
    assert ([file["id"] for file in plan["files"]], plan["no_room"]) == ([seeds[1].id], 1)
