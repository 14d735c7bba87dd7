"""What a call needs, leaves behind and destroys, as far as the rows of its tool and its redirections tell."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from agentlearnd.core.commands.line import MAX_CACHED_CHARS, Call
from agentlearnd.core.tools import Role, has_role, is_known, tool_named
from agentlearnd.core.tools.general import ANY_PROGRAM, OUTPUT_OPTIONS
from agentlearnd.core.tools.given import Given, sort_words
from agentlearnd.core.tools.rows import Harm, Use

_NOT_A_FILE = re.compile(r"-?|/dev/.*|[^/]*:.*")
_REHEARSAL = "--dry-?run=(|true|client|server)"
_FILE_NAME = re.compile(r"[^=\s]*[./][^=\s]*")
_REWRITING_WORDS = frozenset(("--fix", "fmt", "format", "--write"))
# Their operands are files, patterns or names, which may be any word.
_TAKES_DATA = (
    Role.LOOKER
    | Role.EDITOR
    | Role.FILE_TOOL
    | Role.SHELL_CHANGER
    | Role.VERSION_CONTROL
    | Role.CHECKER
    | Role.FORMATTER
)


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
    fetches_files: bool = False
    sends: bool = False  # writes to a remote
    destroys: str = ""  # a phrase such as "discards work in git"


def footprint_of(call: Call) -> Footprint:
    """A step is asked about several times for each hint, so the answers for short calls are kept."""
    return _footprint_cached(call) if len(call.text) <= MAX_CACHED_CHARS else _footprint(call)


def _footprint(call: Call) -> Footprint:
    own = footprint_of_program(call.tool, call.script, call.words)
    replaced = [path for path in call.outputs if not _appends_to(call, path)]
    return replace(
        own,
        creates=_files(own.creates, call.outputs),
        needs=_files(_launched_files(call), own.needs, call.inputs),
        overwrites=_files(own.overwrites, replaced),
    )


_footprint_cached = lru_cache(maxsize=256)(_footprint)


def rewrites_sources(call: Call) -> bool:
    """As a formatter does, or a linter that is told to mend what it finds."""
    return has_role(call.tool, Role.FORMATTER | Role.CONVERTER) or not _REWRITING_WORDS.isdisjoint(call.words)


def footprint_of_program(tool: str, script: str | None, words: Sequence[str]) -> Footprint:
    name = posixpath.basename(script or tool)
    # A project's own `./install` is not the program of that name.
    has_rows = has_role(name, Role.PROJECT_SCRIPT) if script else is_known(name)
    if has_rows:
        uses = _matching_uses(name, words)
    else:  # Its name may say what it does, as a subcommand would.
        uses = _matching_uses("", words) + _matching_uses("", [posixpath.splitext(name)[0], *words])
        name = ""
    written = [*_named_outputs(name, words), *(path for use, rest in uses for path in use.writes(rest))]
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
        fetches_files=any(use.fetches_files for use, _ in uses),
        sends=any(use.sends and not rest.has(_REHEARSAL) for use, rest in uses),
        destroys=harms[0].value if harms else "",
    )


def _matching_uses(name: str, words: Sequence[str]) -> list[tuple[Use, Given]]:
    """Each use with the arguments after its subcommand. The general uses apply unless the words are only data."""
    tool = tool_named(name)
    given = sort_words(words, tool.valued.split())
    own = [(use, rest) for use in tool.uses if (rest := use.match(given))]
    names_packages = any(use.packages(rest) for use, rest in own)
    is_harmless = tool.harmless and re.match(rf"({tool.harmless})( |$)", " ".join(words))
    if names_packages or is_harmless or has_role(name, _TAKES_DATA):
        return own
    return own + [(use, rest) for use in ANY_PROGRAM if (rest := use.match(given))]


def _named_outputs(name: str, words: Sequence[str]) -> list[str]:
    """`-o` also names formats and settings, so its value counts only when it looks like a file."""
    if has_role(name, Role.LOOKER | Role.FILE_TOOL | Role.SHELL_CHANGER):
        return []
    parts = [part for word in words for part in (word.split("=", 1) if word.startswith("--") else [word])]
    return [value for option, value in pairwise(parts) if option in OUTPUT_OPTIONS and _FILE_NAME.fullmatch(value)]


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
