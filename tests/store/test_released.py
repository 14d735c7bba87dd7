"""What the released build wrote opens whole, with its ids, and is still recalled: a database, an export, team files."""

import gzip
import json
import shutil
import time

import pytest

from agentlearnd.config.places import Places
from agentlearnd.server.rpc import Dispatcher, method_modules
from agentlearnd.services.app import App
from tests.store.make_fixture import REMOTE
from tests.store.make_released_fixture import RELEASED
from tests.store.released_lessons import FILES, LESSONS

LISTED = json.loads((RELEASED / "listed.json").read_bytes())
OLD = {gotcha["id"]: gotcha for gotcha in LISTED["gotchas"]}
EXPORT = (RELEASED / "export.jsonl").read_text().splitlines()
CONTENT = ("error", "fix", "steps", "command", "diff")
RECORD = (*CONTENT, "id", "evidence", "occurrences", "hinted", "worked", "failed", "pinned", "created_at")
# An edit to the user's own code need not be hinted. It must still be found.
ONLY_SEARCHED = "source edit"


@pytest.fixture
async def opened(user):
    """Starts the services on a fresh clone, an hour after the fixture was written, so that nothing in it has faded."""
    root, apps = user.project("clone", FILES), []
    user.git(root, "remote", "add", "origin", REMOTE)
    user.data.mkdir(mode=0o700)
    age = time.time() - LISTED["written_at"] - 3600

    async def start():
        apps.append(app := App(Places(user.data, user.data, user.data), clock=lambda: time.time() - age))
        dispatcher = Dispatcher(app, modules := method_modules())
        for module in modules:
            if module.__name__.endswith(".team"):
                await module.start(app)

        async def call(method, **params):
            request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": {"cwd": str(root), **params}}
            reply = json.loads(await dispatcher.answer(json.dumps(request).encode()))
            assert "error" not in reply, reply
            return reply["result"]

        return call

    yield root, start
    for app in apps:
        await app.close()


def within(old, new):
    """`new`, less the keys that were added since `old`."""
    if isinstance(old, dict):
        return {key: within(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and len(old) == len(new):
        return [within(*pair) for pair in zip(old, new, strict=True)]
    return new


def as_worded_today(gotcha):
    """`fix` is rendered from the steps, and those that are all commands are now chained."""
    if all(step["kind"] in ("command", "variable") for step in gotcha["steps"]):
        return {**gotcha, "fix": gotcha["fix"].replace("; then ", " && ")}
    return gotcha


def assert_whole(gotchas, keys):
    old = {gotcha["error"]: {key: gotcha[key] for key in keys} for gotcha in map(as_worded_today, OLD.values())}
    assert len(gotchas) == len(LESSONS)
    assert within(old, {gotcha["error"]: gotcha for gotcha in gotchas}) == old


async def assert_recalled(call, key):
    for name, lesson in LESSONS.items():
        if name == ONLY_SEARCHED:
            (found,) = await call("search", text="test_total")
        else:
            found = (await call("report", command=lesson.command, exit_code=1, output=lesson.output, session=name))[
                "hint"
            ]
        assert found and found[key] == OLD[LISTED["ids"][name]][key], name


async def test_its_database(opened, user):
    _, start = opened
    (user.data / "agentlearnd.db").write_bytes(gzip.decompress((RELEASED / "agentlearnd.db.gz").read_bytes()))
    call = await start()
    assert_whole(await call("gotchas"), RECORD)
    assert len(await call("diagnoses")) == sum('"record":"diagnosis"' in line for line in EXPORT)
    await assert_recalled(call, "id")


async def test_its_export(opened):
    _, start = opened
    call = await start()
    await call("import", lines=EXPORT)
    assert_whole(await call("gotchas"), RECORD)
    await assert_recalled(call, "id")


async def test_its_team_files(opened):
    root, start = opened
    shutil.copytree(RELEASED / "team", root / ".agentlearnd/gotchas")
    call = await start()
    trusted = await call("trust", trusted=True)
    assert trusted["skipped"] == []
    assert_whole(trusted["gotchas"], CONTENT)
    await assert_recalled(call, "error")
