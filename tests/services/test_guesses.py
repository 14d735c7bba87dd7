"""Patterns, pointers and lessons from other projects: help for a failure that was never seen in quite this form."""

import shlex

import pytest

from agentlearnd.services.agents.briefing import briefing
from agentlearnd.services.gotchas import forgetting
from tests.support.desk import NO_YAML


def no_module(name):
    return NO_YAML.replace("yaml", name)


def no_table(name):
    return f'ERROR:  relation "{name}" does not exist\n'


async def guess_for(desk, output, command="python app.py", session="later"):
    hint = (await desk.run(command, 1, output, session=session)).hint
    assert hint is None or hint["basis"] == "guess"
    return hint and hint["fix"]


async def teach_installs(desk, *names):
    for name in names:
        await desk.teach(f"poetry add {name}", output=no_module(name))


async def test_a_pattern_takes_two_examples_and_has_an_id_and_evidence_of_its_own(desk):
    await teach_installs(desk, "arrow")
    assert await guess_for(desk, no_module("pendulum")) is None
    await teach_installs(desk, "pendulum")
    answer = await desk.teach("poetry add tenacity", output=no_module("tenacity"))
    assert answer.message[0] == "a guess, from how errors like this were fixed: poetry add tenacity"
    (pattern,) = [gotcha for gotcha in desk.gotchas() if gotcha["basis"] == "guess"]
    assert (pattern["id"], pattern["fix"], pattern["worked"]) == (answer.hint["id"], "poetry add <package>", 1)
    assert [example["fix"] for example in pattern["examples"]][-1] == "poetry add arrow"


@pytest.mark.parametrize("name", ["shop", "arrow.locales", "cv2", "tkinter", "jsno", "sohp", "-e", "a; touch pwned"])
async def test_a_look_alike_gets_no_guess(desk, name):
    await teach_installs(desk, "arrow", "pendulum")
    assert await guess_for(desk, no_module(name)) is None


@pytest.mark.parametrize(
    ("install", "command", "program", "is_guessed"),
    [
        ("pip install", "mypy .", "mypy", True),
        ("pip install", "mkdocs build", "mkdocs", True),
        ("pip install", "gti status", "gti", False),
        ("pip install", "pyest -q", "pyest", False),
        ("pip install", "tree src", "tree", False),
        ("pip install", "./ship.sh", "docker", False),
        ("sudo apt install", "tree src", "tree", True),
        ("sudo apt install", "./ship.sh", "pngquant", True),
        ("sudo apt install", "gti status", "gti", False),
    ],
)
async def test_a_missing_program_is_filled_into_an_install_only_if_something_vouches_for_it(
    desk, install, command, program, is_guessed
):
    desk.write({"tox.ini": "[testenv:docs]\ndeps = mkdocs\n"})
    for name in ("black", "flake8"):
        await desk.teach(f"{install} {name}", command=f"{name} .", output=f"bash: {name}: command not found\n")
    guess = await guess_for(desk, f"bash: {program}: command not found\n", command)
    assert guess == (f"{install} {program}" if is_guessed else None)


async def test_a_pattern_that_installs_is_not_said_before_a_failure(app, desk):
    await teach_installs(desk, "arrow", "pendulum", "tenacity", "tenacity")
    text = (await briefing(app, str(desk.root)))["text"]
    assert "poetry add tenacity" in text and "<package>" not in text


async def test_a_contrary_example_withdraws_a_pattern_until_two_more_bear_it_out(desk):
    await teach_installs(desk, "arrow", "pendulum")
    await desk.teach("poetry add acme-sdk", output=no_module("roadrunner"))
    await teach_installs(desk, "tenacity")
    assert await guess_for(desk, no_module("backoff")) is None
    await teach_installs(desk, "backoff")
    assert await guess_for(desk, no_module("structlog")) == "poetry add structlog"


async def test_a_filled_in_file_must_be_there(desk):
    desk.write({f"sql/{name}.sql": "create table t ();\n" for name in ("users", "orders", "carts")})
    for name in ("users", "orders"):
        await desk.teach(f"psql -f sql/{name}.sql", output=no_table(name))
    assert await guess_for(desk, no_table("carts")) == "psql -f sql/carts.sql"
    assert await guess_for(desk, no_table("cartz")) is None


async def test_a_value_from_the_output_is_quoted(desk):
    def no_folder(name):
        return f"FileNotFoundError: [Errno 2] No such file or directory: '{name}/a.txt'\n"

    await desk.teach("mkdir -p reports", output=no_folder("reports"))
    assert shlex.split(await guess_for(desk, no_folder("a$(id)b"))) == ["mkdir", "-p", "a$(id)b"]


@pytest.mark.parametrize("which", ["guess", "seen"])
async def test_a_pattern_is_gone_once_it_or_an_example_is_forgotten(app, desk, which):
    await teach_installs(desk, "arrow", "pendulum")
    await forgetting.forget(app, [next(gotcha["id"] for gotcha in desk.gotchas() if gotcha["basis"] == which)])
    assert await guess_for(desk, no_module("tenacity")) is None
    assert all(gotcha["basis"] == "seen" for gotcha in desk.gotchas())


