"""Finds everything in a text that might run as a command, for checks that must rather see too much than too little.

`syntax` reads a line as the shell does. This also looks inside quotes, substitutions and here-documents, since
`sh -c`, `ssh` and `eval` run those, and it needs no valid syntax.
"""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_TOKEN = re.compile(
    r"""(?P<redirect>[\d&]?>[>|!]?(?:&[\d-]|&)?|<+)
      | (?P<separator>&&|\|\||\$?\(|[;&|\n)`])
      | (?P<word>(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|\$(?!\()|[^\s;&|()<>`'"\\$])+)""",
    re.S | re.X,
)
_QUOTED = re.compile(r"""\$?'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)""", re.S)
_HOLDS_COMMANDS = re.compile(r"[\s;&|()<>`]")
_REPLACING = re.compile(r"[\d&]?>[|!&]?")
_KEYWORDS = frozenset("if then elif else while until do ! { and or not begin".split())
_MAX_DEPTH = 6
_UNKNOWN_DIRECTORY = "$OLDPWD"


@dataclass(slots=True)
class Skimmed:
    directory: str  # where earlier `cd`s put it
    words: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)  # by `>`
    is_fed: bool = False  # from a file or a pipe


def skim(text: str, directory: str = ".", depth: int = 0) -> Iterator[Skimmed]:
    directories = [directory]  # one for each open subshell
    for command, separator in _commands(text):
        command.directory = directories[-1]
        if command.words or command.replaced:
            yield command
        for word in command.words:
            if depth < _MAX_DEPTH and _HOLDS_COMMANDS.search(word):
                yield from skim(word, command.directory, depth + 1)
        directories[-1] = _directory_after(command)
        if separator.endswith("("):
            directories.append(directories[-1])
        elif separator == ")" and len(directories) > 1:
            directories.pop()


def _commands(text: str) -> Iterator[tuple[Skimmed, str]]:
    """Each simple command, with the separator that ends it."""
    command, redirect = Skimmed("."), ""
    for token in _TOKEN.finditer(text.replace("\\\n", "") + "\n"):
        if token["separator"]:
            if _REPLACING.fullmatch(redirect) and token[0] in ("$(", "`"):
                command.replaced.append(token[0])
            yield command, token[0]
            command = Skimmed(".", is_fed=token[0] == "|")
        elif token["word"]:
            _add(command, _unquoted(token[0]), redirect)
        redirect = token["redirect"] or ""
    yield command, ""


def _add(command: Skimmed, word: str, redirect: str) -> None:
    if _REPLACING.fullmatch(redirect):
        command.replaced.append(word)
    elif redirect == "<":
        command.is_fed = True
    elif redirect.endswith(">>"):
        return
    elif command.words or word not in _KEYWORDS:
        command.words.append(word)


def _unquoted(word: str) -> str:
    return _QUOTED.sub(lambda quoted: quoted[1] or (quoted[2] or "").replace('\\"', '"') or quoted[3] or "", word)


def _directory_after(command: Skimmed) -> str:
    match [word for word in command.words if word not in ("--", "-P", "-L", "builtin", "command")]:
        case ["popd", *_] | ["pushd"] | ["cd", "-"]:
            return _UNKNOWN_DIRECTORY
        case ["cd"]:
            return "~"
        case ["cd" | "pushd", target, *_]:
            return located(command.directory, target)
    return command.directory


def located(directory: str, path: str) -> str:
    """A path as seen from where the line began."""
    joined = path if path.startswith("~") else posixpath.join(directory, path)
    return joined if "$" in joined or joined.startswith("~") else posixpath.normpath(joined)
