"""Whatever breaks, the user ends at a working prompt."""

import os
import shutil
import signal
import sys
from pathlib import Path

import pytest

from agentlearnd.services.setup.shell_init import hook_file, init_text, launcher
from agentlearnd_client.terminal.link import Link
from tests.support.recorder import Recorder
from tests.support.terminal import NEWEST, SHELLS, is_running, open_shell
from tests.support.user import wait_for


def works(terminal):
    return "42" in terminal.run("expr 6 '*' 7")


@pytest.fixture
def copy(user):
    """The init lines of a copy of the package and of an interpreter, which a test can damage."""
    shutil.copytree(Path(launcher()).parents[1], user.base / "copy/agentlearnd_client")
    shutil.copytree(hook_file(""), user.base / "copy/hooks")
    (user.base / "python").symlink_to(sys.executable)

    def init_of_copy(shell, relay=True):
        text = init_text(shell, relay).replace(hook_file(""), f"{user.base}/copy/hooks/")
        text = text.replace(str(Path(launcher()).parents[2]), f"{user.base}/copy")
        return {"init": False, "before": text.replace(sys.executable, f"{user.base}/python")}

    return init_of_copy


@pytest.mark.parametrize("relay", [True, False])
@pytest.mark.parametrize("shell", SHELLS)
def test_a_daemon_that_never_answers_holds_up_no_prompt(start, recorder, shell, relay):
    recorder.hold()
    terminal = start(shell, relay=relay)
    for line in ("ls one", "ls two"):
        assert "No such file" in terminal.run(line)
    assert recorder.commands(terminal) == ["ls one", "ls two"]


def test_a_daemon_that_owes_an_answer_is_not_waited_for_again(recorder, user, monkeypatch):
    monkeypatch.setenv("AGENTLEARND_HOME", str(user.data))
    recorder.hold()
    link = Link()
    link.report({"command": "one"}, wants_hint=True)
    assert link.awaiting
    while link.awaiting:
        link.wait([], [], None)
    link.report({"command": "two"}, wants_hint=True)
    assert not link.awaiting
    assert recorder.report("two")


@pytest.mark.parametrize("relay", [True, False])
def test_a_frozen_daemon_blocks_nothing_and_a_killed_one_is_started_again(served, relay):
    with open_shell(served, "bash", relay=relay) as terminal:
        served.daemon.send_signal(signal.SIGSTOP)
        for number in range(8):  # More than a socket holds.
            terminal.run(f"seq 30000; false {number}")
        assert works(terminal)
        served.stop_daemon(signal.SIGKILL)
        terminal.run("ls nothing")
        pid = wait_for(served.status, "a new daemon")["pid"]
        assert terminal.relay_pid() == int(Path(f"/proc/{pid}/stat").read_text().split()[3])
        assert "stopped" in terminal.run("agentlearnd stop")
        wait_for(lambda: not Path(f"/proc/{pid}").exists(), "the daemon to be reaped")
        assert "status=3" in terminal.run("agentlearnd status; echo status=$?")


def test_an_open_terminal_follows_a_daemon_that_is_replaced_as_in_an_upgrade(served):
    root = served.project(files={"build.sh": "echo error: no key; exit 1"})
    with open_shell(served, "bash", cwd=root) as terminal:
        terminal.run("true")
        served.stop_daemon()
        served.start_daemon()
        terminal.run("sh build.sh")
        assert [pending["error"] for pending in wait_for(lambda: served.call("pending", cwd=root))] == ["error: no key"]


def test_the_queue_for_an_absent_daemon_is_bounded_and_keeps_the_latest(user, monkeypatch):
    monkeypatch.setenv("AGENTLEARND_HOME", str(user.data))
    link = Link(permit=str(user.base / "missing"))
    for number in range(100):
        link.report({"command": str(number), "output": "x" * 100_000}, wants_hint=False)
    recorder = Recorder(user)
    link.report({"command": "last"}, wants_hint=False)
    wait_for(lambda: link.wait([], [], 0) and recorder.sent()[-1:] == [{"command": "last", "confirms": True}])
    recorder.close()
    assert [report["command"] for report in recorder.sent()] == ["0", *map(str, range(81, 100)), "last"]


@pytest.mark.parametrize("shell", NEWEST)
def test_after_the_relay_is_killed_there_is_a_working_shell_that_still_reports(start, recorder, user, shell):
    terminal = start(shell)
    relay, inner = terminal.relay_pid(), terminal.shell_pid()
    os.kill(relay, signal.SIGKILL)
    terminal.prompts = 0
    assert "the relay was killed" in terminal.prompt()
    assert works(terminal)
    assert {"icanon", "echo", "opost", "isig"} <= set(terminal.run("stty -a").split())
    assert recorder.report("stty -a")["exit_code"] == 0
    wait_for(lambda: not is_running(inner), "the inner shell to end")
    assert [path.name for path in (user.data / "terminals").iterdir()] == [terminal.value("$AGENTLEARND_SESSION")]


