"""`agentlearnd shell` and `agentlearnd init`."""

import os
import signal
from pathlib import Path

import pytest

from agentlearnd.services.setup import shell_init
from tests.support.terminal import NEWEST, RC_FILES, SHELLS, Terminal, family, open_shell, program, write_rc
from tests.support.user import BIN

SHELL = [BIN / "agentlearnd", "shell"]
TIOCSTI = Path("/proc/sys/dev/tty/legacy_tiocsti")


@pytest.mark.parametrize("installed", [False, True])
@pytest.mark.parametrize("shell", [*NEWEST, "bash44"])
def test_it_opens_the_user_s_own_shell_with_learning_on(user, recorder, shell, installed):
    own_lines = "export PATH=/usr/bin:/bin; echo rc >> ~/log; export PROMPT_COMMAND=true"
    write_rc(user, shell, init=installed, after=own_lines)
    rc = user.home / RC_FILES[family(shell)]
    before = rc.read_bytes()
    with Terminal(user, SHELL, env={"SHELL": program(shell)}) as terminal:
        assert terminal.prompt().startswith(f"agentlearnd: learning is on in this {family(shell)}; `exit` leaves it\n")
        assert terminal.value("$AGENTLEARND_MODE$ZDOTDIR$AGENTLEARND_INIT") == "relay"
        assert "agentlearnd 0." in terminal.run("agentlearnd --version")
        terminal.run("ls nothing")
        assert recorder.commands(terminal) == ["agentlearnd --version", "ls nothing"]
        assert "No such file" in recorder.report("ls nothing")["output"]
        terminal.send("exit 5\r")
        assert terminal.wait() == 5
    assert (rc.read_bytes(), (user.home / "log").read_text()) == (before, "rc\n")


def test_it_honours_zdotdir(user, recorder):
    write_rc(user, "zsh", init=False)
    (user.home / "dot").mkdir()
    (user.home / ".zshrc").rename(user.home / "dot/.zshrc")
    (user.home / "dot/.zshenv").write_text("FROM_ENV=yes\n")
    with Terminal(user, [*SHELL, "zsh"], env={"ZDOTDIR": str(user.home / "dot")}) as terminal:
        terminal.prompt()
        assert terminal.value("$FROM_ENV $ZDOTDIR $AGENTLEARND_MODE") == f"yes {user.home}/dot relay"


@pytest.mark.parametrize("shell", SHELLS)
def test_it_can_do_without_the_relay(user, recorder, shell):
    write_rc(user, shell)
    with Terminal(user, [*SHELL, "--no-relay", shell]) as terminal:
        terminal.prompt()
        assert terminal.value("$AGENTLEARND_MODE") == "direct"


def test_a_killed_relay_returns_to_the_shell_that_it_was_opened_from(user, recorder):
    with open_shell(user, "bash", init=False) as terminal:
        terminal.prompts = 0
        terminal.run("agentlearnd shell bash")
        os.kill(terminal.relay_pid(), signal.SIGKILL)
        terminal.expect("agentlearnd: the relay was killed\r\n")
        terminal.prompts = 1
        terminal.prompt()
        assert {"icanon", "echo", "opost"} <= set(terminal.run("stty -a").split())


def test_a_shell_that_cannot_be_started_is_not_taken_for_one_that_exited(user, recorder):
    broken = user.base / "bash"
    broken.write_text("#!/no/such/interpreter\n")
    broken.chmod(0o755)
    with open_shell(user, "bash", init=False) as terminal:
        assert "agentlearnd: the relay" in terminal.run(f"agentlearnd shell {broken}")
        assert {"icanon", "echo", "opost"} <= set(terminal.run("stty -a").split())


@pytest.mark.skipif(os.getuid() and TIOCSTI.exists() and TIOCSTI.read_text() == "0\n", reason="TIOCSTI is forbidden")
def test_keys_typed_after_exit_reach_the_shell_that_it_was_opened_from(user, recorder):
    with open_shell(user, "bash", init=False) as terminal:
        terminal.prompts = 0
        terminal.run("agentlearnd shell bash")
        terminal.send("exit\recho back$((1+1))$AGENTLEARND_MODE.\r")
        terminal.expect(r"back2\.")


def test_it_says_when_learning_is_off(user):
    write_rc(user, "bash", init=False)
    with Terminal(user, [*SHELL, "bash"], env={"AGENTLEARND_DISABLE": "1"}) as terminal:
        assert "learning is off, because AGENTLEARND_DISABLE is set" in terminal.prompt()


def test_it_refuses_what_it_cannot_open(user):
    done = user.cli("shell")
    assert (done.returncode, "needs a terminal" in done.stderr) == (1, True)
    with Terminal(user, [*SHELL, "tcsh"]) as terminal:
        terminal.expect("tcsh is not an installed bash, zsh or fish")
        assert terminal.wait() == 1
    assert user.cli("init", "tcsh").returncode == 2


@pytest.mark.parametrize("shell", SHELLS)
def test_init_quotes_an_awkward_path(user, start, monkeypatch, shell):
    awkward = user.home / "it's a $dir \\ `x`"
    awkward.symlink_to(Path(shell_init.hook_file("")))
    monkeypatch.setattr(shell_init, "hook_file", lambda name: str(awkward / name))
    assert start(shell).value("$AGENTLEARND_MODE") == "relay"


def test_the_lines_for_bash_do_nothing_in_another_shell(user):
    done = user.run("dash", "-euc", user.cli("init", "bash", "--no-relay").stdout)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
