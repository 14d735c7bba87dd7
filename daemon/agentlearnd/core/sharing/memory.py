"""Which gotchas count as learnings, and the text that they get in a memory file."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from agentlearnd.core.filekinds import is_source
from agentlearnd.core.fixes.steps import PatchStep
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.text.quoting import DATA_NOTICE, gotcha_line

MIN_OCCURRENCES = 2
MIN_CONFIDENCE = 0.5
MAX_LINES = 20
MAX_CHARS = 4000
MAX_CORRECTIONS = 5

HEADING = f"## Known failures and their fixes\n\n`agentlearnd learn --apply` rewrites this section. {DATA_NOTICE}\n\n"


def learnings(gotchas: Iterable[Gotcha], now: float) -> list[Gotcha]:
    """Best first. A failure with several fixes gives its best one, and any that are pinned."""
    chosen: list[Gotcha] = []
    covered = set()
    for gotcha in sorted(gotchas, key=lambda gotcha: (-gotcha.standing, gotcha.id)):
        failure = (gotcha.fingerprint, gotcha.goal if gotcha.vague else "")
        if gotcha.is_live(now) and (gotcha.pinned or (_is_proven(gotcha, now) and failure not in covered)):
            covered.add(failure)
            chosen.append(gotcha)
    return chosen


def _is_proven(gotcha: Gotcha, now: float) -> bool:
    """An edit to source code is done once it is made, however often the same break was mended on the way."""
    edits_source = any(isinstance(step, PatchStep) and is_source(step.path) for step in gotcha.steps)
    return gotcha.occurrences >= MIN_OCCURRENCES and gotcha.confidence(now) >= MIN_CONFIDENCE and not edits_source


def memory_lines(gotchas: Sequence[Mapping[str, Any]], corrections: Sequence[str]) -> list[str]:
    """The best that fit, sorted by their text so that a change of rank alone does not change the file.

    A correction is a sentence of ours in which captured text is quoted already.
    """
    advice = [f"- {text}" for text in corrections[:MAX_CORRECTIONS]]
    room = MAX_CHARS - len(HEADING) - sum(len(line) + 1 for line in advice)
    lines: set[str] = set()
    for line in dict.fromkeys(f"- {gotcha_line(gotcha)}" for gotcha in gotchas):
        if len(line) < room and len(lines) + len(advice) < MAX_LINES:
            lines.add(line)
            room -= len(line) + 1
    return sorted(lines) + sorted(advice)


def memory_text(lines: Sequence[str]) -> str:
    return HEADING + "\n".join(lines) if lines else ""
