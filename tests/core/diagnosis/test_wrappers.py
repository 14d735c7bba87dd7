"""A fault keeps its fingerprint whatever runs the command that meets it."""

from functools import cache

import pytest

from tests.support.causes import FAILURES, cause_of

WRAPPERS = {
    "make": "./run.sh --all\n{}\nmake: *** [Makefile:4: check] Error 1",
    "nested make": "{}\nmake[1]: *** [Makefile:2: all] Error 1\nmake[1]: Leaving directory '/a'",
    "npm": "> ./run.sh\n\n{}\nnpm error Lifecycle script `check` failed with error:\nnpm error code 1",
    "yarn": "$ ./run.sh\n{}\nerror Command failed with exit code 1.\ninfo Visit https://example.com/docs.",
    "task runner": "./run.sh\n{}\nerror: Recipe `check` failed on line 2 with exit code 1",
    "script": "==> Step 2 of 3\nRunning checks for shop\n{}\nci: step 'checks' failed",
    "script with a label": "Running checks\n{}\nERROR: checks failed",
    "traced script": "+ cd app\n+ ./run.sh\n{}\n+ cleanup\n+ rm -rf /tmp/work",
    "warning": "warning: cache directory '.cache' is not writable\n{}",
}


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_around(wrapper):
    assert _changed(lambda output: WRAPPERS[wrapper].format(output.strip("\r\n"))) == []


@pytest.mark.parametrize(
    "prefix", ["web-1  | ", "2026-01-02T10:00:00.123Z ", "#7 1.204 ", "[lint:go] ", "[1] ", "web:build: "]
)
def test_before_each_line(prefix):
    assert _changed(lambda output: "\n".join(prefix + line for line in output.split("\n"))) == []


_bare = cache(cause_of)


def _changed(wrap):
    pairs = ((_bare(output), cause_of(wrap(output))) for output in FAILURES)
    return [(bare.error, wrapped.error) for bare, wrapped in pairs if bare.fingerprint != wrapped.fingerprint]
