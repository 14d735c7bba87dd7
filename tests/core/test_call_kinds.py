import pytest

from agentlearnd.core.history.call_kinds import Kinds

COMMANDS = {
    "test": [
        "cd web && npm test",
        "source .venv/bin/activate; pytest -q | tail -5",
        "uv run python -m pytest",
        "sh test.sh",
        "make test",
        "cargo test",
    ],
    "search": ["rg TODO src", "cd src && grep -rn x .", "git grep x", "find . -name '*.py'"],
    "read": ["cat a.txt", "sed -n 1,5p a.txt"],
    "git": ["git status", "git diff | head"],
    "git-write": ["git stash", "cd x && git checkout test"],
    "files": ["mkdir -p build"],
    "edit": ["sed -i s/a/b/ a.txt", "sed -i s/a/b/ a.txt && pytest", "cat > a.txt <<E\nx\nE", "ruff check --fix ."],
    "lint": ["ruff check .", "npm run lint", "cargo clippy"],
    "build": ["make", "cargo build", "npm run build"],
    "install": ["pip install x", "npm ci"],
    "wait": ["sleep 5 && curl localhost:3000", "gh run view 12", "gh pr checks"],
    "status": ["docker ps", "tail -n 5 server.log", "kubectl get pods"],
    "run": ["./deploy.sh", "python app.py", "cd x"],
}


@pytest.mark.parametrize(("kind", "command"), [(kind, line) for kind, lines in COMMANDS.items() for line in lines])
def test_commands(kind, command):
    assert Kinds({}).of("Bash", command) == kind


def test_tools():
    tools = ["Read", "read_file", "apply_patch", "Grep", "write_stdin", "mcp__x__y"]
    assert [Kinds({}).of(tool, "") for tool in tools] == ["read", "read", "edit", "search", "wait", "other"]


def test_the_longest_configured_start_wins_over_the_defaults():
    kinds = Kinds({"deploy": ["./ship.sh", "git push"], "vcs": ["git"], "search": ["MCP__docs__find"]})
    commands = ["cd ops && ./ship.sh prod", "sudo git push origin", "git pushy", "pytest"]
    assert [kinds.of("Bash", command) for command in commands] == ["deploy", "deploy", "vcs", "test"]
    assert kinds.of("mcp__docs__find", "") == "search"
