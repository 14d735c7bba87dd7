"""Programs that watch the shell, through its process or its prompt, see what they would see without us."""

import os
import signal
from pathlib import Path

import pytest

from tests.support.terminal import NEWEST, SHELLS, Terminal, program, write_rc
from tests.support.user import need, wait_for

KITTY = Path("/usr/lib/kitty/shell-integration")


def foreground(terminal):
    """The pid, name and directory that a terminal finds for its tab."""
    pid = os.tcgetpgrp(terminal.fd)
    try:
        return pid, Path(f"/proc/{pid}/cmdline").read_text().split("\0")[0], os.readlink(f"/proc/{pid}/cwd")
    except OSError:
        return pid, "", ""


@pytest.mark.parametrize("shell", NEWEST)
def test_the_terminal_s_own_child_and_foreground_follow_the_shell(start, user, shell):
    on_cd = {
        "bash": "TMOUT=1; cd() { echo cd >> ~/log; }",
        "zsh": "chpwd() { echo $$ >> ~/log }",
        "fish": "function moved -v PWD; echo $fish_pid >> ~/log; end",
    }[shell.rstrip("4")]
    terminal = start(shell, env={"TERM_PROGRAM": "any"}, before=on_cd, after="TMOUT=0" if shell == "bash" else "")
    inner = terminal.shell_pid()
    for number in (signal.SIGINT, signal.SIGUSR1):  # as from `pkill -USR1 zsh`
        os.kill(terminal.pid, number)
    terminal.run("builtin cd /usr/share")
    at_prompt = (terminal.pid, program(shell), "/usr/share")
    wait_for(lambda: foreground(terminal) == at_prompt, "the directory")

    terminal.send("sleep 100\r")
    wait_for(lambda: foreground(terminal)[1:] == ("sleep", "/usr/share"), "the command")
    stand_in = foreground(terminal)[0]
    os.kill(stand_in, signal.SIGKILL)  # as `pkill -9 -f sleep` would
    os.killpg(stand_in, signal.SIGINT)  # as an editor's terminal may for Ctrl-C
    terminal.prompt()
    assert foreground(terminal) == at_prompt
    assert terminal.shell_pid() == inner
    log = user.home / "log"
    assert (log.read_text().split() if log.exists() else []) == ([] if shell == "bash" else [str(inner)])


@pytest.mark.parametrize("shell", SHELLS)
def test_a_parent_sees_its_shell_stop_and_can_continue_it(start, shell):
    terminal = start(shell)
    terminal.send(f"kill -STOP {terminal.shell_pid()}\r")
    wait_for(lambda: os.waitid(os.P_PID, terminal.pid, os.WSTOPPED | os.WNOHANG), "the stop")
    os.kill(terminal.pid, signal.SIGCONT)
    terminal.prompt()
    assert terminal.value("$AGENTLEARND_MODE") == "relay"


def test_a_variable_that_names_the_terminal_names_the_one_in_use(user, recorder):
    write_rc(user, "bash")
    with Terminal(user, ["sh", "-c", "GPG_TTY=$(tty) exec bash"]) as terminal:
        terminal.prompt()
        assert terminal.value("$GPG_TTY $AGENTLEARND_MODE") == terminal.value("$(tty) relay")


@pytest.mark.parametrize("shell", SHELLS)
def test_midnight_commander_runs_commands_and_we_hear_of_them(user, recorder, shell):
    write_rc(user, shell)
    with Terminal(user, [need("mc"), "--nocolor", "--nomouse"], env={"SHELL": program(shell)}) as terminal:
        terminal.expect("Quit")
        terminal.send("\x0f")  # Ctrl-O shows the shell.
        terminal.expect(r"\x1b\[\?1049l")
        terminal.send("ls $AGENTLEARND_REASON\r")
        terminal.expect("cannot access 'steered'")
        assert recorder.report("ls $AGENTLEARND_REASON")["exit_code"] == 2


def test_a_pipe_that_only_leaked_into_the_shell_does_not_cost_it_the_relay(user, recorder):
    write_rc(user, "bash")
    leak = "import os; [os.set_inheritable(fd, True) for fd in os.pipe()]; os.system('exec bash')"
    with Terminal(user, ["python", "-c", leak]) as terminal:
        terminal.prompt()
        assert terminal.value("$AGENTLEARND_MODE") == "relay"


def test_kitty_s_script_marks_prompts_and_we_hear_the_first_line(start, recorder):
    need("kitty", KITTY / "ssh")
    env = {"ENV": f"{KITTY}/bash/kitty.bash", "KITTY_BASH_INJECT": "1", "KITTY_SHELL_INTEGRATION": "enabled"}
    terminal = start("bash", args=["--posix"], env=env)
    for line in ("ls one", "cd /usr"):
        terminal.run(line)
    assert recorder.commands(terminal) == ["ls one", "cd /usr"]
    failure = recorder.report("ls one")
    assert failure["exit_code"] == 2 and "No such file" in failure["output"] and "env" not in failure
    assert terminal.received.count(b"\x1b]133;C\a") == 3
    assert b"/usr\a" in terminal.received


@pytest.mark.parametrize(
    ("shell", "line", "lost"),
    [
        ("bash", "PROMPT_COMMAND=(true)", ["ls one"]),
        ("bash", "unset PROMPT_COMMAND", ["ls one"]),
        ("zsh", "precmd_functions=(count)", []),
    ],
)
def test_a_hook_that_is_removed_comes_back(start, recorder, shell, line, lost):
    terminal = start(shell)
    for typed in (line, "ls one", "ls two"):
        terminal.run(typed)
    assert recorder.commands(terminal) == [each for each in ("ls one", "ls two") if each not in lost]
    assert recorder.report("ls two")["output"].startswith("ls: cannot access 'two'")


@pytest.mark.parametrize("install", ["PROMPT_COMMAND=arm", "PROMPT_COMMAND+=(arm)", "PROMPT_COMMAND=(true arm)"])
def test_a_debug_trap_takes_only_the_user_s_lines_for_commands(start, recorder, install):
    trap = """arm() { armed=1; }; trap '[[ -z $armed ]] || echo "began $BASH_COMMAND"; armed=' DEBUG"""
    terminal = start("bash", after=f"{trap}; {install}")
    for line in ("ls one", "ls two"):
        assert f"began {line}\n" in terminal.run(line)
    assert terminal.received.count(b"began") == 2
    assert recorder.commands(terminal) == ["ls one", "ls two"]


@pytest.mark.parametrize("portable", ["0", "1"])
@pytest.mark.parametrize("shell", SHELLS)
def test_a_stopped_helper_blocks_nothing_and_loses_nothing(start, recorder, shell, portable):
    big = {f"BIG{number}": "x" * 8000 for number in range(80)}  # More than the FIFO holds.
    terminal = start(shell, relay=False, env={"AGENTLEARND_PORTABLE": portable, **big})
    helper = terminal.relay_pid()
    os.kill(helper, signal.SIGSTOP)
    wait_for(lambda: "stopped" in Path(f"/proc/{helper}/status").read_text())
    terminal.run("ls nothing")
    assert recorder.report("ls nothing")["output_seen"] is False


def test_what_a_line_editor_keeps_for_itself_is_no_change_of_a_variable(start, recorder):
    notes = "notes() { export BLE_COMMAND_ID=$((++n)) READLINE_POINT=$n LAST=$(history 1 | cut -c8-); }"
    terminal = start("bash", after=f"{notes}; PROMPT_COMMAND=notes")
    terminal.run("export REGION=north")
    assert recorder.report("export REGION=north")["env"] == {"REGION": "north"}
