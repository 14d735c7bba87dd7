import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentlearnd.core.diagnosis import FINGERPRINT_PREFIX, refingerprint, scoring, shows_error, verdict_of
from agentlearnd.core.diagnosis.family import Rule
from tests.support.causes import cause_of
from tests.support.secrets import SECRETS

SAME = [
    (
        "bash: zork: command not found",
        "./build.sh: line 3: zork: command not found",
        "zsh: command not found: zork",
        "build.zsh:3: command not found: zork",
        "fish: Unknown command: zork",
        "sh: 1: zork: not found",
        "make: zork: No such file or directory",
        "/usr/bin/env: ‘zork’: No such file or directory",
        "timeout: failed to run command ‘zork’: No such file or directory",
    ),
    (
        "bash: ./bin/up.sh: Permission denied",
        "zsh: permission denied: ./bin/up.sh",
        "dash: 1: {root}/bin/up.sh: Permission denied",
        "fish: Unknown command. './up.sh' exists but is not an executable file.",
        "timeout: failed to run command ‘./bin/up.sh’: Permission denied",
    ),
    (
        "bash: cd: out: No such file or directory",
        "cd: no such file or directory: out",
        "dash: 1: cd: can't cd to out",
        "cd: The directory 'out' does not exist",
    ),
    ("a.sh: line 2: REGION: unbound variable", "b.sh: 7: REGION: parameter not set"),
    ("/usr/bin/python3: No module named yaml", "E   ModuleNotFoundError: No module named 'yaml'"),
    (
        "error: cannot lock /tmp/build-Xa81kq/state.db (pid 4121) after 3.2s at 0x7f3a9c001230",
        "error: cannot lock /tmp/build-p0Qz7c/state.db (pid 77) after 10s at 0x55d0c3a4f2c0",
    ),
    ("Error: connect ECONNREFUSED 127.0.0.1:41233", "Error: connect ECONNREFUSED 127.0.0.1:50001"),
    ('ERROR:  relation "orders" does not exist', 'psycopg.errors.UndefinedTable: relation "orders" does not exist'),
]
LONG = "error: cannot apply " + "a rather long description of what was tried, " * 8
DIFFERENT = [
    ("Error: connect ECONNREFUSED 127.0.0.1:5432", "Error: connect ECONNREFUSED 127.0.0.1:6379"),
    ("error: requires node 18.2", "error: requires node 20.1"),
    ("a.c:1:2: error: expected ';' here", "a.c:1:2: error: expected ')' here"),
    ("cannot open a.txt: Permission denied (13)", "cannot open b.txt: Permission denied (13)"),
    ("error: cannot read web/package.json", "error: cannot read api/package.json"),
    ("___ test_a ___\nE   assert 1 == 2", "___ test_b ___\nE   assert 1 == 2"),
    ("  ● adds\n\n    expect(received).toBe(expected)", "  ● subtracts\n\n    expect(received).toBe(expected)"),
    ("Could not load app.yml\npermission denied", "Could not load app.yml\nno such file or directory"),
    ("error: invalid app.yml\n  port must be a number", "error: invalid app.yml\n  host must be set"),
    ("jq: required but not found in PATH", "yq: required but not found in PATH"),
    ("error: host: invalid value 'x'", "error: port: invalid value 'x'"),
    ("error: migration 20240101120000 is missing", "error: migration 20240202120000 is missing"),
    ("error: cannot write /var/log/out.txt", "error: cannot write /etc/out.txt"),
    ("Could not load 'app.yml'. Please set HOST", "Could not load 'app.yml'. Please set PORT"),
    (LONG + "to alpha", LONG + "to beta"),
    (LONG + "alpha " + LONG, LONG + "beta " + LONG),
]


@pytest.mark.parametrize("outputs", SAME)
def test_one_fault_in_several_spellings(outputs):
    expected = cause_of(outputs[0]).fingerprint
    assert expected.startswith(FINGERPRINT_PREFIX)
    assert [output for output in outputs if cause_of(output).fingerprint != expected] == []


@pytest.mark.parametrize(("one", "other"), DIFFERENT)
def test_look_alikes(one, other):
    cause = cause_of(one)
    assert cause.fingerprint != cause_of(other).fingerprint
    assert refingerprint(cause.error, cause.evidence) == cause.fingerprint


@pytest.mark.parametrize("output", ["", " \n\n", "-----\n"])
def test_no_output_has_no_cause(output):
    assert cause_of(output) is None


@pytest.mark.parametrize(
    "output",
    [
        "running the suite\nSegmentation fault (core dumped)",
        "the server is starting\nKilled",
        "Loaded 3 plugins\ndeploy failed",
        "make: *** [Makefile:2: all] Error 2",
        "Error: Command failed with exit code 1",
        "Permission denied",
    ],
)
def test_what_identifies_nothing_is_vague(output):
    cause = cause_of(output)
    assert cause.vague
    assert cause.error == output.splitlines()[-1]


def test_paths_are_relative_and_nearest_first():
    cause = cause_of(
        'Traceback (most recent call last):\n  File "{root}/main.py", line 1, in <module>\n    load()\n'
        '  File "{root}/app/conf.py", line 3, in load\n    read()\n'
        '  File "/usr/lib/python3/io.py", line 3, in read\n    open(name)\n'
        "FileNotFoundError: [Errno 2] No such file or directory: '{root}/etc/app.toml'"
    )
    assert cause.paths == ("etc/app.toml", "app/conf.py", "main.py", "/usr/lib/python3/io.py")
    assert "/home/dev" not in cause.error + cause.evidence
    assert "/home/dev/shop-two/a" in cause_of("error: no {root}-two/a").error


