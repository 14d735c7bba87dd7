import json
import shlex
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.support.systemctl import Systemctl
from tests.support.user import BIN, need, write_files


@pytest.fixture
def user(new_user):
    user = new_user(private=False)
    (user.base / "tmp").mkdir()
    user.env.update(SHELL=need("bash"), TMPDIR=str(user.base / "tmp"))
    write_files(user.home, {".profile": ". ~/.bashrc\n"})
    user.systemctl = Systemctl(user)
    return user


def doctor(user, state):
    """The details of the findings in that state, by check."""
    done = user.cli("doctor", "--json")
    findings = json.loads(done.stdout)
    assert done.returncode == any(finding["state"] == "failed" for finding in findings), done.stderr
    assert all(finding["mend"] for finding in findings if finding["state"] == "failed")
    return [{f["check"]: f["detail"] for f in findings if f["state"] == wanted} for wanted in state.split()]


def test_every_link_gets_a_round_trip_that_leaves_nothing_behind(user):
    need("zsh"), need("fish")
    files = {
        ".profile": "",
        ".bashrc": "PROMPT_COMMAND='history -a'; trap : DEBUG\n",
        ".zshrc": "HISTFILE=~/.zsh_history SAVEHIST=9\nsetopt share_history\n",
        ".config/fish/config.fish": "",
        ".local/share/fish/generated_completions/none": "",
    }
    agents = (".claude", ".codex", ".gemini", ".config/opencode")
    write_files(user.home, files | {f"{folder}/other": "" for folder in agents})
    user.cli("setup", "--yes", check=True)

    ok, failed = doctor(user, "ok failed")
    assert list(failed) == ["Codex hooks"] and "await your trust" in failed["Codex hooks"]
    assert all("got its hint" in ok[f"{shell} hook"] for shell in ("bash", "bash login", "zsh", "fish"))
    assert all("briefing" in ok[f"{agent} hooks"] for agent in ("Claude Code", "Codex", "Gemini CLI", "opencode"))
    assert all("known fix" in ok[f"{agent} MCP"] for agent in ("Claude Code", "Codex", "Gemini CLI", "opencode"))
    assert user.cli("status").returncode == 3
    assert not (user.data / "agentlearnd.db").exists() and not list((user.base / "tmp").glob("agentlearnd*"))
    assert not [path for path in user.home.rglob("*history") if "check.sh" in path.read_text()]


def test_a_shell_without_the_relay_is_checked_too(user):
    user.cli("setup", "--yes", "--no-relay", check=True)
    ok, failed = doctor(user, "ok failed")
    assert "without the relay" in ok["bash hook"] and not failed


def test_faults_in_the_files_are_named_and_setup_mends_them(user):
    write_files(user.home, {".claude/other": ""})
    assert "not installed" in doctor(user, "failed")[0]["bash hook"]
    user.cli("setup", "--yes", check=True)
    bashrc, settings = user.home / ".bashrc", user.home / ".claude/settings.json"
    bashrc.write_text("\n. ~/.instant-prompt\n" + bashrc.read_text())
    settings.write_text(settings.read_text().replace(str(BIN), "/moved/bin"))
    (user.home / ".claude.json").write_text("{}")
    user.configure("[privacy]\nnonsense = 1\n")

    (failed,) = doctor(user, "failed")
    assert "not at the top of ~/.bashrc: see line 2" in failed["bash hook"]
    assert "names /moved/bin/python" in failed["Claude Code hooks"]
    assert "not installed in ~/.claude.json" in failed["Claude Code MCP"]
    assert "privacy.nonsense" in failed["config"]
    user.cli("setup", "--yes", check=True)
    assert list(doctor(user, "failed")[0]) == ["config"]


def test_an_rc_file_that_switches_the_hook_off_is_noticed(user):
    user.cli("setup", "--yes", check=True)
    bashrc = user.home / ".bashrc"
    bashrc.write_text("export AGENTLEARND_DISABLE=1\n" + bashrc.read_text())
    assert doctor(user, "failed") == [{"bash hook": "a new shell does not load the hook"}]


def test_the_database_is_checked_without_being_touched(user):
    user.start_daemon().teach(user.project(), "make", "error: no rule for zebra\n", "./configure")
    assert "holds 1 gotcha" in doctor(user, "ok")[0]["database"]
    user.stop_daemon(signal.SIGKILL)
    assert "holds 1 gotcha" in doctor(user, "ok")[0]["database"]

    database = user.data / "agentlearnd.db"
    with closing(sqlite3.connect(database)) as db:
        db.execute("PRAGMA user_version = 99")
    assert "cannot start" in doctor(user, "failed")[0]["database"]
    database.write_bytes(b"ruined" * 1000)
    assert "corrupt" in doctor(user, "failed")[0]["database"]
    assert database.read_bytes() == b"ruined" * 1000


def test_the_service_is_started_through_its_socket_with_the_units_own_command(user):
    user.systemctl.boot(HOME=user.home)
    user.cli("setup", "--yes", check=True)
    assert "did not start the daemon" in doctor(user, "failed")[0]["systemd"]

    unit = (user.home / ".config/systemd/user/agentlearnd.service").read_text()
    command = shlex.split(unit.partition("ExecStart=")[2].partition("\n")[0])
    passed = [f"--setenv={name}" for name in ("HOME", "XDG_RUNTIME_DIR")]
    argv = [need("systemd-socket-activate"), "-l", user.socket, *passed, *command]
    with subprocess.Popen(argv, env=user.env, stderr=subprocess.PIPE) as holder:
        assert b"Listening on" in holder.stderr.readline()
        assert doctor(user, "ok")[0]["systemd"] == "a connection started the daemon"
        assert holder.wait(30) == 0
