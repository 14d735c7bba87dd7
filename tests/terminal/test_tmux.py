"""What a user sees, in a real terminal emulator."""

import pytest

from tests.support.terminal import NEWEST, SHELLS, write_rc
from tests.support.tmux import Tmux
from tests.support.user import need, wait_for

CURSES = """import curses
def main(screen):
    while True:
        screen.clear()
        screen.addstr(0, 0, "size %dx%d" % screen.getmaxyx())
        if screen.getch() == curses.KEY_UP:
            return
curses.wrapper(main)
"""


@pytest.fixture
def pane(user, recorder):
    def open_pane(shell, **rc):
        write_rc(user, shell, **rc)
        return Tmux(user, shell)

    return open_pane


@pytest.mark.parametrize("shell", NEWEST)
def test_tmux_knows_the_pane_s_directory_and_command(pane, shell):
    tmux = pane(shell)
    tmux.run("cd /usr/share")
    wait_for(lambda: tmux.variable("pane_current_path") == "/usr/share", "the directory")
    assert tmux.variable("pane_current_command") == shell.rstrip("4")
    tmux.type("cd /usr/lib && sleep 100")
    wait_for(lambda: tmux.variable("pane_current_command") == "sleep", "the command")
    assert tmux.variable("pane_current_path") == "/usr/lib"
    tmux("send-keys", "C-c")
    tmux.prompt()
    wait_for(lambda: tmux.variable("pane_current_command") == shell.rstrip("4"), "the shell")


@pytest.mark.parametrize("shell", NEWEST)
def test_vim_less_and_curses_work_and_resize(pane, recorder, user, shell):
    (user.home / "size.py").write_text(CURSES)
    tmux = pane(shell)
    tmux.type(f"{need('vim')} -u NONE -N note")
    tmux.shows("~\n")
    tmux.type("ihello\x1b:w")
    tmux.shows("written")
    tmux("send-keys", "C-z")
    tmux.prompt()
    tmux.type("fg")
    tmux.shows("hello\n~")
    tmux.run(":q")
    tmux.type(f"seq 1000 | {need('less')}")
    tmux.shows("29\n:")
    tmux("send-keys", "G")
    tmux.shows("1000\n(END)")
    tmux("send-keys", "q")
    tmux.prompt()
    tmux.type("python size.py")
    tmux.shows("size 30x100")
    tmux("resize-window", "-x", "90", "-y", "20")
    tmux.shows("size 20x90")
    tmux("send-keys", "Up")
    assert "size 20x90" not in tmux.prompt()
    assert (user.home / "note").read_text() == "hello\n"
    recorder.report("python size.py")
    assert not any(text in report["output"] for report in recorder.sent() for text in ("hello", "999", "size 2"))


@pytest.mark.parametrize("relay", [True, False])
@pytest.mark.parametrize("shell", NEWEST)
def test_a_hint_has_a_line_of_its_own_just_above_the_prompt(pane, recorder, shell, relay):
    recorder.message = "mend it"
    tmux = pane(shell, relay=relay)

    def ends_with(line, output):
        """On a busy machine, some answers miss the prompt's wait."""
        rows = [row.rstrip(" %#⏎") for row in tmux.run(line).rstrip().split("\n")]
        return rows[-3:-1] == [output, "agentlearnd: mend it"] and rows[-4].endswith(line)

    wait_for(lambda: ends_with("sh -c 'echo whole; exit 1'", "whole"))
    wait_for(lambda: ends_with("sh -c 'printf half; exit 1'", "half"))


@pytest.mark.parametrize("shell", NEWEST)
def test_without_the_relay_a_failure_s_text_comes_from_the_pane(pane, recorder, shell):
    tmux = pane(shell, relay=False, after="export HISTCONTROL=ignoreboth")
    for line in ("echo earlier", "ls nothing", "ls nothing", " ls nothing", "echo last"):
        tmux.run(line)
    recorder.report("echo last")
    failures = [report["output"] for report in recorder.sent() if report["exit_code"]]
    assert [text.split("\n")[0] for text in failures] == ["ls: cannot access 'nothing': No such file or directory"] * 2


def test_without_the_relay_a_repl_s_pane_is_not_read(pane, recorder):
    tmux = pane("bash", relay=False)
    tmux.type("python")
    tmux.shows(">>>")
    tmux.run("exit('swordfish')")
    assert recorder.report("python")["output"] == ""


@pytest.mark.parametrize("shell", SHELLS)
def test_a_tmux_started_inside_the_relay_gets_relays_of_its_own(start, recorder, user, shell):
    terminal = start(shell)
    outer = terminal.value("$AGENTLEARND_SESSION")
    terminal.run(f"{need('tmux')} -S {user.base}/inner new-session -d {shell} ';' send-keys 'ls nothing' Enter")
    report = recorder.report("ls nothing")
    assert report["session"] != outer
    assert "No such file" in report["output"]
