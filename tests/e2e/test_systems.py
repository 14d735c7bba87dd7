"""The main job on other builds of Python, and with the calls that only Linux has taken away."""

import os
import shutil
import sys
import sysconfig
from importlib.util import find_spec

import pytest

from tests.support import user as users
from tests.support.model import Model, Say
from tests.support.steering import Steering, hold
from tests.support.terminal import PROMPTS, Terminal, is_running
from tests.support.user import REPOSITORY, TOOLS, need, wait_for, write_files

OWN_VERSION = "{}.{}".format(*sys.version_info)


def install(user, python, dependencies, client=REPOSITORY / "client"):
    """The checkout, in a virtual environment of that Python. Returns its folder of programs."""
    folder = user.base / "venv"
    user.run(python, "-m", "venv", "--without-pip", folder, check=True)
    (site,) = folder.glob("lib/python3.??/site-packages")
    (site / "ours.pth").write_text(f"{client}\n{REPOSITORY / 'daemon'}\n{dependencies}\n")
    command = folder / "bin/agentlearnd"
    command.write_text(f"#!{folder}/bin/python\nfrom agentlearnd.cli.main import main\nraise SystemExit(main())\n")
    command.chmod(0o755)
    user.env["PATH"] = f"{command.parent}:/usr/bin:/bin"
    return command.parent


@pytest.fixture
def off_linux(user, monkeypatch):
    if not find_spec("psutil"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("psutil is missing; `make test` installs it")
    client = shutil.copytree(REPOSITORY / "client", user.base / "client")
    with (client / "agentlearnd_client/__init__.py").open("a") as first_import:
        first_import.write((REPOSITORY / "tests/support/not_linux.py").read_text())
    monkeypatch.setattr(users, "BIN", install(user, sys.executable, sysconfig.get_path("purelib"), client))
    return user


def do_the_main_job(user):
    root = user.project(files={".gitignore": "settings.ini\n", "check.sh": "cat settings.ini\n"})
    write_files(user.home, {".bashrc": PROMPTS["bash"]})
    user.run("agentlearnd", "setup", "--yes", "--shell", "bash", "--no-agents", "--no-systemd", check=True)
    with Terminal(user, [need("bash")], root) as terminal:
        terminal.prompt()
        terminal.run("sh check.sh")
        wait_for(user.status, "the daemon that the shell starts")
        for line in ("touch settings.ini", "sh check.sh"):
            terminal.run(line)
        (lesson,) = wait_for(lambda: user.call("gotchas", cwd=root), "the lesson")
        assert "settings.ini: No such file" in lesson["error"], "without the relay, output is not seen"
        terminal.run("rm settings.ini")
        assert "touch settings.ini" in terminal.run("sh check.sh") + terminal.run("")
    assert user.call("status")["problems"] == []
    assert [user.run("agentlearnd", name).returncode for name in ("status", "stop", "status")] == [0, 0, 3]
    assert "Traceback" not in (user.data / "agentlearnd.log").read_text()


@pytest.mark.parametrize("version", ["3.11", "3.14"])
def test_the_main_job_on_conda_forges_python(user, version):
    prefix = TOOLS / "pythons" / version
    own_site = prefix / f"lib/python{version}/site-packages"
    install(user, need("python", prefix / "bin"), sysconfig.get_path("purelib") if version == OWN_VERSION else own_site)
    do_the_main_job(user)


def test_the_main_job_off_linux(off_linux):
    do_the_main_job(off_linux)


def test_a_runner_off_linux_ends_all_that_its_agent_started(off_linux):
    with Model() as model:
        agent = Steering("claude-code", off_linux.start_daemon(), model)
        model.play(hold("first"), Say("Done."))
        agent.start("a task")
        held = agent.allow("first")
        assert agent.send("abandon", "no longer needed", "--wait")["effect"] == "end"
        assert not is_running(held)
        wait_for(lambda: not agent.processes("agentlearnd.cli.runner"), "the runner to exit")


def test_an_agents_exit_is_noticed_off_linux(off_linux):
    script = """
import asyncio, subprocess, sys
from agentlearnd.workspace.agent_process import agent_above, exited

async def main():
    agent = subprocess.Popen(["timeout", "60", "sh", "-c", "echo $$; exec cat"], stdin=-1, stdout=-1)
    process = agent_above(int(agent.stdout.readline()), "timeout")
    waiting = asyncio.create_task(exited(process))
    await asyncio.sleep(0)
    assert process[0] == agent.pid and not waiting.done() and "psutil" in sys.modules
    agent.stdin.close()
    await waiting

asyncio.run(main())
"""
    done = off_linux.run("python", "-c", script)
    assert done.returncode == 0, done.stderr


def test_setup_and_doctor_name_a_shell_that_is_too_old(user):
    write_files(user.base, {"old/bash": "#!/bin/sh\necho 'GNU bash, version 3.2.57(1)-release'\n"})
    (old := user.base / "old/bash").chmod(0o755)
    user.env["SHELL"] = str(old)
    setup, doctor = user.cli("setup", "--yes"), user.cli("doctor")
    complaint = f"{old} is bash 3.2, which is too old: the hook needs 4.4 or later"
    assert (complaint in setup.stdout, "start learning" in setup.stdout) == (True, False)
    assert (complaint in doctor.stdout, doctor.returncode) == (True, 1)
