"""A missing program or package is either not installed or out of the shell's reach, and the hint says which."""

import venv

import pytest

from tests.support.desk import NO_YAML

ACTIVATE = "source .venv/bin/activate"
NO_RUFF = "bash: ruff: command not found\n"
NO_MOCHA = "bash: mocha: command not found\n"


async def activate(desk, session, command=ACTIVATE):
    await desk.run(command, session=session, env={"VIRTUAL_ENV": f"{desk.root}/.venv"})


async def hint_in(desk, session, command="ruff check .", output=NO_RUFF):
    hint = (await desk.run(command, 1, output, session=session)).hint
    return hint and hint["fix"]


@pytest.fixture
async def desk(new_desk):
    """Its user has installed ruff into a real environment that was active."""
    desk = new_desk("shop", {"app.py": "import yaml\n", ".gitignore": ".venv\nnode_modules\n"})
    venv.create(desk.root / ".venv", symlinks=True)
    await activate(desk, "a")
    await desk.teach("pip install ruff", command="ruff check .", output=NO_RUFF)
    desk.write({".venv/bin/ruff": ""})
    return desk


async def test_a_program_that_is_installed_wants_its_environment_activated(desk):
    assert await hint_in(desk, "b") == ACTIVATE


@pytest.mark.parametrize("entry", ["yaml/__init__.py", "yaml.py", "__editable__.python_yaml-1.0.pth"])
async def test_so_does_a_package(desk, entry):
    await desk.teach("pip install pyyaml")
    (packages,) = desk.root.glob(".venv/lib/*/site-packages")
    desk.write({packages / entry: ""})
    assert await hint_in(desk, "b", "python3 app.py", NO_YAML) == ACTIVATE


async def test_an_install_is_never_aimed_outside_the_environment(desk):
    desk.write({".venv/bin/ruff": None})
    assert await hint_in(desk, "b") == f"{ACTIVATE} && pip install ruff"
    await activate(desk, "c")
    assert await hint_in(desk, "c") == "pip install ruff"
    await desk.run("deactivate", session="d", env={"VIRTUAL_ENV": None})
    assert await hint_in(desk, "d") == f"{ACTIVATE} && pip install ruff"


async def test_a_shell_that_started_inside_the_environment_is_not_told_to_activate_it(desk):
    await desk.teach("pip install pyyaml")
    output = NO_YAML.replace('"app.py"', f'"{desk.root}/.venv/bin/shop"')
    assert await hint_in(desk, "b", "shop", output) == "pip install pyyaml"


@pytest.mark.parametrize("by", [ACTIVATE, "direnv reload"])
async def test_activation_is_not_hinted_where_it_would_not_help(desk, by):
    for session in "bc":
        await desk.run("ruff check .", 127, NO_RUFF, session=session)
        await activate(desk, session)
        await desk.run("ruff check .", session=session)
    assert await hint_in(desk, "d") == ACTIVATE
    desk.write({".venv/bin/ruff": None})
    assert await hint_in(desk, "e") == f"{ACTIVATE} && pip install ruff"
    await activate(desk, "f", by)
    assert await hint_in(desk, "f") == "pip install ruff"


async def test_another_active_environment_may_lack_what_this_one_has(desk):
    await desk.run("workon other", session="b", env={"VIRTUAL_ENV": "/opt/other"})
    assert await hint_in(desk, "b") == "pip install ruff"


async def test_a_program_in_node_modules_wants_a_launcher_and_no_install(desk):
    desk.write({"package.json": '{"devDependencies": {"mocha": "1", "eslint": "1", "nyc": "1"}}'})
    await desk.teach("npm install", command="npm test", output="sh: 1: mocha: not found\n")
    assert await hint_in(desk, "b", "mocha", NO_MOCHA) == "npm install"
    desk.write({f"node_modules/.bin/{name}": "" for name in ("mocha", "eslint")})
    assert await hint_in(desk, "c", "mocha", NO_MOCHA) is None
    await desk.run("npx mocha", 0, "1 passing\n", session="c")
    assert await hint_in(desk, "d", "eslint a.js", NO_MOCHA.replace("mocha", "eslint")) == "npx eslint a.js"
    assert await hint_in(desk, "e", "nyc report", NO_MOCHA.replace("mocha", "nyc")) == "npm install"


async def test_an_install_for_the_whole_machine_is_still_hinted(desk):
    await desk.teach("npm install -g mocha", command="mocha", output=NO_MOCHA)
    desk.write({"node_modules/.bin/mocha": ""})
    assert await hint_in(desk, "b", "mocha", NO_MOCHA) == "npm install -g mocha"
