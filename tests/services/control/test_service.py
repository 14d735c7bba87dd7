import asyncio
import sqlite3

import pytest

from agentlearnd.core.errors import UserError
from agentlearnd.core.steering.sessions import Capabilities
from agentlearnd.services.steering import delivery, lifecycle, views
from agentlearnd.services.steering.service import Control
from agentlearnd.store import agent_commands, agent_sessions

ANY = ("next_turn", "live_steer", "replacement", "decision", "interruption", "end")
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


@pytest.fixture
def control(app):
    return app.part(Control)


@pytest.fixture
def see(control, tmp_path):
    def hook(state, name="s1", **capabilities):
        return control.see(name, "claude-code", str(tmp_path), state, Capabilities(**capabilities))

    return hook


def now(control, command):
    return delivery.receipt(control.app.db.reader, command.id)


@pytest.mark.parametrize(
    ("kind", "text", "state", "live_steer", "effect"),
    [
        ("follow-up", "x", "running", True, None),
        ("follow-up", "x", "idle", True, "next_turn"),
        ("steer", "x", "running", True, "live_steer"),
        ("steer", "x", "running", False, "replacement"),
        ("steer", "x", "idle", True, "next_turn"),
        ("steer", "x", "stopped", True, None),
        ("interrupt", "", "running", True, "interruption"),
        ("interrupt", "x", "running", True, "replacement"),
        ("interrupt", "x", "idle", True, "next_turn"),
        ("resume", "", "idle", True, "next_turn"),
        ("abandon", "x", "running", True, "end"),
    ],
)
async def test_effect_follows_the_state(control, see, kind, text, state, live_steer, effect):
    session = await see(state, live_steer=live_steer)
    await control.send(kind, session, text)
    taken = await control.take(session, ANY)
    assert (taken and taken.effect) == effect


async def test_every_change_is_logged_and_the_log_cannot_be_altered(app, control, see):
    session = await see("running")
    sent = await control.send("steer", session, "go left")
    await control.take(session, ANY)
    await control.settle(sent.id, session.generation, "failed", f"refused {TOKEN}")
    await control.settle(sent.id, session.generation, "accepted")
    events = agent_commands.events(app.db.reader, sent.id)
    assert [event["state"] for event in events] == ["persisted", "claimed", "delivering", "failed"]
    assert (events[-1]["effect"], events[-1]["error"]) == ("live_steer", "refused [redacted]")
    for statement in ("UPDATE agent_events SET state = 'accepted'", "DELETE FROM agent_events"):
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            await app.db.write(sqlite3.Connection.execute, statement)


async def test_a_receipt_that_has_moved_on_is_shown_in_the_state_of_its_last_event(app, control, see):
    session = await see("running")
    sent = await control.send("steer", session, "go left")
    await control.take(session, ANY)
    await control.settle(sent.id, session.generation, "failed", "refused")
    assert views.receipt_view(app.db.reader, sent) == views.receipt_view(app.db.reader, now(control, sent))


async def test_an_unchanged_session_with_nothing_queued_costs_no_write(app, control, see, monkeypatch):
    session = await see("running")
    await control.send("follow-up", session, "later")
    monkeypatch.delattr(type(app.db), "write")
    assert await see("running") == await see(None) == session
    assert await control.take(session, ANY) is None


async def test_parallel_hooks_never_take_the_same_command(control, see):
    session = await see("running")
    await control.send("steer", session, "once")
    taken = await asyncio.gather(*(control.take(session, ANY) for _ in range(5)))
    assert [command.text for command in taken if command] == ["once"]


async def test_a_project_command_goes_to_one_session_that_can_take_it(app, control, see, tmp_path):
    unable = await see("running", "unable", unsupported={"steer": "cannot"})
    first, second = await see("running", "first"), await see("running", "second")
    sent = await control.send("steer", await app.project(str(tmp_path)), "whoever")
    taken = [await control.take(session, ANY) for session in (unable, first, second)]
    assert [command and command.id for command in taken] == [None, sent.id, None]
    assert now(control, sent).session == "first"


async def test_what_a_session_cannot_do_fails_with_the_reason(control, see):
    session = await see("running", unsupported={"interrupt": "Codex hooks cannot end a turn"}, max_chars=5)
    kept = await control.send("steer", session, "short")
    refused = await control.send("interrupt", session)
    assert (refused.state, refused.error) == ("failed", "Codex hooks cannot end a turn")
    assert "at most 5" in (await control.send("steer", session, "too long")).error
    assert now(control, kept).state == "persisted"


