"""The text layer: what one failing command costs before any lookup."""

import json
from itertools import count
from pathlib import Path

from agentlearnd.core.diagnosis import diagnose
from agentlearnd.core.redaction import Redactor
from agentlearnd.core.text.terminal import bounded, plain_text
from bench.figures import Figure, medians

EPISODES = Path(__file__).parents[1] / "tests/episodes/given"
_serial = count()


def _failure(name):
    return next(step["output"] for step in json.loads((EPISODES / f"{name}.json").read_text())["steps"] if step["exit"])


def _reading(output):
    """Each round has words of its own, as new failures do, so that no cache answers for it."""
    redactor = Redactor()
    fresh = [output.replace("e ", f"e{next(_serial)} ").replace("yaml", f"yaml{round_}") for round_ in range(40)]
    return lambda: diagnose(bounded(plain_text(fresh.pop())), root="/home/dev/shop", redactor=redactor)


def measure(user):
    build = _failure("make-generated-header-buried")
    large = (build * (65536 // len(build) + 1))[:65536]
    small_time, large_time = medians(_reading(_failure("python-missing-module")), _reading(large))
    yield Figure("diagnosis of a short traceback", small_time * 1e3, "ms")
    yield Figure("diagnosis of 64 KB of coloured compiler output", large_time * 1e3, "ms")
    one, ten = medians(_reading_line(1_000_000), _reading_line(10_000_000), rounds=3)
    yield Figure("a 10 MB line against a 1 MB line", ten / one, "x", at_most=20)


def _reading_line(size):
    line = "\x1b[31merror: token=a " * (size // 20)
    return lambda: diagnose(bounded(plain_text(line)), redactor=Redactor())
