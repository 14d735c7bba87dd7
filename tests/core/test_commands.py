import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentlearnd.core.commands import parse_line
from agentlearnd.core.commands.goals import Goal
from agentlearnd.core.commands.same_work import match
from agentlearnd.core.diagnosis.cause import Cause
from agentlearnd.core.events import CommandFinished
from agentlearnd.core.learning.runs import read_run
from agentlearnd.core.redaction import Redactor

BROKE = Cause(error="it broke", fingerprint="", evidence="")


def goal(text):
    call = parse_line(text).main
    return Goal(call, call.directory)


@pytest.mark.parametrize(
    ("line", "key", "text"),
    [
        (
            "cd api && A=1 timeout 60 uv run pytest -q t 2>&1 | tail -20",
            "api pytest t",
            "A=1 timeout 60 uv run pytest -q t",
        ),
        ("sudo -u db psql app < a.sql", ". psql app a.sql", "sudo -u db psql app < a.sql"),
        ("cat a.sql | psql app", ". psql app a.sql", "cat a.sql | psql app"),
        ("python3.12 -m etl.load", ". etl/load", "python3.12 -m etl.load"),
        ("bash ./deploy.sh prod || true", ". deploy.sh prod", "bash ./deploy.sh prod"),
        ("(cd web; npm run test); ls", "web npm test", "npm run test"),
        ("(cd web; ls); make > log.out all", ". make", "make > log.out all"),
        ("cd web; and npm t", "web npm test", "npm t"),
        ("bash -lc 'cd a && make x'", "a make x", "make x"),
        ("cat > f.py <<'EOF'\nrm -rf /\nEOF\npython f.py", ". f", "python f.py"),
        ("cat > f.py <<EOF\n" + "x = 1\n" * 2000 + "EOF\npython f.py", ". f", "python f.py"),
        ("for n in 1 2; do make x; done", ". make x", "for n in 1 2; do make x; done"),
    ],
    ids=range(12),
)
def test_the_goal_is_seen_through_launchers_and_plumbing(line, key, text):
    assert (goal(line).key, goal(line).call.text) == (key, text)


EFFECTS = {
    "look": ["ls | wc", "git -C x log", "git stash list", "git config user.name", "cmake --version", "sed -n 1p f"],
    "query": ["kubectl get pods", "helm repo list", "rails db:migrate:status", "tar tzf a.tgz", "psql -c 'select 1'"],
    "check": ["go vet ./...", "npm run test:e2e", "black --check .", "mix test", "pytest"],
    "edit": ["sed -i s/a/b/ f", "echo x >> f", "echo x | sudo tee /etc/f", "vim f"],
    "install": ["uv pip install x", "composer require x", "mix deps.get", "apt-get install -y x", "go mod tidy"],
    "setup": ["tofu init", "./tools/gen-build-info.sh", "pg_ctl -D d start", "ruff check --fix", "redis-server"],
    "clean": ["make clean", "rm -rf node_modules", "php artisan cache:clear"],
    "leave": ["git stash", "git switch main", "git bisect good"],
    "unknown": ["make version", "make config", "./scripts/keys.sh", "npm run env"],
}
# Each pair differs by a value or a verb: the first shows the thing, the second changes it.
SHOWN_AND_SET = [
    ("composer config platform.php", "composer config platform.php 8.1"),
    ("bundle config get path", "bundle config path vendor"),
    ("kubectl config current-context", "kubectl config use-context dev"),
    ("poetry env info", "poetry env use 3.11"),
    ("npm audit", "npm audit fix"),
    ("pyenv local", "pyenv local 3.11"),
    ("go env GOFLAGS", "go env -w GOFLAGS=-mod=mod"),
    ("ulimit -n", "ulimit -n 4096"),
    ("sysctl fs.file-max", "sysctl -w fs.file-max=9"),
    ("nvm ls", "nvm use 20"),
    ("git tag -l 'v*'", "git tag v1"),
    ("git lfs ls-files", "git lfs pull"),
    ("python manage.py migrate --plan", "python manage.py collectstatic"),
    ("zipinfo a.zip", "pg_restore -d shop a.dump"),
    ("npx jest", "npx jest -u"),
]


@pytest.mark.parametrize(("shows", "sets"), SHOWN_AND_SET)
def test_showing_a_thing_is_told_from_setting_it(shows, sets):
    assert parse_line(shows).main.effect in ("look", "query", "check")
    assert parse_line(sets).main.effect in ("setup", "shell")


