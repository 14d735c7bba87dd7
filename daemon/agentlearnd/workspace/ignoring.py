"""The folders and commands that the user has put out of bounds. In doubt, a command is covered."""

import os
import re
from collections.abc import Iterable, Iterator
from fnmatch import translate

from agentlearnd.config.privacy import PrivacySettings
from agentlearnd.core.commands import Call, parse_line
from agentlearnd.core.commands.launchers import see_through

# What may come before a command: an operator, a substitution of any shell, or the quote that opens a nested script.
_COMMAND_BREAK = re.compile(r"""[;&|(){}`\n]|(?<!\S)(?:-[a-z]{0,4}c|eval|watch|ssh \S+|--?exec|--)(?= )""")
_KEYWORDS = frozenset("if then elif else while until do ! and or not begin coproc".split())
_QUOTES = str.maketrans("", "", "'\"\\")
MAX_LAUNCHER_WORDS = 40
MAX_WRITTEN_FILES = 1000


class Ignored:
    def __init__(self, settings: PrivacySettings) -> None:
        folders = [*settings.ignore_directories]
        folders += [os.path.realpath(pattern) for pattern in folders if pattern.startswith("/")]
        self._directories = _any_of(_within(folder) for folder in folders)
        self._commands = _any_of(f"{pattern.removesuffix(' *')} *" for pattern in settings.ignore_commands if pattern)
        self._written: dict[str, None] = {}

    def __bool__(self) -> bool:
        return bool(self._directories or self._commands)

    def covers_path(self, path: str) -> bool:
        """Whether a file or folder is out of bounds, as it is spelled or where its symlinks lead."""
        if not self._directories and not self._written:
            return False
        spellings = {os.path.normpath(path), os.path.realpath(path)}
        return any(spelling in self._written or _fits(self._directories, spelling + "/") for spelling in spellings)

    def covers(self, cwd: str, command: str = "") -> bool:
        """Whether a line runs an ignored command anywhere in it, or runs in or names an ignored directory."""
        if not self:
            return False
        if self.covers_path(cwd):
            return True
        calls = parse_line(command).calls if command else ()
        if self._commands and any(_fits(self._commands, text + " ") for text in _commands_in(command, calls)):
            return True
        return bool(self._directories) and any(map(self.covers_path, _places(cwd, calls)))

    def cover_outputs(self, cwd: str, command: str) -> None:
        """For a line that is covered: what it prints into a file is as private as what it prints on the screen."""
        for call in parse_line(command).calls:
            for output in call.outputs:
                self._written[os.path.realpath(_joined(cwd, call.directory, output))] = None
        while len(self._written) > MAX_WRITTEN_FILES:
            del self._written[next(iter(self._written))]


def _within(folder: str) -> str:
    return f"{folder.rstrip('/')}/*" if folder.startswith("/") else f"*/{folder.removeprefix('**/')}/*"


def _any_of(globs: Iterable[str]) -> re.Pattern[str] | None:
    """Letter case is ignored, as some file systems ignore it."""
    pattern = "|".join(map(translate, globs))
    return re.compile(pattern, re.I) if pattern else None


def _fits(patterns: re.Pattern[str] | None, text: str) -> bool:
    return patterns is not None and patterns.match(text) is not None


def _commands_in(line: str, calls: Iterable[Call]) -> Iterator[str]:
    """Both as typed and past any launcher, so that "vault" also covers `sudo /usr/bin/vault read x`."""
    yield line.strip()
    for call in calls:
        yield from (call.text, " ".join((call.tool, *call.words)))
    for piece in set(_COMMAND_BREAK.split(line.replace("\\\n", " "))):
        words = piece.translate(_QUOTES).split()
        first = next((index for index, word in enumerate(words) if word not in _KEYWORDS), len(words))
        head = words[first : first + MAX_LAUNCHER_WORDS]
        launched = see_through(head)
        arguments_at = first + max(len(head) - len(launched.words), 1)
        yield " ".join((launched.tool, *words[arguments_at:]))
        yield from (" ".join(words[start:]) for start in range(first, arguments_at))


def _places(cwd: str, calls: Iterable[Call]) -> Iterator[str]:
    """Where each call runs, and the files that it names. A bare word counts only if there is such a file."""
    for call in calls:
        yield _joined(cwd, call.directory)
        for word in {*call.launch, *call.words, *call.inputs, *call.outputs}:
            name = word.rpartition("=")[2]
            path = _joined(cwd, call.directory, name)
            if "/" in name or os.path.lexists(path):
                yield path


def _joined(*parts: str) -> str:
    spelled = (re.sub(r"^\$(?:HOME\b|\{HOME\})", "~", part).replace("\0", "") for part in parts)
    return os.path.join(*map(os.path.expanduser, spelled))
