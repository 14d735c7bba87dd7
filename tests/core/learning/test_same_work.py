"""Which other command's pass bears out the fix for a failure."""

import pytest

from agentlearnd.core.commands import parse_line
from agentlearnd.core.commands.goals import Goal
from agentlearnd.core.commands.tasks import defined
from agentlearnd.core.events import CommandFinished
from agentlearnd.core.fixes.rendering import render_fix
from agentlearnd.core.learning.runs import read_run
from agentlearnd.core.learning.tracker import Tracker
from agentlearnd.core.redaction import Redactor

ROOT = "/p"
FIX = "export SHOP_URL=db"
UNSET = "KeyError: 'SHOP_URL'\n"
RED = f"tests/test_a.py:3: in test_total\nE   {UNSET}FAILED tests/test_a.py::test_total - {UNSET}"
FILES = {
    "Makefile": "T := pytest\nall:\n\t@$(T) -q\ncheck:\n\t@ruff check .\n\t@pytest\nweb:\n\t@cd web && \\\n\t  jest\n",
    "justfile": "\ufeffspec *args:\r\n    @rspec {{args}}\r\n",
    "package.json": '{"scripts": {"test": "vitest run", "soft": "vitest run || true"}}',
    "mise.toml": '[tasks.unit]\nrun = "phpunit tests"\n',
    "tox.ini": "[testenv]\ncommands =\n    pytest {posargs}\n",
}


def closed(*steps):
    tracker = Tracker(ROOT, Redactor())
    tracker.text_of = FILES.get
    closures = []
    for at, (command, status, output) in enumerate(steps):
        event = CommandFinished(command=command, exit_code=status, output=output, cwd=ROOT, session="a", at=at)
        closures += tracker.finished(read_run(event, ROOT, Redactor()))
    return [render_fix(closure.steps) or closure.reason for closure in closures]


@pytest.mark.parametrize(
    ("failed", "output", "passed", "settles"),
    [
        ("make", UNSET, "python -m pytest", True),
        ("make web", UNSET, "cd web && npx jest", True),
        ("make web", UNSET, "npx jest", False),
        ("make check", UNSET, "ruff check .", False),
        ("pytest", UNSET, "make check", True),
        ("pytest", UNSET, "make -n check", False),
        ("just spec", UNSET, "bundle exec rspec", True),
        ("pnpm test", UNSET, "npx vitest run", True),
        ("npx vitest run", UNSET, "npm run soft", False),
        ("mise run unit", UNSET, "phpunit tests", True),
        ("tox", UNSET, "pytest", True),
        ("make ci", f"ruff check .\nAll checks passed!\nmypy app\n{UNSET}", "mypy app", True),
        ("make ci", f"ruff check .\nAll checks passed!\nmypy app\n{UNSET}", "ruff check .", False),
        ("task ci", f"task: [ci] bats t\n{UNSET}", "bats t", True),
        ("mise run ci", f"[a] $ bats t\n[b] $ prove t\n[a] {UNSET}[a] ERROR task failed\n", "bats t", True),
        ("mise run ci", f"[a] $ bats t\n[b] $ prove t\n[a] {UNSET}[a] ERROR task failed\n", "prove t", False),
        ("cargo check", UNSET, "cargo test", True),
        ("cargo check --features x", UNSET, "cargo test", False),
        ("cargo run", UNSET, "cargo build", False),
        ("mvn test", UNSET, "mvn verify", True),
        ("pytest", RED, "pytest tests/test_a.py", True),
        ("pytest", RED, "pytest tests/test_b.py", False),
        ("pytest", RED, "pytest -k test_total_of_none", False),
    ],
)
def test_a_pass_of_the_same_work_bears_out_a_change(failed, output, passed, settles):
    assert closed((failed, 1, output), (FIX, 0, ""), (passed, 0, "3 passed")) == ([FIX] if settles else [])


def test_with_nothing_changed_another_command_leaves_the_error_pending():
    assert closed(("make", 2, UNSET), ("pytest", 0, "3 passed")) == []
    assert closed(("pytest", 1, RED), ("pytest tests/test_a.py", 0, "1 passed")) == []


@pytest.mark.parametrize("text", ["{", "[" * 50_000, '{"scripts": 3}', "[tasks\n", "\0", "commands\n[testenv"])
def test_a_broken_definition_defines_nothing(text):
    for line in ("npm test", "mise run test", "tox", "make test"):
        assert defined(Goal(parse_line(line).main, "."), lambda _: text) == []
