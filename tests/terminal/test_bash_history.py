"""bash's hook has only the history to name a line by. It must never name one that did not run."""

import psutil
import pytest

from tests.support.user import wait_for

BASHES = ["bash", "bash44", "bash50"]
SHARED = [
    "history -a; history -n",
    "history -a; history -c; history -r",
    "history -n; history -w; history -c; history -r",
]


@pytest.mark.parametrize("control", ["ignoreboth", "ignoredups", "erasedups:ignorespace"])
@pytest.mark.parametrize("shell", BASHES)
def test_repeats_are_reported_and_lines_with_a_leading_space_are_not(start, recorder, shell, control):
    terminal = start(shell, after=f"HISTCONTROL={control}; HISTTIMEFORMAT='%F '")
    for line in (
        "ls a",
        "ls a",
        " ls a",
        " X=1 ls a",
        "ls a\x01 ",
        "ls a\x01 echo x; ",
        "\x1b[A" * (control != "ignoredups"),
    ):
        terminal.run(line)
    assert recorder.commands(terminal) == ["ls a"] * (2 if control == "ignoredups" else 3)
    assert terminal.value("$HISTCONTROL $HISTTIMEFORMAT") == f"{control} %F "


@pytest.mark.parametrize(
    "prompt",
    [r"\[\e[32m\]\u@\h\[\e[0m\]:\w [$((++prompts))]>\$ ", r"[$((++prompts))]>\n→  ", r"[$((++prompts))]>$(printf ' ')"],
)
def test_a_repeat_is_recognised_after_editing_and_wrapping(start, recorder, prompt):
    terminal = start("bash", after="HISTCONTROL=ignoreboth; PS1='" + prompt.replace("'", "'\\''") + "'")
    line = "ls " + "wrapped/" * 30 + "日本"
    for keys in (
        line,
        line,
        "\x1b[A",
        "\x12wrapp",
        line[1:] + "xx\x7f\x7f\x01l",
        f"\x1b[200~{line}\x1b[201~",
        " " + line,
    ):
        terminal.run(keys)
    assert recorder.commands(terminal) == [line] * 6
    assert {started["command"] for started in recorder.sent("started")[:-1]} == {"" if "printf" in prompt else line}


@pytest.mark.parametrize("sharing", SHARED)
@pytest.mark.parametrize("shell", ["bash", "bash50"])
def test_another_terminal_s_lines_are_not_reported(start, recorder, user, shell, sharing):
    terminal = start(shell, after=f'HISTCONTROL=ignoreboth; PROMPT_COMMAND="{sharing}; $PROMPT_COMMAND"')
    lines = ["ls one", " ls private", "ls two", "", "ls three"]
    for number, line in enumerate(lines):
        with (user.home / ".bash_history").open("a") as history:
            history.write(f"elsewhere {number}\n")
        terminal.run(line)
    assert recorder.commands(terminal) == ["ls one", "ls two", "ls three"]


def test_a_prompt_command_added_after_ours_cannot_slip_a_line_in(start, recorder):
    terminal = start("bash", after="HISTCONTROL=ignorespace; PROMPT_COMMAND+=('history -s elsewhere$((++n))')")
    for line in (" ls private", "ls one", " ls private"):
        terminal.run(line)
    assert recorder.commands(terminal) == ["ls one"]


@pytest.mark.parametrize("setting", ["HISTIGNORE='ls*'", "set +o history", "HISTSIZE=0"])
def test_a_line_that_is_kept_out_of_the_history_is_dropped(start, recorder, setting):
    terminal = start("bash")
    for line in ("echo one", f" {setting}", "ls two", " HISTIGNORE=; HISTSIZE=9; set -o history"):
        terminal.run(line)
    assert recorder.commands(terminal) == ["echo one"]


def drafting(start, user, shell, **options):
    """Its editor turns any draft into `echo edited`."""
    (user.home / "editor").write_text('#!/bin/sh\necho "echo edited" >"$1"\n')
    (user.home / "editor").chmod(0o755)
    return start(shell, env=dict.fromkeys(("VISUAL", "FCEDIT"), str(user.home / "editor")), **options)


