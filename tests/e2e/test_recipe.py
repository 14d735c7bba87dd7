"""One person sets a project up by trial and error, and another gets a working clone from what they shared."""

from tests.support.terminal import open_shell
from tests.support.user import write_files

GENERATE = """test "$VIRTUAL_ENV" && test ! -e "$HOME/offline" || exit 3
echo 'TABLES = 3' > "$(python -c 'import site; print(site.getsitepackages()[0])')/schema.py"
echo generated schema
"""
FILES = {
    "app.py": "import os, schema\nopen('local.ini')\nprint('serving', schema.TABLES, os.environ['SHOP_DATA'])\n",
    "generate.sh": GENERATE,
    "local.ini.example": "",
    ".gitignore": ".venv/\nlocal.ini\n",
}
STEPS = [
    "python -m venv --without-pip .venv",
    "source .venv/bin/activate",
    "sh generate.sh",
    "cp local.ini.example local.ini",
    'export SHOP_DATA="$PWD/data"',
]


def answer(terminal, line, *exchanges):
    terminal.send(f"{line}\r")
    for question, reply in exchanges:
        terminal.expect(question)
        terminal.send(f"{reply}\r")
    return terminal.prompt()


def test_a_second_user_gets_a_working_clone(new_user):
    alice, bob = new_user().start_daemon(), new_user().start_daemon()
    hers = alice.project(files=FILES)
    with open_shell(alice, "bash", cwd=hers) as terminal:
        terminal.run(STEPS[0])
        terminal.run(STEPS[1])
        for fix in STEPS[2:]:
            assert "Error" in terminal.run("python app.py")
            terminal.run(fix)
        assert "learned 3 fixes" in terminal.run_for_hint("python app.py", "learned")
        alice.teach(hers, "make docs", "make: sphinx-build: command not found", "pip install sphinx")
        alice.teach(hers, "make lint", "make: flake8: command not found", "pip install flake8")
        errors = [file["error"] for file in alice.cli_json("share", cwd=hers)["files"]]
        wanted = " ".join(str(number) for number, error in enumerate(errors, 1) if "flake8" not in error)
        assert "Wrote 4 files" in answer(terminal, "agentlearnd share", ("Write 5 files", wanted))
    alice.git(hers, "add", "-A")
    alice.git(hers, "commit", "-qm", "share")

    bob.git(bob.home, "clone", "-q", hers, "shop")
    his = bob.home / "shop"
    assert bob.cli_json("recipe", cwd=his)["steps"] == []
    with open_shell(bob, "bash", cwd=his) as terminal:
        errors = [gotcha["error"] for gotcha in bob.cli_json("trust", "--list", cwd=his)["gotchas"]]
        wanted = ",".join(str(number) for number, error in enumerate(errors, 1) if "sphinx" not in error)
        assert "Took 3 of 4" in answer(terminal, "agentlearnd trust", ("Use these", wanted))
        steps = bob.cli_json("recipe", cwd=his)["steps"]
        assert [step["text"] for step in steps] == STEPS
        assert [step["state"] for step in steps] == ["todo", "todo", "unknown", "todo", "todo"]
        assert "schema" in steps[2]["prevents"][0]["error"]

        apply = "agentlearnd recipe --apply --yes"
        assert "nothing was changed" in answer(terminal, apply, ("Type yes", "y"))
        write_files(bob.home, {"offline": ""})
        assert "step 3 exited with 3" in answer(terminal, apply, ("Type yes", "yes"))
        assert not (his / "local.ini").exists()
        write_files(bob.home, {"offline": None})
        said = answer(terminal, apply, ("Type yes", "yes"))
        assert "step 3 of 3" in said and "recorded that the recipe worked" in said
        assert f"serving 3 {his}/data" in terminal.run("python app.py")
        assert "All is done" in terminal.run("agentlearnd recipe")
    assert [gotcha["worked"] for gotcha in bob.call("gotchas", cwd=his)] == [1, 1, 1]
