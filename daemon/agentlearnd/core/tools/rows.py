"""The shapes of the rows that describe programs. Lists of names are written as one string, with spaces between."""

import posixpath
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from enum import Flag, StrEnum, auto
from fnmatch import fnmatchcase
from typing import Literal

from agentlearnd.core.tools.effect import Effect
from agentlearnd.core.tools.given import Given, Pick, nothing

# Indented lines under a name; JSON's "scripts"; TOML's "tasks"; an INI file's "testenv".
TaskFormat = Literal["recipes", "scripts", "tables", "environments"]


class Role(Flag):
    NONE = 0
    LOOKER = auto()  # only shows things
    FILTER = auto()  # after a pipe, only reshapes what the real command printed
    EDITOR = auto()
    AGENT = auto()  # its own hooks report what it runs and edits
    CHECKER = auto()
    FORMATTER = auto()
    WATCHER = auto()  # does its work again whenever files change
    TASK_RUNNER = auto()  # runs tasks that the project defines
    ONLY_TASKS = auto()  # a task runner with no subcommands of its own
    CHAINS_TARGETS = auto()  # does each of the targets that it is given
    FINDS_PROGRAMS = auto()  # starts a program that the project has installed, and changes nothing about it
    SERVER = auto()
    BUILDER = auto()  # keeps build products
    ENDS_PROCESSES = auto()
    SYSTEM_INSTALLER = auto()
    SERVICE_MANAGER = auto()  # what it starts is the machine's, and no project's
    VERSION_CONTROL = auto()
    ELEVATES = auto()
    SHELL_CHANGER = auto()  # changes the shell that runs it
    QUERY = auto()  # asks, can fail in earnest, and changes nothing
    FETCHER = auto()  # prints data from elsewhere, which may speak of errors
    FILE_TOOL = auto()
    SETTER = auto()  # changes something, whatever its arguments
    INTERPRETER = auto()
    DOWNLOADER = auto()
    DATABASE_CLIENT = auto()  # runs whatever statements it is fed
    ECHO = auto()  # prints no more than it is given
    PRINTS_ITS_WORDS = auto()
    RUNS_MODULES = auto()  # with `-m`
    VERSION_MANAGER = auto()  # a shell function with subcommands
    VERSIONED = auto()  # its version may follow its name
    DOTTED_TASKS = auto()  # spells subcommands as `deps.get`
    ALWAYS_INSTALLED = auto()  # never the project's own script, wherever it lies
    CONVERTER = auto()  # rewrites the files that it is given
    NOTES_NOTHING = auto()  # an installer that writes no manifest
    PROJECT_SCRIPT = auto()  # a framework puts it in the project, so its rows hold for a script of that name


class Purpose(Flag):
    """What a program is for. Where it is missing, another of the same purpose can stand in."""

    NONE = 0
    SHOWS_TEXT = auto()
    SHOWS_BYTES = auto()
    LISTS_FILES = auto()
    SEARCHES_TEXT = auto()
    COMPARES_FILES = auto()
    QUERIES_DATA = auto()
    HASHES = auto()
    UNPACKS = auto()
    FINDS_A_PROGRAM = auto()
    LISTS_PORTS = auto()
    LISTS_PROCESSES = auto()
    LISTS_INTERFACES = auto()
    RESOLVES_NAMES = auto()
    REQUESTS = auto()
    TESTS = auto()
    LINTS = auto()
    CHECKS_TYPES = auto()
    FORMATS = auto()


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
    fetches_files: bool = False  # fills the checkout with files that it does not name
    sends: bool = False
    destroys: Harm | None = None

    def match(self, given: Given) -> Given | None:
        if self.having and not given.has(self.having):
            return None
        if self.unless and given.has(self.unless):
            return None
        return given.after(self.subcommand)


@dataclass(frozen=True, slots=True)
class Launcher:
    """How a program only starts another."""

    subcommand: str = ""  # such as `run`
    valued: str = ""  # its own options that take a value
    operands: int = 0  # of its own, before the other program
    unless: str = ""  # options with which it starts nothing
    only_watches: bool = False  # changes how a run is watched or scheduled, and not what it does


@dataclass(frozen=True, slots=True)
class Tool:
    """A program may stand in several rows, which add up."""

    names: str
    roles: Role = Role.NONE
    variables: str = ""  # prefixes of those that it reads, beyond its ecosystem's

    # How it is called
    spellings: str = ""  # its other names
    stands_for: str = ""  # another program and its first words
    hands_over: str = ""  # a subcommand that is another program, of that name
    launchers: tuple[Launcher, ...] = ()
    valued: str = ""  # options that take a value
    flags: str = ""  # options that take none, though one often follows
    cosmetic: str = ""  # a pattern for options that change only what is printed
    rehearses: str = ""  # a pattern for short options that make it a dry run
    plain_words: Callable[[Sequence[str]], Sequence[str]] | None = None  # its arguments in the usual syntax
    plain_targets: Callable[[Sequence[str]], Sequence[str]] | None = None  # one spelling for the same work
    variants: str = ""  # subcommands that `plain_targets` respells though they differ, as an option would

    has_defaults: str = ""  # subcommands whose operands only spell out what they would do without any
    same_as: str = ""  # one name for all the programs that take the same arguments

    # The tasks that it runs
    echo: str = ""  # a pattern for the line that it prints before a `command`, perhaps with the task's `label`
    task_files: Mapping[str, TaskFormat] = field(default_factory=dict)

    # What it does
    purposes: Purpose = Purpose.NONE
    includes: Mapping[str, str] = field(default_factory=dict)  # for a subcommand, those whose work it does too
    effect: Callable[[Sequence[str]], Effect | None] | None = None  # comes before its role
    subcommands: Mapping[str, Effect] = field(default_factory=dict)  # where the general verbs are wrong; "" is none
    harmless: str = ""  # a pattern for its subcommands that only sound as if they destroy or send
    uses: tuple[Use, ...] = ()

    def joined(self, other: "Tool") -> "Tool":
        """Roles, lists and uses add up. Any other fact stands in one row."""
        facts = {fact.name: getattr(self, fact.name) or getattr(other, fact.name) for fact in fields(self)}
        return replace(
            Tool(**facts),
            roles=self.roles | other.roles,
            purposes=self.purposes | other.purposes,
            variables=f"{self.variables} {other.variables}",
            valued=f"{self.valued} {other.valued}",
            launchers=self.launchers + other.launchers,
            uses=self.uses + other.uses,
        )


@dataclass(frozen=True, slots=True)
class Environment:
    """A folder of the checkout into which a language's installers put packages. Paths are from that folder."""

    folders: str  # its usual names
    marker: str  # what shows that it is one
    programs: str
    elsewhere: str  # words with which an install goes to another place
    variable: str = ""  # names the one that is active
    packages: str = ""  # with `*` for a version's folder
    package_prefix: str = ""  # a pattern for what stands before a package's name there


@dataclass(frozen=True, slots=True, eq=False)
class Ecosystem:
    name: str
    tools: tuple[Tool, ...]
    sources: str = ""  # file endings; without any, its tools go with every language
    manifests: str = ""  # patterns of the files that configure it
    variables: str = ""  # prefixes
    not_package_names: frozenset[str] = frozenset()  # modules that no package of the same name provides
    environment: Environment | None = None
    # The text of a manifest, by its name, that an install with these words reads when it names no file.
    declared: Callable[[str, str, Sequence[str]], str] | None = None

    def has_manifest(self, path: str) -> bool:
        return any(fnmatchcase(posixpath.basename(path), pattern) for pattern in self.manifests.split())
