"""The shapes of the rows that describe programs. Lists of names are written as one string, with spaces between."""

import posixpath
from dataclasses import dataclass
from enum import Flag, StrEnum, auto
from fnmatch import fnmatchcase

from agentlearnd.core.tools.given import Given, Pick, nothing


class Role(Flag):
    NONE = 0
    LOOKER = auto()  # only shows things
    FILTER = auto()  # after a pipe, only reshapes what the real command printed
    EDITOR = auto()
    AGENT = auto()  # its own hooks report what it runs and edits
    CHECKER = auto()
    FORMATTER = auto()
    TASK_RUNNER = auto()  # runs tasks that the project defines
    ONLY_TASKS = auto()  # a task runner with no subcommands of its own
    SCRIPT_RUNNER = auto()  # a task runner that is also a package manager: `run` is optional
    BUILDER = auto()  # keeps build products
    ENDS_PROCESSES = auto()
    SYSTEM_INSTALLER = auto()
    VERSION_CONTROL = auto()
    ELEVATES = auto()
    SHELL_CHANGER = auto()  # changes the shell that runs it
    QUERY = auto()  # asks, can fail in earnest, and changes nothing
    FILE_TOOL = auto()
    SETTER = auto()  # changes something, whatever its arguments
    INTERPRETER = auto()
    DOWNLOADER = auto()
    DATABASE_CLIENT = auto()  # runs whatever statements it is fed
    ECHO = auto()  # prints no more than it is given
    PROJECT_SCRIPT = auto()  # a framework puts it in the project, so its rows hold for a script of that name


class Harm(StrEnum):
    FILES = "deletes files"
    DISK = "overwrites a disk or file"
    PERMISSIONS = "changes a whole tree's permissions"
    PROCESSES = "ends processes"
    WORK = "discards work in git"
    OTHER_WORK = "discards work under version control"
    HISTORY = "rewrites a remote's history"
    DATA = "drops data"
    UNSEEN_SQL = "loads a file into a database"
    CONTAINERS = "removes containers or volumes"
    MACHINES = "removes a machine or cluster"
    DEPLOYED = "removes deployed resources"
    REDEPLOYED = "changes deployed resources"
    SYSTEM = "removes part of the system"
    ENVIRONMENT = "removes an environment"
    CRONTAB = "replaces the crontab"
    UNNAMED = "resets or drops something"


@dataclass(frozen=True, slots=True)
class Use:
    """What a program does when it is called in one way. Every use that matches counts."""

    subcommand: str = ""  # see `Given.after`; the picks below see only the operands that follow it
    having: str = ""  # a pattern for an option that must be there
    unless: str = ""  # and for one that must not
    creates: Pick = nothing
    needs: Pick = nothing
    removes: Pick = nothing
    overwrites: Pick = nothing
    writes: Pick = nothing  # creates or overwrites
    changes_mode: Pick = nothing
    packages: Pick = nothing
    installs_declared: bool = False
    starts_service: bool = False
    sends: bool = False
    destroys: Harm | None = None

    def match(self, given: Given) -> Given | None:
        if self.having and not given.has(self.having):
            return None
        if self.unless and given.has(self.unless):
            return None
        return given.after(self.subcommand)


@dataclass(frozen=True, slots=True)
class Tool:
    """A program may stand in several rows, which add up."""

    names: str
    roles: Role = Role.NONE
    valued: str = ""  # the options that take a value
    variables: str = ""  # prefixes of those that it reads, beyond its ecosystem's
    harmless: str = ""  # a pattern for its subcommands that only sound as if they destroy or send
    uses: tuple[Use, ...] = ()


@dataclass(frozen=True, slots=True, eq=False)
class Ecosystem:
    name: str
    tools: tuple[Tool, ...]
    sources: str = ""  # file endings; without any, its tools go with every language
    manifests: str = ""  # patterns of the files that configure it
    variables: str = ""  # prefixes

    def has_manifest(self, path: str) -> bool:
        return any(fnmatchcase(posixpath.basename(path), pattern) for pattern in self.manifests.split())
