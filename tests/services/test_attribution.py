"""What is named as the fix, and when nothing is."""

import pytest

from agentlearnd.services.learning.checkouts import Checkouts
from tests.support.desk import NO_YAML, red_test

RED = red_test("test_total", "total() == 2")
GREEN = "3 passed in 0.02s\n"
MENDED = {"shop.py": "def total():\n    return 2\n"}
MENDED_FIX = "shop.py: change `return 1` to `return 2`"
NO_URL = "KeyError: 'SHOP_URL'\n"


@pytest.mark.parametrize(
    "noise",
    [
        "ls -la",
        "pip list | grep -i yaml",
        "pip install requests",
        "git add -A && git commit -m 'yaml work'",
        "git fetch",
        "npm install left-pad",
        "mkdir notes",
        "export EDITOR=vim",
        "export COLOUR=blue",
        "rm -rf .pytest_cache",
        "ruff check .",
        "vim README.md",
        "agentlearnd why",
        "alias ll='ls -l'",
        "source ~/.aliases",
        "sudo apt-get install -y htop",
        "cp app.py app.py.bak",
        "docker pull alpine",
    ],
)
async def test_noise_beside_the_fix_is_left_out(desk, noise):
    await desk.teach(noise, "pip install pyyaml", noise)
    assert desk.fixes() == ["pip install pyyaml"]


@pytest.mark.parametrize("noise", ["pip install httpie", "black .", "rm -rf .mypy_cache", "cp shop.py /tmp/keep"])
async def test_a_command_of_the_same_language_gives_way_to_a_related_edit(desk, noise):
    await desk.run("pytest", 1, RED)
    await desk.run(noise)
    desk.write(MENDED | {".editorconfig": "root = true\n"})
    await desk.run("pytest", 0, GREEN)
    assert desk.fixes() == [MENDED_FIX]


@pytest.mark.parametrize("noise", ["export THEME=dark", "docker pull alpine", "rm -f /tmp/shot.png"])
async def test_a_test_that_passes_after_an_unrelated_command_was_flaky(desk, noise):
    await desk.run("pytest", 1, RED)
    await desk.run(noise)
    await desk.run("pytest", 0, GREEN)
    assert desk.reasons() == ["flaky"]


@pytest.mark.parametrize(
    ("error", "noise"),
    [
        ("ConnectionRefusedError: [Errno 111] Connection refused", "export THEME=dark"),
        ("ConnectionRefusedError: [Errno 111] Connection refused", "rm -rf .cache"),
        ("FileNotFoundError: [Errno 2] No such file or directory: '/mnt/nas/a.csv'", "mkdir sketches"),
        ("RuntimeError: the licence has expired", "sudo apt-get install -y htop"),
    ],
)
async def test_a_fix_made_out_of_sight_is_not_credited_to_what_came_between(desk, error, noise):
    await desk.run("python app.py", 1, error)
    await desk.run(noise)
    await desk.run("python app.py")
    assert (len(desk.reasons()), desk.fixes()) == (1, [])


@pytest.mark.parametrize(
    ("command", "fix"),
    [("npm pkg set private=true", "npm pkg set private=true"), ("git config rerere.enabled true", "package.json: ")],
)
async def test_a_setting_belongs_to_the_command_that_gave_it(new_desk, command, fix):
    desk = new_desk("mono", {"package.json": '{"name": "mono"}\n'})
    await desk.run("yarn install", 1, "error Workspaces can only be enabled in private projects.")
    await desk.run(command, writes={"package.json": '{"name": "mono", "private": true}\n'})
    await desk.run("yarn install")
    (learned,) = desk.fixes()
    assert learned.startswith(fix)
    assert "then" not in learned


@pytest.mark.parametrize(
    ("error", "fixes"),
    [
        ("release: the working tree has uncommitted changes", ["git stash -q"]),
        ("fatal: [web]: FAILED! => the variable 'port' is undefined", []),
        ("feed.xml:3: error: opening and ending tag mismatch", []),
    ],
)
async def test_a_stash_mends_only_a_complaint_about_the_repository(desk, error, fixes):
    desk.write(MENDED)
    await desk.run("./release.sh", 1, error)
    await desk.really("git stash -q")
    await desk.run("./release.sh")
    assert desk.fixes() == fixes


async def test_a_look_at_the_same_input_stays_out_of_a_corrected_line(desk):
    await desk.run("gcc wave.c -o wave", 1, "wave.c:(.text+0x23): undefined reference to `cos'")
    await desk.run("gcc -S wave.c", writes={"wave.s": '.file "wave.c"\ncall cos\n'})
    await desk.run("gcc wave.c -o wave -lm")
    assert desk.fixes() == ["gcc wave.c -o wave -lm"]


