"""Which changed command lines are a fix, and which only go round the error."""

from pathlib import Path

import pytest

from agentlearnd.core.events import CommandFinished
from agentlearnd.core.fixes.rendering import render_fix
from agentlearnd.core.learning.replay import Replay
from agentlearnd.core.redaction import Redactor

ROOT = "/p/app"
_SECTIONS = Path(__file__).with_name("changed_lines.txt").read_text().split("\n# ")[1:]
MENDS, TEACHES_NOTHING = ([row.split(" ¦ ") for row in section.strip().splitlines()[1:]] for section in _SECTIONS)


def fixes(failed, error, passed):
    replay = Replay(ROOT, Redactor())
    closures = []
    for at, (command, status, output) in enumerate(
        [(failed, 1, error.replace("\\n", "\n")), (passed, 0, "3 passed in 1s")]
    ):
        event = CommandFinished(command=command, exit_code=status, output=output, cwd=ROOT, session="a", at=at)
        closures += replay.feed(event)
    return [render_fix(closure.steps) for closure in closures if closure.steps]


@pytest.mark.parametrize(("failed", "error", "passed"), MENDS, ids=[row[2] for row in MENDS])
def test_a_changed_line_is_the_fix(failed, error, passed):
    assert fixes(failed, error, passed) == [passed]


@pytest.mark.parametrize(("failed", "error", "passed"), TEACHES_NOTHING, ids=[row[2] for row in TEACHES_NOTHING])
def test_a_line_that_does_less_or_other_work_is_none(failed, error, passed):
    assert fixes(failed, error, passed) == []
