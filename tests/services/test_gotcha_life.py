"""Hints, their sequels, merging, fading and expiry."""

import gc
import sqlite3
import time
import weakref
from dataclasses import replace

import pytest

from agentlearnd.core.events import CommandFinished
from agentlearnd.core.gotchas.gotcha import DAY
from agentlearnd.services.app import App
from agentlearnd.services.gotchas import catalog
from agentlearnd.services.gotchas.upgrading import upgrade_gotchas
from agentlearnd.services.hints.feedback import give_feedback
from agentlearnd.services.hints.repeats import Repeats
from agentlearnd.services.learning import checkouts
from agentlearnd.services.learning.checkouts import Checkouts
from agentlearnd.services.privacy import Privacy
from agentlearnd.store import gotchas
from tests.support.desk import NO_YAML, Desk, red_test

INSTALL = "pip install pyyaml"


def configure(app, text):
    app.places.config_file.write_text(text)
    app.refresh_settings()


def later(app, seconds):
    app.clock = lambda: time.time() + seconds


async def fail(desk, session="a"):
    return await desk.run("python app.py", 1, NO_YAML, session=session)


async def test_a_retrying_session_hears_a_hint_once_and_another_always(desk):
    await desk.teach(INSTALL)
    assert (await fail(desk)).message == [
        f"last time this was fixed by: {INSTALL}",
        "worked once · `agentlearnd fix` applies it",
    ]
    assert (await fail(desk)).hint is None
    assert (await fail(desk, "b")).hint["fix"] == INSTALL
    await desk.teach(INSTALL)
    assert (await fail(desk)).hint["fix"] == INSTALL


async def test_a_hint_is_withheld_only_while_it_is_among_the_last_few_commands(desk):
    await desk.teach(INSTALL)
    assert [bool((await fail(desk)).hint) for _ in range(5)] == [True, False, False, False, True]
    for command in ("ls", "git status", "cat app.py"):
        await desk.run(command)
    assert (await fail(desk)).message[0] == f"last time this was fixed by: {INSTALL}"


async def test_a_hint_counts_only_once_a_confirming_client_has_shown_it(app, desk):
    await desk.teach(INSTALL)
    event = CommandFinished(
        session="a", cwd=str(desk.root), at=app.clock(), command="python app.py", exit_code=1, output=NO_YAML
    )
    lost = await desk.learner.finished(event, confirms=True)
    retried = await desk.learner.finished(event, confirms=True)
    assert lost.message == retried.message != []
    app.part(Repeats).shown("another session", lost.hint_id)
    for _ in range(2):
        app.part(Repeats).shown("a", retried.hint_id)
    assert (await desk.learner.finished(event, confirms=True)).hint is None
    await desk.run(INSTALL)
    await desk.run("python app.py")
    assert [(gotcha["hinted"], gotcha["worked"]) for gotcha in desk.gotchas()] == [(1, 1)]


async def test_repeated_fixes_merge_and_keep_their_prerequisites(desk):
    await desk.teach("source .venv/bin/activate", INSTALL)
    first = desk.gotchas()[0]
    await desk.teach("python -m pip install -q pyyaml", session="b")
    (merged,) = desk.gotchas()
    assert (merged["id"], merged["fix"], merged["occurrences"]) == (first["id"], first["fix"], 2)
    assert merged["confidence"] > first["confidence"]
    assert (merged["worked"], merged["track_record"]) == (1, "worked 2 of 2 times")


async def test_a_fix_that_failed_gives_way_to_the_alternative(desk):
    await desk.teach("source .venv/bin/activate")
    await desk.teach(INSTALL)
    await desk.teach(INSTALL)
    assert desk.fixes() == [INSTALL, "source .venv/bin/activate"]
    assert desk.gotchas()[1]["ignored"] == 1
    before = (await fail(desk)).hint["confidence"]
    await desk.run(INSTALL)
    assert (await fail(desk)).message[0] == "another time this was fixed by: source .venv/bin/activate"
    (failed,) = [gotcha for gotcha in desk.gotchas() if gotcha["fix"] == INSTALL]
    assert failed["track_record"] == "worked 2 of 3 times"
    assert failed["confidence"] < before


