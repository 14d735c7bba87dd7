"""A cause's fault, subject, rule and suggested commands."""

import pytest

from agentlearnd.core.diagnosis import reread
from tests.support.causes import cause_of

TYPES = """
missing package filelock | ModuleNotFoundError: No module named 'filelock'
missing package timeout | Error: Cannot find module 'timeout'
missing package zlib.h | pack.c:1:10: fatal error: zlib.h: No such file or directory
missing package left-pad | a.ts:1:2 - error TS2307: Cannot find module 'left-pad' or its type declarations.
missing file ./args | Error: Cannot find module './args'
missing file fixtures/busy.json | FileNotFoundError: [Errno 2] No such file or directory: 'fixtures/busy.json'
missing program hexdump | bash: hexdump: command not found
missing program lint | sh: 1: lint: not found
missing program jq | zsh: command not found: jq
missing program protoc | make: protoc: No such file or directory
missing variable DATABASE_URL | KeyError: 'DATABASE_URL'
missing variable PASSWORD | ./up.sh: line 3: PASSWORD: unbound variable
missing table credentials | sqlite3.OperationalError: no such table: credentials
missing table shop | psql: error: connection to server at "db", port 5432 failed: FATAL: database "shop" does not exist
in_use port 8000 | Error: listen EADDRINUSE: address already in use :::8000
unreachable port 6379 | Could not connect to Redis at 127.0.0.1:6379: Connection refused
denied file ./bin/lock.sh | bash: ./bin/lock.sh: Permission denied
usage option --cov | pytest: error: unrecognized arguments: --cov
usage option dcos | make: *** No rule to make target 'dcos'.  Stop.
repository branch fix/timeout | fatal: The current branch fix/timeout has no upstream branch.
repository file src/busy.py | CONFLICT (content): Merge conflict in src/busy.py
assertion test test_denied | assert 2 == 20 (test test_denied)
code other email | KeyError: 'email'
code symbol timeout | NameError: name 'timeout' is not defined
code symbol forbidden | ./main.go:3:30: undefined: forbidden
style other os | ./util.py:1:1: F401 'os' imported but unused
missing other  | error: no way to draw charts. You need to install a backend.
transient other  | curl: (22) The requested URL returned error: 503
version other  | error Your lockfile needs to be updated.
"""


@pytest.mark.parametrize("row", TYPES.strip().split("\n"))
def test_an_error_is_typed_with_its_subject_set_aside(row):
    expected, _, error = row.partition(" | ")
    cause = cause_of(error)
    assert f"{cause.fault} {cause.thing} {cause.subject}" == expected
    stored = reread(cause.error, cause.evidence)
    assert (stored.fault, stored.subject, stored.shape) == (cause.fault, cause.subject, cause.shape)


def test_errors_that_differ_only_in_their_subject_have_one_shape():
    one, other, variable = map(cause_of, ("Error: No module named 'a'", "No module named 'yaml'", "KeyError: 'A_B'"))
    assert one.shape == other.shape != variable.shape
    assert one.fingerprint != other.fingerprint
    assert cause_of("Segmentation fault").shape == ""


RUST_SOURCE = "\n --> a.rs:3:5\n  |\n3 |     return 1;\n  |     ^^^^^^^^\n  |\n"


@pytest.mark.parametrize(
    ("output", "fault", "rule", "path"),
    [
        ("a.go:3:9: Error return value is not checked (errcheck)\n\tf.Close()\n\t^", "style", "errcheck", "a.go"),
        ("a.go:3:9: G304: Potential file inclusion via variable (gosec)", "style", "gosec", "a.go"),
        ("a.py:3:80: E501 line too long (88 > 79 characters)", "style", "E501", "a.py"),
        ("F401 [*] `os` imported but unused\n --> a.py:3:8\n  |\n3 | import os", "style", "F401", "a.py"),
        ("a.py:3:0: E0602: Undefined variable 'x' (undefined-variable)", "style", "E0602", "a.py"),
        ("a.py:3: error: Missing return statement  [return]", "code", "return", "a.py"),
        ("src/a.js\n  3:7  error  'x' is never used  no-unused-vars", "style", "no-unused-vars", "src/a.js"),
        ("a.ts(3,7): error TS2322: Type 'string' is not assignable to type 'number'.", "code", "TS2322", "a.ts"),
        ("a.c:3:9: error: unused variable ‘at’ [-Werror=unused-variable]", "code", "-Wunused-variable", "a.c"),
        (
            "a.rb:3:1: C: [Correctable] Style/StringLiterals: Prefer single quotes.",
            "style",
            "Style/StringLiterals",
            "a.rb",
        ),
        (
            "In a.sh line 3:\necho $x\n     ^-- SC2086 (info): Double quote to prevent globbing.",
            "style",
            "SC2086",
            "a.sh",
        ),
        (
            "a.ts:3:1 lint/style/useConst ━━━━\n\n  × This let is only assigned once.",
            "style",
            "lint/style/useConst",
            "a.ts",
        ),
        (f"error[E0308]: mismatched types{RUST_SOURCE}", "code", "E0308", "a.rs"),
        (
            f"error: unneeded `return` statement{RUST_SOURCE}  = help: visit https://x.test/rust-clippy/i#needless_return",
            "style",
            "needless_return",
            "a.rs",
        ),
    ],
)
def test_a_finding_has_its_rule_and_place(output, fault, rule, path):
    cause = cause_of(output)
    assert (cause.fault, cause.rule) == (fault, rule)
    assert [(remark.rule, remark.path, remark.line) for remark in cause.remarks] == [(rule, path, 3)]


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ("a.go:3:9: error is not nil but it returns nil (nilerr)", "error is not nil but it returns nil"),
        ("a.py:3: error: Missing return statement  [return]", "Missing return statement"),
    ],
)
def test_a_level_is_no_part_of_the_message_but_a_first_word_is(output, message):
    assert cause_of(output).remarks[0].message == message


def test_findings_are_bounded_and_redacted():
    token = "ghp_" + "a1B2" * 9
    output = "".join(f"a.py:{line}:1: S105 hardcoded {token if line == 60 else line}\n" for line in range(45, 99))
    remarks = cause_of("\n" * 30 + output).remarks
    assert len(remarks) == 20
    assert token not in str(remarks)


@pytest.mark.parametrize(
    ("output", "commands"),
    [
        ("fatal: no upstream\nTo push and set the remote, use\n\n    git push -u origin x\n", ["git push -u origin x"]),
        ("go: updates to go.mod needed; to update it:\n\tgo mod tidy", ["go mod tidy"]),
        ("Error: the lock is stale. Run `poetry lock` to fix it.", ["poetry lock"]),
        ("error: no seed data (run make seed)", ["make seed"]),
        ("error: no remote. To add one, run:\n  git remote add <name> <url>", []),
        ("error: bad flag\nTry 'tar --help' for more information.", []),
        ("error: cannot start, try the following:\n  check that the server is up", []),
    ],
)
def test_only_whole_commands_are_suggested(output, commands):
    assert list(cause_of(output).suggested) == commands
