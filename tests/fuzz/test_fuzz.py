"""Fuzz targets for the parsers. They run briefly with the suite, and at length with `python -m tests.fuzz`."""

import json
import sqlite3
import tempfile
import unicodedata
from contextlib import closing, suppress
from functools import cache
from itertools import pairwise
from pathlib import Path

import orjson
from hypothesis import given
from hypothesis import strategies as st

from agentlearnd.config.places import Places
from agentlearnd.core.commands import parse_line
from agentlearnd.core.diagnosis import diagnose, verdict_of
from agentlearnd.core.errors import UserError
from agentlearnd.core.events import CommandFinished, FileChanged
from agentlearnd.core.learning.replay import Replay
from agentlearnd.core.learning.runs import read_run
from agentlearnd.core.project import Project
from agentlearnd.core.redaction import Redactor
from agentlearnd.core.sharing import team_file
from agentlearnd.core.sharing.intake import Intake
from agentlearnd.core.text.terminal import bounded, condensed, plain_text
from agentlearnd.services.app import App
from agentlearnd.services.gotchas.catalog import view
from agentlearnd.services.learning import lessons
from agentlearnd.services.sharing.importing import Import
from agentlearnd.store import gotchas, schema
from agentlearnd.store.connections import connect
from agentlearnd_client.terminal.marks import Marks
from tests.fuzz.inputs import COMMANDS, GOTCHA, OUTPUTS, ROOT, TERMINAL, damaged, events, records
from tests.support.transcripts import SAMPLE_NAMES, copy_sample, digest, write_rows

REDACTOR = Redactor()
PROJECT = Project(id="abc", name="shop", root=ROOT)
NOW = 1.8e9


def is_printable(text):
    return all(unicodedata.category(char) not in ("Cc", "Cs") or char in "\n\t" for char in text)


def new_database():
    db = connect(":memory:", writes=True)
    schema.upgrade(db, 0)
    return closing(db)


def check_shown(gotcha):
    shown = orjson.loads(orjson.dumps(view(gotcha, NOW)))
    assert len(shown["error"]) <= 300 and len(shown["fix"]) <= 400 and 0 <= shown["confidence"] <= 1
    assert is_printable(shown["error"] + shown["fix"] + shown["diff"])


@given(TERMINAL, st.integers(40, 400))
def test_terminal_text(raw, limit):
    text = plain_text(raw)
    assert is_printable(text) and plain_text(text) == text
    assert len(bounded(text, limit)) <= limit
    assert is_printable(REDACTOR.text(text))


_OPENING = b"\x1b]7770;id;"
_STREAM = st.lists(st.sampled_from([_OPENING, _OPENING[:4], b"\a", b"\x1b", b"end", b"x" * 60]) | st.binary(max_size=3))


@given(_STREAM.map(b"".join), st.lists(st.integers(0, 300), max_size=8))
def test_markers(data, cuts):
    """They are found however the output is cut."""

    def read(chunks):
        marks = Marks("id")
        pieces = [piece for chunk in chunks for piece in marks.split(chunk)] + [marks.release()]
        return b"".join(piece if isinstance(piece, bytes) else f"<{piece}>".encode() for piece in pieces)

    assert read(data[a:b] for a, b in pairwise([0, *sorted(cuts), None])) == read([data])
    assert _OPENING in data or read([data]) == data


@given(COMMANDS, st.sampled_from([0, 1, 127, 130, None]), OUTPUTS, st.lists(st.integers(0, 2), max_size=3))
def test_command_lines(command, exit_code, output, statuses):
    line = parse_line(command)
    assert line.main in line.calls
    event = CommandFinished(
        session="a", cwd=ROOT, at=NOW, command=command, exit_code=exit_code, output=output, pipestatus=tuple(statuses)
    )
    run = read_run(event, ROOT, REDACTOR)
    assert run.focus in run.parts and all(is_printable(part.goal.call.text) for part in run.parts)