def test_further_causes():
    first, second = "a.c:1:1: error: unknown type name 'u8'", "b.c:1:1: error: unknown type name 'u16'"
    assert cause_of(f"{first}\n{first}\n{second}").others == (cause_of(second).fingerprint,)


def test_an_error_is_found_among_repeated_noise():
    probes = "".join(f"-- Looking for h{number}.h - not found\n" for number in range(60))
    assert "u8" in cause_of(probes + "a.c:1:1: error: unknown type name 'u8'\n" + "cc -c b.c\n" * 3000).error


@pytest.mark.parametrize(
    ("output", "category", "severity"),
    [
        ("ModuleNotFoundError: No module named 'yaml'", "dependency", "medium"),
        ("E   assert 1 == 2", "test", "medium"),
        ("KeyError: 'DATABASE_URL'", "config", "medium"),
        ("a.c:1:1: error: unknown type name 'u8'", "build", "medium"),
        ("bash: ./up.sh: Permission denied", "platform", "medium"),
        ("curl: (60) SSL certificate problem: self-signed certificate", "security", "high"),
        ("  3:21  error  'x' is not defined  no-undef", "convention", "low"),
        ("panic: assignment to entry in nil map", "runtime", "high"),
    ],
)
def test_labels(output, category, severity):
    cause = cause_of(output)
    assert (cause.category, cause.severity) == (category, severity)


@pytest.mark.parametrize("planted", SECRETS, ids=lambda planted: planted.kind)
def test_no_secret_is_kept(planted):
    for output in (
        planted.line,
        f"error: cannot run:\n{planted.line}",
        f"{planted.line}\nerror: access denied\n{planted.line}",
        f"error: bad line {planted.line}" if planted.line[0].islower() and planted.kind != "pgpass" else "x",
    ):
        assert planted.secret not in repr(cause_of(output)), output


def test_a_rule_that_crashes_is_isolated(monkeypatch):
    def crash(*_):
        raise IndexError

    for rule in (Rule("", crash), Rule("", 6, crash)):
        monkeypatch.setattr(scoring, "_RULES", [rule] * len(scoring._RULES))
        assert cause_of("starting\npanic: cannot open 'a.db'").error == "panic: cannot open 'a.db'"


@pytest.mark.parametrize(
    ("output", "verdict"),
    [
        ("Traceback (most recent call last):\nValueError: bad\n3 passed in 0.1s", "passed"),
        ("1 failed, 2 passed in 0.1s", "failed"),
        ("3 passed in 0.1s\nerror: cannot upload report.xml", "failed"),
        ("test result: FAILED. 1 passed; 1 failed\ntest result: ok. 2 passed; 0 failed", "failed"),
        ("12 examples, 0 failures", "passed"),
        ("12 examples, 1 failure", "failed"),
        ("4 runs, 6 assertions, 0 failures, 1 errors, 0 skips", "failed"),
        ("Tests:       2 passed, 2 total\nTime: 1 s", "passed"),
        ("  2 passing (4ms)\n  1 failing", "failed"),
        ("    Finished `dev` profile in 0.2s", "passed"),
        ("    Finished `test` profile in 0.2s\n     Running unittests src/lib.rs", "unknown"),
        ("Unknown output format zork", "failed"),
        ("In a.sh line 2:\necho $1\n     ^-- SC2086 (info): Double quote this.", "failed"),
        ("2026-01-01 10:00:00 ERROR cannot reach cache.local\n2026-01-01 10:00:01 INFO serving", "unknown"),
        ("a.c:1:1: warning: unused variable 'error'", "unknown"),
        ("0 errors, 2 warnings", "unknown"),
        ("collected 3 items\ntests/test_errors.py ..", "unknown"),
        ("", "unknown"),
    ],
)
def test_verdicts(output, verdict):
    assert verdict_of(output) == verdict


@pytest.mark.parametrize(
    ("output", "shown"),
    [
        ("starting\nerror: cannot read a.yml\nbye", True),
        ("make: *** [all] Error 2", True),
        ("the schema is not valid", True),
        ("wrote errors.html\nNo errors found", False),
        ("a.c:1:1: warning: missing initializer", False),
        ("", False),
    ],
)
def test_shows_error(output, shown):
    assert shows_error(output) is shown


PIECES = [
    *("error", "Error", ": ", ":", " ", "  ", "\n", "\n\n", "E   ", "│ ", "'", "a.py", "/", "12", "^", " · ", " … "),
    *("Caused by:", "not found", "assert ", '{"msg":', '"x"}', "level=", "[ERROR]", "10:00:00", "word " * 40, "é"),
]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_output_gives_a_well_formed_cause(output):
    verdict_of(output)
    cause = cause_of(output)
    assert cause or not re.search("[Ee]rror|found|assert|word", output), "only output without words may give none"
    if cause:
        assert 0 < len(cause.error) <= 300
        assert "\n" not in cause.error
        assert len(cause.evidence) <= 2000
        assert refingerprint(cause.error, cause.evidence) == cause.fingerprint


@pytest.mark.parametrize("unit", ["a", " ", "a/", "a: ", "1:", "'", "a.", "[a] ", "error: ", "│ ", "a=", "Error in a("])
def test_repetitive_output_ends(unit):
    """Exponential or cubic time would run into the suite's timeout."""
    line = f"error: {unit * (4000 // len(unit))} x\n{unit * (4000 // len(unit))} not found\n"
    assert cause_of(line * 8)
