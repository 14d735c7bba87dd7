"""The dashboard at 80x24, driven by Textual's pilot, against the daemon's methods on a real socket."""

import asyncio
import time
from contextlib import asynccontextmanager

import pytest
from textual.events import Key

from agentlearnd.config.places import Places
from agentlearnd.core.fixes.steps import Hunk, PatchStep, RunStep
from agentlearnd.core.steering.sessions import Capabilities
from agentlearnd.server.clients import Clients
from agentlearnd.server.rpc import Dispatcher, method_modules
from agentlearnd.services.app import App
from agentlearnd.services.steering.service import Control
from agentlearnd.ui import dashboard, look
from agentlearnd.ui.link import ask
from agentlearnd.ui.pane import Place
from agentlearnd.ui.panes import gotchas as gotchas_pane
from agentlearnd.workspace.identity import identify
from tests.support.seeding import gotcha_for, seed
from tests.support.terminal import Terminal
from tests.support.transcripts import ClaudeSession
from tests.support.user import BIN

pytestmark = pytest.mark.integration

MARKUP = "[bold]x[/] [/nope] :smile:"


@pytest.fixture
async def daemon(user, monkeypatch):
    """In this process, so that a test can play an agent's part."""
    user.data.mkdir()
    user.configure("[analyst]\ncommand = []\n")
    for name in ("HOME", "AGENTLEARND_HOME", "PATH"):
        monkeypatch.setenv(name, user.env[name])
    monkeypatch.setattr(dashboard, "REFRESH_S", 0.2)
    app = App(Places(user.data, user.data, user.data))
    clients = Clients(Dispatcher(app, method_modules()), str(user.socket))
    server = await asyncio.start_unix_server(clients.accept, user.socket)
    yield app
    server.close()
    await clients.close()
    await app.close()


@pytest.fixture
def root(user):
    return user.project("shop")


class Screen:
    def __init__(self, pilot):
        self.app, self.press = pilot.app, pilot.press

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.strips)

    async def until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline, self.text
            await asyncio.sleep(0.02)

    async def shows(self, *texts, without="\0"):
        await self.until(lambda: all(text in self.text for text in texts) and without not in self.text)


@asynccontextmanager
async def opened(root):
    project = identify(str(root))
    app = dashboard.Dashboard(Place(project.id, project.name, project.root))
    async with app.run_test(size=(80, 24), notifications=True) as pilot:
        yield Screen(pilot)


async def test_empty_screens_say_what_to_do_and_fill_by_themselves(daemon, user, root):
    async with opened(root) as screen:
        for key, *advice in (
            ("1", "Nothing learned here yet", "agentlearnd shell"),
            ("3", "No agent sessions", "agentlearnd learn --mine"),
            ("4", "No agent has run", "agentlearnd agent start"),
            ("5", "No failures seen", "agentlearnd shell"),
            ("6", "No projects yet", "agentlearnd setup"),
            ("2", "Nothing is failing", "agentlearnd why"),
        ):
            await screen.press(key)
            await screen.shows(*advice)
        run = {"cwd": str(root), "session": "a", "command": "make"}
        await ask("report", **run, exit_code=2, output=f"error: no {MARKUP}")
        await screen.shows("pending", f"error: no {MARKUP}", "1 pending")
        await ask("report", **run, exit_code=0)
        await screen.shows("flaky", "0 pending")
        await screen.press("5")
        await screen.shows("fixes learned", "none measured")
        user.socket.unlink()
        await screen.shows("the daemon is not running")


async def test_gotchas_are_searched_pinned_edited_and_forgotten(daemon, root):
    patch = PatchStep(path="a.ini", hunks=(Hunk(before="port = 1\n", after=f"port = {MARKUP}\n"),))
    first = gotcha_for(root, "error: port is taken", patch, occurrences=5)
    second = gotcha_for(root, f"error: zebra {MARKUP}", RunStep(command="make gen"))
    seed(daemon.db.path, root, first, second)
    async with opened(root) as screen:
        await screen.shows("worked 5 of 5 times", "-port = 1", f"+port = {MARKUP}")
        colours = {part.text.strip(): part.style for strip in screen.strips for part in strip}
        assert colours["-port = 1"].color.name == look.RED
        for key in "/zebra":  # All at once, as a quick typist's or a slow connection's keys arrive.
            screen.app.post_message(Key("slash" if key == "/" else key, key))
        await screen.shows(f"zebra {MARKUP}", without="port is taken")
        await screen.press("enter", "p")
        await screen.shows("★")
        await screen.press("e")
        await screen.shows("Edit the fix")
        await screen.press("q", "1", "enter")
        await screen.shows("make genq1", without="Edit the fix")
        assert (await ask("gotcha", id=second.id))["steps"][0]["command"] == "make genq1"
        await screen.press("f")
        await screen.shows("Forget this gotcha")
        await screen.press("down", "enter")
        await screen.shows("No gotcha matches")
        await screen.press("escape")
        await screen.shows("port is taken")
    assert [gotcha["id"] for gotcha in await ask("gotchas", cwd=str(root))] == [first.id]


