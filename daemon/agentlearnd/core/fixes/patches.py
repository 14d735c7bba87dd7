"""Edits as hunks that are found by their content, since line numbers drift."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from agentlearnd.core.fixes.steps import Hunk

CONTEXT_LINES = 3
MAX_PATCH_CHARS = 8000
MAX_COMPARED_LINES = 1500


def make_hunks(before: str, after: str) -> tuple[Hunk, ...]:
    """Empty when the change is too large to keep."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    # The matcher is quadratic, so the common head and tail are set aside first.
    head = max(_shared_lines(old, new) - CONTEXT_LINES, 0)
    tail = max(_shared_lines(old[head:][::-1], new[head:][::-1]) - 2 * CONTEXT_LINES, 0)
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if max(len(old), len(new)) > MAX_COMPARED_LINES:
        return ()
    hunks = tuple(
        Hunk(
            before="".join(old[group[0][1] : group[-1][2]]),
            after="".join(new[group[0][3] : group[-1][4]]),
            line=head + group[0][1] + 1,
        )
        for group in SequenceMatcher(None, old, new).get_grouped_opcodes(CONTEXT_LINES)
    )
    return hunks if sum(len(hunk.before) + len(hunk.after) for hunk in hunks) <= MAX_PATCH_CHARS else ()


def apply_hunks(text: str, hunks: Sequence[Hunk]) -> str | None:
    """The patched text, or None when a hunk does not fit or is already in. A file that does not exist is ""."""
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
        for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
            if tag != "equal":
                removed += old[old_start:old_end]
                added += new[new_start:new_end]
    return removed, added


def _shared_lines(old: list[str], new: list[str]) -> int:
    return next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))


def _place(text: str, hunk: Hunk, expected_line: int) -> int | None:
    if not hunk.before:
        return None if text else 0
    places: list[int] = []
    at = text.find(hunk.before)
    while at >= 0 and len(places) < 200:
        # A hunk with a line number holds whole lines; an agent's replacement may start mid-line.
        if not hunk.line or at == 0 or text[at - 1] == "\n":
            places.append(at)
        at = text.find(hunk.before, at + 1)
    if len(places) > 1 or not hunk.before.strip():
        places = [at for at in places if text.count("\n", 0, at) + 1 == expected_line]
    if not places:
        return None
    # What only adds lines at its edge still finds its context after it was applied.
    offset = hunk.after.find(hunk.before)
    already_in = 0 <= offset <= places[0] and text.startswith(hunk.after, places[0] - offset)
    return None if already_in else places[0]