@pytest.mark.parametrize(("line", "effect"), [(line, effect) for effect, lines in EFFECTS.items() for line in lines])
def test_effects(line, effect):
    assert parse_line(line).main.effect == effect


@pytest.mark.parametrize(
    ("failed", "later", "added"),
    [
        ("pytest tests/a.py::t -x", "python -m pytest -q tests", ("python", "-m pytest")),
        ("pytest -k slow", "pytest", ()),
        ("go test ./a", "go test ./...", ()),
        ("cargo test parse", "cargo test", ()),
        ("cd api && pytest t/a.py", "pytest api/t/a.py", ()),
        ("gcc a.c", "gcc a.c b.c -lm", ("-lm", "b.c")),
        ("java -cp out M", "java -cp out:x.jar M", ("-cp out:x.jar",)),
        ("pip install a==1", "pip install a==2", ("a==2",)),
        ("npm i", "npm install --force", ("--force",)),
    ],
)
def test_the_same_or_a_wider_goal(failed, later, added):
    assert match(goal(failed), goal(later), BROKE).added == added


@pytest.mark.parametrize(
    ("failed", "later"),
    [
        ("pytest", "pytest tests/a.py"),
        ("pytest", "pytest -k fast"),
        ("pytest a.py b.py", "pytest a.py"),
        ("make test", "make"),
        ("make", "make -kn"),
        ("rsync -r a b", "rsync -rvn a b"),
        ("gcc a.c", "gcc -c a.c"),
        ("mvn package", "mvn package -DskipTests"),
        ("git commit -m x", "git commit -m x --no-verify"),
        ("npm install", "npm install left-pad"),
        ("cd web && npm test", "cd api && npm test"),
        ("npm test -w a --workspace=a", "npm test --workspace=b"),
        ("psql -f a.sql", "psql -f b.sql"),
        ("psql < a.sql", "psql < b.sql"),
        ("python -c 'import a'", "python -c 'import b'"),
        ("curl localhost:1/a", "curl localhost:1/b"),
        ("black --check .", "black ."),
        ("./deploy.sh prod", "./deploy.sh staging"),
    ],
)
def test_less_work_or_other_work(failed, later):
    assert match(goal(failed), goal(later), BROKE) is None


@pytest.mark.parametrize(
    ("line", "code", "output", "tool", "verdict"),
    [
        ("cmake -B b && ninja -C b", 1, "CMake Error: no compiler", "cmake", "failed"),
        ("cmake -B b && ninja -C b", 1, "CMake done\nninja: build stopped", "ninja", "failed"),
        ("cd web && make", 1, "bash: cd: web: No such file or directory", "cd", "interrupted"),
        ("make | grep warning", 1, "", "make", "unknown"),
        ("make; ls x", 2, "ls: cannot access 'x': No such file or directory", "make", "unknown"),
        ("make && ls x", 2, "ls: cannot access 'x': No such file or directory", "ls", "interrupted"),
        ("timeout 5 make", 124, "", "make", "interrupted"),
        ("sh -c 'test -f x || { echo error: no x; exit 1; }'", 1, "error: no x", "sh", "failed"),
        ("make &", 0, "", "make", "unknown"),
        ("make", None, "make: *** [all] Error 2", "make", "failed"),
    ],
)
def test_which_call_failed(line, code, output, tool, verdict):
    run = read_run(
        CommandFinished(session="a", cwd="/p", at=1, command=line, exit_code=code, output=output), "/p", Redactor()
    )
    assert (run.focus.goal.call.tool, run.verdict) == (tool, verdict)


PIECES = (
    "cd x make sudo -u -m python A=1 && || | ; & ( ) ' \" ` $( <<E E \n > 2>&1 -- - bash -c git tail é \\ # [ ]".split(
        " "
    )
)


@given(st.lists(st.sampled_from([*PIECES, " ", " "]), max_size=25).map(" ".join), st.sampled_from([0, 1, None]))
def test_any_line_can_be_read_and_is_its_own_goal(line, code):
    event = CommandFinished(session="a", cwd="/p", at=1, command=line, exit_code=code, output="error: x")
    found = read_run(event, "/p", Redactor()).focus.goal
    difference = match(found, found, BROKE)
    assert (difference.added, difference.removed) == ((), ())
