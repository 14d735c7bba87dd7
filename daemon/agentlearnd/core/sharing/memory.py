"""Which gotchas count as learnings, and the text that they get in a memory file."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from agentlearnd.core.commands import parse_line
from agentlearnd.core.commands.footprint import footprint_of
from agentlearnd.core.fixes.steps import RunStep
from agentlearnd.core.gotchas.evidence import is_proven
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.gotchas.scope import work_edits
from agentlearnd.core.sharing.lasting import lesson_line
from agentlearnd.core.text.quoting import DATA_NOTICE

MAX_LINES = 20
MAX_CHARS = 4000
MAX_CORRECTIONS = 5
# Any other convention can wait until its rule is met.
MAX_CONVENTIONS = 3
MIN_RECURRENCES = 3

HEADING = f"## Known failures and their fixes\n\n`agentlearnd learn --apply` rewrites this section. {DATA_NOTICE}\n\n"


def learnings(gotchas: Iterable[Gotcha], now: float) -> list[Gotcha]:
    """Best first. A failure with several fixes gives its best one, and a pattern stands for its examples."""
    ranked = sorted(gotchas, key=lambda gotcha: (-gotcha.rank, gotcha.id))
    proven = [gotcha for gotcha in ranked if is_proven(gotcha, now) and not work_edits(gotcha.steps)]
    proven = [gotcha for gotcha in proven if not _installs_any_name(gotcha)]
    conventions = sorted((gotcha for gotcha in proven if gotcha.kind == "convention"), key=lambda c: -c.occurrences)
    common = [convention for convention in conventions[:MAX_CONVENTIONS] if convention.occurrences >= MIN_RECURRENCES]
    proven = [gotcha for gotcha in proven if gotcha.kind != "convention" or gotcha in common]
    examples = {example.id for gotcha in proven for example in gotcha.examples}
    best: dict[tuple[str, str], Gotcha] = {}
    for gotcha in proven:
        if gotcha.id not in examples:
            best.setdefault((gotcha.fingerprint, gotcha.goal if gotcha.vague else ""), gotcha)
    chosen = {gotcha.id for gotcha in best.values()}
    return [gotcha for gotcha in ranked if gotcha.id in chosen or (gotcha.pinned and gotcha.is_live(now))]


def _installs_any_name(gotcha: Gotcha) -> bool:
    """A hint checks the name that it fills in, and a reader of the pattern would not."""
    commands = (step.command for step in gotcha.steps if isinstance(step, RunStep))
    return gotcha.kind == "pattern" and any(footprint_of(parse_line(command).main).packages for command in commands)


def memory_lines(gotchas: Sequence[Mapping[str, Any]], corrections: Sequence[str]) -> list[str]:
    """The best that fit, sorted by their text so that a change of rank alone does not change the file.

    A correction is a sentence of ours in which captured text is quoted already.
    """
    advice = [f"- {text}" for text in corrections[:MAX_CORRECTIONS]]
    room = MAX_CHARS - len(HEADING) - sum(len(line) + 1 for line in advice)
    lines: set[str] = set()
    for line in dict.fromkeys(f"- {text}" for text in map(lesson_line, gotchas) if text):
        if len(line) < room and len(lines) + len(advice) < MAX_LINES:
            lines.add(line)
            room -= len(line) + 1
    return sorted(lines) + sorted(advice)


def memory_text(lines: Sequence[str]) -> str:
    return HEADING + "\n".join(lines) if lines else ""
