"""The whole job, in three shells on ptys, with a real daemon and real tools: fail, fix, fail again, get the hint."""

import zipfile
from dataclasses import dataclass, field, replace

import pytest

from tests.support.terminal import SHELLS, Terminal, open_shell, program, write_rc
from tests.support.user import BIN, need, wait_for

MATH = "#include <math.h>\nint main(int n, char **v) { return cbrt(n) > 9; }\n"


@dataclass
class Scenario:
    """`fix` is typed after `command` has failed, and ends with a pass. `undo` brings the failure back."""

    files: dict
    command: str
    fix: list
    hinted: str
    undo: list = field(default_factory=list)
    setup: list = field(default_factory=list)


SCENARIOS = {
    "a command": Scenario(
        {"Makefile": "all:\n\tgcc -c main.c\n", "main.c": '#include "config.h"\n', "configure": "touch config.h\n"},
        "make",
        ["ls", "git status", "sh configure", "make"],
        "sh configure",
        undo=["rm config.h"],
    ),
    "a variable": Scenario(
        {"app.py": "import os\nprint(os.environ['APP_REGION'])\n"},
        "python app.py",
        ["cat app.py", "export APP_REGION=north", "python app.py"],
        "APP_REGION=north",
    ),
    "an edit": Scenario(
        {"Makefile": "LIBS =\nall:\n\tgcc main.c $(LIBS)\n", "main.c": MATH, ".gitignore": "a.out\n"},
        "make",
        ["sed -i 's/^LIBS =/LIBS = -lm/' Makefile", "make"],
        "-lm",
        undo=["git checkout -q Makefile"],
    ),
    "a corrected line": Scenario({"main.c": MATH}, "gcc main.c", ["gcc main.c -lm"], "gcc main.c -lm"),
    "a directory": Scenario({"native/Makefile": "all:\n\t@echo built\n"}, "make", ["cd native", "make"], "cd native"),
    "git": Scenario(
        {"a": "a\n"},
        "git push",
        ["git push --set-upstream origin main"],
        "--set-upstream origin main",
        setup=["git init -q --bare ../remote.git", "git remote add origin ../remote.git"],
        undo=["git branch --unset-upstream"],
    ),
}


def hint_in(shown):
    return shown.partition("agentlearnd: ")[2]


def prepare(user, scenario):
    for tool in ("gcc", "make", "git"):
        need(tool)
    root = user.project(files=scenario.files)
    for line in scenario.setup:
        user.run("sh", "-c", line, cwd=root, check=True)
    return root


def assert_hinted_later(user, shell, root, scenario, **options):
    """In another terminal, so that no variable or directory carries over."""
    (gotcha,) = wait_for(lambda: user.call("gotchas", cwd=root), "the lesson")
    assert scenario.hinted in gotcha["fix"]
    assert not any(look in gotcha["fix"] for look in ("ls", "git status", "cat "))
    for line in scenario.undo:
        user.run("sh", "-c", line, cwd=root, check=True)
    with open_shell(user, shell, cwd=root, **options) as later:
        assert scenario.hinted in hint_in(later.run_for_hint(scenario.command))


@pytest.mark.parametrize("kind", SCENARIOS)
@pytest.mark.parametrize("shell", SHELLS)
def test_each_kind_of_fix_is_learned_and_hinted(served, shell, kind):
    scenario = SCENARIOS[kind]
    root = prepare(served, scenario)
    with open_shell(served, shell, cwd=root) as terminal:
        for line in (scenario.command, *scenario.fix):
            terminal.run(line)
        wait_for(
            lambda: terminal.run("true") and b"agentlearnd learned: " in terminal.received, "the word of the lesson"
        )
        assert terminal.received.count(b"agentlearnd learned") == 1
        assert b"agentlearnd:" not in terminal.received
    assert_hinted_later(served, shell, root, scenario)


