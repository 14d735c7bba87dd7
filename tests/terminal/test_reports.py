"""What a hooked shell sends to the daemon."""

import os
import signal
import time
from pathlib import Path

import pytest

from tests.support.terminal import NEWEST, SHELLS, VERSIONS, family, plain
from tests.support.user import need, wait_for


@pytest.mark.parametrize("shell", VERSIONS)
def test_a_failure_is_reported_and_its_hint_comes_before_the_prompt(start, recorder, user, shell):
    recorder.message = "try this\nand this"
    terminal = start(shell)
    assert (terminal.value("$AGENTLEARND_MODE"), terminal.value("$AGENTLEARND_SHELL")) == ("relay", family(shell))
    before = time.time()
    line = "sh -c 'printf broken >&2 && exit 3'"
    # On a busy machine, some answers miss the prompt's wait.
    shown = wait_for(lambda: "agentlearnd: try this\nand this\n" in (shown := terminal.run(line)) and shown)
    assert "brokenagentlearnd" not in shown
    report = recorder.report(line)
    assert (report["exit_code"], report["cwd"], report["source"]) == (3, str(user.home), "shell")
    assert "broken" in report["output"]
    assert report["session"] == terminal.value("$AGENTLEARND_SESSION")
    assert before <= recorder.sent("started")[-1]["started_at"] <= report["finished_at"] <= time.time()
    assert recorder.sent("started")[-1]["command"] == line
    assert b"7770" not in terminal.received


@pytest.mark.parametrize("shell", NEWEST)
def test_a_record_that_is_read_late_keeps_its_time(start, recorder, shell):
    terminal = start(shell, relay=False)
    helper = terminal.relay_pid()
    os.kill(helper, signal.SIGSTOP)
    terminal.run("true")
    ended = time.time()
    wait_for(lambda: time.time() > ended + 0.1)
    os.kill(helper, signal.SIGCONT)
    assert recorder.report("true")["finished_at"] < ended + 0.05


@pytest.mark.parametrize("shell", VERSIONS)
def test_changed_exports_are_sent_and_no_others(start, recorder, user, shell):
    terminal = start(shell, env={"OLD_SECRET": "s3cr3t", "GONE": "1"})
    awkward = 'it\'s "é" $x \\ `y`\tz\ndeclare -x NEXT=1'
    (user.home / "value").write_text(awkward)
    lines = {
        'export A=1 PATH="/opt/x:$PATH"; cd /tmp': {"A": "1", "PATH": "/opt/x:" + user.env["PATH"]},
        'export B="$(cat ~/value)"': {"B": awkward},
        "set -e GONE" if family(shell) == "fish" else "unset GONE": {"GONE": None},
        "export EMPTY=": {"EMPTY": ""},
        "cd /": None,
    }
    for line, expected in lines.items():
        terminal.run(line)
        assert recorder.report(line).get("env") == expected
    assert "s3cr3t" not in str(recorder.requests)


@pytest.mark.parametrize("shell", VERSIONS)
def test_a_huge_export_is_no_longer_listed_and_stays_as_it_is(start, recorder, user, shell):
    terminal = start(shell, env={"HUGE": "x" * 100_000})
    terminal.run("export SMALL=1")
    assert recorder.report("export SMALL=1")["env"] == {"SMALL": "1"}
    counts = Path(f"/proc/{terminal.relay_pid()}/io")
    before = int(counts.read_text().split()[1])
    assert "100001" in terminal.run("printenv HUGE | wc -c")
    assert int(counts.read_text().split()[1]) - before < 50_000


@pytest.mark.parametrize("shell", SHELLS)
def test_what_direnv_sets_is_not_credited_to_the_command(start, recorder, user, shell):
    terminal = start(shell)
    (user.home / "load").write_text("export DIRENV_DIFF=eJxzZWNyZXQ FROM_ENVRC=1\n")
    terminal.run("source load")
    assert "env" not in recorder.report("source load")


