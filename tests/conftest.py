import gc
import os
import shutil
import tempfile
from contextlib import closing
from pathlib import Path
from uuid import uuid4

import pytest
from hypothesis import HealthCheck, settings

from agentlearnd.config.places import Places
from agentlearnd.services.app import App
from tests.support.forker import Forker
from tests.support.terminal import FROM_TOOLS
from tests.support.user import User

common = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", derandomize=True, max_examples=60, **common)
settings.register_profile("fuzz", max_examples=200_000, **common)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))
gc.set_threshold(20_000)  # By default, much of collection's time goes to walking what the imports made.


def pytest_itemcollected(item):
    """The end-to-end tests, and the versions of the shells that `make tools` installs, are for `make integration`."""
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    if item.path.parent.name == "e2e" or any(value in FROM_TOOLS for value in parameters):
        item.add_marker(pytest.mark.integration)


def pytest_collection_modifyitems(items):
    """The slow tests go first, so that the run does not end with one worker on a long test."""
    items.sort(key=lambda item: not any(item.get_closest_marker(name) for name in ("integration", "yardstick")))


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """A third of the tests' time is spent waiting for shells, daemons and agents."""
    return (os.cpu_count() or 1) * 3 // 2


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(autouse=True)
def _no_real_home(monkeypatch, request, tmp_path_factory):
    """Code that runs in the test's own process must not find the real HOME either."""
    agents = ("CLAUDE", "CODEX", "GEMINI", "OPENCODE", "ANTHROPIC", "COPILOT", "PI_")
    for name in list(os.environ):
        if name.startswith(("XDG_", "AGENTLEARND_", "ZDOTDIR", *agents)):
            monkeypatch.delenv(name)
    if "tmp_path" in request.fixturenames:
        folder = request.getfixturevalue("tmp_path")
    else:  # A numbered folder costs more than most tests do.
        folder = tmp_path_factory.getbasetemp() / "homes" / uuid4().hex
    monkeypatch.setenv("HOME", str(folder / "home"))
    monkeypatch.setenv("AGENTLEARND_HOME", str(folder / "state"))


@pytest.fixture(scope="session")
def forker():
    with closing(Forker()) as shared:
        yield shared


@pytest.fixture
def new_user(forker):
    base = Path(tempfile.mkdtemp(prefix="ald-")).resolve()  # Short, because a socket's path is limited to 107 bytes.
    users = []

    def make(private=True):
        users.append(User(base / f"u{len(users)}", private, forker=forker))
        return users[-1]

    yield make
    for made in users:
        made.close()
    shutil.rmtree(base, ignore_errors=True)


@pytest.fixture
def user(new_user):
    """A user whose daemon is not started."""
    return new_user()


@pytest.fixture
def served(user):
    """A user whose daemon runs."""
    return user.start_daemon()


@pytest.fixture
async def app(tmp_path):
    """The daemon's services in this process, on a real database: much quicker than `served`."""
    state = tmp_path / "state"
    state.mkdir(exist_ok=True)
    application = App(Places(state, state, state))
    yield application
    await application.close()
