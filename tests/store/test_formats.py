"""Databases that earlier releases wrote. `python -m tests.store.make_fixture` adds one of today's format."""

import gzip
from contextlib import closing

import pytest

from agentlearnd.store import schema
from agentlearnd.store.connections import connect, connect_untouched
from tests.store.make_fixture import FIXTURES, REMOTE, empty_tables
from tests.support.desk import NO_YAML

FORMATS = range(1, len(list(FIXTURES.glob("format-*"))) + 1)


def unpacked(number, folder):
    folder.mkdir(mode=0o700, exist_ok=True)
    (folder / "agentlearnd.db").write_bytes(gzip.decompress((FIXTURES / f"format-{number}.db.gz").read_bytes()))
    return folder / "agentlearnd.db"


def definitions(db):
    return {tuple(row) for row in db.execute("SELECT name, sql FROM sqlite_schema WHERE name NOT LIKE 'gotcha_text_%'")}


def test_only_the_format_that_is_not_yet_released_may_lack_a_fixture():
    assert FORMATS[-1] >= schema.latest_format() - 1


@pytest.mark.parametrize("number", FORMATS)
def test_it_fills_every_table_and_migrates_to_what_a_new_database_is(number, tmp_path):
    schema.migrate(path := unpacked(number, tmp_path))
    with closing(connect_untouched(path)) as old, closing(connect(":memory:", writes=True)) as new:
        schema.upgrade(new, 0)
        assert definitions(old) == definitions(new), "a released format may not change; add the next one"
        assert number < schema.latest_format() or empty_tables(old) == []


@pytest.mark.parametrize("number", FORMATS)
def test_the_daemon_reads_it(number, user):
    unpacked(number, user.data)
    root = user.start_daemon().project()
    user.git(root, "remote", "add", "origin", REMOTE)
    fixes = {gotcha["fix"] for gotcha in user.call("gotchas", cwd=root, archived=True)}
    assert fixes >= {"pip install pyyaml", "connect to the VPN", "ask IT", "./configure"}
    assert user.call("recall", cwd=root, text="error: the VPN is down")[0]["pinned"]
    (found,) = user.call("search", text="pyyaml")
    user.call("edit", id=found["id"], pinned=True)  # It fades as the fixture ages.
    assert user.report(root, "python app.py", 1, NO_YAML)["worked"] == 1
    assert [receipt["state"] for receipt in user.call("agent.receipts", session="driven")] == ["accepted"]
    assert [session["id"] for session in user.call("sessions", cwd=root)] == ["mined"]
    assert user.cli("export", "--all").returncode == 0
    assert user.call("status")["problems"] == []
