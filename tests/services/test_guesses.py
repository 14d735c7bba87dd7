"""Patterns, pointers and lessons from other projects: help for a failure that was never seen in quite this form."""

import shlex

import pytest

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


@pytest.mark.parametrize("name", ["shop", "arrow.locales", "cv2", "tkinter", "-e", "a; touch pwned"])
async def test_a_look_alike_gets_no_guess(desk, name):
    await teach_installs(desk, "arrow", "pendulum")
    assert await guess_for(desk, no_module(name)) is None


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
