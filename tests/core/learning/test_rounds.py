"""Which stretches of a running command's output are failures, and which are passes."""

import pytest

from agentlearnd.core.learning.rounds import Rounds, pieces_of
from agentlearnd.core.redaction import Redactor

CRASH = "Error: Cannot find module 'helmet'\n    at load (a.js:1:1)\n"
UP = "Listening on http://localhost:3000\n"
NO_TABLE = '"GET /users HTTP/1.1" 500 -\nsqlite3.OperationalError: no such table: user\n'
RED = "FAIL src/cart.test.js\nAssertionError: expected 1 to be 2\nTests: 1 failed, 1 total\nWatch Usage\n"
NO_IMPORT = '[vite] Internal server error: Failed to resolve import "dayjs" from "src/main.js". Does the file exist?\n'

# Stretches, one second apart, and what is made of them: each failure, and then each pass that is left.
STORIES = {
    "a restart that is clean": ([CRASH + "Failed running 'a.js'\n", "\x1bcRestarting 'a.js'\n"], "failure pass"),
    "a restart that crashes again": ([UP, "[x] restarting\n" + CRASH, "[x] restarting\n", CRASH], "failure failure"),
    "a loop of crashes": ([CRASH + "Restarting\n", CRASH + "Restarting\n", CRASH], "failure failure failure"),
    "a round with no announcement": ([CRASH + "Waiting for file changes\n", UP], "failure pass"),
    "more of the same round": ([CRASH + "Failed running 'a.js'\n", "a late log line\n"], "failure"),
    "a crash just after listening": ([UP + CRASH + "[x] app crashed\n", "[x] restarting\n" + UP], "failure pass"),
    "a build that goes on": ([CRASH, "Compiling b\n", "Finished\n"], ""),
    "a request that works later": ([UP, NO_TABLE, '"GET /users HTTP/1.1" 200 -\n'], "failure pass"),
    "another request": ([UP, NO_TABLE, '"GET /health HTTP/1.1" 200 -\n', "GET /users 404\n"], "failure"),
    "a restart after a request": ([UP, NO_TABLE, " * Restarting with stat\n" + UP], "failure"),
    "tests that pass": ([RED, "\x1b[2JPASS src/cart.test.js\nTests: 1 passed, 1 total\n"], "failure pass"),
    "other tests that pass": ([RED, "\x1b[2JPASS src/user.test.js\nTests: 1 passed, 1 total\n"], "failure"),
    "tests that are still running": ([RED, "Change detected: a.py\n", "== test session starts ==\n"], "failure"),
    "a page that loads again": ([UP, NO_IMPORT, "[vite] page reload src/main.js\n"], "failure pass"),
    "another module that is replaced": ([UP, NO_IMPORT, "[vite] hmr update /src/look.css\n"], "failure"),
    "an error that it logs and outlives": ([UP, "12:00:01 ERROR the mail was slow\nGET / 200\n"], ""),
}


@pytest.mark.parametrize("name", STORIES)
def test_failures_and_passes(name):
    texts, expected = STORIES[name]
    rounds, made = Rounds(0, stays_up=False, failed_before=False), []
    rounds.stays_up = name == "a loop of crashes"
    for at, text in enumerate(texts):
        for piece in pieces_of(text, "/shop", Redactor(), ()):
            made += ["failure"] if rounds.read(piece, at, at, lambda cause: False) else []
    assert made + ["pass"] * len(rounds.passes) == expected.split()


def test_a_round_must_outlast_the_time_that_the_last_took_to_fail_and_be_seen_whole():
    rounds = Rounds(0, stays_up=True, failed_before=False)
    for at, text in ((20, CRASH), (60, "Restarting\n")):
        rounds.read(pieces_of(text, "/shop", Redactor(), ())[0], at, at, lambda cause: False)
    assert rounds.passes[""].due_at > 60 + 20
    rounds.missed_output()
    assert rounds.passes == {}
