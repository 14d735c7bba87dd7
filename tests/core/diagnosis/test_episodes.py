"""The diagnosis alone, on every recorded episode."""

import pytest

from agentlearnd.core.diagnosis import refingerprint, verdict_of
from agentlearnd.core.events import Verdict
from agentlearnd.core.text.terminal import plain_text
from tests.support.causes import EPISODES, LESSONS, cause_of, first_failure, is_masked


@pytest.mark.parametrize("episode", LESSONS, ids=lambda episode: episode["id"])
def test_the_cause_is_named_and_known_again(episode):
    cause = cause_of(first_failure(episode)["output"])
    assert len(cause.error) <= 300
    assert [part for part in episode["expect"]["error"] if part not in cause.error] == []
    assert not cause.vague
    assert refingerprint(cause.error, cause.evidence, tool="") == cause.fingerprint
    assert cause_of(cause.error).fingerprint == cause.fingerprint, cause.error
    for run in episode["again"]:
        again = cause_of(run["output"], root="/srv/other checkout")
        assert again.fingerprint == cause.fingerprint, (cause.error, again.error)
    for run in episode["different"]:
        other = cause_of(run["output"])
        assert cause.fingerprint not in (other.fingerprint, *other.others), (cause.error, other.error)


@pytest.mark.parametrize("episode", EPISODES, ids=lambda episode: episode["id"])
def test_output_alone_never_gives_the_wrong_verdict(episode):
    for run in (*episode["steps"], *episode.get("again", ()), *episode.get("different", ())):
        if "run" in run and not is_masked(run):
            wrong = Verdict.PASSED if run["exit"] else Verdict.FAILED
            assert verdict_of(plain_text(run["output"])) != wrong, run["run"]


@pytest.mark.parametrize(
    ("name", "verdicts"),
    [
        ("go-race-inline-cgo", "failed passed"),
        ("none-green-output-says-error", "passed passed"),
        ("none-pipe-hides-failure", "failed failed"),
        ("pytest-src-layout-editable-piped", "failed passed passed"),
        ("vitest-path-alias", "failed passed"),
    ],
)
def test_masked_verdicts(name, verdicts):
    steps = next(episode["steps"] for episode in EPISODES if episode["id"] == name)
    outputs = [step["output"] for step in steps if "run" in step and is_masked(step)]
    assert [verdict_of(plain_text(output)) for output in outputs] == verdicts.split()


def test_masked_repeats_are_seen_to_fail():
    runs = [run for episode in LESSONS for run in episode["again"] + episode["different"] if is_masked(run)]
    assert {verdict_of(plain_text(run["output"])) for run in runs} == {Verdict.FAILED}
