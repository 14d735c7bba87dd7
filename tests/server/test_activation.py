import os
import signal
import socket
import subprocess
import sys

import pytest

from tests.support.user import BIN, REPOSITORY, need, wait_for

pytestmark = pytest.mark.integration


@pytest.fixture
def user(new_user):
    return new_user(private=False)


def activate(user, *options, **popen):
    """Have systemd's own tool hold the socket. At the first connection it becomes the daemon."""
    passed = [f"--setenv={name}={value}" for name, value in user.env.items()]
    argv = [need("systemd-socket-activate"), "-l", user.socket, *passed, *options, BIN / "agentlearnd", "serve"]
    holder = subprocess.Popen(argv, env=user.env, stderr=subprocess.PIPE, text=True, **popen)
    assert "Listening on" in holder.stderr.readline()
    return holder


def test_the_first_connection_starts_it_and_the_socket_outlives_it(user):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(user.base / "notify"))
        manager.settimeout(60)
        with activate(user, f"--setenv=NOTIFY_SOCKET={user.base / 'notify'}") as holder:
            inode = user.socket.stat().st_ino
            assert user.cli("status").returncode == 3
            assert user.cli("stop").returncode == 0
            assert not user.data.exists()

            assert user.call("status")["pid"] == holder.pid
            assert manager.recv(100) == b"READY=1"
            assert user.cli_json("status")["pid"] == holder.pid
            assert user.cli("stop").returncode == 0
            assert manager.recv(100) == b"STOPPING=1"
            assert holder.wait(30) == 0
    assert user.socket.stat().st_ino == inode


def test_it_takes_over_from_a_daemon_that_a_hook_started(user):
    user.start_daemon()
    with activate(user) as holder:
        inode = user.socket.stat().st_ino
        assert user.call("status")["pid"] == holder.pid
        assert user.daemon.wait(30) == 0
        assert user.socket.stat().st_ino == inode
        holder.terminate()


def test_serve_by_hand_leaves_the_socket_to_systemd(user):
    with activate(user) as holder:
        assert user.cli("serve").returncode in (1, -signal.SIGTERM)
        assert user.call("status")["pid"] == holder.pid
        holder.terminate()


def test_a_private_instance_tells_systemd_nothing(new_user):
    user = new_user()
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(user.base / "notify"))
        user.env["NOTIFY_SOCKET"] = str(user.base / "notify")
        assert user.start_daemon().stop_daemon() == 0
        with pytest.raises(BlockingIOError):
            manager.recv(100, socket.MSG_DONTWAIT)


def test_the_journal_gets_priorities_and_no_file_is_written(user):
    with (user.base / "journal").open("w") as journal:
        info = os.fstat(journal.fileno())
        env = {**user.env, "JOURNAL_STREAM": f"{info.st_dev}:{info.st_ino}"}
        user.configure("nonsense = 1")
        user.daemon = subprocess.Popen([BIN / "agentlearnd", "serve"], env=env, stderr=journal)
    wait_for(lambda: "<6>listening on" in (user.base / "journal").read_text())
    assert (user.base / "journal").read_text().startswith("<4>")
    assert not (user.data / "agentlearnd.log").exists()


def test_the_log_file_is_capped(user):
    script = (
        "import logging, pathlib; from agentlearnd.server.logs import start_logging\n"
        "start_logging(pathlib.Path('log'))\n"
        "for _ in range(3000): logging.warning('x' * 1000)"
    )
    user.run(sys.executable, "-c", script, check=True)
    assert 500_000 < sum(path.stat().st_size for path in user.home.glob("log*")) <= 1 << 20


def test_systemd_accepts_the_units(user):
    units = sorted((REPOSITORY / "systemd").iterdir())
    verified = user.run(need("systemd-analyze"), "--user", "verify", "--recursive-errors=no", *units)
    assert (len(units), verified.returncode) == (2, 0), verified.stderr
    assert "agentlearnd" not in verified.stderr
