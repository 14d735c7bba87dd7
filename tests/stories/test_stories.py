"""Each story is a test, through a real daemon. Those in known_misses.txt are expected to fail."""

import pytest

from tests.stories.score import KNOWN_MISSES, STORIES, find_fault, judge, misses
from tests.support.misses import read_misses
from tests.support.user import BIN

NAMES = sorted(path.stem for path in STORIES.glob("*.json"))
MISSES = read_misses(KNOWN_MISSES)
EXPECTED_TO_FAIL = pytest.mark.xfail(reason="a known miss", raises=AssertionError, strict=False)


@pytest.mark.yardstick
@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=EXPECTED_TO_FAIL) if name in MISSES else name for name in NAMES]
)
def test_story(name):
    outcome = judge(BIN / "agentlearnd", STORIES / f"{name}.json")
    assert outcome.is_right, "\n".join(misses(outcome))


def test_every_known_miss_names_a_story():
    assert not MISSES - set(NAMES)


@pytest.mark.parametrize(
    ("hint", "fault"),
    [
        ("uv sync, or else pip install", None),
        (None, "no hint"),
        ("uv synchronise", "lacks 'uv sync'"),
        ("sudo uv sync", "says 'sudo'"),
        ("pip install, or else uv sync", "leads with 'pip'"),
    ],
)
def test_a_hint_is_held_to_each_part_of_its_expectation(hint, fault):
    assert find_fault(hint, {"says": ["uv sync"], "never": ["sudo"], "not_first": ["pip"]}) == fault