def is_asleep(terminal):
    shell = psutil.Process(terminal.pid)
    return all(each.status() != psutil.STATUS_RUNNING for each in (shell, *shell.children(recursive=True)))


def leave_behind(terminal, keys):
    """After these keys bash runs no prompt command, and may draw the same prompt again."""
    terminal.send(keys)
    terminal.prompts = int(terminal.expect(r"(?s)\n.*\n.*\]> ").rpartition("[")[2].removesuffix("]> "))


@pytest.mark.parametrize("relay", [True, False])
@pytest.mark.parametrize("shell", BASHES)
def test_a_line_that_never_ran_is_not_reported(start, recorder, user, shell, relay):
    terminal = drafting(start, user, shell, relay=relay)
    terminal.run("echo one")
    for number, draft in enumerate(("echo draft\x18\x05", "!!:s/echo/rm/:p\r", "!nothing\r")):
        leave_behind(terminal, draft)
        terminal.run(f"echo {number}")
    terminal.run("#echo aside")
    terminal.send("for x in draft\r")
    terminal.expect("draft\r\n.*> ")
    wait_for(lambda: is_asleep(terminal), "the wait for a key")  # bash 4.4 sits on a signal that comes before it.
    terminal.send("\x03")
    terminal.prompt()
    terminal.run("!echo again")
    terminal.run("for x in 1\rdo :\rdone")
    ran = ["echo one", "echo 0", "echo 1", "echo 2", "echo 2 again", "for x in 1; do :; done"]
    assert recorder.commands(terminal) == ran


@pytest.mark.parametrize("shell", BASHES)
def test_a_draft_does_not_stand_in_for_a_line_that_the_history_ignores(start, recorder, user, shell):
    terminal = drafting(start, user, shell, after="HISTCONTROL=ignorespace; HISTIGNORE=ls")
    terminal.run("echo one")
    for draft, line in (("!!:s/one/a/:p\r", " echo private"), ("!!:s/echo/rm/:p\r", "ls"), ("echo a\x18\x05", "ls")):
        leave_behind(terminal, draft)
        terminal.run(line)
    terminal.run("history -s 'rm draft'")
    terminal.run("fc")
    assert recorder.commands(terminal) == ["echo one", "echo edited"]


def test_zsh_reports_what_was_entered_in_the_end(start, recorder, user):
    editing = "autoload edit-command-line; zle -N edit-command-line; bindkey -e; bindkey '^X^E' edit-command-line"
    terminal = drafting(start, user, "zsh", after=editing)
    terminal.send("echo draft\x18\x05")
    terminal.expect("edited")
    for line in ("", "!!:s/echo/rm/:p", "echo one", "fc", "r", "setopt hist_verify"):
        terminal.run(line)
    terminal.run("!echo")
    terminal.run("\x15echo verified")
    assert recorder.commands(terminal) == ["echo edited", "echo one", "setopt hist_verify", "echo verified"]


def test_a_line_too_long_to_send_is_marked_as_cut_and_comes_bare(start, recorder):
    terminal = start("bash")
    terminal.run(f"\x1b[200~export A=1; echo a{'b' * 33_000}\x1b[201~")
    report = recorder.report("export A=1; echo …")
    assert (report["output"], report.get("env")) == ("", None)


def test_the_history_file_is_as_without_us(start, user):
    terminal = start("bash")
    terminal.run("echo one")
    terminal.send("exit\r")
    terminal.wait()
    assert (user.home / ".bash_history").read_text() == "echo one\nexit\n"


def test_a_read_only_prompt_command_turns_the_hooks_off_quietly(start):
    terminal = start("bash", before="readonly PROMPT_COMMAND=true")
    assert terminal.value("$AGENTLEARND_MODE") == ""
    assert b"readonly" not in terminal.received
