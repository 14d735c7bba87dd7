"""Recorded and model-written failures, and their diagnosis as the learner gets it."""

import json
from pathlib import Path

from agentlearnd.core.diagnosis import diagnose
from agentlearnd.core.redaction import Redactor
from agentlearnd.core.text.terminal import bounded, plain_text

_TESTS = Path(__file__).parents[1]


def cause_of(output, root="/home/dev/shop"):
    text = bounded(plain_text(output.replace("{root}", root)))
    return diagnose(text, tool="", root=root, exit_code=1, redactor=Redactor())


def is_masked(run):
    return run["exit"] == 0 and any(mask in run["run"] for mask in ("2>&1 |", "|| true"))


def first_failure(episode):
    return next(step for step in episode["steps"] if "run" in step and (step["exit"] or is_masked(step)))


EPISODES = [json.loads(path.read_text()) for path in sorted((_TESTS / "episodes/given").glob("*.json"))]
LESSONS = [episode for episode in EPISODES if episode["expect"]]
_CASES = (_TESTS / "core/diagnosis/unfamiliar.txt").read_text().split("\n#### ")[1:]
UNFAMILIAR = dict(case.split("\n", 1) for case in _CASES)
FAILURES = [plain_text(first_failure(episode)["output"]) for episode in LESSONS]
FAILURES += [case.split("\n## ")[0] for case in UNFAMILIAR.values()]
