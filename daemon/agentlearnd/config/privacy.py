"""The `[privacy]` table, and which of its patterns can match nothing."""

import os
import re
from collections.abc import Iterator
from typing import Annotated

import re2
from pydantic import AfterValidator

from agentlearnd.config.section import Section

_HOME = re.compile(r"^\$(?:HOME\b|\{HOME\})")
_ALL_BELOW = re.compile(r"(?<=[^*])(?:/\*{1,2})+$")
_WILDCARD = re.compile(r"[*?\[]")

# For each key, the forms that no folder, command or captured text will fit, with the reason.
_IDLE_FORMS = {
    "ignore_directories": (
        (r"^\.?$", "it names no folder"),
        (r"^\.\.(/|$)", "it is relative to no folder"),
        (r"^~", "there is no such user"),
        (r"\$[\w{]", "only ~ and $HOME are expanded"),
        (r"\\|\{.*,.*\}|^\^|\$$", "the wildcards are *, ? and [...]"),
    ),
    "ignore_commands": (
        (r"^$", "it is empty"),
        (r"^\^|\$$|\w\.[*+]|\\[bsdw]|\w\|\w|\{.*,.*\}|^[\w-]+,", "give one command, with * and ? as its wildcards"),
    ),
    "redact": (
        (r"[\x00-\x08\x0b\x0c\x0e-\x1f]", "it holds a control character; write it in single quotes"),
        (r"(?<!\\)[A-Za-z0-9]\^[A-Za-z0-9]|[A-Za-z0-9]\$[A-Za-z0-9]", "^ and $ stand for a line's ends; escape them"),
    ),
}


def _checked_pattern(pattern: str) -> str:
    options = re2.Options()
    options.log_errors = False
    try:
        matches_nothing = re2.compile(pattern, options).fullmatch("")
    except re2.error as error:
        raise ValueError(f"not an RE2 pattern: {error.args[0].decode(errors='replace')}") from None
    if matches_nothing:
        raise ValueError("the pattern matches empty text")
    return pattern


def _directory(pattern: str) -> str:
    """`$HOME/work/`, `~/work/*` and `~/./work` all mean the folder `~/work`."""
    expanded = os.path.expanduser(_HOME.sub("~", pattern.strip()))
    return _ALL_BELOW.sub("", os.path.normpath(expanded))


def _command(pattern: str) -> str:
    return " ".join(pattern.split())


class PrivacySettings(Section):
    ignore_directories: tuple[Annotated[str, AfterValidator(_directory)], ...] = ()
    ignore_commands: tuple[Annotated[str, AfterValidator(_command)], ...] = ()
    redact: tuple[Annotated[str, AfterValidator(_checked_pattern)], ...] = ()

    def idle_patterns(self) -> Iterator[str]:
        """Names each by its place in its list, since a pattern may itself be a secret."""
        for key, forms in _IDLE_FORMS.items():
            for index, pattern in enumerate(getattr(self, key)):
                reasons = [reason for form, reason in forms if re.search(form, _without_classes(pattern))]
                if reasons:
                    yield f"privacy.{key}.{index} can match nothing: {reasons[0]}"

    def absent_directories(self) -> Iterator[str]:
        """A typo, or a folder that is yet to be made or mounted."""
        for index, pattern in enumerate(self.ignore_directories):
            fixed_part = os.path.dirname(_WILDCARD.split(pattern)[0]) if _WILDCARD.search(pattern) else pattern
            if pattern.startswith("/") and not os.path.isdir(fixed_part):
                yield f"privacy.ignore_directories.{index} matches nothing for now: there is no folder {fixed_part}"


def _without_classes(pattern: str) -> str:
    """Within `[...]`, `^` and `$` are ordinary characters."""
    return re.sub(r"\[[^\]]{1,200}\]", "_", pattern)
