"""Faults that a real daemon lives through, tells of in `status`, and recovers from."""

import os
import resource
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.support.desk import NO_YAML, REFUSED
from tests.support.killing import kill_rounds
from tests.support.user import BIN, RpcError, need, wait_for, write_files

pytestmark = pytest.mark.integration


def problems(user):
    return "\n".join(user.call("status")["problems"])


def start_through(user, *launcher):
    user.daemon = subprocess.Popen([*launcher, BIN / "agentlearnd", "serve", "--background"], env=user.env)
    wait_for(user._answers, "the daemon")


def limit_file_size(user, size):
    resource.prlimit(user.daemon.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def taught(user):
    root = user.start_daemon().project()
    user.teach(root, "python app.py", NO_YAML, "pip install pyyaml")
    return root


def goes_on_and_recovers(user, root, mend):
    assert user.report(root, "python app.py", 1, NO_YAML)["fix"] == "pip install pyyaml"
    user.teach(root, "curl localhost:8080", REFUSED, "docker compose up -d")
    with pytest.raises(RpcError, match="cannot write to"):
        user.call("add", cwd=root, error="error: no luck", fix="pray")
    assert "cannot write to" in problems(user)
    mend()
    wait_for(lambda: not problems(user), "recovery")
    assert user.stop_daemon() == 0
    user.start_daemon()
    assert sorted(g["fix"] for g in user.call("gotchas", cwd=root)) == ["docker compose up -d", "pip install pyyaml"]
    assert user.call("status")["pending"] == 1
    assert "Traceback" not in (user.data / "agentlearnd.log").read_text()


def test_what_a_client_was_shown_survives_a_kill(user):
    shown = kill_rounds(user, 4)
    assert shown.gotchas and shown.receipts and not shown.lost


def test_a_disk_that_fills(user):
    root = taught(user)
    limit_file_size(user, 1000)
    goes_on_and_recovers(user, root, lambda: limit_file_size(user, resource.RLIM_INFINITY))


def test_a_disk_that_is_full_at_the_start_after_a_crash(user):
    root = taught(user)
    user.stop_daemon(9)  # The gotcha is only in the WAL.
    start_through(user, need("prlimit"), "--fsize=1000:unlimited")
    goes_on_and_recovers(user, root, lambda: limit_file_size(user, resource.RLIM_INFINITY))


def test_a_disk_that_is_full_at_the_very_first_start(user):
    start_through(user, need("prlimit"), "--fsize=1000:unlimited")
    root = user.project()
    user.teach(root, "python app.py", NO_YAML, "pip install pyyaml")
    assert "cannot write to" in problems(user)
    limit_file_size(user, resource.RLIM_INFINITY)
    wait_for(lambda: not problems(user), "recovery")
    assert user.report(root, "python app.py", 1, NO_YAML)["fix"] == "pip install pyyaml"


@pytest.mark.parametrize("locked", [".", "agentlearnd.db"])
def test_a_read_only_directory_or_database(new_user, locked):
    user = new_user(private=False)
    root = taught(user)
    user.stop_daemon()
    (user.data / locked).chmod(0o500)
    as_a_user = [need("setpriv"), "--bounding-set=-dac_override"] if os.getuid() == 0 else []  # Root ignores modes.
    start_through(user, *as_a_user)
    goes_on_and_recovers(user, root, lambda: (user.data / locked).chmod(0o700))


def test_without_git_edits_are_still_learned(user):
    root, folder = user.project(files={"app.toml": "port = 1\n"}), user.base / "bin"
    folder.mkdir()
    user.env["PATH"] = str(folder)
    assert "git is not on the daemon's PATH" in problems(user.start_daemon())
    user.report(root, "./serve", 1, "error: app.toml: port 1 is not allowed")
    write_files(root, {"app.toml": "port = 8000\n"})
    user.report(root, "./serve")
    assert "8000" in user.call("gotchas", cwd=root)[0]["fix"]
    (folder / "git").symlink_to(shutil.which("git"))
    assert problems(user) == ""


def test_a_database_that_is_damaged_while_in_use_is_set_aside_and_its_gotchas_are_saved(user):
    root, path = taught(user), user.data / "agentlearnd.db"
    user.stop_daemon()
    with closing(sqlite3.connect(path)) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'gotchas_by_fingerprint'").fetchone()
    user.start_daemon()
    with path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    damaged = path.read_bytes()
    user.call("report", cwd=root, command="python app.py", exit_code=1, output=NO_YAML, session="meets it")
    assert "gotchas saved from it: 1" in problems(user)
    assert user.report(root, "python app.py", 1, NO_YAML)["fix"] == "pip install pyyaml"
    (aside,) = user.data.glob("agentlearnd.db.corrupt-*[0-9]")
    assert aside.read_bytes() == damaged
    aside.unlink()
    assert problems(user) == ""


def test_a_newer_database_stops_the_daemon_with_the_reason(user):
    user.data.mkdir(mode=0o700)
    with closing(sqlite3.connect(user.data / "agentlearnd.db")) as db:
        db.execute("PRAGMA user_version = 99")
    done = user.cli("serve")
    assert (done.returncode, "format 99" in done.stderr, "Traceback" in done.stderr) == (1, True, False), done
