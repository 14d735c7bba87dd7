"""Servers, masked statuses, slips and corrected lines: when a goal counts as passed."""

import asyncio

import pytest

from agentlearnd.core.learning import passes
from agentlearnd.services.learning.checkouts import Checkouts
from tests.support.desk import NO_YAML, REFUSED, red_test

RED = red_test("test_total", "total() == 2")
GREEN = "3 passed in 0.02s\n"
MENDED = {"shop.py": "def total():\n    return 2\n"}
MENDED_FIX = "shop.py: change `return 1` to `return 2`"


async def test_a_server_still_running_in_another_terminal(desk):
    await desk.run("curl localhost:8080/health", 7, REFUSED)
    await desk.start("python app.py --port 8080", "b")
    await desk.run("curl localhost:8080/health")
    assert desk.fixes() == ["python app.py --port 8080 (leave it running)"]


async def test_a_server_running_elsewhere_does_not_explain_a_red_test(desk):
    await desk.run("pytest", 1, RED)
    await desk.start("python app.py", "b")
    await desk.run("pytest", 0, GREEN)
    assert desk.reasons() == ["flaky"]


async def test_a_server_that_failed_to_start_and_now_stays_up(desk, monkeypatch):
    monkeypatch.setattr(passes, "MIN_UPTIME_S", 0.05)
    await desk.run("uvicorn app:api", 1, NO_YAML)
    await desk.run("pip install pyyaml")
    await desk.start("uvicorn app:api", "a")
    async with asyncio.timeout(30):
        while not desk.fixes():
            await asyncio.sleep(0.02)
    assert desk.fixes() == ["pip install pyyaml"]


@pytest.mark.parametrize(("command", "seconds", "learns"), [("npm start", 60, 1), ("npm start", 1, 0), ("make", 60, 0)])
async def test_ctrl_c_after_a_long_run(desk, command, seconds, learns):
    await desk.run(command, 1, "Error: Cannot find module 'dayjs'")
    await desk.run("npm install dayjs")
    await desk.run(command, 130, duration_ms=seconds * 1000)
    assert len(desk.fixes()) == learns


@pytest.mark.parametrize(
    ("command", "output", "more", "learns"),
    [
        ("pytest | tail -3", GREEN, {}, True),
        ("pytest || true", RED, {}, False),
        ("pytest | grep -c passed", "1\n", {}, False),
        ("pytest | grep -c passed", "1\n", {"pipestatus": (0, 0)}, True),
        ("pytest > /tmp/out.txt 2>&1; echo exit=$?", "exit=0\n", {}, True),
        ("pytest > /tmp/out.txt 2>&1; echo exit=$?", "exit=1\n", {}, False),
        ("pytest --collect-only", "3 tests collected\n", {}, False),
        ("pytest --fixtures-per-test", "fixtures used by test_total\n", {}, False),
    ],
)
async def test_masked_and_doubtful_passes(desk, command, output, more, learns):
    await desk.run("pytest", 1, RED)
    desk.write(MENDED)
    await desk.run(command, 0, output, **more)
    assert desk.fixes() == [MENDED_FIX] * learns


@pytest.mark.parametrize(
    ("wrong", "output", "right"),
    [
        ("pyhton app.py", "bash: pyhton: command not found", "python app.py"),
        ("python ap.py", "python: can't open file 'ap.py': [Errno 2] No such file or directory", "python app.py"),
        ("make tset", "make: *** No rule to make target 'tset'.  Stop.", "make test"),
        ("gti status", "bash: gti: command not found", "git status"),
        ("git stauts", "git: 'stauts' is not a git command. See 'git --help'.", "git status"),
        ("pytest --verbos", "pytest: error: unrecognized arguments: --verbos", "pytest --verbose"),
    ],
)
async def test_a_typo_is_no_lesson(desk, wrong, output, right):
    await desk.run(wrong, 2, output)
    await desk.run(right)
    assert (desk.fixes(), desk.reasons()) == ([], ["typo"])


async def test_a_corrected_directory_is_spelled_from_where_the_person_stands(desk):
    error = "npm error enoent Could not read package.json: Error: ENOENT: no such file or directory"
    await desk.run("npm test", 254, error)
    await desk.run("cd web && npm test")
    assert desk.fixes() == ["cd web"]
    answer = await desk.run("npm test", 254, error, cwd="tests")
    assert answer.message[0] == "last time this was fixed by: cd ../web"


