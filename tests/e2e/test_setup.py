import json
import os
import stat
import sys

import pexpect
import pytest

from agentlearnd.services.setup.shells import MARKERS
from tests.support.systemctl import Systemctl
from tests.support.terminal import SHELLS, Terminal, write_rc
from tests.support.user import BIN, need, wait_for, write_files

DOTFILES = {
    ".bashrc": "#!/bin/bash\nalias ll='ls -l'\n# caf\xe9, and no last line end".encode("latin-1"),
    ".bash_profile": "export FROM_PROFILE=1\n",
    "dotfiles/zshrc": "setopt autocd\n",
    ".config/fish/config.fish": "\ufeffset -g fish_greeting\r\n",
    ".claude/settings.json": '{\r\n\t"model": "x",\r\n\t"hooks": {}\r\n}',
    ".gemini/settings.json": '// mine\n{"hooks": {"AfterTool": [{"hooks": [{"type": "command", "command": "x"}]}]}}\n',
    ".claude.json": '{\n  "numStartups": 3,\n  "mcpServers": {}\n}',
    ".codex/hooks.json": "",
    ".codex/config.toml": 'model = "x"\r\n[mcp_servers.mine]\r\ncommand = "y" # and no last line end',
    ".config/opencode/opencode.json": "{}",
}


@pytest.fixture
def user(new_user):
    user = new_user(private=False)
    user.env["SHELL"] = need("bash")
    user.systemctl = Systemctl(user)
    return user


@pytest.fixture
def settled(user):
    """A user with every shell and agent, and files as people really keep them."""
    need("zsh"), need("fish")
    write_files(user.home, DOTFILES)
    (user.home / ".zshrc").symlink_to("dotfiles/zshrc")
    (user.home / ".bashrc").chmod(0o600)
    user.systemctl.boot(HOME=user.home)
    return user


def everything(folder):
    def state(path):
        mode = path.lstat().st_mode
        return mode, os.readlink(path) if stat.S_ISLNK(mode) else stat.S_ISREG(mode) and path.read_bytes()

    return {str(path.relative_to(folder)): state(path) for path in folder.rglob("*")}