async def test_a_long_list_is_walked_to_its_end_a_window_at_a_time(daemon, user, root, monkeypatch):
    monkeypatch.setattr(gotchas_pane, "WINDOW", 24)
    other = user.project("other")
    many = [gotcha_for(other, f"error: no part p{n}x", RunStep(command="make"), occurrences=99 - n) for n in range(40)]
    seed(daemon.db.path, other, *many)
    async with opened(root) as screen:
        await screen.press("6")
        await screen.shows("other", "40")
        await screen.press("enter")
        await screen.shows("agentlearnd  other", "p0x")
        for key, last in (("ctrl+end", many[-1]), ("ctrl+home", many[0])):
            for _ in range(40):
                await screen.press(key)
                assert len(screen.app.pane.rows) <= 24
                if screen.app.pane.selected["id"] == last.id:
                    break
            await screen.shows(last.id)


async def test_a_session_is_plotted_analysed_and_its_limits_applied(daemon, user, root):
    session = ClaudeSession(root).shell("cat package-lock.json", 0, "x" * 90_000, context=40_000)
    for turn in range(4):
        session.shell("npm test", 1, "Error: Cannot find module 'jest'", context=160_000 + turn * 10_000)
    session.write(user.base / "transcripts")
    user.configure(f"[analyst]\ncommand = ['sh', '{user.base}/model.sh']\n")
    reply = f'{{"hints": ["Read less {MARKUP}"], "limits": {{"max_context": 90000}}}}'
    (user.base / "model.sh").write_text(f"cat >/dev/null; echo '{reply}'")
    await asyncio.to_thread(user.cli, "learn", "--mine", user.base / "transcripts", check=True)
    async with opened(root) as screen:
        await screen.press("3")
        await screen.shows(
            "1 stuck", "Tokens  up to", "Growth  up to 120k", "Context  up to 190k", "█", "4×", "90k chars"
        )
        await screen.press("a")
        await screen.shows(f"Read less {MARKUP}", "max_context = 90000")
        await screen.press("l")
        await screen.shows("Now set")
    assert (await ask("agent.limits", cwd=str(root)))["max_context"] == 90000


async def test_an_agent_is_steered_and_answered(daemon, root):
    control = daemon.part(Control)
    session = await control.see("s1", "claude-code", str(root), "running", Capabilities())
    await control.ask(session.id, session.generation, "permission", f"run {MARKUP}")
    async with opened(root) as screen:
        await screen.press("4")
        await screen.shows("1 decision", f"run {MARKUP}")
        await screen.press("s")
        await screen.shows("Steer s1")
        await screen.press("g", "o", "enter")
        await screen.shows("persisted  steer  go")
        await screen.press("d")
        await screen.shows("esc to cancel", "deny")
        await screen.press("down", "enter")
        await screen.shows("decide", without="1 decision")
    receipts = await ask("agent.receipts", session="s1")
    assert [(sent["kind"], sent["text"], sent["choice"]) for sent in receipts] == [
        ("steer", "go", None),
        ("decide", "", "deny"),
    ]


async def test_each_other_key_sends_its_kind_of_message(daemon, root):
    await daemon.part(Control).see("s1", "claude-code", str(root), "idle", Capabilities())
    sent = [("r", "resume", "a"), ("f", "follow-up", "b"), ("i", "interrupt", "c"), ("x", "abandon", "d")]
    async with opened(root) as screen:
        await screen.press("4")
        await screen.shows("Nothing sent yet")
        for key, kind, text in sent:
            await screen.press(key)
            await screen.shows(f"{kind.capitalize()} s1")
            await screen.press(text, "enter")
            await screen.shows(f"{kind}: ")
        await screen.shows("superseded by abandon")
    receipts = await ask("agent.receipts", session="s1")
    assert [(receipt["kind"], receipt["text"]) for receipt in receipts] == [(kind, text) for _, kind, text in sent]


async def test_archived_gotchas_are_shown_on_request(daemon, root):
    step = RunStep(command="make gen")
    old = gotcha_for(root, "error: no zebra", step, archived=True)
    seed(daemon.db.path, root, gotcha_for(root, "error: port is taken", step), old)
    async with opened(root) as screen:
        await screen.shows("port is taken", without="no zebra")
        await screen.press("a")
        await screen.shows("no zebra")
        await screen.press("a")
        await screen.shows("port is taken", without="no zebra")


def test_the_command_opens_and_quits_on_a_real_terminal(user, root):
    assert "needs a terminal" in user.cli("ui", cwd=root).stderr
    with Terminal(user, [BIN / "agentlearnd", "ui"], cwd=root, size=(24, 80)) as terminal:
        terminal.expect("Nothing learned here yet")
        terminal.send("q")
        assert terminal.wait() == 0


def test_a_plot_keeps_its_peaks():
    assert look.plot([0, 1, 0, 0, 16, 0, 8, 0], 4, 2, "").plain.split("\n") == ["  █ ", "▁ ██"]
