"""Characters that a terminal does not show, or shows as something else."""

import re
import unicodedata

# Letters and marks that are drawn as a blank or not at all.
_BLANK = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\uffa0\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_UNUSUAL = re.compile(r"[^\t\n -~]")


def has_hidden(text: str) -> bool:
    return any(map(_is_hidden, _UNUSUAL.finditer(text)))


def visible(text: str) -> str:
    """With each such character spelled out, as in <U+200B>. Tabs and line ends stay."""
    return _UNUSUAL.sub(lambda found: f"<U+{ord(found[0]):04X}>" if _is_hidden(found) else found[0], text)


def _is_hidden(found: re.Match[str]) -> bool:
    character, before = found[0], found.string[found.start() - 1 : found.start()]
    if character == "\ufe0f" and before and unicodedata.category(before) == "So":  # It colours an emoji.
        return False
    return not character.isprintable() or _BLANK.match(character) is not None
