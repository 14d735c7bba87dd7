"""`agentlearnd run`, in scripts and on a terminal."""

import os
import signal
import subprocess
import termios

import pytest

from tests.support.terminal import Terminal, is_running, open_shell
from tests.support.user import BIN, need, wait_for

RUN = [BIN / "agentlearnd", "run", "--"]
TTYS = "for fd in 0 1 2; do if [ -t $fd ]; then printf T; else printf F; fi; done; echo"


@pytest.fixture
def bash(user, recorder):
    with open_shell(user, "bash", init=False) as terminal:
        yield terminal


def test_streams_and_status_are_kept_and_the_hint_goes_to_stderr(user, recorder):
    recorder.message = "mend it"
    done = user.run(*RUN, "sh", "-c", "cat; printf oops >&2; exit 3", "--help", input="given\n")
    assert (done.returncode, done.stdout, done.stderr) == (3, "given\n", "oops\nagentlearnd: mend it\n")
    report = recorder.report("sh -c 'cat; printf oops >&2; exit 3' --help")
    assert (report["exit_code"], report["source"], report["cwd"]) == (3, "run", str(user.home))
    assert sorted(report["output"].split()) in (["given", "oops"], ["oopsgiven"])
    assert recorder.sent("started")[0]["command"] == report["command"]


def test_one_stream_for_both_keeps_their_order(user, recorder):
    script = "for n in 1 2 3; do echo out$n; echo err$n >&2; done"
    done = user.run("sh", "-c", 'agentlearnd run sh -c "$0" 2>&1', script)
    assert done.stdout.split() == ["out1", "err1", "out2", "err2", "out3", "err3"]


@pytest.mark.parametrize(
    ("name", "status", "says"), [("nope", 127, "command not found"), ("/", 126, "Permission denied")]
)
def test_a_command_that_cannot_start_fails_as_in_a_shell(user, recorder, name, status, says):
    done = user.run(*RUN, name)
    assert (done.returncode, done.stderr) == (status, f"{name}: {says}\n")
    assert recorder.report(name)["output"] == done.stderr


def test_no_command_is_a_usage_error(user):
    done = user.run(*RUN)
    assert done.returncode == 2
    assert "name a command" in done.stderr


def test_disabled_it_only_runs(user, recorder):
    assert user.run(*RUN, "false", env={"AGENTLEARND_DISABLE": "1"}).returncode == 1
    assert recorder.requests == []


def test_it_runs_even_if_the_daemon_cannot(user):
    done = user.run(*RUN, "sh", "-c", "echo hi; exit 4", env={"AGENTLEARND_HOME": "/dev/null/nowhere"})
    assert (done.returncode, done.stdout, done.stderr) == (4, "hi\n", "")


@pytest.mark.parametrize("on_terminal", [False, True])
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_signals_reach_the_command_and_its_death_is_ours(user, recorder, number, on_terminal):
    argv = [*RUN, "sh", "-c", "echo $$; exec sleep 100"]
    if not on_terminal:
        argv = ["sh", "-c", 'exec "$@" </dev/null >out 2>&1', "sh", *argv]
    with Terminal(user, argv) as terminal:
        out = user.home / "out"
        child = int(terminal.expect("\n") if on_terminal else wait_for(lambda: out.exists() and out.read_text()))
        os.kill(terminal.pid, number)
        assert terminal.wait() == -number
    assert not is_running(child)
    assert recorder.sent()[0]["exit_code"] == 128 + number


def test_a_reader_that_leaves_ends_the_command(user, recorder):
    done = user.run("bash", "-c", "agentlearnd run -- yes | head -1; echo ${PIPESTATUS[0]}")
    assert (done.stdout, done.stderr) == ("y\n141\n", "")


def test_a_background_job_does_not_hold_it_and_can_still_print(user, recorder):
    os.mkfifo(user.home / "gate")
    with (user.home / "out").open("w") as out:
        subprocess.run(
            [*RUN, "sh", "-c", "cat gate &"], stdout=out, stderr=out, env=user.env, cwd=user.home, timeout=60
        )
    (user.home / "gate").write_text("later")
    assert wait_for((user.home / "out").read_text) == "later"


def test_each_stream_is_a_terminal_only_if_ours_is(bash):
    for around, expected in {"{}": "TTT", "true | {}": "FTT", "{} | cat": "TFT", "{} 2>/dev/null": "TTF"}.items():
        assert bash.run(around.format(f"agentlearnd run -- sh -c '{TTYS}'")).split()[-1] == expected


