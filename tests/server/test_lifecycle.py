import os
import signal
import stat
import subprocess

import pytest

from tests.support.user import BIN, wait_for

pytestmark = pytest.mark.integration


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_status_exits_3_and_starts_nothing(user):
    assert user.cli("status").returncode == 3
    assert not user.socket.exists()


def test_files_are_private_and_sigterm_stops_cleanly(served):
    assert served.cli_json("status")["pid"] == served.daemon.pid
    assert mode(served.data) == 0o700
    assert {mode(path) for path in served.data.iterdir()} == {0o600}
    assert served.stop_daemon() == 0
    assert not served.socket.exists()


def test_twenty_starts_at_once_leave_one_daemon(user):
    starts = [
        subprocess.Popen([BIN / "agentlearnd", "serve"], env=user.env, stderr=subprocess.DEVNULL) for _ in range(20)
    ]
    wait_for(lambda: sum(start.poll() == 1 for start in starts) == 19, "19 to give way", timeout=90)
    (winner,) = [start for start in starts if start.poll() is None]
    wait_for(user.status, "the winner to finish starting")
    assert user.cli_json("status")["pid"] == winner.pid
    assert user.cli("stop").returncode == 0
    assert winner.wait(10) == 0


def test_a_stale_socket_is_recovered(served):
    served.stop_daemon(signal.SIGKILL)
    assert served.socket.exists()
    assert served.cli("status").returncode == 3
    assert served.start_daemon().call("status")["pid"] == served.daemon.pid


def test_stop_ends_a_frozen_daemon(served):
    served.daemon.send_signal(signal.SIGSTOP)
    assert served.cli("stop").returncode == 0
    assert served.daemon.wait(10) == 0


def test_a_client_with_another_runtime_directory_finds_the_daemon(new_user):
    user = new_user(private=False).start_daemon()
    assert user.cli_json("status", env={"XDG_RUNTIME_DIR": ""})["pid"] == user.daemon.pid


def test_a_started_daemon_keeps_no_pipe_of_its_starter_open(user):
    read, write = os.pipe()
    subprocess.run([BIN / "agentlearnd", "gotchas"], env=user.env, cwd=user.home, pass_fds=[write], check=True)
    os.close(write)
    os.set_blocking(read, False)
    assert os.read(read, 1) == b""
    os.close(read)


def test_stop_spares_a_process_that_only_shares_the_daemons_pid(served):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        (served.data / "agentlearnd.lock").write_text(f"{bystander.pid}\n{served.socket}\n\n")
        assert "another container" in served.cli("stop").stderr
    assert bystander.returncode == 0
