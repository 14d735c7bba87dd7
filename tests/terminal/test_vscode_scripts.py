"""VS Code's own shell-integration scripts, injected as VS Code does it, say the same with us as without."""

import re
import shutil

import pytest

from tests.support.terminal import VERSIONS, Terminal, family, program, write_rc
from tests.support.user import TOOLS, need

pytestmark = pytest.mark.integration

VSCODE = TOOLS / "vscode"
SCRIPTS = VSCODE / "share/code-server/lib/vscode/out/vs/workbench/contrib/terminal/common/scripts"
LINES = ["ls nothing", "echo one", "", "cd /usr", "false | true", "export A=1", "sh -c 'exit 7'"]


def injected(user, shell):
    """The command line and variables with which VS Code starts that shell."""
    need("code-server", VSCODE / "bin")
    env = {"TERM_PROGRAM": "vscode", "VSCODE_INJECTION": "1", "VSCODE_NONCE": "nonce", "VSCODE_STABLE": "1"}
    if family(shell) == "bash":
        return [program(shell), "--init-file", SCRIPTS / "shellIntegration-bash.sh"], env
    if family(shell) == "fish":
        return [program(shell), "--init-command", f"source {SCRIPTS}/shellIntegration.fish"], env
    folder = user.base / "zdotdir"
    folder.mkdir(exist_ok=True)
    for part, name in {"env": ".zshenv", "profile": ".zprofile", "rc": ".zshrc", "login": ".zlogin"}.items():
        shutil.copy(SCRIPTS / f"shellIntegration-{part}.zsh", folder / name)
    return [program(shell), "-i"], env | {"ZDOTDIR": str(folder), "USER_ZDOTDIR": str(user.home)}


def told_to_vscode(user, shell, **rc):
    """Each command line, start, status and directory, and the output of `echo` where it falls among them."""
    write_rc(user, shell, **rc)
    argv, env = injected(user, shell)
    with Terminal(user, argv, env=env) as terminal:
        terminal.prompt()
        for line in LINES:
            terminal.run(line)
        return re.findall(rb"\x1b]633;(?:[CDE]|P;Cwd)[^\a]*|(?<!echo )one\r\n", bytes(terminal.received))


@pytest.mark.parametrize(
    ("shell", "own_lines"),
    [
        *((shell, "") for shell in VERSIONS),
        ("bash", "HISTCONTROL=ignoreboth; PROMPT_COMMAND='history -a'"),
        ("bash", f"source {TOOLS}/shells/bash-preexec.sh"),
    ],
)
def test_vscode_and_we_both_get_every_line_status_and_output(user, recorder, shell, own_lines):
    without = told_to_vscode(user, shell, init=False, after=own_lines)
    assert b"\x1b]633;D;7" in without
    assert told_to_vscode(user, shell, after=own_lines) == without
    assert recorder.report(LINES[-1])["exit_code"] == 7
    assert [report["command"] for report in recorder.sent()] == [line for line in LINES if line]
    assert "No such file" in recorder.report("ls nothing")["output"]
    assert [report["env"] for report in recorder.sent() if "env" in report] == [{"A": "1"}]