def test_on_a_terminal_it_can_be_typed_to_stopped_resumed_and_interrupted(bash, recorder):
    bash.send("agentlearnd run -- sh -c 'echo up$((1+1)); read a; echo got-$a; exec sleep 100'\r")
    bash.expect("up2")
    bash.send("\x1a")
    assert "Stopped" in bash.prompt()
    bash.send("fg\r")
    bash.expect("sleep 100'\r\n")
    bash.send("it\r")
    bash.expect("got-it")
    bash.send("\x03")
    bash.prompt()
    assert bash.value("$?") == "130"
    assert {"icanon", "echo", "opost"} <= set(bash.run("stty -a").split())


def test_on_a_terminal_a_watcher_gets_its_hint_while_it_runs(bash, recorder):
    recorder.message_while_running = "mend it"
    bash.send("agentlearnd run -- sh -c 'echo error: one; exec sleep 100'\r")
    assert bash.expect("mend it").endswith("\nerror: one\nagentlearnd: mend it")
    bash.send("\x03")
    assert "mend it" not in bash.prompt()
    assert (len(recorder.sent("shown")), recorder.sent()[0]["ctrl_c"]) == (1, True)


def test_a_pager_works_and_the_session_is_the_terminal_s(bash, recorder, user):
    (user.home / "text").write_text("page one\n")
    bash.send(f"agentlearnd run -- {need('less')} text\r")
    bash.expect("page one")
    bash.send("q")
    bash.prompt()
    bash.run("agentlearnd run -- true")
    user.run("setsid", "--wait", *RUN, "true")
    first, second, elsewhere = recorder.sent()
    assert first["session"] == second["session"] != elsewhere["session"]
    assert "page one" not in first["output"]


def test_nothing_of_a_repl_is_kept(bash, recorder):
    program = """'import readline; print(input("say " * 2).upper()); exit(1)'"""
    for redirection in ("", "2>/dev/null"):
        bash.send(f"agentlearnd run -- python -c {program} {redirection}\r")
        bash.expect("say say ")
        assert "SWORDFISH" in bash.run("swordfish")
    assert [(report["output"], report["exit_code"]) for report in recorder.sent()] == [("", None)] * 2


def test_keys_typed_ahead_are_left_for_the_next_prompt(bash):
    bash.send("agentlearnd run -- true\recho next$((1+1))\r")
    bash.expect("next2")


def test_a_paste_that_is_longer_than_a_terminal_s_buffer_is_left_whole(bash, user):
    lines = [f"echo {number:099} >> pasted" for number in range(100)]
    bash.send("\n".join(["agentlearnd run -- true", *lines, "echo end$((1+1))", ""]))
    bash.expect("end2")
    assert (user.home / "pasted").read_text().split() == [line.split()[1] for line in lines]


def test_a_background_job_holds_only_the_stream_that_it_kept(user, recorder):
    os.mkfifo(user.home / "gate")
    script = 'exec 2>err; echo "got $(agentlearnd run -- sh -c "cat gate >&2 & echo it")"'
    assert user.run("timeout", "30", "sh", "-c", script).stdout == "got it\n"
    (user.home / "gate").write_text("later")
    assert wait_for((user.home / "err").read_text) == "later"


@pytest.mark.parametrize("meanwhile", ["agentlearnd stop", "agentlearnd stop; agentlearnd gotchas"])
def test_a_daemon_that_goes_during_the_command_does_not_cost_the_hint(served, meanwhile):
    root = served.project(files={"build.sh": f"{{ {meanwhile}; }} >/dev/null 2>&1; echo error: no key; exit 1"})
    served.teach(root, "sh build.sh", "error: no key", "make key")
    assert "make key" in served.run(*RUN, "sh", "build.sh", cwd=root).stderr


def test_a_signal_ends_the_wait_for_a_terminal_that_takes_no_output(user, recorder):
    with Terminal(user, [*RUN, "sh", "-c", "echo $PPID; read go; echo done; exit 3"]) as terminal:
        leader = int(terminal.expect("\n"))
        with open(os.readlink(f"/proc/{terminal.pid}/fd/1")) as line:
            termios.tcflow(line, termios.TCOOFF)
        terminal.send("\r")
        wait_for(lambda: not os.path.exists(f"/proc/{leader}"), "the command to be reaped")
        os.kill(terminal.pid, signal.SIGTERM)
        assert terminal.wait() == 3
