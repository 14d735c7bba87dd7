"""Every command, on each real agent CLI that `agent start` drives."""

import os
import signal
from pathlib import Path

import pytest

from tests.support.agent_clis import HARNESSES
from tests.support.model import Edit, Model, Say, Shell, Tool
from tests.support.steering import Gate, Steering, hold
from tests.support.terminal import is_running
from tests.support.user import wait_for, write_files

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
QUESTION_TOOLS = {"claude-code": "AskUserQuestion", "opencode": "question", "codex": "request_user_input"}


@pytest.fixture
def model():
    with Model() as scripted:
        yield scripted


@pytest.fixture
def claude(served, model):
    return Steering("claude-code", served, model)


@pytest.mark.parametrize("harness", HARNESSES)
def test_every_command(harness, served, model):
    agent = Steering(harness, served, model)
    model.play(hold("first"), Say("Steered."), Say("Followed up."))
    agent.start("MARK_task")
    steer_and_follow_up(agent)
    steer_during_the_last_request(agent)
    deny(agent)
    if harness in QUESTION_TOOLS:
        answer_questions(agent)
    interrupt(agent)
    interrupt_at_once(agent)
    kill_and_resume(agent)
    start_fresh(agent)

    assert agent.send("abandon", "no longer needed", "--wait")["effect"] == "end"
    assert agent.processes() == []
    assert agent.session()["state"] == "abandoned"
    assert agent.cli("resume", agent.id).returncode == 1
    wait_for(lambda: not agent.processes("agentlearnd.cli.runner"), "the runner to exit")


def steer_and_follow_up(agent):
    agent.allow("first")
    follow_up = agent.send("follow-up", "MARK_follow_up")
    steer = agent.send("steer", "MARK_steer")
    if agent.harness == "claude-code":  # It reads the message only when the command has ended.
        agent.shows("steer: MARK_steer")
    else:
        agent.settled(steer)
    live = agent.harness != "gemini"
    if live:
        agent.release("first")
    assert agent.settled(steer) == ("accepted", "live_steer" if live else "replacement")
    assert agent.settled(follow_up) == ("accepted", "next_turn")
    agent.reaches("idle")
    assert "MARK_follow_up" not in agent.model.saw("MARK_steer").text
    assert [agent.model.requests[-1].text.count(mark) for mark in ("MARK_task", "MARK_steer", "MARK_follow_up")] == [
        1
    ] * 3
    shown = agent.cli("output", agent.id[:-4], "--follow").stdout
    assert "sh hold.sh first" in shown
    assert shown.endswith("Followed up.\n-- idle\n")


def steer_during_the_last_request(agent):
    gate = Gate(Say("Finished."))
    agent.model.play(hold("quick"), gate)
    agent.send("follow-up", "MARK_second_task")
    agent.allow("quick")
    agent.release("quick")
    assert gate.reached.wait(90)
    steer = agent.send("steer", "MARK_late")
    if agent.harness == "gemini":
        agent.settled(steer)
    gate.open()
    assert agent.settled(steer)[0] == "accepted"
    agent.model.wait_for("MARK_late")
    agent.reaches("idle")
    assert [agent.model.requests[-1].text.count(mark) for mark in ("MARK_second_task", "MARK_late")] == [1, 1]


def interrupt_at_once(agent):
    """The interrupt comes before the agent has got the turn under way."""
    gate = Gate(Say("Too late."))
    agent.model.play(otherwise=gate)
    before = agent.processes("agentlearnd.harnesses.driving.keeper")
    for _ in range(3):
        sent = agent.user.call("agent.send", session=agent.id, kind="follow-up", text="Quick.")
        agent.user.call("agent.receipt", id=sent["id"], seen=2, wait_s=60)
        stop = agent.user.call("agent.send", session=agent.id, kind="interrupt")
        assert agent.settled(stop) == ("accepted", "interruption")
        agent.reaches("idle")
    assert agent.processes("agentlearnd.harnesses.driving.keeper") == before
    gate.open()


def deny(agent):
    agent.model.play(hold("denied"))
    assert agent.send("steer", "MARK_idle_steer", "--wait")["effect"] == "next_turn"
    (decision,) = agent.decisions()
    assert decision["id"] in agent.cli("list").stdout
    agent.json("decide", agent.id, decision["id"], "deny", "MARK_why_not", "--wait")
    assert "answered already" in agent.cli("decide", decision["id"], "allow").stderr
    agent.model.wait_for("MARK_why_not")
    agent.reaches("idle")
    assert not (agent.root / "denied.pid").exists()


