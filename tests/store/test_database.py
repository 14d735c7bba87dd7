import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from agentlearnd.core.errors import UserError
from agentlearnd.core.fixes.steps import RunStep
from agentlearnd.services.gotchas import forgetting
from agentlearnd.services.sharing.exporting import export_page
from agentlearnd.store import database, diagnoses, gotchas, schema, state, transfer
from agentlearnd.store.database import Database
from tests.support.desk import NO_YAML, Desk
from tests.support.seeding import gotcha_for, seed

TODAY = schema.latest_format()


@pytest.fixture
def path(tmp_path):
    """A closed database with 200 gotchas."""
    path = tmp_path / "data/agentlearnd.db"
    path.parent.mkdir()
    Database(path).close()
    first = gotcha_for(tmp_path, NO_YAML, RunStep(command="pip install pyyaml"))
    seed(path, tmp_path, *(replace(first, id=f"{number:012}") for number in range(200)))
    return path


@pytest.fixture
def next_format(tmp_path, monkeypatch):
    def release(script):
        folder = shutil.copytree(schema.MIGRATIONS, tmp_path / "migrations")
        (folder / f"v{TODAY + 1}").mkdir()
        (folder / f"v{TODAY + 1}/change.sql").write_text(script)
        monkeypatch.setattr(schema, "MIGRATIONS", folder)

    return release


