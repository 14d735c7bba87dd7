from datetime import datetime

from agentlearnd.core.learning.closure import Diagnosis
from agentlearnd.store import diagnoses, gotchas, hints, weekly
from agentlearnd.store.hints import HintRecord
from tests.support.seeding import gotcha_for


def at(day, hour=12):
    return datetime(2026, 3, day, hour).timestamp()  # The 2nd, 9th and 16th are Mondays.


def closed(failed_at, seconds, gotcha_id=None, hinted=False, project="p"):
    texts = dict.fromkeys(("type", "root_cause", "evidence", "fingerprint", "command", "session", "source"), "x")
    outcome = {"status": "supported", "reason": "fixed"} if gotcha_id else {"status": "inconclusive", "reason": "flaky"}
    times = {"failed_at": failed_at, "closed_at": failed_at + seconds}
    return Diagnosis(
        id=f"{failed_at}{project}",
        project=project,
        failures=2,
        gotcha_id=gotcha_id,
        hinted=hinted,
        **times,
        **texts,
        **outcome,
    )


async def test_weeks_run_from_monday_and_hold_only_what_was_measured(app):
    for diagnosis in (
        closed(at(1), 999, "old"),
        closed(at(2, 0), 300, "a"),
        closed(at(3), 100, "old"),
        closed(at(8, 23), 5000),
        closed(at(9, 0), 10, "a", hinted=True),
        closed(at(10), 30, "team", hinted=True),
        closed(at(10), 7, "b", project="other"),
    ):
        await app.db.write(diagnoses.add, diagnosis)
    for gotcha_id, made_at in (("old", at(1) + 999), ("a", at(2, 0) + 300), ("b", at(10) + 7), ("team", at(9))):
        await app.db.write(gotchas.save, gotcha_for("/", "error: x", id=gotcha_id, created_at=made_at))
    for number, sequel in enumerate(("worked", "worked", "failed", "ignored", None), 1):
        hint = HintRecord(
            id=number, gotcha_id="a", project="p", session="s", source="", command="", cwd=".", at=at(10), sequel=sequel
        )
        await app.db.write(hints.add, hint)
    stats = weekly.summary(app.db.reader, "p", at(17), 3, [at(16)])
    keys = ("week", "failures", "learned", "hints", "followed", "worked")
    assert [[week[key] for key in keys] for week in stats["weeks"]] == [
        ["2026-03-02", 3, 1, 0, 0, 0],
        ["2026-03-09", 2, 0, 5, 3, 2],
        ["2026-03-16", 1, 0, 0, 0, 0],
    ]
    assert stats["weeks"][0]["with_hint"] == {"count": 0, "median_s": None}
    assert stats["total"]["with_hint"] == {"count": 2, "median_s": 20}
    assert stats["total"]["without_hint"] == {"count": 2, "median_s": 200}
    assert weekly.summary(app.db.reader, "", at(17), 3, [])["total"]["learned"] == 2