def answer_questions(agent):
    options = [{"label": label, "description": "one way"} for label in ("Red", "Green")]
    questions = [{"question": f"Which {part}?", "header": part, "options": options} for part in ("roof", "door")]
    extra = {"claude-code": lambda _: {"multiSelect": False}, "codex": lambda one: {"id": one["header"]}}
    questions = [one | extra.get(agent.harness, lambda _: {})(one) for one in questions]
    agent.model.play(Tool(QUESTION_TOOLS[agent.harness], {"questions": questions}))
    agent.send("follow-up", "Ask me.")
    roof, door = agent.decisions(2)
    assert (roof["kind"], roof["choices"]) == ("question", ["Red", "Green", "other"])
    answers = agent.json("decide", roof["id"], "2", "dark"), agent.json("decide", door["id"], "other", "MARK_own")
    assert [agent.settled(answer) for answer in answers] == [("accepted", "decision")] * 2
    assert "Green: dark" in agent.model.wait_for("MARK_own").text
    agent.reaches("idle")


def interrupt(agent):
    agent.model.play(hold("second"), hold("never"))
    agent.send("follow-up", "Go on.")
    command = agent.allow("second")
    dropped = agent.send("follow-up", "MARK_dropped")
    assert agent.send("interrupt", "MARK_instead", "--wait")["effect"] == "replacement"
    assert agent.settled(dropped) == ("superseded", None)
    wait_for(lambda: not is_running(command), "the interrupted command to end")

    (decision,) = agent.decisions()
    assert agent.send("interrupt", "--wait")["effect"] == "interruption"
    assert agent.reaches("idle")["decisions"] == []
    assert "withdrawn already" in agent.cli("decide", decision["id"], "allow").stderr
    assert agent.model.saw("MARK_instead") and not agent.model.saw("MARK_dropped")
    assert [run["outcome"] for run in agent.json("runs", agent.id)[-2:]] == ["interrupted"] * 2


def kill_and_resume(agent):
    agent.model.play(hold("third", "detach"))
    agent.send("follow-up", "Go on.")
    children = agent.allow("third"), agent.pid("third-child")
    queued = agent.send("follow-up", "MARK_queued")
    os.kill(agent.runner(), signal.SIGKILL)
    wait_for(lambda: agent.session()["state"] == "stopped", "the session to stop")
    assert not any(map(is_running, children))
    assert agent.processes() == []

    agent.model.input_tokens = 5000
    assert agent.send("resume", "MARK_resumed", f"--args={agent.args}", "--wait")["effect"] == "next_turn"
    assert agent.settled(queued) == ("accepted", "next_turn")
    agent.reaches("idle")
    text = agent.model.wait_for("MARK_resumed").text
    assert [text.count(mark) for mark in ("MARK_follow_up", "MARK_queued")] == [1, 1]


def start_fresh(agent):
    known = agent.user.call("add", cwd=agent.root, error="MARK_known_error", fix="run make deps")
    agent.user.call("edit", id=known["id"], pinned=True)
    assert agent.json("limits", "--max-context", "4000")["max_context"] == 4000
    agent.send("follow-up", "MARK_fresh", "--wait")
    text = agent.model.wait_for("MARK_fresh").text
    assert "MARK_task" in text and "MARK_known_error" in text and "MARK_follow_up" not in text
    session = agent.reaches("idle")
    before, fresh = agent.json("runs", session["conversation"])[-2:]
    assert 5000 <= before["context_tokens"] <= 5010
    assert (fresh["fresh"], fresh["position"], fresh["conversation"]) == ("max_context", 1, session["conversation"])
    assert session["conversation"] != before["conversation"] == agent.id


def test_a_runner_rides_out_a_daemon_crash(claude, served, model):
    gate = Gate(hold("later"))
    model.play(gate, Say(f"Found {TOKEN} \x1b[2Jthere."))
    claude.env["PRIVATE_NOTE"] = "MARK_environment"
    claude.start("Work.")
    assert gate.reached.wait(90)
    queued = claude.send("follow-up", "MARK_once")
    served.stop_daemon(signal.SIGKILL)
    gate.open()
    served.start_daemon()
    claude.allow("later")
    assert b"PRIVATE_NOTE=MARK_environment" in Path(f"/proc/{claude.pid('later')}/environ").read_bytes()
    claude.release("later")
    assert claude.settled(queued) == ("accepted", "next_turn")
    assert claude.reaches("idle")["generation"] == 1
    assert model.requests[-1].text.count("MARK_once") == 1
    assert "Found [redacted] there." in claude.cli("output", claude.id).stdout

    assert claude.send("stop")["state"] == "accepted"
    assert claude.processes() == []
    wait_for(lambda: not claude.processes("agentlearnd.cli.runner"), "the runner to remove its lock and exit")
    stored = b"".join(path.read_bytes() for path in served.data.rglob("*") if path.is_file())
    assert b"MARK_once" in stored and TOKEN.encode() not in stored and b"MARK_environment" not in stored


