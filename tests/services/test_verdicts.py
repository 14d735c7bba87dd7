"""Which runs count as failures, and which failures earn a hint."""

import asyncio

from agentlearnd.core.diagnosis import refingerprint
from agentlearnd.core.events import Verdict
from tests.support.desk import NO_YAML

LOGGED = "Error: cannot reach 'metrics_db'\n"


async def test_an_error_that_passing_runs_print_opens_no_failure(desk):
    await desk.run("cat old.log && ./check.sh", 0, LOGGED)
    await asyncio.sleep(0)
    assert (await desk.run("./check.sh 2>&1 | tail", 0, LOGGED)).verdict is Verdict.FAILED

    await desk.run("./check.sh", 0, LOGGED)
    await asyncio.sleep(0)
    assert (await desk.run("./check.sh 2>&1 | tail", 0, LOGGED)).verdict is not Verdict.FAILED
    assert "metrics_db" not in (await desk.run("./check.sh", 1, LOGGED + "the seed data is stale\n")).cause.error


async def test_fetched_text_is_no_failure_but_a_failed_fetch_is(desk):
    for command in ("docker logs web 2>&1 | tail", "curl -s localhost/report | head", "gh run view 7 --log | tail"):
        assert (await desk.run(command, 0, f"starting\nloading\n{NO_YAML}")).verdict is Verdict.UNKNOWN
    assert desk.pending() == []
    refused = await desk.run("docker logs web 2>&1 | tail", 0, "Error response from daemon: No such container: web\n")
    assert refused.verdict is Verdict.FAILED


async def test_a_silent_failure_earns_a_hint_and_a_wrappers_line_does_not(desk):
    wrapper = "make: *** [Makefile:2: all] Error 1\n"
    await desk.teach("mkdir out", command="make", output=wrapper)
    assert (await desk.run("make", 1, wrapper, session="b")).hint is None
    assert [gotcha for gotcha in desk.gotchas() if gotcha["scope"] != "one-off"] == []

    await desk.teach("./setup.sh", command="./check.sh", output="Checking the site\n")
    answer = await desk.run("./check.sh", 1, "Checking the site\n", session="b")
    assert answer.hint["error"] == "`./check.sh` exited with 1 and printed no error"


async def test_a_silent_failure_of_an_earlier_release_keeps_its_identity(desk):
    cause = (await desk.run("pytest -q", 3)).cause
    assert refingerprint("`pytest -q` exited with 3 and printed nothing", "", tool="pytest") == cause.fingerprint
    assert refingerprint("`pytest -q` exited with 4 and printed nothing", "", tool="pytest") != cause.fingerprint
