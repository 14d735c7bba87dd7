"""Other tools that hook the prompt, loaded before us or after."""

import os

import pytest

from tests.support.terminal import SHELLS, Terminal, family, program, write_rc
from tests.support.user import TOOLS, need, write_files

pytestmark = pytest.mark.integration


@pytest.mark.parametrize("where", ["before", "after"])
@pytest.mark.parametrize("shell", ["bash", "bash50"])
def test_bash_preexec_sees_every_command_and_status_and_so_do_we(start, recorder, user, shell, where):
    need("bash-preexec.sh", TOOLS / "shells", os.R_OK)
    load = f"""source {TOOLS}/shells/bash-preexec.sh
preexec() {{ echo "run $1" >> ~/log; }}
precmd() {{ echo "status $?" >> ~/log; }}"""
    terminal = start(shell, **{where: load})
    lines = ["ls one", "true", "ls one"]
    for line in lines:
        terminal.run(line)
    expected = ["run ls one", "status 2", "run true", "status 0", "run ls one", "status 2"]
    assert (user.home / "log").read_text().splitlines()[1:] == expected
    assert recorder.commands(terminal) == lines
    assert [report["exit_code"] for report in recorder.sent()][:3] == [2, 0, 2]


@pytest.mark.parametrize("where", ["before", "after"])
@pytest.mark.parametrize("shell", [*SHELLS, "bash50"])
def test_starship_shows_the_status_and_we_report_it(user, recorder, shell, where):
    starship = need("starship", TOOLS / "shells/starship/bin")
    name = family(shell)
    load = f"{starship} init fish | source" if name == "fish" else f'eval "$({starship} init {name})"'
    config = 'format = "<$status>$character"\n[status]\ndisabled = false\nformat = "$status"\n'
    write_files(user.home, {".config/starship.toml": config})
    write_rc(user, shell, prompt=False, **{where: "export HISTCONTROL=ignoreboth\n" + load})
    recorder.message = "mend it"
    with Terminal(user, [program(shell)]) as terminal:
        terminal.expect("❯")
        for _ in range(2):
            terminal.send("ls nothing\r")
            terminal.expect("(?s)mend it.*<2>.*❯|<2>.*❯.*mend it")
    assert [(each["command"], each["exit_code"], each.get("env")) for each in recorder.sent()] == [
        ("ls nothing", 2, None)
    ] * 2


def test_below_an_instant_prompt_that_redirects_the_terminal_the_hooks_stay_off(start):
    """powerlevel10k does so until the rc file ends. `doctor` notices that AGENTLEARND_MODE is missing."""
    terminal = start("zsh", before="exec {in}<&0 {out}>&1 </dev/null >~/held", after="exec <&$in >&$out")
    assert terminal.value("$AGENTLEARND_MODE") == ""