async def test_only_a_users_interrupt_discards_input(control, see):
    session = await see("running")
    queued = await control.send("follow-up", session, "later")
    await control.send("interrupt", session, "you loop", origin="daemon")
    assert now(control, queued).state == "persisted"
    await control.send("interrupt", session)
    assert now(control, queued).state == "superseded"


async def test_a_projects_interrupt_discards_only_earlier_input(app, control, see, tmp_path):
    session = await see("running")
    earlier = await control.send("follow-up", session, "earlier")
    await control.send("interrupt", await app.project(str(tmp_path)))
    later = await control.send("follow-up", session, "later")
    assert now(control, earlier).state == "persisted"
    assert (await control.take(session, ANY)).effect == "interruption"
    assert [now(control, sent).state for sent in (earlier, later)] == ["superseded", "persisted"]


async def test_a_nudge_does_not_outlive_its_turn(control, see):
    nudge = await control.send("steer", await see("running"), "you loop", origin="daemon")
    assert await control.take(await see("idle"), ANY) is None
    assert now(control, nudge).state == "superseded"


async def test_a_secret_is_refused_unless_the_sender_agrees_to_lose_it(control, see):
    session = await see("running")
    for text in (f"log in with {TOKEN}", f"log in with {TOKEN[:9]}\x1b[1m{TOKEN[9:]}"):
        with pytest.raises(UserError, match=r"nothing was sent.*log in with \[redacted\]"):
            await control.send("steer", session, text)
    assert await control.take(session, ANY) is None
    assert (await control.send("steer", session, f"log in with {TOKEN}", redact=True)).text == "log in with [redacted]"


async def test_a_decision_is_answered_once(control, see):
    session = await see("running")
    asked = await control.ask(session.id, session.generation, "permission", "rm -rf data\recho hello")
    assert asked.prompt == "rm -rf data\\recho hello"
    with pytest.raises(UserError, match="takes one of: allow, deny"):
        await control.decide(asked.id, "maybe")
    results = await asyncio.gather(*(control.decide(asked.id, word) for word in ("DENY", "1")), return_exceptions=True)
    assert results[0].choice == "deny"
    assert "answered already" in str(results[1])
    assert await control.take(session, ("decision",), decision="d-other") is None
    await control.withdraw(session.id, session.generation, asked.id)
    assert now(control, results[0]).state == "failed"


async def test_an_answer_that_the_session_cannot_take_leaves_the_decision_open(control, see):
    session = await see("running", max_chars=5)
    asked = await control.ask(session.id, session.generation, "permission", "rm -rf data")
    with pytest.raises(UserError, match="at most 5"):
        await control.decide(asked.id, "deny", "far too long")
    assert (await control.decide(asked.id, "deny", "no")).state == "persisted"


async def test_an_abandoned_session_stays_abandoned(control, see):
    session = await see("stopped")
    queued = await control.send("follow-up", session, "later")
    assert (await control.send("abandon", session, "wrong branch")).state == "accepted"
    assert now(control, queued).state == "superseded"
    session = await see("running")
    assert (session.state, session.reason) == ("abandoned", "wrong branch")
    assert (await control.send("resume", session)).state == "failed"


async def test_a_session_that_ends_before_an_abandon_is_confirmed_is_abandoned(control, see):
    session = await see("running")
    steer = await control.send("steer", session, "x")
    await control.take(session, ANY)
    abandon = await control.send("abandon", session, "wrong branch")
    await control.take(session, ANY)
    assert (await see("stopped")).state == "abandoned"
    assert [now(control, sent).state for sent in (steer, abandon)] == ["uncertain", "accepted"]


async def test_a_restart_makes_a_hooks_delivery_uncertain(app, control, see):
    session = await see("running")
    sent = await control.send("steer", session, "x")
    await control.take(session, ANY)
    await control.write(lifecycle.daemon_restarted, app.clock())
    assert now(control, sent).state == "uncertain"
    assert await control.take(session, ANY) is None


async def test_sessions_are_found_by_prefix_and_their_number_is_bounded(app, control, see, monkeypatch):
    monkeypatch.setattr(agent_sessions, "MAX_SESSIONS", 2)
    for name in ("old", "abc", "abd"):
        await control.send("steer", await see("idle", name), "x")
    assert (await control.find("abc")).id == "abc"
    with pytest.raises(UserError, match="starts several"):
        await control.find("ab")
    with pytest.raises(UserError, match="no session"):
        await control.find("old")
    assert app.db.reader.execute("SELECT count(*) FROM agent_events").fetchone()[0] == 2