async def test_a_ctrl_c_that_the_program_caught_opens_nothing(desk):
    await desk.run("pytest", 2, "!!!!!! KeyboardInterrupt !!!!!!\nshop.py:2: KeyboardInterrupt\n1 passed in 9s\n")
    desk.write(MENDED)
    await desk.run("pytest", 0, GREEN)
    assert desk.reasons() == []


async def test_the_fix_and_the_pass_on_one_line(desk):
    await desk.run("python app.py", 1, NO_YAML)
    await desk.run("ls; pip install pyyaml; python app.py")
    assert desk.fixes() == ["pip install pyyaml"]


async def test_coding_on_while_installing_is_left_out(desk):
    await desk.run("python app.py", 1, NO_YAML)
    desk.write({"app.py": "import yaml\n\nprint('goodbye')\n", "README.md": "# Shop!\n"})
    await desk.run("pip install pyyaml")
    await desk.run("python app.py")
    assert desk.fixes() == ["pip install pyyaml"]


@pytest.mark.parametrize(
    ("command", "env", "fix"),
    [
        ("export SHOP_URL=http://x.test", {"SHOP_URL": "http://x.test"}, "export SHOP_URL=http://x.test"),
        ("export SHOP_URL=http://x.test", {}, "export SHOP_URL=http://x.test"),
        ("set -gx SHOP_URL 'a b'", {"SHOP_URL": "a b"}, "export SHOP_URL='a b'"),
        ("set -e SHOP_URL", {"SHOP_URL": None}, "unset SHOP_URL"),
        ("export PATH=/opt/x/bin:$PATH", {"PATH": "/opt/x/bin:/usr/bin"}, 'export PATH="/opt/x/bin:$PATH"'),
        ("export PYTHONPATH=$PWD/src", {}, 'export PYTHONPATH="$PWD/src"'),
        ("export $(cat .env)", {"SHOP_URL": "x"}, "export $(cat .env)"),
        ("source env.sh", {"SHOP_URL": "x"}, "source env.sh"),
        ("conda activate shop", {"CONDA_PREFIX": "/x"}, "conda activate shop"),
    ],
)
async def test_variables(desk, command, env, fix):
    await desk.run("python app.py", 1, NO_URL)
    await desk.run(command, env=env)
    await desk.run("python app.py")
    assert desk.fixes() == [fix]


async def test_variables_that_came_with_a_cd_belong_to_direnv(desk):
    await desk.run("python app.py", 1, NO_URL)
    await desk.run("cd .", env={"SHOP_URL": "x", "DIRENV_DIFF": "abc"})
    await desk.run("python app.py")
    assert desk.reasons() == ["flaky"]


async def test_another_shells_variable_is_no_fix_here(desk):
    await desk.run("python app.py", 1, NO_URL)
    await desk.run("export SHOP_URL=x", env={"SHOP_URL": "x"}, session="b")
    await desk.run("python app.py")
    assert desk.fixes() == []


async def test_a_pass_in_another_shell_leaves_the_error_pending(desk):
    await desk.run("python app.py", 1, NO_YAML)
    await desk.run("python app.py", session="b")
    await desk.run("source .venv/bin/activate")
    await desk.run("python app.py")
    assert desk.fixes() == ["source .venv/bin/activate"]


async def test_a_dotenv_edit_keeps_names_only(desk):
    desk.write({".env": "OTHER=first-value\n"})
    await desk.run("python app.py", 1, NO_URL)
    desk.write({".env": "OTHER=first-value\nSHOP_URL=second-value\n"})
    await desk.run("python app.py")
    assert desk.fixes() == [".env: set SHOP_URL"]
    assert "-value" not in str(desk.gotchas())


async def test_a_settings_edit_says_what_changed(new_desk):
    desk = new_desk("ts", {"tsconfig.json": '{\n  "lib": ["es2019"]\n}\n'})
    await desk.run("npx tsc", 2, "a.ts(2,12): error TS2550: Property 'at' does not exist on type 'string'.")
    await desk.really("sed -i s/es2019/es2021/ tsconfig.json")
    await desk.run("npx tsc")
    (gotcha,) = desk.gotchas()
    assert gotcha["fix"] == 'tsconfig.json: set "lib" to ["es2021"]'
    assert '-  "lib": ["es2019"]\n+  "lib": ["es2021"]' in gotcha["diff"]