@given(OUTPUTS | TERMINAL)
def test_diagnosis(output):
    text = plain_text(output)
    verdict_of(text)
    as_it_is = diagnose(text, root=ROOT, redactor=REDACTOR)
    with_an_error = diagnose(f"{text}\nfatal: the disk is on fire\n", root=ROOT, redactor=REDACTOR)
    assert with_an_error, "no text may hide an error that follows it"
    for cause in filter(None, (as_it_is, with_an_error)):
        assert 0 < len(cause.error) <= 300 and "\n" not in cause.error and is_printable(cause.error + cause.evidence)


@given(events())
def test_event_sequences(sequence):
    replay = Replay(ROOT, REDACTOR)
    closures = [closure for event in sequence for closure in replay.feed(event)] + replay.finish()
    assert sum(closure.failures for closure in closures) <= sum(not isinstance(e, FileChanged) for e in sequence)
    with new_database() as db:
        for closure in closures:
            assert bool(closure.steps) == (closure.reason == "fixed")
            if gotcha := lessons.record(db, PROJECT, closure):
                assert gotchas.get(db, gotcha.id) == gotcha
                check_shown(gotcha)


@cache
def _sample(name):
    """Each file's rows. Those of opencode's database come with their table, column and rowid."""
    with tempfile.TemporaryDirectory() as folder:
        copy_sample(name, Path(folder))
        files = {file.name: [*map(json.loads, file.read_text().splitlines())] for file in Path(folder).rglob("*.jsonl")}
        if not (database := Path(folder, "opencode.db")).exists():
            return files, None
        with closing(sqlite3.connect(database)) as db:
            rows = db.execute(
                "SELECT 'part', rowid, data FROM part UNION ALL SELECT 'message', rowid, data FROM message"
            )
            return [(table, rowid, json.loads(data)) for table, rowid, data in rows], database.read_bytes()


@given(st.sampled_from(SAMPLE_NAMES), st.data())
def test_transcripts(name, data):
    rows, database = _sample(name)
    with tempfile.TemporaryDirectory() as folder:
        if database:
            (path := Path(folder, "opencode.db")).write_bytes(database)
            with closing(sqlite3.connect(path)) as db, db:
                db.execute("PRAGMA synchronous = OFF")
                for table, rowid, body in data.draw(st.lists(st.sampled_from(rows), min_size=1, max_size=4)):
                    db.execute(
                        f"UPDATE {table} SET data = ? WHERE rowid = ?", (json.dumps(data.draw(damaged(body))), rowid)
                    )
        else:
            for file, lines in rows.items():
                write_rows(Path(folder, file), data.draw(damaged(lines, keep_top=True)))
        sessions, _ = digest(folder)
    for session in orjson.loads(orjson.dumps(sessions)):
        assert isinstance(session["id"], str) and min(session["tokens"].values()) >= 0
        assert all(is_printable(call["command"]) for call in session["shell_calls"])


@cache
def _app():
    folder = tempfile.TemporaryDirectory()
    return App(Places(*[Path(folder.name)] * 3)), folder


@given(damaged(records(), keep_top=True))
def test_imports(rows):
    with closing(Import(_app()[0], PROJECT)) as job, new_database() as db, suppress(UserError):
        job.check([json.dumps(row) for row in rows])
        job.store(db)
        for gotcha in gotchas.of_project(db, PROJECT.id, NOW, archived=True):
            check_shown(gotcha)


@given(damaged(GOTCHA).map(lambda body: json.dumps(body).encode()) | st.binary(max_size=40))
def test_team_files(content):
    with suppress(UserError), new_database() as db:
        gotcha = team_file.read(content, Intake(REDACTOR, NOW), PROJECT.id, "/home/dev")
        gotchas.save(db, gotcha)
        check_shown(gotchas.get(db, gotcha.id))


def test_a_long_line_takes_linear_time():
    """Quadratic time would run into the suite's timeout."""
    for unit in ("a", "\x1b[", "\x1b]0;", "x\r", "a\b", "error: token=", "$(", "'"):
        text = unit * (10_000_000 // len(unit))
        event = CommandFinished(session="a", cwd=ROOT, at=NOW, command=text, exit_code=1, output=condensed(text))
        assert read_run(event, ROOT, REDACTOR).parts
