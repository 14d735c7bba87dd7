"""The root cause of one failure."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

Category = Literal["build", "test", "config", "runtime", "dependency", "platform", "convention", "security"]
Severity = Literal["low", "medium", "high"]

MAX_ERROR_CHARS = 300


class Fault(StrEnum):
    """What is wrong, whichever tool says it."""

    MISSING = "missing"  # a program, package, file, variable or table is not there
    UNREACHABLE = "unreachable"  # a server or host does not answer
    IN_USE = "in_use"  # a port, lock or name is taken
    DENIED = "denied"  # permissions, credentials or a policy
    USAGE = "usage"  # the tool was called wrongly
    VERSION = "version"  # something is too old, too new, stale or out of step
    REPOSITORY = "repository"  # the state of git: upstreams, conflicts, uncommitted work
    ASSERTION = "assertion"  # a test's expectation
    CODE = "code"  # the project's own code does not compile, or throws
    STYLE = "style"  # a linter's or formatter's complaint
    TRANSIENT = "transient"  # a time-out or a rate limit
    OTHER = "other"


class Thing(StrEnum):
    """What sort of thing an error's subject is."""

    PROGRAM = "program"
    PACKAGE = "package"  # also a module, library or header
    FILE = "file"  # also a folder
    VARIABLE = "variable"
    PORT = "port"
    TABLE = "table"  # also a column, database or role
    BRANCH = "branch"
    OPTION = "option"  # also a subcommand, task or target
    SYMBOL = "symbol"
    TEST = "test"
    OTHER = "other"


@dataclass(frozen=True, slots=True, kw_only=True)
class Remark:
    """One finding of a linter or compiler."""

    rule: str
    message: str
    path: str = ""  # as printed
    line: int = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class Cause:
    """All of its text is plain and redacted."""

    error: str  # in the tool's own words, on one line, at most MAX_ERROR_CHARS
    fingerprint: str  # "v<version>:<SHA-256>"
    evidence: str  # the output around the cause, at most 2,000 characters: enough to recompute the fingerprint
    category: Category = "runtime"
    severity: Severity = "medium"
    paths: tuple[str, ...] = ()  # files that the error and its stack name, as printed, most relevant first
    others: tuple[str, ...] = ()  # fingerprints of further causes in the same output, and of this one less a wrapper
    vague: bool = False  # it could come from anywhere ("Segmentation fault"), so it may match only the same goal
    anonymous: bool = False  # it only passes a failure on, or none is in view, so it matches nothing. It is vague too
    fault: Fault = Fault.OTHER
    subject: str = ""  # what the fault is with, spelled as in the output: `yaml`, `8000`, `hexdump`, `--stat`
    thing: Thing = Thing.OTHER
    shape: str = ""  # the fingerprint with the subject masked: one for every missing module. Empty without a subject
    rule: str = ""  # of a linter or compiler: `E501`, `errcheck`, `TS2307`
    remarks: tuple[Remark, ...] = ()  # for a fault of the source: the findings that have a rule, its own first
    suggested: tuple[str, ...] = ()  # command lines that the output itself spells out as the remedy