async def test_a_missing_variable_points_at_the_file_that_was_seen_to_set_it(desk):
    desk.write({"ops/local.sh": "export SHOP_URL=x\n"})
    await desk.run("source ops/local.sh", env={"SHOP_URL": "x"})
    assert await guess_for(desk, "KeyError: 'SHOP_URL'\n") == "source ops/local.sh"
    assert await guess_for(desk, "KeyError: 'SHOP_MAIL'\n") is None
    desk.write({"ops/local.sh": None})
    assert await guess_for(desk, "KeyError: 'SHOP_URL'\n", session="another") is None


async def test_a_module_that_the_manifest_lists_points_at_its_install(desk):
    desk.write({"requirements.txt": "PyYAML==6.0\npython-dateutil>=2\n"})
    await desk.teach("pip install -r requirements.txt")
    assert await guess_for(desk, no_module("dateutil")) == "pip install -r requirements.txt"
    assert await guess_for(desk, no_module("date")) is None


@pytest.mark.parametrize(
    ("install", "guessed"), [("pip install -e .", ["arrow"]), ("pip install -e '.[cli]'", ["arrow", "click"])]
)
async def test_an_install_of_the_project_is_guessed_only_for_what_it_would_install(desk, install, guessed):
    project = '[project]\ndependencies = ["pyyaml", "arrow"]\n[project.optional-dependencies]\ncli = ["click"]\n'
    desk.write({"pyproject.toml": project, "requirements-docs.txt": "mkdocs\n", "tox.ini": "deps =\n  mypy\n"})
    await desk.teach(install)
    names = ["arrow", "click", "mkdocs", "mypy", "arrow.locale"]
    assert [name for name in names if await guess_for(desk, no_module(name), session=name)] == guessed


def unused(name, path, rule="F401"):
    return f"{path}:1:8: {rule} [*] `{name}` imported but unused\nFound 1 error.\n"


@pytest.mark.parametrize("mend", [["ruff check --fix app.py"], ["ruff check --fix .", "ruff check app.py"]])
async def test_a_command_that_mended_a_rule_is_guessed_for_that_rule(desk, mend):
    await desk.run("ruff check app.py", 1, unused("os", "app.py"))
    for command in mend:
        await desk.run(command, 0, "All checks passed!\n")
    assert "ruff check --fix" in await guess_for(desk, unused("sys", "shop.py"), "ruff check shop.py")
    assert await guess_for(desk, "shop.py:2:5: F821 Undefined name `a`\n", "ruff check shop.py", "another") is None


async def test_a_lesson_about_the_machine_is_a_guess_in_another_project(new_desk):
    first, second = new_desk("first"), new_desk("second")
    not_found = "bash: just: command not found\n"
    await first.teach("export PATH=/opt/cargo/bin:$PATH", command="just", output=not_found)
    await first.teach("pip install pyyaml")
    assert await guess_for(second, not_found, "just test") == 'export PATH="/opt/cargo/bin:$PATH"'
    assert await guess_for(second, NO_YAML) is None


def test_a_pattern_travels_and_fix_wants_a_typed_yes_for_it(served, new_user):
    def report(user, root, command, output=""):
        params = {"command": command, "exit_code": int(bool(output)), "output": output, "session": "a"}
        return user.call("report", cwd=str(root), **params)["hint"]

    root = served.project("shop", {"app.py": ""})
    for name in ("arrow", "pendulum"):
        report(served, root, "python app.py", no_module(name))
        report(served, root, f"poetry add {name}")
        report(served, root, "python app.py")
    exported = served.cli("export", cwd=root).stdout
    served.cli("share", "--yes", cwd=root)
    shared = {f".agentlearnd/gotchas/{file.name}": file.read_text() for file in root.glob(".agentlearnd/gotchas/*")}

    importer, teammate = new_user().start_daemon(), new_user().start_daemon()
    copy, clone = importer.project("shop", {"all.jsonl": exported}), teammate.project("shop", shared)
    importer.cli("import", "all.jsonl", cwd=copy)
    teammate.cli("trust", cwd=clone)
    for user, place in ((served, root), (importer, copy), (teammate, clone)):
        assert report(user, place, "python app.py", no_module("tenacity"))["fix"] == "poetry add tenacity"
    assert "filled in" in served.cli("fix", "--json", cwd=root).stdout


async def test_a_fix_that_was_learned_without_output_is_guessed_only_for_an_error_that_it_names(desk):
    await desk.run("python app.py", 1, "", output_seen=False)
    await desk.run("pip install redis")
    await desk.run("python app.py")
    assert not (await desk.run("python app.py", 1, no_module("numpy"), session="b")).message
    told = (await desk.run("python app.py", 1, no_module("redis"), session="c")).message[0]
    assert "a guess" in told and "pip install redis" in told
