"""What a call needs, leaves behind and destroys, as far as the rows of its tool and its redirections tell."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from agentlearnd.core.commands.line import Call
from agentlearnd.core.tools import Role, has_role, rows_of
from agentlearnd.core.tools.general import ANY_TOOL, OUTPUT_OPTIONS, output_files
from agentlearnd.core.tools.given import sort_words
from agentlearnd.core.tools.rows import Harm

_NOT_A_FILE = re.compile(r"-?|/dev/.*|[^/]*:.*")
_FILE_NAME = re.compile(r"[^=\s]*[./][^=\s]*")


@dataclass(frozen=True, slots=True, kw_only=True)
class Footprint:
    """Paths are as typed, so relative to the call's directory, and may hold a glob or a variable."""

    creates: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    removes: tuple[str, ...] = ()
    overwrites: tuple[str, ...] = ()  # replaced if they exist
    changes_mode: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()  # installed by name
    installs_declared: bool = False  # installs what the project declares
    starts_service: bool = False
    sends: bool = False  # writes to a remote
    destroys: str = ""  # a phrase such as "discards work in git"


def footprint_of(call: Call) -> Footprint:
    own = footprint_of_program(_program(call), call.words)
    replaced = [path for path in call.outputs if not _appends_to(call, path)]
    return replace(
        own,
        creates=_files(own.creates, call.outputs),
        needs=_files(_launched_files(call), own.needs, call.inputs),
        overwrites=_files(own.overwrites, replaced),
    )


def footprint_of_program(name: str, words: Sequence[str]) -> Footprint:
    rows = rows_of(name)
    valued = {option for row in rows for option in row.valued.split()}
    given = sort_words(words, valued)
    if not has_role(name, Role.LOOKER | Role.EDITOR | Role.FILE_TOOL | Role.SHELL_CHANGER | Role.VERSION_CONTROL):
        rows += (ANY_TOOL,)
    uses = [(use, rest) for row in rows for use in row.uses if (rest := use.match(given))]
    written = [*_named_outputs(name, words, valued), *(path for use, rest in uses for path in use.writes(rest))]
    harms = [use.destroys for use, _ in uses if use.destroys]
    if has_role(name, Role.ENDS_PROCESSES):
        harms.append(Harm.PROCESSES)
    return Footprint(
        creates=_files(written, *(use.creates(rest) for use, rest in uses)),
        needs=_files(*(use.needs(rest) for use, rest in uses)),
        removes=_files(*(use.removes(rest) for use, rest in uses)),
        overwrites=_files(written, *(use.overwrites(rest) for use, rest in uses)),
        changes_mode=_files(*(use.changes_mode(rest) for use, rest in uses)),
        packages=tuple(package for use, rest in uses for package in use.packages(rest)),
        installs_declared=any(use.installs_declared for use, _ in uses),
        starts_service=any(use.starts_service for use, _ in uses),
        sends=any(use.sends for use, _ in uses),
        destroys=harms[0].value if harms else "",
    )


def _program(call: Call) -> str:
    """The name whose rows apply. A project's own `./install` is not the program of that name."""
    if not call.script:
        return call.tool
    name = posixpath.basename(call.script)
    return name if has_role(name, Role.PROJECT_SCRIPT) else ""


def _named_outputs(name: str, words: Sequence[str], valued: set[str]) -> list[str]:
    """`-o` also names formats and settings, so its value counts only when it looks like a file."""
    if has_role(name, Role.LOOKER | Role.FILE_TOOL | Role.SHELL_CHANGER):
        return []
    values = output_files(sort_words(words, {*valued, *OUTPUT_OPTIONS}))
    return [value for value in values if _FILE_NAME.fullmatch(value)]


def _launched_files(call: Call) -> list[str]:
    """The programs that are given by a relative path, and the script."""
    programs = [word for before, word in pairwise(("", *call.launch)) if "/" in word and not before.startswith("-")]
    files = [word for word in programs if re.fullmatch(r"[\w.][^=]*", word)]
    if call.script:
        files += [word for word in call.launch[-1:] if not word.startswith("-")]
    return files


def _appends_to(call: Call, path: str) -> bool:
    appending = rf"(>>|\btee +(-a|--append) )\s*['\"]?{re.escape(path)}"
    return re.search(appending, call.text + call.filters) is not None


def _files(*groups: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(path for group in groups for path in group if not _NOT_A_FILE.fullmatch(path)))
