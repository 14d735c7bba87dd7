"""Commands to sessions of the real agent CLIs that the user started."""

import json
import threading

import pytest

from tests.support.agent_clis import HARNESSES, HOOKED_ONLY, AgentCli
from tests.support.hooked import receipt, settled
from tests.support.model import Model, Say, Shell, Tool
from tests.support.user import wait_for


class Remote:
    """Commands to the latest session."""

    def __init__(self, user):
        self.user, self.sent = user, []
        self._in_order = threading.Lock()  # A command may take effect, and lead to the next, before its reply comes.

    @property
    def session(self):
        return max(self.user.call("agent.list"), key=lambda session: session["started_at"])

    def send(self, kind, text=""):
        return self._issue("agent.send", session=self.session["id"], kind=kind, text=text)

    def during(self, action, kind, text="", settles=False):
        """A step of the script: the command arrives, and perhaps `settles`, while the model is thinking."""

        def step(request):
            sent = self.send(kind, text)
            if settles:
                settled(self.user, sent)
            return action

        return step

    def decide(self, choice, text=""):
        (decision,) = wait_for(lambda: self.session["decisions"], "a decision", 90)
        self._issue("agent.decide", id=decision["id"], choice=choice, text=text)

    def wait_until(self, state):
        wait_for(lambda: self.session["state"] == state, f"the session to be {state}", 90)

    def outcomes(self):
        with self._in_order:
            receipts, self.sent = [settled(self.user, sent) for sent in self.sent], []
        return [each["effect"] if each["state"] == "accepted" else each["state"] for each in receipts]

    def _issue(self, method, **params):
        with self._in_order:
            self.sent.append(self.user.call(method, **params)["id"])
            return self.sent[-1]


def test_a_steer_reaches_gemini_with_a_result_that_is_an_error(served):
    root, remote = served.project(), Remote(served)
    with Model(remote.during(Tool("read_file", {"file_path": "missing"}), "steer", "MARK_steer")) as model:
        AgentCli("gemini", served, model).install_hooks().run("Read it.", root)
    assert remote.outcomes() == ["live_steer"]
    assert "File not found" in model.requests[1].text and "MARK_steer" in model.requests[1].text


@pytest.mark.parametrize("harness", [*HARNESSES, *HOOKED_ONLY])
def test_a_headless_session_is_steered_redirected_followed_up_and_stopped(served, harness):
    root, remote = served.project(), Remote(served)
    with Model(
        remote.during(Shell("true"), "steer", "GO-LEFT"),
        remote.during(Shell("touch unwanted"), "interrupt", "DO-INSTEAD"),
        remote.during(Say("Done."), "follow-up", "THEN-TIDY"),
        remote.during(Shell("touch unwanted"), "interrupt", settles=harness == "codex"),  # No hook takes it there.
    ) as model:
        agent = AgentCli(harness, served, model).install_hooks()
        remote.sent.append(served.call("agent.send", cwd=root, kind="steer", text="FOR-WHOEVER-STARTS")["id"])
        agent.start("Work.", root).communicate(timeout=180)
        assert "FOR-WHOEVER-STARTS" in model.requests[0].text
        assert "GO-LEFT" in model.requests[1].text
        assert "DO-INSTEAD" in model.requests[2].text
        one_turn = harness in ("opencode", "pi")
        ends = ["failed"] if one_turn else ["next_turn", "failed" if harness == "codex" else "interruption"]
        assert remote.outcomes() == ["next_turn", "live_steer", "replacement", *ends]
        assert bool(model.saw("THEN-TIDY")) != one_turn
        assert len(model.requests) == {"codex": 5, "opencode": 3, "pi": 3}.get(harness, 4)
        assert (root / "unwanted").exists() == (harness == "codex")
        remote.wait_until("stopped")

        model.play(remote.during(Shell("touch too-late"), "abandon", "wrong branch"), Shell("touch too-late"))
        agent.start("Work.", root).communicate(timeout=180)
    assert remote.outcomes() == ["end"]
    assert remote.session["state"] == "abandoned"
    assert not (root / "too-late").exists()


@pytest.mark.parametrize("harness", ["claude-code", "copilot"])
def test_an_agent_is_given_no_more_follow_ups_than_it_obeys(served, harness):
    remote = Remote(served)
    with Model(otherwise=remote.during(Say("Done."), "follow-up", "Again.")) as model:
        AgentCli(harness, served, model).install_hooks().run("Work.", served.project())
    waiting = remote.sent.pop()
    assert remote.outcomes() == ["next_turn"] * (len(model.requests) - 1)
    assert receipt(served, waiting)["state"] == "persisted"


NEEDS_PERMISSION = {
    "claude-code": Shell("touch made"),
    "codex": Tool(
        "exec",
        'await tools.exec_command({cmd: "touch made", sandbox_permissions: "require_escalated", justification: "Go?"})',
    ),
    "opencode": Shell("touch made"),
}
OPTIONS = [{"label": label, "description": label} for label in "AB"]
QUESTION = Tool("question", {"questions": [{"question": "Which?", "header": "Pick", "options": OPTIONS}]})