@pytest.mark.parametrize("git", [True, False])
async def test_an_edit_is_found_with_and_without_git(new_desk, git):
    desk = new_desk("plain", {"shop.py": "def total():\n    return 1\n"}, git)
    await desk.run("pytest", 1, RED)
    desk.write(MENDED)
    await desk.run("pytest", 0, GREEN)
    assert desk.fixes() == [MENDED_FIX]


async def test_an_edit_that_lands_before_the_snapshot(desk):
    await desk.run("pytest", 1, RED, wait=False, duration_ms=500)
    desk.write(MENDED)
    await desk.run("pytest", 0, GREEN, duration_ms=0)
    assert desk.fixes() == [MENDED_FIX]


async def test_the_patch_starts_at_the_failure_and_survives_a_commit(desk):
    desk.write({"shop.py": "def total():\n    return 7\n"})
    await desk.run("pytest", 1, RED)
    desk.write(MENDED)
    await desk.really("git commit -qam mend")
    await desk.run("pytest", 0, GREEN)
    assert desk.fixes() == ["shop.py: change `return 7` to `return 2`"]


async def test_a_reverted_edit_cancels(desk):
    await desk.run("pytest", 1, RED)
    await desk.run("ls", writes=MENDED)
    await desk.run("ls", writes={"shop.py": "def total():\n    return 1\n"})
    await desk.run("pytest", 0, GREEN)
    assert desk.reasons() == ["flaky"]


async def test_files_that_a_command_wrote_belong_to_it(desk):
    desk.write({"tool.sh": "sleep 0.05; echo 'x = 1' > yaml.py"})
    await desk.run("python app.py", 1, NO_YAML)
    await desk.really("sh tool.sh")
    await desk.run("python app.py")
    assert desk.fixes() == ["sh tool.sh"]


async def test_what_the_passing_run_wrote_is_no_fix(desk):
    desk.write({"job.sh": "sleep 0.05; date > report.txt"})
    await desk.run("sh job.sh", 1, "error: cannot write report.txt: device is busy")
    await desk.really("sh job.sh")
    assert desk.reasons() == ["flaky"]


@pytest.mark.parametrize("leave", ["git stash -q", "git checkout -q -- shop.py", "git reset -q --hard"])
async def test_leaving_the_broken_code_behind_fixes_nothing(desk, leave):
    desk.write({"shop.py": "def total():\n    return 7\n"})
    await desk.run("pytest", 1, RED)
    await desk.really(leave)
    await desk.run("pytest", 0, GREEN)
    assert (desk.fixes(), desk.reasons()) == ([], ["left_behind"])


async def test_a_branch_switch_fixes_nothing_but_a_round_trip_hides_nothing(desk):
    await desk.really("git switch -qc other && echo 'x = 2' > shop.py && git commit -qam other && git switch -q main")
    await desk.run("pytest", 1, RED)
    await desk.really("git switch -q other")
    await desk.run("pytest", 0, GREEN)
    await desk.really("git switch -q main")
    await desk.run("pytest", 1, RED)
    await desk.really("git switch -q other")
    await desk.really("git switch -q main")
    desk.write(MENDED)
    await desk.run("pytest", 0, GREEN)
    assert (desk.fixes(), desk.reasons()) == ([MENDED_FIX], ["left_behind", "fixed"])


async def test_attempts_are_kept_apart(desk):
    await desk.run("python app.py", 1, NO_YAML)
    await desk.run("pip install ruamel")
    await desk.run("PYTHONPATH=. python app.py", 1, NO_YAML)
    await desk.run("pip install pyyaml")
    await desk.run("python app.py")
    (gotcha,) = desk.gotchas()
    assert gotcha["fix"] == "pip install pyyaml"
    assert gotcha["tried"] == ["pip install ruamel", "PYTHONPATH=. python app.py"]


async def test_an_attempt_that_is_half_of_the_fix_stays(desk):
    await desk.run("python app.py", 1, NO_YAML)
    await desk.run("python -m venv .venv")
    await desk.teach("source .venv/bin/activate", "pip install pyyaml")
    assert desk.fixes() == ["python -m venv .venv && source .venv/bin/activate && pip install pyyaml"]


async def test_one_error_uncovering_the_next(desk):
    await desk.run("python app.py", 1, NO_YAML)
    await desk.run("pip install pyyaml")
    await desk.run("python app.py", 1, NO_URL)
    assert desk.fixes() == []
    await desk.run("export SHOP_URL=x")
    await desk.run("python app.py")
    assert sorted(desk.fixes()) == ["export SHOP_URL=x", "pip install pyyaml"]


