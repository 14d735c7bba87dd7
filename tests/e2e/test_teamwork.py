"""A fix travels from one person's shell to another's, and takes effect in the shell that asks for it."""

import pytest

from agentlearnd.core.fixes.steps import ROOT, DirectoryStep, RunStep, VariableStep
from tests.support.seeding import gotcha_for, seed
from tests.support.terminal import SHELLS, open_shell
from tests.support.user import wait_for, write_files

FILES = {
    "app.py": "import os, schema\nprint('serving', schema.TABLES, 'from', os.environ['SHOP_DATA'])\n",
    "Makefile": "generate:\n\techo 'TABLES = 3' > schema.py\n",
    ".gitignore": "schema.py\n__pycache__/\n",
}


def clone(user, remote, name):
    user.git(user.home, "clone", "-q", remote, name)
    return user.home / name


def fix(terminal, *answers):
    terminal.send("agentlearnd fix --yes\r")
    for answer in answers:
        terminal.expect("Type yes to go on:")
        terminal.send(f"{answer}\r")
    return terminal.prompt()


def test_a_fix_reaches_a_teammate_through_git(new_user):
    alice, bob = new_user().start_daemon(), new_user().start_daemon()
    remote = alice.base / "shop.git"
    alice.git(alice.base, "clone", "-q", "--bare", alice.project(files=FILES), remote)
    hers, his = clone(alice, remote, "shop"), clone(bob, remote, "work/store")

    with open_shell(alice, "bash", cwd=hers, env={"USER": "alice"}) as terminal:
        terminal.run("python app.py")
        terminal.run("make generate")
        assert "KeyError" in terminal.run("python app.py")
        terminal.run("export SHOP_DATA=$PWD/data")
        assert "serving 3" in terminal.run("python app.py")
        wait_for(lambda: len(alice.call("gotchas", cwd=hers)) == 2, "the pass, for which no prompt waits")
        # Each branch shares the gotcha that the other does, and one of them shares a second.
        first = next(gotcha for gotcha in alice.call("gotchas", cwd=hers) if "schema" in gotcha["error"])
        session = terminal.value("$AGENTLEARND_SESSION")
        assert "Wrote 1 file" in terminal.run(f"git switch -qc one && agentlearnd share --yes {first['id']}")
        terminal.run("git add -A && git commit -qm one && git switch -qc two main")
        assert "Wrote 2 files" in terminal.run("agentlearnd share --yes")
    for command in ("add -A", "commit -qm two", "switch -q main", "merge -q one", "merge -q --no-edit two", "push -q"):
        alice.git(hers, *command.split())
    shared = "".join(file.read_text() for file in (hers / ".agentlearnd/gotchas").iterdir())
    assert not [private for private in (str(alice.base), "/tmp", "alice", session) if private in shared]

    bob.git(his, "pull", "-q")
    with open_shell(bob, "zsh", cwd=his) as terminal:
        terminal.run_for_hint("python app.py", "this repository shares 2 gotchas")
        assert "agentlearnd:" not in terminal.run("python app.py")
        assert bob.call("gotchas", cwd=his) == []
        terminal.run("agentlearnd trust --yes")
        assert "your team fixed this by: make generate" in terminal.run_for_hint("python app.py")
        assert "nothing was changed" in fix(terminal, "y")
        assert "your team fixed this by: export SHOP_DATA=" in fix(terminal, "yes")
        assert "recorded that the fix worked" in fix(terminal, "yes")
        assert f"serving 3 from {his}/data" in terminal.run("python app.py")
    wait_for(lambda: bob.call("pending", cwd=his) == [], "the last pass, for which no prompt waits")
    assert bob.cli_json("stats", cwd=his)["total"]["worked"] == 2


@pytest.mark.parametrize("shell", SHELLS)
def test_variables_directory_and_sourcing_reach_the_hooked_shell(served, shell):
    root, error = served.project("it's $here"), "error: the build is not configured"
    check = f'test "$SOURCED" -a -e here || {{ echo {error}; exit 1; }}'
    files = {"web dir/here": "", "env.sh": ": ${SOURCED:=yes}; export SOURCED", "bin/check": f"#!/bin/sh\n{check}"}
    write_files(root, files)
    (root / "bin/check").chmod(0o755)
    steps = (
        VariableStep(name="ODD", value='it\'s $(a) \\ `b` "c"'),
        VariableStep(name="GONE", value=None),
        VariableStep(name="PATH", value=f"{ROOT}/tools", extends="front"),
        RunStep(command="source env.sh", in_shell=True),
        DirectoryStep(path="web dir"),
    )
    seed(served.data / "agentlearnd.db", root, gotcha_for(root, error, *steps))
    path = f"{root}/bin:{served.env['PATH']}"
    with open_shell(served, shell, cwd=root, env={"GONE": "1", "PATH": path}) as terminal:
        assert "agentlearnd fix" in terminal.run_for_hint("check")
        assert "recorded that the fix worked" in fix(terminal)
        assert terminal.value("$ODD|$GONE|$SOURCED|$PWD") == f'it\'s $(a) \\ `b` "c"||yes|{root}/web dir'
        assert terminal.value("$PATH") == f"{root}/tools:{path}"


def test_a_function_of_the_users_own_shell_is_run_there(served):
    root, error = served.project(), "error: this needs version 20"
    write_files(root, {"check.sh": f'test "$VERSION" = 20 || {{ echo {error}; exit 1; }}'})
    seed(served.data / "agentlearnd.db", root, gotcha_for(root, error, RunStep(command="nvm use 20", in_shell=True)))
    with open_shell(served, "bash", cwd=root, after="nvm() { export VERSION=$2; }") as terminal:
        terminal.run_for_hint("sh check.sh")
        assert "works only in your own shell" in fix(terminal)
        assert error not in terminal.run("sh check.sh")