def files(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def ask(path, query):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(query).fetchone()[0]


@pytest.mark.parametrize(
    ("damage", "saved"),
    [
        (lambda data: b"not a database" * 99, range(1)),
        (lambda data: data[: len(data) * 3 // 4], range(50, 200)),
        (lambda data: data[:-4096], range(185, 201)),
        (lambda data: bytes(8192) + data[8192:], [200]),
        (lambda data: data[:60] + bytes(4) + data[64:], [200]),
        (lambda data: data.replace(b"closed_at REAL", b"closed_at\xffREAL"), [200]),
        (lambda data: data.replace(b"seen_at REAL", b"seen_it REAL"), [200]),
        (
            lambda data: (
                data[: (at := data.rfind(b'"id":"000000000100"') // 4096 * 4096)] + bytes(4096) + data[at + 4096 :]
            ),
            range(185, 200),
        ),
    ],
    ids=["overwritten", "cut short", "last page", "first pages", "format", "schema", "column", "one page"],
)
def test_a_corrupt_database_is_set_aside_as_it_is(path, damage, saved):
    path.write_bytes(damaged := damage(path.read_bytes()))
    with closing(Database(path)) as db:
        assert gotchas.count(db.reader) in saved
        (aside,) = path.parent.glob("*.corrupt-*")
        assert (aside.read_bytes(), str(aside) in db.problems()[0]) == (damaged, True)


@pytest.mark.parametrize("crashed", [False, True])
def test_a_newer_database_is_refused_untouched(path, tmp_path, crashed):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("PRAGMA user_version = 99")
        left = shutil.copytree(path.parent, tmp_path / "left")
    folder = left if crashed else path.parent
    before = files(folder)
    assert ("agentlearnd.db-wal" in before) == crashed
    with pytest.raises(UserError, match="format 99"):
        Database(folder / path.name)
    assert files(folder) == before


def test_a_migration_backs_up_first(path, next_format):
    next_format("DROP TABLE gotcha_counts; CREATE TABLE later (a);")
    schema.migrate(path)
    backup = path.with_name(f"agentlearnd.db.v{TODAY}.backup")
    assert (ask(path, "PRAGMA user_version"), ask(path, "SELECT count(*) FROM later")) == (TODAY + 1, 0)
    assert (ask(backup, "PRAGMA user_version"), ask(backup, "SELECT total FROM gotcha_counts")) == (TODAY, 200)
    assert backup.stat().st_mode & 0o777 == 0o600


def test_a_failed_migration_changes_nothing(path, next_format):
    next_format("DELETE FROM gotchas; INSERT INTO nowhere VALUES (1);")
    before = path.read_bytes()
    with pytest.raises(UserError, match=f"from format {TODAY} to {TODAY + 1}, and is as it was: no such table"):
        Database(path)
    assert path.read_bytes() == before


async def test_a_bug_in_a_write_is_no_fault_of_the_disk(app):
    with pytest.raises(sqlite3.OperationalError):
        await app.db.write(lambda db: (state.put(db, "half", "done"), db.execute("SELECT nothing")))
    assert (app.db.problems(), state.get(app.db.reader, "half")) == ([], None)


async def test_forget_leaves_no_copy_in_any_file(app, user):
    desk, error = Desk(app, user, user.project()), "error: no table named quokkas"
    await desk.teach(command="./migrate", output=error)  # flaky
    await desk.teach("./seed --with-wombats", command="./migrate", output=error)
    assert (await desk.teach("./seed --with-wombats", command="./migrate", output=error, session="b")).hint
    with closing(sqlite3.connect(f"{app.db.path}.v0.backup")) as backup:
        app.db.reader.backup(backup)

    def holders():
        return [name for name, data in files(app.places.data).items() if b"uokka" in data or b"ombat" in data]

    assert len(holders()) >= 2
    await forgetting.forget(app, [desk.gotchas()[0]["id"]])
    assert holders() == []


@pytest.mark.parametrize("body", [b"{", b'{"id": 1}', b"\xff\xfe", b""])
def test_a_damaged_row_costs_only_itself(path, body):
    with closing(sqlite3.connect(path)) as raw, raw:
        raw.execute("UPDATE gotchas SET body = CAST(? AS TEXT) WHERE id = '000000000017'", (body,))
    with closing(Database(path)) as db:
        project = gotchas.get(db.reader, "000000000000").project
        assert len(gotchas.of_project(db.reader, project, 0)) == 199
        page = export_page(db.reader, "", (transfer.KINDS.index("gotcha"), ""))
        assert (len(page["lines"]), page["damaged"]) == (199, ["000000000017"])
        gotchas.redate(db.reader, -2, -1, 0)


async def test_long_rows_history_and_the_wal_outlast_a_cut(app, user, tmp_path):
    desk = Desk(app, user, user.project())
    await desk.teach("pip install pyyaml")
    await app.db.scrub()
    long = replace(gotchas.get(app.db.reader, desk.gotchas()[0]["id"]), id="long", evidence="0123456789" * 2000)
    await app.db.write(gotchas.save, long)  # It is only in the WAL.
    cut = shutil.copytree(app.places.data, tmp_path / "cut") / app.db.path.name
    cut.write_bytes(cut.read_bytes()[:-5000])
    with closing(Database(cut)) as db:
        assert "corrupt" in db.problems()[0]
        assert (gotchas.count(db.reader), gotchas.get(db.reader, "long")) == (2, long)
        assert [diagnosis.reason for diagnosis in diagnoses.of_project(db.reader, long.project)] == ["fixed"]


@pytest.mark.parametrize(
    ("change", "kept"),
    [
        (lambda db, other: db.unlink(), 0),
        (lambda db, other: [file.unlink() for file in db.parent.glob("*.db*")], 0),
        (lambda db, other: other.replace(db), 200),
        (lambda db, other: db.with_name(f"{db.name}-wal").unlink(), 1),
    ],
    ids=["deleted", "all deleted", "replaced", "WAL deleted"],
)
async def test_a_file_that_goes_under_the_daemon_is_noticed(app, user, path, change, kept):
    desk = Desk(app, user, user.project())
    await desk.teach("pip install pyyaml")
    change(app.db.path, path)
    await desk.teach("./seed", command="./migrate", output="error: no table named quokkas")
    assert ask(app.db.path, "SELECT count(*) FROM gotchas") == kept + 1
    assert ["was deleted" in problem for problem in app.db.problems()] == ([] if kept else [True])


async def test_the_failure_that_finds_the_disk_writable_again_gets_the_hint_that_waited(app, user, monkeypatch):
    monkeypatch.setattr(database, "REOPEN_S", 0)
    desk = Desk(app, user, user.project())
    app.db.path.unlink()
    app.db.path.mkdir()
    await desk.teach("pip install pyyaml")
    assert "cannot write to" in app.db.problems()[0]
    app.db.path.rmdir()
    app.refresh()
    assert (await desk.run("python app.py", 1, NO_YAML)).hint["fix"] == "pip install pyyaml"
