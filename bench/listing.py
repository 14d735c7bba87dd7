"""Lists and the dashboard's first screen, with 100,000 gotchas against 100."""

import random
import time
from functools import partial

from agentlearnd.core.fixes.steps import RunStep
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.project import digest
from agentlearnd.workspace.identity import identify
from bench.figures import Figure, medians
from tests.support.seeding import seed
from tests.support.terminal import Terminal
from tests.support.user import BIN, User

ERRORS = (
    "ModuleNotFoundError: No module named '{}'",
    "Error: Cannot find module '{}'",
    "fatal error: {}.h: No such file or directory",
    "sqlite3.OperationalError: no such table: {}",
)


def _filled(user, count):
    root, chance, now = user.start_daemon().project(), random.Random(1), time.time()
    project = identify(str(root)).id

    def gotcha(number):
        name = digest(str(number), length=10)
        error, at = ERRORS[number % len(ERRORS)].format(name), now - chance.uniform(0, 60 * 86400)
        return Gotcha(
            id=digest(name, length=12),
            project=project,
            fingerprint=f"v1:{digest(name, length=64)}",
            error=error,
            evidence=f"{'  at some frame of the stack' * 10}\n{error}",
            steps=(RunStep(command=f"tool install {name}"),),
            command="make test",
            occurrences=chance.randint(1, 5),
            created_at=at,
            confirmed_at=at,
        )

    seed(user.data / "agentlearnd.db", root, *map(gotcha, range(count)))
    return user, root


def _command(*words):
    def run(user, root):
        assert "tool install" in user.cli(*words, cwd=root, check=True).stdout

    return run


def _first_screen(user, root):
    """From starting the command until the best gotcha's details are drawn."""
    with Terminal(user, [BIN / "agentlearnd", "ui"], cwd=root, size=(24, 80)) as terminal:
        terminal.expect("make test")
        terminal.process.kill(9)


def measure(user):
    other = User(user.base / "few")
    try:
        many, few = _filled(user, 100_000), _filled(other, 100)
        for name, action, rounds in (
            ("`gotchas`", _command("gotchas"), 7),
            ("`search`, a word in half of them", _command("search", "module"), 7),
            ("`search`, one name", _command("search", digest("7", length=10)), 7),
            ("`search`, one letter", _command("search", "n"), 7),
            ("`ui`, first screen", _first_screen, 5),
        ):
            slow, quick = medians(partial(action, *many), partial(action, *few), rounds=rounds)
            yield Figure(
                name, slow / quick, "x", at_most=2, detail=f"{slow * 1000:.0f} ms against {quick * 1000:.0f} ms"
            )
    finally:
        other.close()