async def test_a_provisional_lesson_is_dropped_when_the_error_returns(desk):
    await desk.run("python app.py", 1, NO_YAML)
    await desk.run("export PYTHONHOME=/nowhere")
    await desk.run("python app.py", 1, "Fatal Python error: init_fs_encoding: failed to get the Python codec")
    await desk.run("unset PYTHONHOME")
    await desk.teach("pip install pyyaml")
    assert [gotcha["fix"] for gotcha in desk.gotchas() if "yaml" in gotcha["error"]] == ["pip install pyyaml"]


async def test_deleting_things_is_not_the_fix_for_the_error_that_it_hid(desk):
    error = "Error: The module 'sharp.node' was compiled against a different Node.js version"
    await desk.run("npm test", 1, error)
    await desk.run("rm -rf node_modules")
    await desk.run("npm test", 127, "sh: 1: jest: not found")
    await desk.run("npm ci")
    await desk.run("npm test")
    assert sorted(desk.fixes()) == ["npm ci", "rm -rf node_modules && npm ci"]


async def test_two_sessions_interleaved(desk):
    await desk.run("python app.py", 1, NO_YAML)
    await desk.run("npm test", 1, "Error: Cannot find module 'dayjs'", session="b", cwd="web")
    await desk.run("pip install pyyaml")
    await desk.run("npm install dayjs", session="b", cwd="web")
    await desk.run("pip install black", session="b")
    await desk.run("python app.py")
    await desk.run("npm test", session="b", cwd="web")
    assert sorted(desk.fixes()) == ["(cd web && npm install dayjs)", "pip install pyyaml"]


@pytest.mark.parametrize(
    ("command", "error", "steps", "fix"),
    [
        ("npm start", "Error: listen EADDRINUSE: address already in use :::3000", ["lsof -ti:3000 | xargs kill"], None),
        ("git push", "git@example.test: Permission denied (publickey).", ["eval $(ssh-agent)", "ssh-add"], None),
        ("python app.py", NO_YAML, ["git pull", "uv sync"], "uv sync"),
        (
            "npm start",
            "Error: listen EADDRINUSE: address already in use :::3000",
            ["kill -9 4242"],
            "end the process that is in the way, with `kill PID`",
        ),
    ],
)
async def test_everyday_fixes(desk, command, error, steps, fix):
    await desk.teach(*steps, command=command, output=error)
    assert desk.fixes() == [fix or " && ".join(steps)]


@pytest.mark.parametrize(("edited", "learns"), [("value.txt", True), ("other.txt", False)])
async def test_an_edit_counts_when_the_failing_script_refers_to_the_file(new_desk, edited, learns):
    desk = new_desk("sh", {"test.sh": "grep -q 2 value.txt\n", "value.txt": "1\n", "other.txt": "1\n"})
    await desk.run("sh test.sh", 1, "test.sh: line 1: check failed: want two")
    await desk.run("sh test.sh", writes={edited: "2\n"})
    assert desk.reasons() == ["fixed" if learns else "unattributed"]


async def test_set_up_that_got_past_an_error_is_not_called_useless_when_a_new_shell_meets_it(desk):
    missing = "bash: pytest: command not found\n"
    await desk.run("pytest", 127, missing)
    await desk.run("source .venv/bin/activate")
    await desk.run("pip install pytest")
    await desk.run("pytest", 1, "E   KeyError: 'SHOP_URL'\n")
    await desk.run("pytest", 127, missing, session="b")
    await desk.run("pip install --user pytest", session="b")
    await desk.run("pytest", 127, missing, session="b")
    (checkout,) = desk.app.part(Checkouts).all()
    attempts = checkout.tracker.attempts(checkout.tracker.pending[0])
    assert [step.command for step in attempts] == ["pip install --user pytest"]


@pytest.mark.parametrize(
    ("command", "error", "step", "afterwards", "learns"),
    [
        ("pytest", "bash: pytest: command not found\n", "source .venv/bin/activate", RED, True),
        ("pytest", NO_YAML, "pip install pyyaml", RED, True),
        ("flake8", "bash: flake8: command not found\n", "pip install flake8", "a.py:1:1: F401 'os' unused\n", True),
        ("pytest", NO_YAML, "pip install pyyaml", NO_URL, False),
        ("pytest", NO_YAML, "ls", RED, False),
    ],
)
async def test_set_up_is_proven_by_checks_that_run_and_fail(desk, command, error, step, afterwards, learns):
    await desk.run(command, 1, error)
    await desk.run(step)
    await desk.run(command, 1, afterwards)
    assert desk.fixes() == ([step] if learns else [])
