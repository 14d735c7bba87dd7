"""What goes into a recipe, in which order, and what is said beside a hint."""

import os
import socket

import orjson
import pytest

from agentlearnd.core.hints import agent_texts
from agentlearnd.core.recipe.markdown import as_markdown
from agentlearnd.server.methods.news import OfSession, news
from agentlearnd.services.gotchas.forgetting import forget
from agentlearnd.services.recipe import recipes
from agentlearnd_client.terminal.questions import Questions
from tests.support.desk import NO_YAML, red_test

ENVIRONMENT = ["python3 -m venv env", "source env/bin/activate"]
NO_URL = "KeyError: 'SHOP_URL'\n"
NO_TABLE = "sqlite3.OperationalError: no such table: orders\n"


async def recipe_of(desk, variables=None):
    return await recipes.view(desk.app, desk.project, variables)


async def markdown_of(desk):
    as_on_the_socket = orjson.loads(orjson.dumps(await recipe_of(desk)))
    return as_markdown(as_on_the_socket)


async def texts(desk):
    return [step["text"] for step in (await recipe_of(desk))["steps"]]


async def states(desk, variables=None):
    return [step["state"] for step in (await recipe_of(desk, variables))["steps"]]


async def make_environment(desk):
    await desk.run("python3 -m venv env", writes={"env/bin/activate": ""})
    await desk.run("source env/bin/activate", env={"VIRTUAL_ENV": f"{desk.root}/env"})


async def test_what_was_done_before_any_failure_is_kept_for_the_recipe_alone(desk):
    desk.write({"README.md": "Run:\n\n    export SHOP_MODE=dev\n", ".env.example": "A=1\n"})
    await make_environment(desk)
    for own_business in ("pip install ipython", "export GREETING=hi", "git commit -am x", "black .", "make deploy"):
        await desk.run(own_business)
    await desk.really("mkdir notes")
    await desk.really("cp .env.example .env")
    await desk.run("pip install -e . 2>&1 | tail -1", 0, "Successfully installed shop-1.0\n")
    await desk.run("export SHOP_MODE=dev", env={"SHOP_MODE": "dev"})
    await desk.teach("pip install pyyaml")
    assert desk.fixes() == ["pip install pyyaml"]
    later = ["cp .env.example .env", "pip install -e .", "export SHOP_MODE=dev", "pip install pyyaml"]
    assert await texts(desk) == ENVIRONMENT + later


async def test_an_install_that_failed_is_a_step_and_the_first_passing_test_is_the_purpose(desk):
    install, error = "pip install -r requirements.txt", "Error: pg_config executable not found.\n"
    desk.write({"requirements.txt": "psycopg2\n", "Makefile": ""})
    await make_environment(desk)
    await desk.teach("sudo apt install libpq-dev", command=install, output=error)
    await desk.run("make generate")
    await desk.run("pytest")
    assert await texts(desk) == [*ENVIRONMENT, "sudo apt install libpq-dev", install, "make generate"]
    assert (await recipe_of(desk))["purpose"]["text"] == "pytest"


async def test_steps_come_in_the_order_in_which_they_worked(desk):
    desk.write({"manage.py": ""})
    await desk.run("python app.py", 1, NO_TABLE)
    await desk.run("python manage.py migrate", 0, "Applying orders... OK\n")
    await desk.teach("pip install pyyaml", command="python report.py")
    await desk.run("python app.py")
    assert await texts(desk) == ["python manage.py migrate", "pip install pyyaml"]


@pytest.mark.parametrize(
    ("command", "error", "fix"),
    [
        ("git push", "error: failed to push some refs\n ! [rejected] main -> main (fetch first)", "git pull --rebase"),
        ("npm start", "Error: listen EADDRINUSE: address already in use :::3000", "fuser -k 3000/tcp"),
        ("npm test", "Error: Cannot find module 'left-pad'", "rm -rf node_modules && npm ci"),
        ("ruff check", "app.py:1:8: F401 `yaml` imported but unused\nFound 1 error.", "ruff check --fix"),
        ("pytest", "psycopg2.OperationalError: Connection refused", "docker compose restart db"),
    ],
)
async def test_day_to_day_repairs_stay_out(desk, command, error, fix):
    await desk.teach(fix, command=command, output=error)
    assert desk.gotchas() and await texts(desk) == []


async def test_superseded_repeated_and_forgotten_steps_stay_out(desk):
    await desk.teach("pip install pyyaml")
    await desk.teach("python -m pip install -q pyyaml", command="pytest", output="E   ImportError: yaml is needed\n")
    await desk.teach("export SHOP_URL=old", output=NO_URL)
    await desk.teach("export SHOP_URL=new", output=NO_URL, session="b")
    install, export = await texts(desk)
    assert (install.endswith("pyyaml"), export) == (True, "export SHOP_URL=new")
    await forget(desk.app, [each["id"] for each in desk.gotchas() if "yaml" in each["fix"]])
    assert await texts(desk) == [export]


async def test_an_activation_does_not_supersede_the_install_that_it_brings_within_reach(desk):
    not_found = "bash: ruff: command not found\n"
    await make_environment(desk)
    await desk.teach("pip install ruff", command="ruff check", output=not_found)
    for session in "bc":
        await desk.teach("source env/bin/activate", command="ruff check", output=not_found, session=session)
    assert await texts(desk) == [*ENVIRONMENT, "pip install ruff"]


