"""What a newcomer meets: the help, the plain names, and what `setup` offers."""

from pathlib import Path

import pexpect

from agentlearnd.cli.commands import COMMANDS
from agentlearnd.cli.reference import page
from tests.support.transcripts import ClaudeSession
from tests.support.user import BIN, need, write_files


def test_the_reference_page_is_current():
    written = (Path(__file__).parents[2] / "docs/reference/commands.md").read_text()
    assert written == page(), "run `make commands`"


def test_help_shows_the_everyday_commands_and_the_rest_on_request(user):
    def listed(*words):
        return [line.split()[0] for line in user.cli(*words).stdout.splitlines() if line.startswith("  ")]

    assert "list" in (everyday := listed("--help")) and len(everyday) <= 11
    assert listed("help", "all") == list(COMMANDS)
    assert user.cli("version").stdout == user.cli("--version").stdout


def test_plain_words_find_an_error_and_its_project_is_named(served):
    error = "Error: listen EADDRINUSE :::3000"
    served.cli("add", error, "stop the other server", cwd=served.project("shop"), check=True)
    for words in (("search", "port in use"), ("list",)):
        shown = served.cli(*words, "--all-projects").stdout
        assert "EADDRINUSE" in shown and "shop · " in shown


def test_every_list_can_cover_all_projects(served):
    assert "in any project" in served.cli("patterns", "--all-projects").stdout
    for name, module in (("shop", "yaml"), ("blog", "toml")):
        root = served.project(name)
        for session in "ab":
            served.teach(
                root, "make", f"ModuleNotFoundError: No module named '{module}'", f"pip install {module}", session
            )
    served.report(served.project("idle"), "make", 2, "Error: the disk is full")

    for words in (["patterns"], ["memory"], ["list", "--failures"]):
        shown = served.cli(*words, "--all-projects").stdout
        assert shown.index("blog (") < shown.index("'toml'") < shown.index("shop (") < shown.index("'yaml'")
        assert ("idle (" in shown) == ("--failures" in words)
    found = served.cli_json("patterns", "--all-projects")
    assert [entry["project_name"] for entry in found] == ["blog", "shop"]
    assert found[0]["result"] == served.cli_json("patterns", cwd=root)
    assert "in each project" in served.cli("memory", "--all-projects", "--apply").stderr


def test_setup_offers_an_alias_and_mining_only_to_a_person(user):
    bash, rc = need("bash"), user.home / ".bashrc"
    write_files(user.home, {".bashrc": "# mine\n"})
    session = ClaudeSession(user.project()).shell("make", 2, "error: no module named yaml")
    session.shell("pip install pyyaml").shell("make").write(user.home / ".claude/projects/app")
    setup = ["setup", "--shell", "bash", "--no-mcp"]
    assert "`agentlearnd mine`" in user.cli(*setup, "--yes", check=True).stdout and "alias" not in rc.read_text()
    assert "Open a new terminal" in user.cli("list", "--all-projects").stdout

    with pexpect.spawn(str(BIN / "agentlearnd"), setup, env=user.env, encoding="utf-8", timeout=90) as terminal:
        for question in ("short alias", "Go ahead?", "past transcripts now?"):
            terminal.expect_exact(question)
            terminal.sendline("y")
        terminal.expect_exact("fix: pip install pyyaml")
        terminal.expect(pexpect.EOF)
    assert user.run(bash, "-ic", "ald version", env={"AGENTLEARND_DISABLE": "1"}).stdout.startswith("agentlearnd ")

    write_files(user.home, {"bin/ald": "#!/bin/sh\necho theirs\n"})
    (user.home / "bin/ald").chmod(0o755)
    env = {"AGENTLEARND_DISABLE": "1", "PATH": f"{user.home}/bin:{user.env['PATH']}"}
    assert user.run(bash, "-ic", "ald", env=env).stdout == "theirs\n"
    assert "would hide" in user.cli(*setup, "--dry-run", env=env).stdout
    user.cli("uninstall", "--yes", check=True)
    assert rc.read_text() == "# mine\n"