def succeed(user, *args, **options):
    done = user.cli(*args, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_setup_asks_is_idempotent_and_is_undone_byte_for_byte(settled):
    before = everything(settled.home)
    assert "+# agentlearnd: start" in succeed(settled, "setup", "--dry-run")
    for answer in ("n\n", ""):
        refused = settled.cli("setup", input=answer)
        assert refused.returncode == 1 and "edit ~/.bashrc" in refused.stdout
    assert (everything(settled.home), settled.systemctl.changes()) == (before, [])

    said = succeed(settled, "setup", input="y\n")
    assert "await your trust" in said and "Gemini CLI hooks, MCP" in said and "Left to you in Claude Code" in said
    installed = everything(settled.home)
    assert {name for name in before if installed[name] != before[name]} == set(DOTFILES)
    assert all(installed[name][0] == before[name][0] for name in before)
    assert installed[".bashrc"][1].startswith(b"#!/bin/bash\n# agentlearnd: start\n")
    assert b"\n" not in installed[".config/fish/config.fish"][1].replace(b"\r\n", b"")
    started = ["daemon-reload", "enable agentlearnd.socket", "restart agentlearnd.socket"]
    assert settled.systemctl.changes() == started

    assert "Nothing to change" in succeed(settled, "setup")
    assert (everything(settled.home), settled.systemctl.changes()) == (installed, started)

    succeed(settled, "uninstall", "--yes")
    assert everything(settled.home) == before
    assert settled.systemctl.changes()[3:] == ["disable --now agentlearnd.socket agentlearnd.service", "daemon-reload"]
    assert "Nothing is installed" in succeed(settled, "uninstall")


def test_edits_made_since_are_kept_even_without_the_ledger(settled):
    succeed(settled, "setup", "--yes")
    bashrc, settings = settled.home / ".bashrc", settled.home / ".claude/settings.json"
    bashrc.write_bytes(b"above\n" + bashrc.read_bytes() + b"\nbelow\n")
    settings.write_text(json.dumps({**json.loads(settings.read_text()), "theme": "dark"}, indent=4))
    (settled.data / "setup.json").unlink()
    succeed(settled, "uninstall", "--yes")
    assert bashrc.read_bytes() == b"above\n" + DOTFILES[".bashrc"] + b"\nbelow\n"
    assert json.loads(settings.read_text()) == {"model": "x", "theme": "dark"}
    assert not [path for path in settled.home.rglob("*") if path.is_file() and b"agentlearnd" in path.read_bytes()]


def test_the_mcp_server_can_be_left_out_and_added_later(settled):
    before = everything(settled.home)
    succeed(settled, "setup", "--yes", "--no-mcp")
    assert "Nothing to change" in succeed(settled, "setup")
    assert everything(settled.home)[".claude.json"] == before[".claude.json"]
    succeed(settled, "setup", "--yes", "--mcp")
    assert "mcpServers" in (settled.home / ".gemini/settings.json").read_text()
    succeed(settled, "uninstall", "--yes")
    assert everything(settled.home) == before


@pytest.mark.parametrize("private_first", [True, False])
def test_a_private_instance_leaves_the_hooks_of_the_default_one(user, private_first):
    write_files(user.home, {".claude/other": ""})
    private = {"AGENTLEARND_HOME": str(user.base / "own")}
    for env in (private, {}) if private_first else ({}, private):
        succeed(user, "setup", "--yes", env=env)
    installed = everything(user.home)
    assert "Unset it" in succeed(user, "uninstall", "--yes", env=private)
    assert everything(user.home) == installed
    assert stat.S_IMODE(installed[".claude.json"][0]) == 0o600
    succeed(user, "uninstall", "--yes")
    assert [name for name, (_, content) in everything(user.home).items() if content] == [".gitconfig"]


def test_a_created_file_stays_once_the_user_has_added_to_it(user):
    succeed(user, "setup", "--yes")
    with (user.home / ".bashrc").open("a") as bashrc:
        bashrc.write("alias mine=ls\n")
    succeed(user, "uninstall", "--yes")
    assert sorted(everything(user.home)) == [".bashrc", ".gitconfig"]
    assert (user.home / ".bashrc").read_text() == "alias mine=ls\n"


def test_zdotdir_and_xdg_are_honoured_and_systemd_accepts_the_units(user):
    need("zsh")
    write_files(user.home, {".zshenv": "echo hello; ZDOTDIR=~/z\n", "z/.zshrc": ""})
    user.systemctl.boot(HOME=user.home)
    user.env.update(XDG_CONFIG_HOME=str(user.home / "c"), XDG_DATA_HOME=str(user.home / '100% "d"'))
    before = everything(user.home)
    succeed(user, "setup", "--yes", "--shell", "zsh", "--shell", "fish")
    assert all(MARKERS.start in (user.home / name).read_text() for name in ("z/.zshrc", "c/fish/config.fish"))
    assert not (user.home / ".bashrc").exists()

    units = sorted((user.home / ".config/systemd/user").iterdir())
    assert f'ExecStart="{os.path.dirname(sys.executable)}' in units[0].read_text()
    assert f'Environment="XDG_DATA_HOME={user.home}/100%% \\"d\\""' in units[0].read_text()
    verified = user.run(need("systemd-analyze"), "--user", "verify", "--recursive-errors=no", *units)
    assert verified.returncode == 0, verified.stderr

    (user.home / ".zshenv").write_text("")
    succeed(user, "uninstall", "--yes")
    assert {**everything(user.home), ".zshenv": before[".zshenv"]} == before


@pytest.mark.parametrize("env", [{"AGENTLEARND_HOME": "{home}/own"}, {"HOME": "{home}/other"}])
def test_systemd_is_left_alone_for_a_private_instance_or_another_home(user, env):
    user.systemctl.boot(HOME=user.home)
    env = {name: value.format(home=user.home) for name, value in env.items()}
    succeed(user, "setup", "--yes", env=env)
    succeed(user, "uninstall", "--yes", env=env)
    assert user.systemctl.changes() == []
    assert "HOME" in env or not (user.systemctl.folder / "calls").read_text()


def test_a_file_that_cannot_be_edited_safely_is_skipped_and_named(settled):
    broken = {
        ".claude/settings.json": "{ nope",
        "dotfiles/zshrc": f"{MARKERS.start}\nmine\n",
        ".config/systemd/user/agentlearnd.service": "[Service]\n",
    }
    write_files(settled.home, broken)
    (settled.home / ".bash_profile").chmod(0o444)
    done = settled.cli("setup", "--yes")
    assert done.returncode == 1
    for complaint in ("~/.claude/settings.json", "~/.zshrc: our markers", "move it away", "_profile: it is read-only"):
        assert complaint in done.stderr
    assert all((settled.home / name).read_text() == text for name, text in broken.items())
    assert b"agentlearnd" in (settled.home / ".bashrc").read_bytes()
    assert settled.systemctl.changes() == []


@pytest.mark.parametrize("private", [True, False])
def test_data_is_kept_unless_purged_and_a_purge_takes_only_ours(new_user, private):
    user = new_user(private)
    Systemctl(user)
    root = user.project()
    neighbour = (user.data if private else user.data.parent) / "notes.txt"
    write_files(neighbour.parent, {neighbour.name: "mine"})
    user.configure("")
    succeed(user, "setup", "--yes", "--shell", "bash")
    user.start_daemon().teach(root, "make", "error: no rule for zebra\n", "./configure")

    assert "--purge" in succeed(user, "uninstall", "--yes")
    assert user.daemon.wait(30) == 0
    assert len(user.cli_json("gotchas", cwd=root)) == 1

    with Terminal(user, [BIN / "agentlearnd", "shell", "bash"]) as terminal:
        terminal.expect("learning is on")
        terminal.send("exit\r")
        terminal.wait()
    (user.home / ".bash_history").unlink(missing_ok=True)

    succeed(user, "uninstall", "--purge", "--yes")
    left = {path for path in user.base.rglob("*") if not path.is_dir()}
    assert {path for path in left if not {"app", "fake-bin"} & set(path.parts)} == {neighbour, user.home / ".gitconfig"}
    assert user.cli("status").returncode == 3


@pytest.mark.parametrize("shell", SHELLS)
def test_a_purge_from_a_hooked_shell_is_not_undone_by_that_shell(user, shell):
    write_rc(user, shell, init=False)
    succeed(user, "setup", "--yes", "--shell", shell)
    terminal = Terminal(user, [need(shell)])
    terminal.prompt()
    wait_for((user.data / "agentlearnd.db").exists)
    assert "Done" in terminal.run("agentlearnd uninstall --purge --yes")
    terminal.run("ls missing")
    terminal.send("exit\r")
    terminal.process.expect(pexpect.EOF)
    assert user.cli("status").returncode == 3
    assert not list(user.home.rglob("*agentlearnd*"))


def test_units_are_removed_even_when_the_manager_is_out_of_reach(user):
    user.systemctl.boot(HOME=user.home)
    succeed(user, "setup", "--yes")
    (wants := user.home / ".config/systemd/user/sockets.target.wants").mkdir()
    (wants / "agentlearnd.socket").symlink_to("../agentlearnd.socket")
    (user.systemctl.folder / "environment").unlink()
    succeed(user, "uninstall", "--yes")
    assert not [name for name in everything(user.home) if "agentlearnd" in name]