async def test_a_compile_by_hand_a_scratch_script_and_a_folder_made_twice_stay_out(desk):
    for command, folder, made in (("cc a.c -o out/a", "out", "out"), ("make", "obj", "obj out")):
        await desk.run(command, 1, f"ld: cannot open output file {folder}/a: No such file or directory\n")
        await desk.really(f"mkdir -p {made}")
        await desk.run(command)
    desk.write({"try.sh": "#!/bin/sh\n"})
    await desk.teach("chmod +x try.sh", command="./try.sh", output="bash: ./try.sh: Permission denied\n")
    assert await texts(desk) == ["mkdir -p obj out", "chmod +x try.sh"]
    desk.write({"try.sh": None})
    assert await texts(desk) == ["mkdir -p obj out"]


async def test_a_compile_by_hand_is_groundwork_for_the_purpose_alone_and_follows_its_folder(desk):
    desk.write({"out/a": ""})
    await desk.run("cc a.c -o out/a")
    await desk.teach("export SHOP_URL=x", command="out/a", output=NO_URL)
    assert await texts(desk) == ["cc a.c -o out/a", "export SHOP_URL=x"]
    await desk.teach("mkdir -p out", command="out/a --save", output="out/log: No such file or directory\n")
    assert await texts(desk) == ["mkdir -p out", "cc a.c -o out/a", "export SHOP_URL=x"]
    await desk.teach("pip install pyyaml", command="pytest")
    assert "cc a.c -o out/a" not in await texts(desk)


async def test_a_step_is_done_only_on_evidence(user, desk):
    await make_environment(desk)
    await desk.teach("pip install pyyaml")
    await desk.teach("export SHOP_URL=x", output=NO_URL)
    assert await states(desk, {"PATH": f"{desk.root}/env/bin:/bin", "SHOP_URL": "x"}) == ["done"] * 4
    assert await states(desk, {"PATH": "/bin"}) == ["done", "todo", "done", "todo"]
    assert await states(desk) == ["done", "unknown", "done", "unknown"]
    assert "recipe" not in "".join((await desk.run("python app.py", 1, NO_URL, session="b")).message)

    user.run("rm", "-r", "env", cwd=desk.root)
    assert await states(desk, {"PATH": f"{desk.root}/env/bin"}) == ["todo"] * 4
    answer = await desk.run("python app.py", 1, NO_YAML, session="c")
    assert "`agentlearnd recipe`" in answer.message[2] and "`agentlearnd recipe`" in agent_texts.hint(answer.hint, None)

    desk.write({"env/bin/activate": ""})
    os.utime(desk.root / "env/bin/activate", (desk.app.clock() + 5,) * 2)
    assert (await states(desk))[2] == "unknown"  # The environment is a new one.


async def test_work_in_a_build_folder_stays_done_until_the_folder_is_made_again(desk):
    await desk.really("mkdir build")
    await desk.run("cmake ..", cwd="build", writes={"build/Makefile": ""})
    await desk.run("ctest", 8, "Unable to find executable: ./shop_tests\n", cwd="build")
    await desk.run("make", 0, "[100%] Built target shop_tests\n", cwd="build")
    await desk.run("ctest", cwd="build", writes={"build/Testing/log": ""})
    assert await texts(desk) == ["mkdir build", "(cd build && cmake ..)", "(cd build && make)"]
    assert await states(desk) == ["done"] * 3
    await desk.really("rm -r build && mkdir build")
    assert await states(desk) == ["done", "unknown", "unknown"]


async def test_captured_text_stays_text_in_markdown(desk):
    await desk.teach("export SHOP_URL=$PWD/db", output="KeyError: 'SHOP_URL' ``` <!-- x\n")
    text = await markdown_of(desk)
    assert '1. `export SHOP_URL="$PWD/db"` prevents `KeyError' in text and text.endswith("Then run `python app.py`.")
    assert not [bad for bad in ("```", "<!--", str(desk.root)) if bad in text]


async def test_markdown_does_not_write_a_file_change_like_a_command(desk):
    await desk.run("python app.py", 1, "FileNotFoundError: [Errno 2] No such file or directory: '.env'\n")
    desk.write({".env": "SHOP_MODE=dev\n"})
    await desk.run("python app.py")
    assert "1. The file change `create .env" in await markdown_of(desk)


async def test_a_hint_about_a_busy_port_names_who_holds_it_now(desk):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        error = f"Error: listen EADDRINUSE: address already in use :::{port}\n"
        await desk.teach(f"fuser -k {port}/tcp", command="npm start", output=error)
        held = await desk.run("npm start", 1, error, session="b")
    assert held.message[2].startswith(f"port {port} is held by `") and held.message[2].endswith(f"pid {os.getpid()}")
    assert len((await desk.run("npm start", 1, error, session="c")).message) == 2


async def test_late_news_names_the_command_that_had_failed(desk):
    await desk.teach("pip install pyyaml", command="python app.py")
    questions = Questions()
    asked = questions.ask("git status", is_running=False)
    questions.answer({"id": asked.number, "result": await news(desk.app, OfSession(session="a"))}, None)
    (hint,) = questions.take_hints()
    (line,) = hint.lines(colour=False)
    assert line.startswith("agentlearnd learned: pip install pyyaml")
    assert line.endswith(" · for `python app.py`")


async def test_only_a_new_lesson_worth_listing_is_announced(desk):
    async def said(session="a"):
        return (await news(desk.app, OfSession(session=session)))["message"]

    await desk.teach("pip install pyyaml")
    assert await said("b") == []
    assert await said() == [f"learned: pip install pyyaml · id {desk.gotchas()[0]['id']}"]
    await desk.teach("pip install pyyaml")
    await desk.run("pytest", 1, red_test("test_total", "total() == 2"))
    await desk.run("pytest", writes={"shop.py": "def total():\n    return 2\n"})
    assert len(desk.gotchas()) == 2 and await said() == []

    desk.app.places.config_file.write_text("[learning]\nannounce = false\n")
    desk.app.refresh()
    await desk.teach("export SHOP_URL=x", output=NO_URL)
    assert len(desk.gotchas()) == 3 and await said() == []