def test_a_steer_that_the_agent_never_read_is_not_called_accepted(claude, model):
    def steer_a_held_command(name):
        model.play(hold(name, "detach"))
        claude.send("follow-up", "Go on.")
        claude.allow(name)
        steer = claude.send("steer", f"MARK_unread {name}")
        claude.shows(f"steer: MARK_unread {name}")
        return steer

    claude.start("Work.")
    steer = steer_a_held_command("first")
    claude.send("interrupt", "--wait")
    assert claude.settled(steer)[0] == "failed"

    steer = steer_a_held_command("second")
    (keeper,) = claude.processes("agentlearnd.harnesses.driving.keeper")
    os.kill(keeper, signal.SIGKILL)
    assert claude.settled(steer)[0] == "uncertain"
    claude.reaches("stopped")
    assert claude.processes() == []
    claude.json("resume", "--project", "MARK_back", "--wait")
    assert "MARK_unread" not in model.wait_for("MARK_back").text


def test_the_other_limits_and_the_idle_stop(claude, served, model):
    served.configure("[control]\nmax_session_runs = 2\n")
    waiting = claude.json("follow-up", "--project", "MARK_second")
    claude.start("Work.")
    assert claude.settled(waiting) == ("accepted", "next_turn")
    claude.send("follow-up", "Third.", "--wait")
    claude.reaches("idle")
    claude.send("stop")
    claude.reaches("stopped")

    claude.json("limits", "--max-session-runs", "0", "--cache-window", "0.001")
    served.configure("[control]\nidle_minutes = 0.05\n")
    done = claude.cli("resume", claude.id, "--follow")
    assert (done.returncode, "past cache_window" in done.stdout, "MARK_second" in done.stdout) == (0, True, False)
    assert "idle" in claude.reaches("stopped")["reason"]
    runs = [(run["position"], run["fresh"]) for run in claude.json("runs")]
    assert runs == [(1, None), (2, None), (1, "max_session_runs"), (1, "cache_window")]


def test_an_agent_that_cannot_start_says_why(claude):
    done = claude.cli("start", "--harness", "claude-code", "--args=--no-such-flag", "Work.")
    assert (done.returncode, done.stdout) == (1, "")
    assert "exited with code 1" in done.stderr and "--no-such-flag" in done.stderr
    claude.env["PATH"] = str(claude.root)
    assert "`claude` is not on your PATH" in claude.cli("start", "--harness", "claude-code", "Work.").stderr
    assert "nothing was sent" in claude.cli("start", "--harness", "claude-code", f"Use {TOKEN}").stderr
    assert claude.json("list") == []


def test_with_hooks_installed_a_loop_is_ended_through_the_runner(claude, served, model):
    claude.agent.install_hooks()
    (claude.root / "test.sh").write_text("echo 'error: still broken' >&2; exit 3\n")
    claude.args = "--allowedTools=Bash"
    # The nudge travels beside the turn, so there is no saying how many more calls come before it.
    model.play(otherwise=lambda request: Say("Stuck.") if "you have repeated" in request.text else Shell("sh test.sh"))
    claude.start("Run the test.")
    assert "Stuck." in claude.cli("output", claude.id, "--follow").stdout
    assert model.requests[-1].text.count("you have repeated") == 1
    assert [session["driver"] for session in claude.json("list")] == ["runner"]
    _, nudge = claude.json("receipts")
    assert (nudge["origin"], nudge["state"], nudge["effect"]) == ("daemon", "accepted", "live_steer")

    # A daemon that starts below the agent is no child of the session.
    model.play(Shell(f"agentlearnd stop && agentlearnd gotchas && touch {claude.root}/restarted"))
    claude.send("follow-up", "Restart the daemon.")
    wait_for((claude.root / "restarted").exists, "the restart", 90)
    daemon = served.call("status")["pid"]
    claude.send("stop")
    assert is_running(daemon)


def test_gemini_learns_is_hinted_and_is_nudged_although_its_tools_fire_no_hooks(served, model):
    agent = Steering("gemini", served, model)
    agent.agent.install_hooks()
    agent.args = "--yolo"
    check = "grep -q mode=ok app.conf || { echo 'error: unsupported mode in app.conf' >&2; exit 3; }\n"
    build = "echo 'error: the output directory out is missing' >&2; exit 2\n"
    write_files(agent.root, {"app.conf": "mode=broken\n", "test.sh": check, "build.sh": build})
    served.teach(agent.root, "sh build.sh", "error: the output directory out is missing", "mkdir out")
    test, gate = Shell("sh test.sh"), Gate(Say("Never told."))
    model.play(test, Edit(agent.root / "app.conf", "mode=broken", "mode=ok"), test, *[Shell("sh build.sh")] * 3, gate)
    agent.start("Go.")
    model.wait_for("you have repeated `sh build.sh` 3 times")
    gate.open()

    before, hinted = model.requests[3:5]
    assert "mkdir out" not in before.text and "mkdir out" in hinted.text
    assert hinted.body["contents"][1:-2] == before.body["contents"][1:]  # The calls and their results are intact.
    assert any("app.conf" in gotcha["fix"] for gotcha in served.call("gotchas", cwd=agent.root))
    served.cli("learn", "--mine", cwd=agent.root, check=True)
    gotchas = served.call("gotchas", cwd=agent.root)
    assert [gotcha["occurrences"] for gotcha in gotchas if "app.conf" in gotcha["fix"]] == [1]