async def test_a_fix_that_keeps_failing_is_archived(desk):
    await desk.teach(INSTALL)
    for session in "bc":
        await fail(desk, session)
        await desk.run(INSTALL, session=session)
        await fail(desk, session)
        await desk.run("python app.py", session=session)
    assert (await fail(desk, "d")).hint is None
    assert [gotcha["archived"] for gotcha in desk.gotchas(archived=True)] == [True]


async def test_gotchas_fade_with_the_clock_unless_pinned(app, desk):
    await desk.teach(INSTALL)
    (fresh,) = desk.gotchas()
    later(app, 90 * DAY)
    assert 0.3 < desk.gotchas()[0]["confidence"] == desk.gotchas()[0]["confidence"] < fresh["confidence"]
    later(app, 400 * DAY)
    assert desk.gotchas() == []
    await catalog.edit(app, fresh["id"], pinned=True)
    assert desk.gotchas()[0]["confidence"] == fresh["confidence"]
    await catalog.edit(app, fresh["id"], expires_at=app.clock() - 1)
    assert (await fail(desk)).hint is None
    await catalog.edit(app, fresh["id"], archived=False)
    assert desk.fixes() == [INSTALL]


async def test_a_source_edit_is_hinted_only_while_its_patch_applies(desk):
    red = red_test("test_total", "total() == 2")
    await desk.run("pytest", 1, red)
    await desk.run("pytest", writes={"shop.py": "def total():\n    return 2\n"})
    assert (await desk.run("pytest", 1, red, session="b")).hint is None
    desk.write({"shop.py": "# moved down\ndef total():\n    return 1\n"})
    assert "shop.py" in (await desk.run("pytest", 1, red, session="c")).hint["fix"]


async def test_a_portable_fix_becomes_universal_after_two_projects(app, new_desk):
    first, second, third = map(new_desk, "xyz")
    await first.teach(INSTALL)
    assert (await second.teach(INSTALL)).hint is None
    answer = await fail(third)
    assert answer.hint["universal"]
    assert answer.message[0] == f"in your other projects this was fixed by: {INSTALL}"
    configure(app, "[learning]\nuniversal = false")
    assert (await fail(third, "b")).hint is None


@pytest.mark.parametrize(
    "fix", ["pip install -r requirements.txt", "source .venv/bin/activate", "uv sync", "make deps"]
)
async def test_a_fix_that_needs_the_projects_files_is_not_universal(new_desk, fix):
    first, second, third = map(new_desk, "xyz")
    for desk in (first, second):
        await desk.teach(fix)
        assert desk.fixes() == [fix]
    assert (await fail(third)).hint is None


async def test_gotchas_of_an_older_fingerprint_version_are_found_again(app, desk):
    await desk.teach(INSTALL)
    stored = catalog.find(app, desk.gotchas()[0]["id"])
    await app.db.write(gotchas.save, replace(stored, fingerprint="v0:abc"))
    assert gotchas.for_failure(app.db.reader, stored.project, stored.fingerprint) == []
    await app.db.write(upgrade_gotchas, app.clock())
    assert gotchas.for_failure(app.db.reader, stored.project, stored.fingerprint) == [stored]
    assert (await fail(desk)).hint["id"] == stored.id


async def test_clones_share_gotchas_and_gaining_a_remote_keeps_them(app, user, new_desk):
    desk, namesake = new_desk("a/shop"), new_desk("b/shop")
    await desk.teach(INSTALL)
    assert (await fail(namesake)).hint is None
    user.git(desk.root, "remote", "add", "origin", "git@example.test:team/shop.git")
    assert (await fail(desk)).hint["fix"] == INSTALL
    user.git(namesake.root, "remote", "add", "origin", "https://me:pw@example.test/team/shop")
    assert (await fail(namesake, "b")).hint["fix"] == INSTALL


