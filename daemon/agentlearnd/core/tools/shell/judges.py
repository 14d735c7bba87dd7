"""The effects of those everyday programs that look or change according to their arguments.

Where an effect is None, the program's role decides.
"""

import re
from collections.abc import Sequence

from agentlearnd.core.tools.effect import Effect

_DISPOSABLE = re.compile(r"cache|node_modules|lock|(^|/)[._]?(build|dist|target|out|obj|te?mp|venv|deps|next)\b", re.I)
_IN_PLACE = re.compile(r"-[0-9a-zE]{0,5}i(\.\w+|e)?|--in-?place.*")
_SAVES_OR_SENDS = {"-o", "-O", "--output", "-X", "-d", "-LO", "-Lo"}
_TAR_MODES = "cxtru"


def edits_in_place(words: Sequence[str]) -> Effect | None:
    return Effect.EDIT if any(map(_IN_PLACE.fullmatch, words)) else None


def lists_with_an_option(words: Sequence[str]) -> Effect | None:
    return Effect.QUERY if words and words[0] in ("-l", "-L", "-p", "-t") else None


def always_changes_the_shell(_words: Sequence[str]) -> Effect:
    return Effect.SHELL


def always_edits(_words: Sequence[str]) -> Effect:
    return Effect.EDIT


def alias(words: Sequence[str]) -> Effect:
    return Effect.SHELL if _assigns(words) else Effect.LOOK


def sysctl(words: Sequence[str]) -> Effect | None:
    return None if _assigns(words) else Effect.QUERY


def limit(words: Sequence[str]) -> Effect:
    return Effect.SHELL if _operands(words) else Effect.LOOK


def mount(words: Sequence[str]) -> Effect | None:
    return None if _operands(words) else Effect.QUERY


def tee(words: Sequence[str]) -> Effect | None:
    return Effect.EDIT if any(not word.startswith("-") for word in words) else None


def find(words: Sequence[str]) -> Effect | None:
    return Effect.CLEAN if "-delete" in words or "rm" in words else None


def rm(words: Sequence[str]) -> Effect | None:
    return Effect.CLEAN if any(map(_DISPOSABLE.search, words)) else None


def curl(words: Sequence[str]) -> Effect | None:
    return Effect.SETUP if _SAVES_OR_SENDS.intersection(words) and "/dev/null" not in words else None


def make(words: Sequence[str]) -> Effect | None:
    return Effect.QUERY if "-n" in words else None


def archiver(words: Sequence[str]) -> Effect | None:
    if not words:
        return None
    return Effect.QUERY if re.fullmatch(r"-?[vzjJ]*t[vzjJf]*|--list", words[0]) else Effect.SETUP


def tar_with_dashes(words: Sequence[str]) -> Sequence[str]:
    """tar takes its mode and its options as one word, with or without a dash."""
    if not words or not re.fullmatch(r"-?[a-zA-Z]+", words[0]):
        return words
    letters = words[0].removeprefix("-")
    modes = [letter for letter in letters if letter in _TAR_MODES]
    options = [f"-{letter}" for letter in letters if letter not in f"{_TAR_MODES}f"]
    return (*modes, *words[1:], *options)


def without_default_target(targets: Sequence[str]) -> Sequence[str]:
    return () if list(targets) == ["all"] else targets


def _operands(words: Sequence[str]) -> list[str]:
    return [word for word in words if not word.startswith(("-", "+"))]


def _assigns(words: Sequence[str]) -> bool:
    loads_a_file = "-p" in words or "--system" in words
    return loads_a_file or any("=" in word for word in _operands(words))
