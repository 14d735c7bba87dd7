"""Which of several error-like lines is the cause, and which errors identify nothing."""

import pytest

from agentlearnd.core.diagnosis import diagnose, reread, verdict_of
from agentlearnd.core.diagnosis.harmless import MAX_LINES, HarmlessLines, error_like_lines
from agentlearnd.core.events import Verdict
from agentlearnd.core.redaction import Redactor
from tests.support.causes import cause_of

WORK = "".join(f"Installing part{number}\n" for number in range(40))
MEASURES = (("2.5pt", "4--9"), ("31px", "70–81"))
GO_FAILURE = "--- FAIL: TestTotal (0.00s)\n    cart_test.go:9: the total should hold tax\nFAIL\nFAIL\tshop\t0.2s\n"


@pytest.mark.parametrize(
    ("output", "error"),
    [
        (f"rm: cannot remove 'a.list': No such file or directory\n{WORK}error: the key 'a_b' is unset", "'a_b'"),
        (f"a.c:1:2: error: unknown type name 'u8'\n{WORK}error: cannot stat 'a.out'", "'u8'"),
        (f"Error: cannot reach 'db_1'\n{GO_FAILURE}", "should hold tax"),
        (f"ERROR: no route to 'a_b'\n{WORK}1) CartTest::testTax\nFailed asserting that false is true.", "asserting"),
        ("rejects an invalid 'a_b' without error: OK (0.1s)\nsums/tax      FAIL\nsums/net      PASS", "sums/tax"),
        (f"{WORK}Please commit the generated files\nerror Command failed with exit code 1.", "Please commit"),
        ("./b.sh: Zeile 4: protoc: Kommando nicht gefunden.\nmake: *** [Makefile:2: all] Fehler 127", "protoc"),
        ("[api] starting\n[web] sh: 1: vite: not found\n[api] ready\n[web] exited with code 127", "sh: 1: vite"),
        ('@@ -1 +1 @@\n-raise KeyError( "cannot open" )\n+raise KeyError("a")\nwould reformat a.py', "reformat"),
        ('SLF4J: Failed to load class "a.B".\nthe schema is behind', "schema"),
        ("sudo: unable to resolve host box_1\nthe schema is behind", "schema"),
        ("I/Fetcher( 12): file exists /a/b.zip\nthe schema is behind", "schema"),
        ("002- Error: cannot open 'a_b'\n002+ done\nFAIL opens a file [t/open.t]", "opens a file"),
        ("a.md:3: cant ==> can't, cannot\n^ Warning: likely typos\n^-- failure of check_tabs", "check_tabs"),
        ("# FAIL:  0\n# ERROR: 0\nthe schema is behind", "schema"),
        ("Summary of failed tests\n-----\nadds the tax [t/tax.t]", "adds the tax"),
        ("error: the key 'a_b' is stale\njava.lang.RuntimeException\n\tat a.B.c(B.java:3)", "'a_b'"),
        ("java.lang.RuntimeException\n\tat a.B.c(B.java:3)\nCaused by: a.Oops: 'a_b' is missing", "'a_b'"),
        ("java.lang.RuntimeException: Permission denied\ndeploy failed", "denied"),
    ],
)
def test_the_cause_is_what_ended_the_run(output, error):
    cause = cause_of(output)
    assert error in cause.error.partition(" · ")[0]
    assert not cause.anonymous


def test_a_measure_and_a_range_of_lines_are_no_part_of_a_fault():
    first, second = (f"error: the table is {width} too wide at lines {at}" for width, at in MEASURES)
    assert cause_of(first).fingerprint == cause_of(second).fingerprint


def test_a_failed_expectation_is_about_its_test_whatever_it_mentions():
    cause = cause_of(GO_FAILURE.replace("the total should hold tax", "expected a merge conflict in 'main'"))
    assert (cause.fault, cause.thing, cause.subject) == ("assertion", "test", "TestTotal")


@pytest.mark.parametrize(
    "output",
    [
        "make: *** [Makefile:2: all] Ошибка 2",
        "make[1]: Verzeichnis „/a/b“ wird betreten\nmake[1]: *** [Makefile:2: all] Fehler 1",
        "npm ERR! Failed at the a@1.0.0 lint script.\nnpm ERR! This is probably not a problem with npm.",
        "npm error code 1\nnpm error A complete log of this run can be found in: /h/_logs/1-debug-0.log",
        "error: Recipe `test` failed on line 3 with exit code 1",
        "2 issues:\n* errcheck: 2\n[lint] ERROR task failed",
        "12 files inspected, 3 offenses detected",
        "FAIL\nFAIL\tshop/cart\t0.2s\nFAIL",
        WORK,
        "step one\n... [20000 characters truncated] ...\nstep nine hund",
    ],
)
def test_what_only_passes_a_failure_on_is_anonymous(output):
    cause = cause_of(output)
    assert cause.anonymous
    assert reread(cause.error, cause.evidence).anonymous
    assert "Installing" not in cause.error


@pytest.mark.parametrize("output", ["Segmentation fault", "error reading the index: exit status 128", "Killed"])
def test_a_vague_error_is_not_anonymous(output):
    assert not cause_of(output).anonymous


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (
            "a.go:1:1: File is not properly formatted (gofmt)\n\tx :=  1\n^",
            'b/c.go:9:3: File is not properly formatted (gofmt)\n\treturn errors.New("cannot open a.txt")\n^',
        ),
        ("a.go:1:1: too complex (cyclop)\nfunc a_b() {\n^", "a.go:7:1: too complex (cyclop)\nfunc c_d() {\n^"),
        ("Diff in src/a.rs:3:\n-let x=1;\n+let x = 1;", "Diff in src/b.rs at line 9:\n-panic!( \"no 'a'\")\n+f()"),
        ("These files are not formatted:\n  a.go", "These files are not formatted:\n  b/c.go\n  d.go"),
        ("a.go\nmake: *** [fmt] Error 1", "b.go\nc/d.go\nmake: *** [fmt] Error 1"),
    ],
)
def test_source_and_lists_of_files_are_no_part_of_an_error(one, other):
    assert cause_of(one).fingerprint == cause_of(other).fingerprint


def test_a_value_that_is_badly_formatted_keeps_its_name():
    one, other = (cause_of(f"error: the date in '{name}' is not properly formatted") for name in ("due_at", "paid_at"))
    assert one.fingerprint != other.fingerprint


def test_a_line_that_passing_runs_print_is_neither_cause_nor_failure():
    logged = "Error: cannot reach 'metrics_db' after {} ms\n"
    harmless = HarmlessLines()
    harmless.add(error_like_lines(f"\x1b[31m{logged.format(30)}\x1b[0m3 passed, 0 errors\n"))
    failing = logged.format(41) + "the fixture data is stale\n"

    assert "metrics_db" in diagnose(failing, redactor=Redactor()).error.partition(" · ")[0]
    assert "metrics_db" not in diagnose(failing, redactor=Redactor(), harmless=harmless).error
    assert verdict_of(logged.format(52)) is Verdict.FAILED
    assert verdict_of(logged.format(52), harmless=harmless) is Verdict.UNKNOWN
    assert verdict_of("3 passed, 2 errors\n", harmless=harmless) is Verdict.FAILED

    harmless.add([number.to_bytes(8) for number in range(MAX_LINES)])
    assert verdict_of(logged.format(52), harmless=harmless) is Verdict.FAILED