async def test_pending_errors_expire_by_commands_and_by_time(app, desk):
    configure(app, "[learning]\npending_commands = 3\npending_hours = 2")
    await fail(desk)
    for _ in range(2):
        await desk.run("ls")
    assert len(desk.pending()) == 1
    await desk.run("ls")
    assert (desk.pending(), desk.reasons()) == ([], ["never_fixed"])
    await fail(desk)
    later(app, 3 * 3600)
    await desk.learner.settled(desk.project)
    assert (desk.pending(), desk.reasons()) == ([], ["never_fixed"] * 2)


async def test_pending_errors_are_bounded_across_projects(app, new_desk, monkeypatch):
    monkeypatch.setattr(checkouts, "MAX_PENDING", 2)
    desks = [new_desk(name, git=False) for name in "xyz"]
    for desk in desks:
        await desks[0].run("ls")  # Being busy keeps no stale error alive.
        await fail(desk)
    assert [len(desk.pending()) for desk in desks] == [0, 1, 1]
    assert desks[0].reasons() == ["never_fixed"]


async def test_a_closed_checkout_is_freed_without_the_collector(app, desk):
    """Full collections are rare in the daemon, so whatever waits for one piles up."""
    await fail(desk)
    checkout = weakref.ref(app.part(Checkouts).get(str(desk.root)))
    gc.disable()
    try:
        await desk.run("python app.py")
        assert checkout() is None
    finally:
        gc.enable()


async def test_pending_errors_survive_a_clean_restart(app, user, desk):
    desk.write({"shop.py": "def total():\n    return 7\n"})
    await desk.run("pytest", 1, red_test("test_total", "total() == 2"))
    await app.part(Checkouts).save()
    restarted = App(app.places)
    try:
        await restarted.part(Checkouts).restore()
        desk = Desk(restarted, user, desk.root)
        await desk.run("pytest", writes={"shop.py": "def total():\n    return 2\n"})
        assert desk.fixes() == ["shop.py: change `return 7` to `return 2`"]
    finally:
        await restarted.close()


async def test_a_diagnosis_cannot_be_changed(app, desk):
    await desk.teach()
    with pytest.raises(sqlite3.IntegrityError, match="cannot be changed"):
        await app.db.write(lambda db: db.execute("UPDATE diagnoses SET status = 'supported'"))


async def test_the_same_calls_are_not_counted_twice(desk):
    for _ in range(2):
        await desk.run("python app.py", 1, NO_YAML, call_id="codex:1")
        await desk.run(INSTALL)
        await desk.run("python app.py")
    assert [gotcha["occurrences"] for gotcha in desk.gotchas()] == [1]


async def test_feedback_settles_the_hint_and_the_pending_error_once(app, desk):
    await desk.teach(INSTALL)
    gotcha = catalog.find(app, (await fail(desk)).hint["id"])
    for _ in range(2):
        await give_feedback(app, desk.project, gotcha, helped=True)
    assert desk.pending() == []
    assert [(found["occurrences"], found["worked"]) for found in desk.gotchas()] == [(2, 1)]


@pytest.mark.parametrize(
    "setting",
    ['ignore_directories = ["{root}"]', 'ignore_directories = ["sho?"]', 'ignore_commands = ["python app.py"]'],
)
async def test_ignored_places_and_commands(app, desk, setting):
    configure(app, f"[privacy]\n{setting.format(root=desk.root)}")
    await desk.run("cd web && sudo python app.py -v", 1, NO_YAML)
    assert desk.pending() == []
    configure(app, "")
    await fail(desk)
    assert len(desk.pending()) == 1


async def test_pausing_and_extra_redaction(app, desk):
    configure(app, "[privacy]\nredact = ['corp-\\d+']")
    await app.part(Privacy).pause(True)
    await desk.teach(INSTALL)
    await app.part(Privacy).pause(False)
    await desk.teach(f"{INSTALL} -i http://corp-1234.test")
    assert desk.fixes() == [f"{INSTALL} -i http://[redacted].test"]
