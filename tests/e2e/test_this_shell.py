"""`doctor` and `why` tell what is seen of the very shell that they are typed in."""

import os
import signal

import pytest

from tests.support.terminal import SHELLS, is_running, open_shell
from tests.support.user import wait_for

# The rest of `doctor` takes seconds, and is tested elsewhere.
CHECK = " python -c 'from agentlearnd.services.doctor.this_shell import *; print(*check_this_shell())'"
UNHOOK = {
    "bash": "unset PROMPT_COMMAND PS0",
    "zsh": "precmd_functions=(count) preexec_functions=()",
    "fish": "functions -e __agentlearnd_preexec",
}


@pytest.mark.parametrize("shell", SHELLS)
def test_a_hook_that_no_longer_runs_is_noticed(served, shell):
    with open_shell(served, shell) as terminal:
        assert "state='ok'" in terminal.run(CHECK)
        terminal.run(UNHOOK[shell])
        terminal.send(CHECK + "\r")
        terminal.expect("state='failed', detail='its hook was loaded, but its lines are no longer")


def test_a_shell_that_only_inherits_the_variables_is_not_taken_for_a_hooked_one(served):
    with open_shell(served, "bash") as terminal:
        terminal.run("PS1='[2]> ' bash --norc")
        terminal.send(CHECK + "\r")
        terminal.expect("state='note', detail='it is not hooked")


def test_where_output_is_not_seen_doctor_and_why_say_so(served):
    root = served.project(files={"build.sh": "echo error: no key; exit 1"})
    with open_shell(served, "bash", cwd=root, env={"TERM": "linux"}) as terminal:
        terminal.run("sh build.sh")
        said = terminal.run("agentlearnd why")
        assert "`sh build.sh` exited with 1; its output was not seen" in said
        assert "because it runs on a console" in said
        assert "their output is not, because it runs on a console" in terminal.run("agentlearnd doctor")
        helper = terminal.relay_pid()
        os.kill(helper, signal.SIGKILL)
        wait_for(lambda: not is_running(helper))
        assert "reports for it has ended" in terminal.run(CHECK)
