"""Which shells get the relay, which go without it, and which are left alone."""

import pytest

from tests.support.terminal import NEWEST, RC_FILES, SHELLS, VERSIONS, Terminal, family, program, write_rc
from tests.support.user import write_files


@pytest.mark.parametrize("shell", NEWEST)
def test_shells_that_are_not_a_user_s_are_left_alone(user, recorder, shell):
    write_rc(user, shell)
    line = 'echo "mode=$AGENTLEARND_MODE."'
    assert "mode=." in user.run("setsid", program(shell), "-i", input=line + "\n").stdout
    with Terminal(user, [program(shell), "-i", "-c", line]) as terminal:
        terminal.expect(r"mode=\.")
        assert terminal.wait() == 0
    with Terminal(user, [program(shell)], env={"TERM": "dumb"}) as terminal:
        terminal.send(line + "\r")
        terminal.expect(r"mode=\.")
    assert not (user.data / "terminals").exists()


@pytest.mark.parametrize("shell", VERSIONS)
def test_sourcing_the_rc_file_again_changes_nothing(start, recorder, user, shell):
    terminal = start(shell)
    session = terminal.value("$AGENTLEARND_SESSION")
    write_rc(user, shell, prompt=False)
    terminal.run(f" source ~/{RC_FILES[family(shell)]}")
    terminal.run("ls once")
    assert recorder.commands(terminal) == ["ls once"]
    assert terminal.value("$AGENTLEARND_SESSION") == session


@pytest.mark.parametrize("shell", VERSIONS)
def test_hooking_a_running_shell_keeps_its_state_and_starts_no_relay(start, recorder, user, shell):
    terminal = start(shell, init=False)
    terminal.run("export KEPT=1")
    write_rc(user, shell, prompt=False)
    terminal.run(f"source ~/{RC_FILES[family(shell)]}")
    assert terminal.value("$KEPT $AGENTLEARND_MODE") == "1 direct"
    terminal.run("ls nothing")
    assert recorder.report("ls nothing")["exit_code"] == 2


@pytest.mark.parametrize("shell", SHELLS)
def test_the_init_command_can_be_evaluated_in_an_rc_file(start, shell):
    line = "agentlearnd init fish | source" if shell == "fish" else f'eval "$(agentlearnd init {shell})"'
    assert start(shell, init=False, before=line).value("$AGENTLEARND_MODE") == "relay"


@pytest.mark.parametrize("rcfile", ["<(cat ~/once)", "~/once"])
def test_an_rc_file_that_cannot_be_read_twice_gets_no_relay(user, recorder, rcfile):
    write_rc(user, "bash")
    (user.home / "once").write_text("rm ~/once; SET_UP=yes; . ~/.bashrc\n")
    with Terminal(user, ["bash", "-c", f"exec bash --rcfile {rcfile}"]) as terminal:
        terminal.prompt()
        assert terminal.value("$SET_UP $AGENTLEARND_MODE") == "yes direct"


def test_a_zdotdir_that_deletes_itself_gets_no_relay(user, recorder):
    write_rc(user, "zsh")
    write_files(user.home, {"once/.zshrc": "rm -r $ZDOTDIR; unset ZDOTDIR; SET_UP=yes; . ~/.zshrc\n"})
    with Terminal(user, [program("zsh")], env={"ZDOTDIR": str(user.home / "once")}) as terminal:
        terminal.prompt()
        assert terminal.value("$SET_UP $AGENTLEARND_MODE") == "yes direct"


@pytest.mark.parametrize(
    ("env", "mode"),
    [
        ({"TERM_PROGRAM": "vscode"}, "relay "),
        ({"TERMINAL_EMULATOR": "JetBrains-JediTerm"}, "relay "),
        ({"TERMINAL_EMULATOR": "JetBrains-JediTerm", "AGENTLEARND_PORTABLE": "1"}, "direct once"),
        ({"AGENTLEARND_RELAY": "0"}, "direct direct"),
        ({"TERM": "vt220"}, "direct console"),
        ({"XDG_VTNR": "2"}, "direct console"),
        ({"XDG_VTNR": "2", "WAYLAND_DISPLAY": "wayland-1"}, "relay "),
        ({"TERM": "linux", "AGENTLEARND_RELAY": "1"}, "relay "),
    ],
)
def test_the_relay_is_declined_only_where_it_cannot_be_hidden(start, env, mode):
    assert start("bash", env=env).value("$AGENTLEARND_MODE $AGENTLEARND_REASON") == mode


@pytest.mark.parametrize(("args", "mode"), [(["--rcfile", ".bashrc", "-i"], "relay"), (["-s", "a b"], "direct")])
def test_without_proc_only_plain_options_are_repeated(start, args, mode):
    assert start("bash", args=args, env={"AGENTLEARND_PORTABLE": "1"}).value("$AGENTLEARND_MODE") == mode
