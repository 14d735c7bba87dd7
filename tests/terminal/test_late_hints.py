"""A hint that misses its prompt is still shown, where it disturbs nothing."""

import os
import signal

import pytest

from agentlearnd_client.terminal.insertion import insert_above
from tests.support.terminal import NEWEST, SHELLS, open_shell, write_rc
from tests.support.tmux import Tmux
from tests.support.user import BIN, wait_for

LATE = "agentlearnd: for `sh build.sh`: last time this was fixed by: make key"
TALL_PROMPTS = {
    "bash": "PS1='top\\n'$PS1",
    "zsh": "PS1=$'top\\n'$PS1; RPS1=right",
    "fish": "function fish_prompt; printf 'top\\n[%s]> ' $prompts; end; function fish_right_prompt; echo right; end",
}


@pytest.fixture
def root(served):
    project = served.project(files={"build.sh": "echo error: no key; exit 1"})
    served.teach(project, "sh build.sh", "error: no key", "make key")
    return project


def times_hinted(user, root):
    return user.call("gotchas", cwd=root)[0]["hinted"]


@pytest.mark.parametrize("shell", NEWEST)
def test_it_slides_in_above_an_untouched_prompt_which_goes_on_working(served, root, shell):
    write_rc(served, shell, after=TALL_PROMPTS[shell.rstrip("4")])
    tmux = Tmux(served, shell, cwd=root)
    tmux.run("seq 40")  # The prompt is on the last row.
    served.daemon.send_signal(signal.SIGSTOP)
    tmux.run("sh build.sh")
    served.daemon.send_signal(signal.SIGCONT)
    tmux.shows("applies it")
    rows = [row.removesuffix("right").rstrip() for row in tmux.run("echo onx\x7fe").rstrip().split("\n")]
    assert rows[-9:] == [
        "[2]> sh build.sh",
        "error: no key",
        LATE,
        "worked once · `agentlearnd fix` applies it",
        "top",
        "[3]> echo one",
        "one",
        "top",
        "[4]>",
    ]
    wait_for(lambda: times_hinted(served, root) == 1, "the confirmation")


@pytest.mark.parametrize("relay", [True, False])
@pytest.mark.parametrize("shell", SHELLS)
def test_it_waits_for_a_line_being_typed_and_for_its_program(start, recorder, user, shell, relay):
    os.mkfifo(user.home / "gate")
    recorder.message = "mend it"
    terminal = start(shell, relay=relay)
    recorder.hold()
    for _ in range(2):
        terminal.run("ls nothing")
    terminal.send("cat")
    terminal.expect("cat")
    recorder.release()
    wait_for(lambda: recorder.answered == 2, "the answers")
    terminal.send(" gate\r")
    with (user.home / "gate").open("w") as gate:
        assert recorder.sent("shown") == []
        gate.write("through\n")
    before, _, after = terminal.until_hint("mend it", terminal.prompt()).partition("through")
    assert (before.count("mend it"), after.count("agentlearnd: for `ls nothing`: mend it\n")) == (0, 1)
    assert [each["hint_id"] for each in wait_for(lambda: recorder.sent("shown"))] == [2]


def test_it_is_dropped_once_its_command_has_passed(start, recorder):
    recorder.message = "mend it"
    terminal = start("bash")
    recorder.hold()
    for line in ("ls file", "touch file", "ls file"):
        terminal.run(line)
    recorder.release()
    recorder.report("touch file")
    recorder.message = "the next"
    terminal.run_for_hint("ls other", "the next")
    assert b"mend it" not in terminal.received


@pytest.mark.parametrize("shell", SHELLS)
def test_the_failure_that_brings_the_daemon_back_gets_its_hint(served, root, shell):
    with open_shell(served, shell, cwd=root) as terminal:
        terminal.run("true")
        served.stop_daemon()
        terminal.send("sh build.sh\r")
        terminal.expect("last time this was fixed by: make key")


def test_a_report_that_dies_with_the_daemon_goes_to_the_next_one(served, root):
    with open_shell(served, "bash", cwd=root) as terminal:
        served.daemon.send_signal(signal.SIGSTOP)
        terminal.run("sh build.sh")
        served.stop_daemon(signal.SIGKILL)
        terminal.expect("for `sh build.sh`: last time this was fixed by: make key")


def test_run_says_it_with_the_session_s_next_command(served, root):
    def run(*argv):
        return served.run(BIN / "agentlearnd", "run", *argv, cwd=root, env={"AGENTLEARND_SESSION": "one"}).stderr

    served.daemon.send_signal(signal.SIGSTOP)
    assert run("sh", "build.sh") == ""
    served.daemon.send_signal(signal.SIGCONT)
    assert times_hinted(served, root) == 0
    assert wait_for(lambda: run("true")).startswith(LATE)
    assert run("true") == ""


@pytest.mark.parametrize(
    "drawn", [b"\x1b[H\x1b[2J$ ", b"\x1b[?1049h$ ", b"$ \x1b[3", b"$ \x1b]0;title", "❯".encode()[:2], b"job\r\n" * 30]
)
def test_nothing_is_inserted_where_the_prompt_s_place_is_in_doubt(drawn):
    assert insert_above(b"$ ", ["hint"], 80, 24)
    assert insert_above(drawn, ["hint"], 80, 24) is None
