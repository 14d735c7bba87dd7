import re
from dataclasses import fields

import pytest

from agentlearnd.core.commands import parse_line
from agentlearnd.core.commands.footprint import Footprint, footprint_of
from agentlearnd.core.tools import ECOSYSTEMS, Role, ecosystem_of_file, ecosystem_of_tool, has_role, is_variable_of
from agentlearnd.core.tools.rows import Tool

ROWS = [row for ecosystem in ECOSYSTEMS for row in ecosystem.tools]

FOOTPRINTS = {
    "python3 -m venv --prompt app env": Footprint(creates=("env",)),
    "uv venv -p 3.12": Footprint(creates=(".venv",)),
    "uv sync": Footprint(creates=(".venv",), needs=("pyproject.toml",), installs_declared=True),
    ". env/bin/activate": Footprint(needs=("env/bin/activate",)),
    "env/bin/python -m pip install -r dev.txt": Footprint(needs=("env/bin/python", "dev.txt"), installs_declared=True),
    "pip install -U 'requests[socks]>=2' deploy-tools": Footprint(packages=("requests", "deploy-tools")),
    "pip install .": Footprint(installs_declared=True),
    "npm ci": Footprint(creates=("node_modules",), needs=("package.json",), installs_declared=True),
    "npm i -g @scope/cli@2": Footprint(packages=("@scope/cli",)),
    "sudo apt-get install -y jq": Footprint(packages=("jq",)),
    "cp .env.example .env": Footprint(creates=(".env",), needs=(".env.example",), overwrites=(".env",)),
    "mv -n a docs/": Footprint(creates=("docs/a",), needs=("a",), removes=("a",)),
    "mkdir -p -m 700 a b": Footprint(creates=("a", "b")),
    "chmod +x run.sh": Footprint(changes_mode=("run.sh",)),
    "python gen.py < in.txt >> out.txt": Footprint(creates=("out.txt",), needs=("gen.py", "in.txt")),
    "./install a b > out.txt": Footprint(creates=("out.txt",), needs=("./install",), overwrites=("out.txt",)),
    "gcc -Wno-error -Iinclude/foo a.c -o app": Footprint(creates=("app",)),
    "pandoc a.md --output=a.html": Footprint(creates=("a.html",), overwrites=("a.html",)),
    "kubectl get pods -o json": Footprint(),
    "cmake -B build": Footprint(creates=("build",)),
    "git clone --depth 1 git@host:team/lib.git": Footprint(creates=("lib",)),
    "git clone -b next https://example.test/lib vendor/lib": Footprint(creates=("vendor/lib",)),
    "docker compose --ansi never up -d db": Footprint(starts_service=True),
    "gh pr comment 3 --body done": Footprint(sends=True),
    "gh pr checks 3": Footprint(),
    "git stash drop": Footprint(destroys="discards work in git"),
}


@pytest.mark.parametrize("command", FOOTPRINTS)
def test_footprints(command):
    assert footprint_of(parse_line(command).main) == FOOTPRINTS[command]


def test_roles_ecosystems_and_variables():
    assert has_role("make", Role.BUILDER) and has_role("npm", Role.BUILDER | Role.TASK_RUNNER)
    assert not has_role("npm", Role.BUILDER) and not has_role("unheard-of", Role.LOOKER)
    assert ecosystem_of_tool("pytest") is ecosystem_of_file("api/requirements-dev.txt") is not None
    assert ecosystem_of_tool("make") is None
    assert is_variable_of("psql", "PGHOST") and is_variable_of("pytest", "PYTHONPATH")
    assert not is_variable_of("psql", "PYTHONPATH") and not is_variable_of("unheard-of", "PATH")


def test_every_pattern_compiles():
    for use in (use for row in ROWS for use in row.uses):
        for pattern in (*use.subcommand.split(), use.having, use.unless):
            re.compile(pattern)


def test_no_row_hides_a_fact_of_another():
    adding_up = {"names", "roles", "purposes", "variables", "valued", "launchers", "uses"}
    single = [fact.name for fact in fields(Tool) if fact.name not in adding_up]
    stated = [(name, fact) for row in ROWS for name in row.names.split() for fact in single if getattr(row, fact)]
    assert [pair for pair in set(stated) if stated.count(pair) > 1] == []
