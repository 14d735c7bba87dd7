"""Where two lists of lines differ, in time that grows about as they do. difflib alone can take the cube of that."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

# A longer stretch with no line to hold on to counts as one change.
MAX_MATCHED_LINES = 40


class Difference(NamedTuple):
    """`old[old_start:old_end]` became `new[new_start:new_end]`."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def differences(old: Sequence[str], new: Sequence[str]) -> list[Difference]:
    """In order. Lines that occur once on each side are matched first, as in a patience diff."""
    whole = _trimmed(old, new, Difference(0, len(old), 0, len(new)))
    found: list[Difference] = []
    old_start, new_start = whole.old_start, whole.new_start
    for old_end, new_end in (*_anchors(old, new, whole), (whole.old_end, whole.new_end)):
        found += _within(old, new, _trimmed(old, new, Difference(old_start, old_end, new_start, new_end)))
        old_start, new_start = old_end + 1, new_end + 1
    return found


def marked(old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    """Every line, after the mark that a unified diff gives it."""
    position = 0
    for change in differences(old, new):
        yield from (f" {line}" for line in old[position : change.old_start])
        yield from (f"-{line}" for line in old[change.old_start : change.old_end])
        yield from (f"+{line}" for line in new[change.new_start : change.new_end])
        position = change.old_end
    yield from (f" {line}" for line in old[position:])


def _trimmed(old: Sequence[str], new: Sequence[str], stretch: Difference) -> Difference:
    old_start, old_end, new_start, new_end = stretch
    while old_start < old_end and new_start < new_end and old[old_start] == new[new_start]:
        old_start, new_start = old_start + 1, new_start + 1
    while old_start < old_end and new_start < new_end and old[old_end - 1] == new[new_end - 1]:
        old_end, new_end = old_end - 1, new_end - 1
    return Difference(old_start, old_end, new_start, new_end)


def _anchors(old: Sequence[str], new: Sequence[str], stretch: Difference) -> list[tuple[int, int]]:
    """The places of the most lines that are unique on both sides and keep their order."""
    in_old, in_new = _unique(old, stretch.old_start, stretch.old_end), _unique(new, stretch.new_start, stretch.new_end)
    pairs = [(index, in_new[line]) for line, index in in_old.items() if line in in_new]
    ends: list[int] = []  # for each length, the pair that ends the best run of it
    previous: list[int] = []
    for number, (_, place) in enumerate(pairs):
        length = bisect_left(ends, place, key=lambda end: pairs[end][1])
        previous.append(ends[length - 1] if length else -1)
        ends[length : length + 1] = [number]
    anchors = []
    number = ends[-1] if ends else -1
    while number >= 0:
        anchors.append(pairs[number])
        number = previous[number]
    return anchors[::-1]


def _unique(lines: Sequence[str], start: int, end: int) -> dict[str, int]:
    counts = Counter(lines[start:end])
    return {lines[index]: index for index in range(start, end) if counts[lines[index]] == 1}


def _within(old: Sequence[str], new: Sequence[str], stretch: Difference) -> list[Difference]:
    old_start, old_end, new_start, new_end = stretch
    if old_start == old_end and new_start == new_end:
        return []
    if max(old_end - old_start, new_end - new_start) > MAX_MATCHED_LINES:
        return [stretch]
    opcodes = SequenceMatcher(None, old[old_start:old_end], new[new_start:new_end]).get_opcodes()
    return [
        Difference(old_start + old_from, old_start + old_to, new_start + new_from, new_start + new_to)
        for tag, old_from, old_to, new_from, new_to in opcodes
        if tag != "equal"
    ]
