"""The words of a changed line that belonged to one occasion, and the change in words without them."""

import posixpath
import re
from collections.abc import Sequence

from agentlearnd.core.commands.arguments import is_path
from agentlearnd.core.commands.differences import Command, Difference, Piece, commands_of, main_command
from agentlearnd.core.commands.footprint import footprint_of_program
from agentlearnd.core.commands.launchers import ASSIGNMENT
from agentlearnd.core.commands.slips import less
from agentlearnd.core.tools import Role, has_role

_NUMBER = re.compile(r"(?<![^\s/=#])\d+(?![^\s/])")
_IDENTIFIER = re.compile(r"(?<![^=])\d{6,}$")
_MAX_WORDS_IN_A_VALUE = 3


def in_words(difference: Difference, line: str) -> str:
    """The change as advice for someone who typed `line`."""
    program, removed, added = _program_and_verb(difference), difference.removed, difference.added
    place = f"with `{program}`, " if program else ""
    if len(removed) == len(added) == 1 and _is_text(removed[0]) and (inner := _change_in_text(removed[0], added[0])):
        return f"{place}in the quoted text {inner}"
    stale = stale_names(difference, main_command(line))
    old, new = (" ".join(_blanked(piece, difference, stale) for piece in side) for side in (removed, added))
    if old and new and program and _follows_the_verb(removed[0], difference):
        return f"use `{program} {new}` in place of `{program} {old}`"
    if old or new:
        return place + _change(old, new)
    return f"{place}give the words in this order: `{' '.join(difference.right.launched.words)}`"


def is_like(piece: Piece, line: str) -> bool:
    """Whether the line holds this word, perhaps with other numbers in it, or a text that opens in the same way."""
    words = [word for command in commands_of(line) for word in command.words]
    if _is_text(piece):
        return any(word.split()[:2] == piece.name.split()[:2] for word in words)
    return any(_NUMBER.sub("0", word) == _NUMBER.sub("0", piece.name) for word in words)


def stale_names(difference: Difference, target: Command | None) -> list[str]:
    """What the old line's files were called, where the new line has others."""
    kept = [piece for piece in difference.before if piece not in difference.removed and not piece.is_option]
    names = {_stem(word) for word in target.words} if target else set()
    return [_stem(piece.name) for piece in kept if is_path(piece.name) and _stem(piece.name) not in names]


def mentions(piece: Piece, names: Sequence[str]) -> bool:
    text = _text_of(piece)
    return not text.startswith("-") and _stem(text) in filter(None, names)


def is_particular(piece: Piece, difference: Difference) -> bool:
    """Whether it holds a number, a message or a query that was the old line's own."""
    if _is_text(piece):
        right = difference.right.launched
        sends = footprint_of_program(right.tool, right.script, right.words).sends
        return sends or has_role(right.tool, Role.VERSION_CONTROL) or any(map(_is_text, difference.removed))
    if piece.value is not None:
        return _IDENTIFIER.search(piece.value) is not None
    return not piece.is_opening and _NUMBER.search(piece.name) is not None


def _change(old: str, new: str) -> str:
    if old and new:
        return f"use `{new}` in place of `{old}`"
    return f"add `{new}`" if new else f"leave out `{old}`"


def _change_in_text(old: Piece, new: Piece) -> str:
    """Returns "" unless it is only a few words."""
    was, now = (re.findall(r"\w+", _text_of(piece)) for piece in (old, new))
    gone, come = less(was, now), less(now, was)
    return _change(" ".join(gone), " ".join(come)) if 0 < len(gone) + len(come) <= _MAX_WORDS_IN_A_VALUE else ""


def _blanked(piece: Piece, difference: Difference, stale: Sequence[str]) -> str:
    if mentions(piece, stale):
        blank = "<file>"
    elif not is_particular(piece, difference):
        return piece.typed
    elif _is_text(piece):
        field = ASSIGNMENT.match(_text_of(piece))
        blank = f"{field[0]}<text>" if field else "<text>"
    else:
        blank = _NUMBER.sub("<number>", _text_of(piece))
    return blank if piece.value is None else f"{piece.name} {blank}"


def _program_and_verb(difference: Difference) -> str:
    """As much of them as stayed."""
    wrong, right = difference.wrong, difference.right
    if wrong.launched.tool != right.launched.tool or any(piece.is_opening for piece in difference.removed):
        return ""
    program = wrong.launched.script or wrong.launched.tool
    return f"{program} {wrong.verb}" if wrong.verb and wrong.verb == right.verb else program


def _follows_the_verb(piece: Piece, difference: Difference) -> bool:
    """With an operand in between, the program and the piece would spell no command."""
    earlier = difference.before[: difference.before.index(piece)]
    operands = [other.name for other in earlier if not other.is_option and not other.is_opening]
    return operands in ([], [difference.wrong.verb])


def _text_of(piece: Piece) -> str:
    return piece.name if piece.value is None else piece.value


def _is_text(piece: Piece) -> bool:
    return len(_text_of(piece).split()) > _MAX_WORDS_IN_A_VALUE


def _stem(path: str) -> str:
    return posixpath.basename(path.rstrip("/.")).partition(".")[0]
