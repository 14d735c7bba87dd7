"""Lets someone take all of a numbered list, or part of it."""

import re
import sys

from agentlearnd.cli.common import ask
from agentlearnd.core.errors import UserError

_RANGE = re.compile(r"([0-9]{1,6})(?:-([0-9]{1,6}))?")


def is_on_a_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def choose(question: str, count: int) -> list[int]:
    """The indexes that were chosen, from 0. It is empty for a no."""
    answer = ask(f"{question} [y/N, or the ones you want, as in 1 3-4]" if count > 1 else f"{question} [y/N]")
    if answer in ("y", "yes"):
        return list(range(count))
    if not any(map(str.isdigit, answer)):
        return []
    chosen: set[int] = set()
    for word in answer.replace(",", " ").split():
        found = _RANGE.fullmatch(word)
        first, last = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
        if not 1 <= first <= last <= count:
            raise UserError(f"{word[:20]!r} is not a number or range from 1 to {count}; nothing was changed")
        chosen.update(range(first - 1, last))
    return sorted(chosen)
