"""Whose words a line's output holds: the work's own, those of a call that only looks, or fetched data."""

import re

from agentlearnd.core.commands import Call, Line
from agentlearnd.core.tools import Role, has_role

_FETCHING_VERBS = frozenset({"api", "logs", "log", "view", "describe", "inspect", "cat"})
_COMPLAINT = re.compile(r"(?i)(?:\w+: )?(?:error|fatal|usage|unknown (?:command|flag))\b|(?:cannot|unable to) connect")
_OPENING_LINES = 2


def own_words(line: Line, call: Call, text: str) -> str:
    """What a call whose status is masked said for itself. One that fetches complains at once, or not at all."""
    if _fetches(call):
        opening = text.lstrip().split("\n", _OPENING_LINES)[:_OPENING_LINES]
        complains = any(_COMPLAINT.match(printed) or printed.startswith(f"{call.tool}: ") for printed in opening)
        return text if complains else ""
    lookers = tuple(f"{other.tool}: " for other in line.calls if other.role == "look")
    if not lookers:
        return text
    return "\n".join(printed for printed in text.split("\n") if not printed.startswith(lookers))


def prints_only_its_work(line: Line) -> bool:
    """Whether all of the line's output comes from work that passed if its last call did."""
    *earlier, last = line.calls
    is_one_chain = all(call.then == "&&" and call.stages == 1 for call in earlier)
    shows_other_text = any(call.role == "look" or _fetches(call) for call in line.calls)
    return is_one_chain and last.role == "work" and not shows_other_text


def shows_only_its_work(line: Line) -> bool:
    """Whether a running line prints a program's own words, and not a log or a file that it follows."""
    return line.main.role == "work" and not _fetches(line.main)


def _fetches(call: Call) -> bool:
    """Whether its output is data from elsewhere, such as a reply, a comment or another program's log."""
    if call.script or has_role(call.tool, Role.TASK_RUNNER | Role.CHECKER):
        return False
    return has_role(call.tool, Role.FETCHER) or not _FETCHING_VERBS.isdisjoint(call.words[:2])
