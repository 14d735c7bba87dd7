"""The folders and commands that the user has put out of bounds."""

import os
from fnmatch import fnmatchcase

from agentlearnd.config.settings import PrivacySettings
from agentlearnd.core.commands import parse_line


class Ignored:
    def __init__(self, settings: PrivacySettings) -> None:
        directories = [os.path.expanduser(pattern).rstrip("/") for pattern in settings.ignore_directories if pattern]
        directories += [os.path.realpath(pattern) for pattern in directories if pattern.startswith("/")]
        self._directories = [f"{'' if pattern[:1] in ('/', '') else '*/'}{pattern}/*" for pattern in directories]
        self._commands = [f"{pattern.strip().removesuffix(' *')} *" for pattern in settings.ignore_commands]

    def __bool__(self) -> bool:
        return bool(self._directories or self._commands)

    def covers_path(self, path: str) -> bool:
        """Whether a file or folder lies in an ignored directory, as it is spelled or where its symlinks lead."""
        if not self._directories:
            return False
        spellings = {os.path.normpath(path) + "/", os.path.realpath(path) + "/"}
        return any(fnmatchcase(spelling, pattern) for spelling in spellings for pattern in self._directories)

    def covers(self, cwd: str, command: str = "") -> bool:
        if not self:
            return False
        calls = parse_line(command).calls if command else ()
        places = {cwd, *(os.path.join(cwd, os.path.expanduser(call.directory)) for call in calls)}
        if any(map(self.covers_path, places)):
            return True
        # Both as typed and past any launcher, so that "vault" also covers `sudo /usr/bin/vault read x`.
        texts = [stage.strip() for stage in command.split("|")]
        for call in calls:
            texts += [call.text, " ".join((call.tool, *call.words))]
            texts += [" ".join((*call.launch[start:], *call.words)) for start in range(len(call.launch))]
        return any(fnmatchcase(text + " ", pattern) for text in texts for pattern in self._commands)