def test_the_relay_outlasts_the_signals_that_a_shell_outlasts(start):
    terminal = start("bash")
    relay = terminal.relay_pid()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGQUIT):
        os.kill(relay, number)
    assert terminal.relay_pid() == relay


@pytest.mark.parametrize("portable", ["0", "1"])
@pytest.mark.parametrize("shell", SHELLS)
def test_a_killed_helper_blocks_nothing(start, shell, portable):
    big = {f"BIG{number}": "x" * 8000 for number in range(80)}  # More than the FIFO holds.
    terminal = start(shell, relay=False, env={"AGENTLEARND_PORTABLE": portable, **big})
    helper = terminal.relay_pid()
    os.kill(helper, signal.SIGKILL)
    wait_for(lambda: not (is_running(helper) if portable == "0" else Path(f"/proc/{helper}").exists()))
    terminal.run("false")
    assert works(terminal)


@pytest.mark.parametrize("shell", SHELLS)
def test_the_helper_ends_with_its_shell(start, user, shell):
    terminal = start(shell, relay=False)
    helper = terminal.relay_pid()
    terminal.send("exit 6\r")
    assert terminal.wait() == 6
    wait_for(lambda: not is_running(helper), "the helper to end")
    assert list((user.data / "terminals").iterdir()) == []


@pytest.mark.parametrize("portable", ["0", "1"])
@pytest.mark.parametrize("shell", SHELLS)
def test_a_hook_never_creates_a_file(start, user, shell, portable):
    terminal = start(shell, env={"AGENTLEARND_PORTABLE": portable})
    folder = Path(terminal.value("$AGENTLEARND_INBOX")).parent
    assert {path.stat().st_mode & 0o777 for path in folder.iterdir()} == {0o600}
    for path in folder.iterdir():
        path.unlink()
    terminal.run("false")
    assert works(terminal)
    assert list(folder.iterdir()) == []


def test_once_its_files_are_removed_a_terminal_starts_no_daemon(served):
    with open_shell(served, "bash") as terminal:
        terminal.run("true")  # A terminal that is still opening starts one.
        served.stop_daemon()
        shutil.rmtree(served.data)
        terminal.run("ls nothing")
        relay = terminal.relay_pid()
        assert Path(f"/proc/{relay}/task/{relay}/children").read_text().split() == [str(terminal.shell_pid())]


@pytest.mark.parametrize("relay", [True, False])
@pytest.mark.parametrize("removed", ["python", "copy", "copy/agentlearnd_client"])
@pytest.mark.parametrize("shell", SHELLS)
def test_removing_the_package_or_the_interpreter_harms_no_shell(start, user, copy, shell, removed, relay):
    running = start(shell, **copy(shell, relay))
    assert running.value("$AGENTLEARND_MODE") == ("relay" if relay else "direct")
    (user.base / removed).rename(user.base / "gone")
    fresh = start(shell, **copy(shell, relay))
    assert fresh.value("$AGENTLEARND_MODE") == ""
    for terminal in (running, fresh):
        terminal.run("false")
        assert works(terminal)
        assert str(user.base).encode() + b"/copy" not in terminal.received
        assert b"python" not in terminal.received


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_a_hint_that_cannot_be_fetched_does_not_end_a_strict_shell(start, user, copy, shell):
    terminal = start(shell, after="set -e", **copy(shell, relay=False))
    (user.base / "python").unlink()
    terminal.run("false && true")
    assert works(terminal)


@pytest.mark.parametrize(
    "damage",
    ["raise ImportError", "def changes(*exports): raise ValueError(exports)", "def changes(*_): return {1j: 1}"],
)
def test_an_error_in_reporting_turns_reporting_off_and_shows_nothing(start, recorder, user, copy, damage):
    with (user.base / "copy/agentlearnd_client/terminal/listings.py").open("a") as module:
        module.write(damage + "\n")
    terminal = start("bash", **copy("bash"), env={"TOKEN": "s3cr3t" * 1000, **{f"V{n}": "x" * 8000 for n in range(15)}})
    for _ in range(8):  # The FIFO must still be drained.
        assert works(terminal)
    assert terminal.value("$AGENTLEARND_MODE") == "relay"
    assert recorder.sent() == []
    assert not any(text in terminal.received for text in (b"Traceback", b"s3cr3t", b"7770"))


@pytest.mark.parametrize("shell", SHELLS)
def test_with_no_place_for_its_files_the_shell_is_a_plain_one(start, shell):
    terminal = start(shell, env={"AGENTLEARND_HOME": "/dev/null/nowhere"})
    assert terminal.value("$AGENTLEARND_MODE") == ""
    assert b"rror" not in terminal.received
