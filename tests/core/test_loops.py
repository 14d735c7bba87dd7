import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentlearnd.core.history.loops import MAX_STREAKS, LoopFinder, Stuck, StuckDetector, call_key

TEST = (1, "test", "1 failed", True)
READ = (2, "read", "mode=broken", False)
EDIT = (3, "edit", "done", False)
INSTALL = (4, "install", "up to date", False)
SLEEP = (5, "wait", "", False)
STATUS = (8, "git", "nothing to commit", False)
BAD_EDIT = (6, "edit", "no such passage", True)


def verdicts(*calls):
    detector = StuckDetector()
    return [detector.feed(key, kind, result, failed=failed) for key, kind, result, failed in calls]


def test_the_third_identical_call_is_stuck():
    assert verdicts(*[TEST] * 4) == [None, None, Stuck(3), Stuck(4)]


@pytest.mark.parametrize("calls", [[TEST, READ, TEST, TEST], [BAD_EDIT] * 3, [BAD_EDIT, READ, BAD_EDIT, BAD_EDIT]])
def test_calls_that_change_nothing_do_not_end_a_streak(calls):
    assert verdicts(*calls)[-1] == Stuck(3)


@pytest.mark.parametrize(
    "calls",
    [
        [TEST, EDIT] * 5,
        [STATUS] * 5,
        [STATUS, READ, READ, STATUS, INSTALL] * 8,
        [STATUS, (9, "git", "", False)] * 5,
        [(1, "test", "12 passed", False)] * 5,
        [READ, STATUS, TEST, READ, STATUS, READ],
        [TEST, SLEEP] * 5,
        [SLEEP] * 5,
        [(7, "status", "in progress", False)] * 5,
        [TEST, TEST, INSTALL, TEST, TEST],
        [(1, "test", f"{n} failed", True) for n in (3, 2, 1)],
        [(1, "test", "x\n" * 20_000 + f"{n} failed", True) for n in (3, 2, 1)],
        [(1, "test", f"app.py:{n}:10: error", True) for n in (11, 12, 13)],
        [(1, "run", "", failed) for failed in (True, True, False)],
    ],
)
def test_progress_and_polling_are_not_stuck(calls):
    assert not any(verdicts(*calls))


def test_a_call_that_works_is_stuck_only_when_nothing_else_is_done():
    assert verdicts(*[STATUS] * 6)[-1] == Stuck(6)
    assert verdicts(*[READ] * 3)[-1] == Stuck(3)
    assert verdicts(*[STATUS, INSTALL] * 6)[-1] == Stuck(6, partner=8)


def test_a_failure_behind_a_pipe_is_a_failure():
    piped = (1, "test", "FAILED test_a.py::test_b\n1 failed, 3 passed in 0.2s", False)
    assert verdicts(piped, READ, piped, piped)[-1] == Stuck(3)


def test_routine_repeats_are_no_loops_even_without_their_results():
    for recorded in (True, False):
        finder = LoopFinder()
        for turn, edit in enumerate(range(10, 14)):
            finder.feed(1, "lint", "1 issue" if recorded else None, failed=True, turn=turn)
            finder.feed(edit, "edit", "done" if recorded else None, failed=False, turn=turn)
        assert [loop.is_routine for loop in finder.repeated().values()] == [True]


def test_two_calls_that_take_turns_are_stuck():
    assert verdicts(*[TEST, INSTALL] * 3, TEST) == [*[None] * 5, Stuck(3, partner=1), Stuck(4, partner=4)]


@pytest.mark.parametrize(
    "template",
    [
        "1 failed in 0.{}s",
        "Time: {} ms",
        "2026-01-02T10:11:{}.123Z refused",
        "<Thing at 0x7f3a00{}>",
        "cannot open /tmp/pytest-{}/a",
        "Process Group PGID: {}",
        "  duration_ms: 1.{}",
        "line\n" * 9000 + "took {}s",
    ],
    ids=lambda template: template[-20:],
)
def test_volatile_parts_of_a_result_are_masked(template):
    assert verdicts(*[(1, "test", template.format(n), True) for n in (12, 34, 56)])[-1] == Stuck(3)


def test_keys_cover_the_full_arguments_in_any_order():
    long = "x" * 5000
    assert call_key("Read", {"a": 1, "b": 2}) == call_key("Read", {"b": 2, "a": 1})
    assert call_key("Write", {"text": long + "1"}) != call_key("Write", {"text": long + "2"})
    assert call_key("Bash", {"command": "make"}, "/a") != call_key("Bash", {"command": "make"}, "/b")
    assert len({call_key("Bash", {"command": "make", "description": text}) for text in ("Build", "Retry")}) == 1


def test_a_streak_is_forgotten_behind_many_other_calls():
    others = [(100 + n, "read", "", False) for n in range(MAX_STREAKS)]
    assert not any(verdicts(TEST, TEST, *others, TEST))


@given(st.lists(st.sampled_from([TEST, READ, EDIT, INSTALL, SLEEP, BAD_EDIT]), max_size=30))
def test_the_report_holds_every_call_made_three_times(calls):
    finder = LoopFinder()
    for turn, (key, kind, result, failed) in enumerate(calls):
        finder.feed(key, kind, result, failed=failed, turn=turn)
    expected = {c[0]: [n for n, call in enumerate(calls) if call == c] for c in calls if calls.count(c) >= 3}
    assert {key: loop.turns for key, loop in finder.repeated().items()} == expected
    assert all(loop.stuck_repetitions <= len(loop.turns) for loop in finder.repeated().values())
