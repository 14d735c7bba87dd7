"""Holds the learner to the recorded episodes, through a real daemon: only those in known_misses.txt may be missed."""

import pytest

from tests.episodes.score import EPISODES, HELD_OUT, KNOWN_MISSES, brief, load, score
from tests.support.misses import read_misses
from tests.support.user import BIN

LARGE = sorted({file.parent.name for file in EPISODES.glob("*/*.json")} - {"given"})


@pytest.mark.parametrize("folder", ["given", *(pytest.param(name, marks=pytest.mark.yardstick) for name in LARGE)])
def test_no_new_miss(folder):
    marks, known = score(BIN / "agentlearnd", load(EPISODES / folder)), read_misses(KNOWN_MISSES)
    new = [f"{mark.name}: {brief(mark.said)}" for mark in marks if mark.is_miss and mark.name not in known]
    assert marks
    assert not new, "\n".join(new)


def test_each_listed_name_is_one_episode():
    names = [episode["id"] for episode in load(EPISODES)]
    listed = {line.split()[0] for line in read_misses(KNOWN_MISSES)} | set(HELD_OUT.read_text().split())
    assert len(names) == len(set(names))
    assert listed <= set(names)
