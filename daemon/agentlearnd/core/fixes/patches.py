"""Edits as hunks that are found by their content, since line numbers drift."""

from collections.abc import Iterator, Sequence
from itertools import islice

from agentlearnd.core.fixes.steps import Hunk
from agentlearnd.core.text.diffing import Difference, differences

CONTEXT_LINES = 3
MAX_PATCH_CHARS = 8000
MAX_HUNKS = 500  # Each is looked for in the whole file.


def make_hunks(before: str, after: str) -> tuple[Hunk, ...]:
    """Empty when the change is too large to keep."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    hunks = tuple(_hunk(old, new, stretch) for stretch in _joined(differences(old, new)))
    return hunks if sum(len(hunk.before) + len(hunk.after) for hunk in hunks) <= MAX_PATCH_CHARS else ()


def _joined(changes: list[Difference]) -> list[Difference]:
    """Those whose lines of context would meet become one."""
    joined: list[Difference] = []
    for change in changes:
        if joined and change.old_start - joined[-1].old_end <= 2 * CONTEXT_LINES:
            joined[-1] = joined[-1]._replace(old_end=change.old_end, new_end=change.new_end)
        else:
            joined.append(change)
    return joined


def _hunk(old: list[str], new: list[str], stretch: Difference) -> Hunk:
    above = min(CONTEXT_LINES, stretch.old_start)
    return Hunk(
        before="".join(old[stretch.old_start - above : stretch.old_end + CONTEXT_LINES]),
        after="".join(new[stretch.new_start - above : stretch.new_end + CONTEXT_LINES]),
        line=stretch.old_start - above + 1,
    )


def apply_hunks(text: str, hunks: Sequence[Hunk]) -> str | None:
    """The patched text, or None when a hunk does not fit or is already in. A file that does not exist is ""."""
    if len(hunks) > MAX_HUNKS:
        return None
    shift = 0
    for hunk in hunks:
        at = _place(text, hunk, hunk.line + shift)
        if at is None:
            return None
        text = text[:at] + hunk.after + text[at + len(hunk.before) :]
        shift += hunk.after.count("\n") - hunk.before.count("\n")
    return text


def changed_lines(hunks: Sequence[Hunk]) -> tuple[list[str], list[str]]:
    """The lines that go and the lines that come, without their context."""
    removed: list[str] = []
    added: list[str] = []
    for hunk in hunks:
        old, new = hunk.before.splitlines(), hunk.after.splitlines()
        for change in differences(old, new):
            removed += old[change.old_start : change.old_end]
            added += new[change.new_start : change.new_end]
    return removed, added


def _occurrences(text: str, hunk: Hunk) -> Iterator[int]:
    """A hunk with a line number holds whole lines; an agent's replacement may start mid-line."""
    start_of_line = "\n" if hunk.line else ""
    text, wanted = start_of_line + text, start_of_line + hunk.before
    at = -1
    while (at := text.find(wanted, at + 1)) >= 0:
        yield at


def _place(text: str, hunk: Hunk, expected_line: int) -> int | None:
    if not hunk.before:
        return None if text else 0
    places = list(islice(_occurrences(text, hunk), 2))
    if len(places) > 1 or not hunk.before.strip():
        at = len(text) - len(text.split("\n", max(expected_line - 1, 0))[-1])
        is_there = hunk.line and text.count("\n", 0, at) + 1 == expected_line and text.startswith(hunk.before, at)
        places = [at] if is_there else []
    if not places:
        return None
    # What only adds lines at its edge still finds its context after it was applied.
    offset = hunk.after.find(hunk.before)
    already_in = 0 <= offset <= places[0] and text.startswith(hunk.after, places[0] - offset)
    return None if already_in else places[0]