@pytest.mark.parametrize("shell", NEWEST)
def test_a_report_has_the_starting_directory_and_the_statuses_of_a_pipe(start, recorder, user, shell):
    terminal = start(shell, after="" if shell != "zsh" else "precmd() { true | true | true }")
    terminal.run("cd /usr && ls nothing | cat")
    report = recorder.report("cd /usr && ls nothing | cat")
    assert (report["cwd"], report["exit_code"], report["pipestatus"]) == (str(user.home), 0, [2, 0])
    assert "No such file" in report["output"]
    terminal.run("seq 1000")
    report = recorder.report("seq 1000")
    assert report["cwd"] == "/usr"
    assert len(report["output"]) <= 512
    assert "999\r\n1000\r\n" in report["output"]


@pytest.mark.parametrize("shell", NEWEST)
def test_aliases_are_spelled_out(start, recorder, shell):
    terminal = start(shell, after="alias t='say -n'\nalias say='echo \"a b\"'\nalias ls='ls -d'")
    for line in ("t x", "cd . && t 't; t'", "ls /"):
        terminal.run(line)
    assert recorder.commands(terminal) == ['echo "a b" -n x', "cd . && echo \"a b\" -n 't; t'", "ls /"]


@pytest.mark.parametrize("shell", VERSIONS)
def test_a_leading_space_keeps_a_line_private(start, recorder, shell):
    terminal = start(shell)
    for line in ("echo one", " export HIDDEN=1; ls hidden", "", "echo two"):
        terminal.run(line)
    assert recorder.commands(terminal) == ["echo one", "echo two"]
    assert "hidden" not in str(recorder.requests).lower()


@pytest.mark.parametrize("shell", NEWEST)
def test_a_command_of_several_lines_is_reported_whole(start, recorder, shell):
    terminal = start(shell)
    terminal.run("echo 'one\rtwo'")
    terminal.send("\x1b[200~echo three\nls four\x1b[201~")
    terminal.prompts += shell == "bash"  # It expands the prompt for each line.
    terminal.run("")
    assert recorder.commands(terminal) == ["echo 'one\ntwo'", "echo three\nls four"]
    assert "three" in recorder.report("echo three\nls four")["output"]


@pytest.mark.parametrize("shell", NEWEST)
def test_a_resumed_job_is_reported_as_itself(start, recorder, shell):
    terminal = start(shell)
    line = "sh -c 'echo early$((1+1)); read x; echo late; exit 5'"
    terminal.send(line + "\r")
    terminal.expect("early2")
    terminal.send("\x1a")
    terminal.prompt()
    wait_for(lambda: [each["command"] for each in recorder.sent("started")] == [line, ""], "the start to be taken back")
    terminal.run("echo between")
    terminal.send("fg\r")
    terminal.expect("exit 5")
    terminal.run("")
    assert recorder.commands(terminal) == ["echo between", line]
    report = recorder.report(line)
    assert report["exit_code"] == (None if family(shell) == "fish" else 5)
    assert "early2" in report["output"]
    assert "late\r\n" in report["output"]


@pytest.mark.parametrize("shell", SHELLS)
def test_a_password_is_never_captured(start, recorder, user, shell):
    terminal = start(shell)
    (user.home / "login.py").write_text("import getpass\nexit('denied: ' + getpass.getpass())")
    terminal.send("python login.py\r")
    terminal.expect("Password: ")
    terminal.run("hunter22")
    assert "denied: [redacted]" in recorder.report("python login.py")["output"]
    assert "hunter22" not in str(recorder.requests)


def test_a_password_that_was_corrected_is_not_captured_either(start, recorder, user):
    terminal = start("bash")
    (user.home / "login.py").write_text("import getpass\nexit('denied: ' + getpass.getpass())")
    terminal.send("python login.py\r")
    terminal.expect("Password: ")
    terminal.run("wrong\x15open sesam\x17hunter3\x7f22")
    assert "denied: [redacted]\r\n" in recorder.report("python login.py")["output"]