@pytest.mark.parametrize("kind", ["a command", "a variable", "an edit"])
@pytest.mark.parametrize("shell", SHELLS)
def test_with_no_pause_between_failure_fix_and_pass(user, shell, kind):
    """Everything is typed at once, while the daemon is still starting."""
    scenario = SCENARIOS[kind]
    if shell.startswith("fish") and kind == "a command":
        # fish has no clock. When its start is read late, the file that the command made is learned in its place.
        scenario = replace(scenario, hinted="config")
    root = prepare(user, scenario)
    with open_shell(user, shell, cwd=root) as terminal:
        terminal.send("\r".join([scenario.command, *scenario.fix, " expr 6000 + 7", ""]))
        terminal.expect("6007")
    wait_for(user.status, "the daemon")
    assert_hinted_later(user, shell, root, scenario)


@pytest.mark.parametrize("shell", SHELLS)
def test_an_edit_made_in_another_window_is_the_fix(served, shell):
    scenario = SCENARIOS["an edit"]
    root = prepare(served, scenario)
    with open_shell(served, shell, cwd=root, after="export HISTCONTROL=ignoreboth") as terminal:
        terminal.run("make")
        (root / "Makefile").write_text(scenario.files["Makefile"].replace("LIBS =", "LIBS = -lm"))
        terminal.run("\x1b[A")
    assert_hinted_later(served, shell, root, scenario)


@pytest.mark.parametrize("shell", SHELLS)
def test_a_new_terminal_starts_the_daemon_and_its_first_failure_gets_the_hint(served, shell):
    root = served.project(files={"app.py": "import leftpad\n"})
    with zipfile.ZipFile(served.base / "left_pad-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("leftpad.py", "")
        wheel.writestr("left_pad-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: left-pad\nVersion: 1\n")
        wheel.writestr("left_pad-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr("left_pad-1.dist-info/RECORD", "")
    site = served.base / "site"
    env = {"PYTHONPATH": str(site), "PIP_TARGET": str(site), "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(served.base)}
    with open_shell(served, shell, cwd=root, env=env) as terminal:
        assert "No module named 'leftpad'" in terminal.run("python app.py")
        assert "Successfully installed" in terminal.run("ls; python -m pip install left-pad; python app.py")
    wait_for(lambda: served.call("gotchas", cwd=root), "the lesson")
    served.stop_daemon()
    with open_shell(served, shell, cwd=root) as later:
        shown = later.run_for_hint("python app.py")
    assert "'leftpad'\n" in shown.partition("agentlearnd: ")[0]
    assert "last time this was fixed by: python -m pip install left-pad" in hint_in(shown)


def test_a_pass_with_nothing_changed_teaches_nothing(served):
    flaky = "import os\nif os.path.exists('../once'):\n    os.remove('../once')\n    exit('error: busy')\n"
    root = served.project(files={"flaky.py": flaky})
    (served.base / "once").touch()
    with open_shell(served, "bash", cwd=root) as terminal:
        for line in ("python flaky.py", "ls", "python flaky.py"):
            terminal.run(line)
        wait_for(lambda: served.call("why", cwd=root)["state"] == "dropped", "the verdict")
    assert served.call("gotchas", cwd=root) == []


@pytest.mark.parametrize("shell", SHELLS)
def test_without_the_relay_a_fix_is_learned_from_statuses_alone(served, shell):
    scenario = SCENARIOS["a command"]
    root = prepare(served, scenario)
    with open_shell(served, shell, cwd=root, relay=False) as terminal:
        for line in (scenario.command, *scenario.fix):
            terminal.run(line)
    assert_hinted_later(served, shell, root, scenario, relay=False)


def test_run_learns_with_no_hook_and_hints_once_in_a_hooked_shell(user):
    root = prepare(user, SCENARIOS["a command"])
    for line in ("make", "sh configure", "make"):
        user.cli("run", "--", *line.split(), cwd=root)
    wait_for(lambda: user.call("gotchas", cwd=root), "the lesson")
    (root / "config.h").unlink()
    assert user.cli("stop").returncode == 0
    done = user.cli("run", "--", "make", cwd=root)
    assert (done.returncode, "sh configure" in hint_in(done.stderr)) == (2, True)
    write_rc(user, "bash", init=False)
    with Terminal(user, [BIN / "agentlearnd", "shell", program("bash")], cwd=root) as terminal:
        terminal.prompt()
        assert terminal.run_for_hint("agentlearnd run -- make").count("agentlearnd: ") == 1