async def test_another_directory_mends_a_rejected_option_only_if_it_is_accepted_there(desk):
    await desk.run("./report.sh | head -z", 1, "head: illegal option -- z\n", cwd="web")
    await desk.run("head", 0, "one\n")
    assert desk.fixes() == []
    await desk.run("./manage --seed", 2, "error: unknown option '--seed'\n", cwd="web", session="b")
    await desk.run("./manage --seed", 0, "seeded\n", session="b")
    assert desk.fixes() == ["run it from the project's root"]


@pytest.mark.parametrize(("session", "fixes"), [("a", ["make start"]), ("b", [])])
async def test_a_task_replaces_its_command_only_for_the_terminal_that_failed(desk, session, fixes):
    await desk.run("python app.py", 1, "Traceback (most recent call last):\nValueError: bad width 0\n")
    await desk.run("make start", 0, "python app.py\nstarted\n", session=session)
    assert desk.fixes() == fixes


@pytest.mark.parametrize(("between", "fixes"), [(1, ["./pack lib"]), (12, [])])
async def test_an_operand_mends_a_line_only_soon_after_it_failed(desk, between, fixes):
    await desk.run("./pack", 2, "usage: pack TARGET\n")
    for _ in range(between):
        await desk.run("git status")
    await desk.run("./pack lib", 0, "packed\n")
    assert desk.fixes() == fixes


async def test_what_a_linter_mended_is_not_credited_to_the_edit_for_the_rest(desk):
    semi = "  1:25  error  Extra semicolon  semi\n"
    rest = "  2:5  error  'a' is assigned a value but never used  no-unused-vars\n"
    desk.write({"web/a.js": "run();\nvar a = 1\n"})
    await desk.run("eslint .", 1, f"web/a.js\n{semi}{rest}")
    await desk.run("eslint . --fix", 1, f"web/a.js\n{rest}", writes={"web/a.js": "run()\nvar a = 1\n"})
    await desk.run("eslint .", writes={"web/a.js": "run()\n"})
    assert [gotcha["fix"] for gotcha in desk.gotchas() if "semi" in gotcha["error"]] == ["eslint . --fix"]


async def test_a_failure_without_output_matches_only_its_goal(desk):
    await desk.teach("./setup.sh", command="./deploy.sh staging", output="")
    assert (await desk.run("./deploy.sh prod", 1)).hint is None
    assert (await desk.run("./deploy.sh staging", 1)).hint["fix"] == "./setup.sh"


async def test_a_hint_points_out_what_changed_in_a_long_line(desk):
    error = "a.cpp:5:16: error: 'span' is not a member of 'std'"
    await desk.run("g++ -Wall a.cpp -o a", 1, error)
    await desk.run("g++ -std=c++20 -Wall a.cpp -o a")
    answer = await desk.run("g++ -Wall -c b.cpp", 1, error)
    assert answer.message[0].endswith("g++ -std=c++20 -Wall -c b.cpp")
    assert answer.message[1].startswith("new: -std=c++20 · ")


async def test_dropping_an_option_only_avoids_an_error_that_does_not_blame_it(desk):
    await desk.run("go test -race ./...", 1, "WARNING: DATA RACE\n--- FAIL: TestPut (0.00s)\nFAIL")
    await desk.run("go test ./...", 0, "ok  \tshop\t0.1s\n")
    assert (desk.fixes(), len(desk.pending())) == ([], 1)
    await desk.run("cc -Werror a.c", 1, "a.c:2:7: error: unused variable 'x' [-Werror=unused-variable]")
    await desk.run("cc a.c")
    assert desk.fixes() == ["cc a.c"]


async def test_time_spent_on_an_install_is_not_the_uptime_of_the_server_after_it(desk, monkeypatch):
    monkeypatch.setattr(passes, "MIN_UPTIME_S", 0.01)
    await desk.run("uvicorn app:api", 1, NO_YAML)
    await desk.start("pip install pyyaml; uvicorn app:api", "a")
    await desk.start("uvicorn app:api", "b")  # Its time is up later than the first one's would be.
    async with asyncio.timeout(30):
        while not desk.app.part(Checkouts).get(str(desk.root)).tracker.pending[0].passed_elsewhere:
            await asyncio.sleep(0.01)
    await desk.run("pip install pyyaml; uvicorn app:api")
    assert desk.fixes() == ["pip install pyyaml"]