@pytest.mark.parametrize("shell", NEWEST)
def test_a_password_that_the_shell_itself_reads_is_not_sent_as_output_or_as_a_variable(start, recorder, user, shell):
    reads = {"bash": "read -sp 'Word: ' WORD", "zsh": "read -s 'WORD?Word: '", "fish": "read -gsP 'Word: ' WORD"}
    (user.home / "ask").write_text(reads[family(shell)] + "\n")
    terminal, line = start(shell), "source ask; export ONE=$WORD; ls $WORD"
    terminal.send(line + "\r")
    terminal.expect("Word: ")
    terminal.run("hunter22")
    terminal.run("export TWO=$WORD")
    assert "[redacted]" in recorder.report(line)["output"]
    assert recorder.report("export TWO=$WORD")["env"] == {"TWO": "[redacted]"}
    assert "hunter22" not in str(recorder.requests)


@pytest.mark.parametrize("typed_ahead", [False, True])
@pytest.mark.parametrize("shell", SHELLS)
def test_nothing_of_a_repl_is_kept(start, recorder, user, shell, typed_ahead):
    terminal = start(shell)
    (user.home / "repl.py").write_text("import readline, code, time\ntime.sleep(0.05)\ncode.interact()")
    terminal.send("python repl.py\r")
    terminal.expect("\n" if typed_ahead else ">>> ")
    terminal.send("'swordfish'.upper()\r")
    terminal.expect("SWORDFISH")
    terminal.run("exit(1)")
    report = recorder.report("python repl.py")
    assert (report["output"], report["exit_code"]) == ("", None)
    assert "swordfish" not in str(recorder.requests).lower()


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_nothing_of_a_repl_is_kept_when_all_of_it_is_pasted(start, recorder, user, shell):
    (user.home / "repl.py").write_text("import readline, code\ncode.interact()")
    start(shell).run("python repl.py\n'swordfish'.upper()\nexit(1)\n")
    assert recorder.report("python repl.py")["output"] == ""


def test_a_dialogue_in_lines_keeps_only_its_end_and_none_of_the_typing(start, recorder):
    terminal = start("bash")
    terminal.send("PS1='inner? ' dash\r")
    terminal.expect("\n.*inner. ")
    terminal.send("echo swordfish | tr a-z A-Z\r")
    terminal.expect("SWORDFISH\r\ninner. ")
    terminal.run("ls /nothing; exit 2")
    output = recorder.report("PS1='inner? ' dash")["output"]
    assert "No such file" in output
    assert "swordfish" not in output.lower()
    assert "exit 2" not in output


@pytest.mark.parametrize("shell", SHELLS)
def test_keys_typed_ahead_do_not_cost_a_command_its_output(start, recorder, user, shell):
    terminal = start(shell)
    os.mkfifo(user.home / "gate")
    line = "sh -c 'echo early$((1+1)); cat gate; exit 1'"
    terminal.send(line + "\r")
    terminal.expect("early2")
    terminal.send("echo ahead$HOME\r")
    terminal.expect("ahead")
    (user.home / "gate").write_text("late\n")
    terminal.expect(f"ahead{user.home}")
    assert plain(recorder.report(line)["output"].encode()) == "early2\nlate\n"
    assert recorder.report("echo ahead$HOME")["exit_code"] == 0


@pytest.mark.parametrize("shell", SHELLS)
def test_a_full_screen_program_is_left_out_and_what_follows_it_is_kept(start, recorder, user, shell):
    terminal = start(shell)
    (user.home / "notes").write_text("dear diary\n")
    line = f"{need('vim')} -u NONE -N notes; ls missing"
    terminal.send(line + "\r")
    terminal.expect("dear diary")
    terminal.run("Aprivate\x1b:wq")
    output = recorder.report(line)["output"]
    assert (user.home / "notes").read_text() == "dear diaryprivate\n"
    assert "No such file" in output
    assert "diary" not in output
    assert "private" not in output