@pytest.mark.parametrize("harness", NEEDS_PERMISSION)
def test_a_terminal_session_is_woken_asked_interrupted_resumed_and_abandoned(served, harness):
    served.configure("[agents]\ndecision_seconds = 120\n")
    root, remote = served.project(), Remote(served)
    with Model(Say("FirstReply")) as model:
        agent = AgentCli(harness, served, model).install_hooks()
        if harness == "opencode":
            config = served.home / ".config/opencode/opencode.json"
            config.write_text(json.dumps(json.loads(config.read_text()) | {"permission": {"bash": "ask"}}))
        agent.open_terminal("Work.", root)
        wait_for(lambda: model.requests, "the first turn", 90)
        remote.wait_until("idle")

        model.play(NEEDS_PERMISSION[harness], remote.during(Shell("touch unwanted"), "interrupt"))
        remote.send("follow-up", "WAKE-UP")
        remote.decide("allow")
        wait_for(lambda: len(remote.sent) == 3, "the request after the command", 90)
        assert remote.outcomes() == ["next_turn", "decision", "interruption"]
        assert "WAKE-UP" in model.requests[0].text
        assert [path.name for path in root.glob("[a-z]*")] == ["made"]
        remote.wait_until("idle")

        # Only Claude Code needs a hook for it.
        redirected = remote.during(Shell("touch unwanted"), "interrupt", "DO-INSTEAD", settles=harness != "claude-code")
        model.play(redirected, *[QUESTION] * (harness == "opencode"))
        remote.send("resume", "CARRY-ON")
        assert "CARRY-ON" in model.wait_for("DO-INSTEAD").text
        if harness == "opencode":
            remote.decide("other", "NEITHER-ONE")
            model.wait_for("NEITHER-ONE")
        remote.wait_until("idle")
        remote.send("abandon", "enough")
        assert remote.outcomes() == ["next_turn", "replacement", *["decision"] * (harness == "opencode"), "end"]
        assert not (root / "unwanted").exists()


def type_prompt(agent, text):
    agent.tmux("send-keys", "-l", text)
    wait_for(lambda: text in agent.tmux("capture-pane", "-p"), "the prompt to be typed", 90)
    agent.tmux("send-keys", "Enter")


def test_a_terminal_session_of_pi_is_woken_interrupted_redirected_and_abandoned(served):
    root, remote = served.project(), Remote(served)
    with Model() as model:
        agent = AgentCli("pi", served, model).install_hooks()
        agent.open_terminal("Work.", root)
        wait_for(lambda: model.requests, "the first turn", 90)
        remote.wait_until("idle")

        model.play(Shell("touch started; sleep 600"))
        remote.send("follow-up", "WAKE-UP")
        wait_for((root / "started").exists, "the command", 90)
        remote.send("interrupt")
        remote.wait_until("idle")
        assert remote.outcomes() == ["next_turn", "interruption"]
        assert ["WAKE-UP" in request.text for request in model.requests] == [True]

        model.play(remote.during(Shell("touch unwanted"), "interrupt", "DO-INSTEAD", settles=True))
        remote.send("resume", "CARRY-ON")
        assert "CARRY-ON" in model.wait_for("DO-INSTEAD").text
        remote.wait_until("idle")
        remote.send("abandon", "enough")
        assert remote.outcomes() == ["next_turn", "replacement", "end"]
        type_prompt(agent, "TOO-LATE")
        wait_for(lambda: "aborted" in agent.tmux("capture-pane", "-p").partition("TOO-LATE")[2], "the refusal", 90)
    assert not model.saw("TOO-LATE")
    assert not (root / "unwanted").exists()


def test_a_terminal_session_of_copilot_outlives_an_interrupt_and_takes_a_message_with_the_next_prompt(served):
    root, remote = served.project(), Remote(served)
    with Model(remote.during(Shell("touch unwanted"), "interrupt")) as model:
        agent = AgentCli("copilot", served, model).install_hooks()
        agent.open_terminal("Work.", root)
        wait_for(lambda: remote.sent, "the first turn", 90)
        remote.wait_until("idle")
        remote.send("resume", "CARRY-ON")
        assert remote.outcomes() == ["interruption", "failed"]

        remote.send("follow-up", "WITH-THE-NEXT")
        wait_for(lambda: "Stop now" in agent.tmux("capture-pane", "-p"), "the turn to end", 90)
        type_prompt(agent, "SECOND-PROMPT")
        assert "SECOND-PROMPT" in model.wait_for("WITH-THE-NEXT").text
        remote.wait_until("idle")
        remote.send("abandon", "enough")
        assert remote.outcomes() == ["next_turn", "end"]
        type_prompt(agent, "TOO-LATE")
        wait_for(lambda: "for good" in agent.tmux("capture-pane", "-p"), "the refusal", 90)
    assert len(model.requests) == 2
    assert not (root / "unwanted").exists()