def test_of_a_huge_output_the_head_the_tail_and_the_errors_are_kept(start, recorder):
    terminal = start("bash")
    line = "seq 100000; echo 'a.c:1: error: in the middle'; printf '\\xff\\0'; seq 100001 200000; false"
    terminal.run(line)
    output = recorder.report(line)["output"]
    assert output.startswith("1\r\n2\r\n")
    assert output.endswith("200000\r\n")
    assert "\na.c:1: error: in the middle\r\n" in output
    assert len(output) < 300_000


def test_an_error_without_a_newline_survives_zsh_s_partial_line_mark(start, recorder):
    start("zsh").run("printf broken; false")
    assert recorder.report("printf broken; false")["output"] == "broken"


@pytest.mark.parametrize("shell", SHELLS)
def test_a_deleted_directory_and_undecodable_names_are_ordinary(start, recorder, user, shell):
    odd = os.fsdecode(os.fsencode(user.home) + b"/caf\xe9")
    os.mkdir(odd)
    terminal = start(shell, cwd=odd)
    os.rmdir(odd)
    terminal.run("ls nothing")
    assert recorder.report("ls nothing")["exit_code"] == 2


@pytest.mark.parametrize("shell", SHELLS)
def test_a_hint_is_three_safe_lines_and_honours_no_color(start, recorder, shell):
    recorder.message = "one\x1b]0;pwned\a\x9b2J\u202e\ntwo\nthree\nfour"
    terminal = start(shell)
    terminal.run_for_hint("false")
    assert b"\x1b[1;36magentlearnd:\x1b[0m " in terminal.received
    assert b" one]0;pwned2J\r\ntwo\r\nthree\r\n" in terminal.received
    assert b"four" not in terminal.received
    terminal.run("export NO_COLOR=1")
    terminal.run_for_hint("false")
    assert b"agentlearnd: " in terminal.received


@pytest.mark.parametrize("relay", [True, False])
@pytest.mark.parametrize("shell", NEWEST)
def test_the_inbox_runs_once_and_before_exports_are_reported(start, recorder, shell, relay):
    terminal = start(shell, relay=relay)
    inbox = Path(terminal.value("$AGENTLEARND_INBOX"))
    assert inbox.stat().st_mode & 0o777 == 0o600
    line = "echo 'export MENDED=1; cd /usr' >> $AGENTLEARND_INBOX"
    terminal.run(line)
    assert recorder.report(line)["env"] == {"MENDED": "1"}
    assert (terminal.value("$PWD"), inbox.read_text()) == ("/usr", "")


@pytest.mark.parametrize("shell", ["bash", "bash44", "zsh"])
def test_the_inbox_runs_with_the_user_s_word_splitting_and_cannot_end_a_strict_shell(start, user, shell):
    terminal = start(shell, after="set -e")
    (user.home / "load").write_text("for word in $(printf 'a\\nb'); do LAST=$word; done; false\n")
    terminal.run("echo 'source load' >> $AGENTLEARND_INBOX")
    assert terminal.value("$LAST") == "b"
    assert "e" in terminal.value("$-")


@pytest.mark.parametrize("variable", ["AGENTLEARND_DISABLE", "CLAUDECODE", "CODEX_THREAD_ID", "OPENCODE", "GEMINI_CLI"])
@pytest.mark.parametrize("shell", SHELLS)
def test_hooks_stay_off_when_disabled_and_in_an_agent_s_shell(start, recorder, shell, variable):
    terminal = start(shell, env={variable: "1", "AGENTLEARND_MODE": "relay"})
    terminal.run("false")
    assert terminal.value("$AGENTLEARND_MODE$AGENTLEARND_SESSION") == ""
    assert recorder.requests == []


@pytest.mark.parametrize("shell", SHELLS)
def test_disabling_works_in_a_running_shell(start, recorder, shell):
    terminal = start(shell)
    for line in ("export AGENTLEARND_DISABLE=1", "ls unseen", "export AGENTLEARND_DISABLE=", "ls seen"):
        terminal.run(line)
    assert recorder.commands(terminal) == ["ls seen"]
    assert "unseen" not in str(recorder.requests)
