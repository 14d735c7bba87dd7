"""What a command takes from the shell in which it was typed, and would not find in another.

This reads characters and not a syntax tree, since it must not miss a variable in zsh's or fish's syntax.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

# Every shell has these, with the same meaning.
_ALWAYS_SET = frozenset(
    "HOME PWD PATH USER LOGNAME UID EUID SHELL TERM LANG HOSTNAME OSTYPE RANDOM SECONDS IFS PROJECT_ROOT".split()
)
_OF_THE_LAST_COMMAND = ("?", "_", "status", "pipestatus", "PIPESTATUS")
_OF_THE_LAST_JOB = ("!", "last_pid")
_ARGUMENTS = re.compile(r"[\d@*#]+|argv")

_PIECE = re.compile(
    r"(?P<skip>\\.|(?<![^\s;&|(])#[^\n]*|<<<)"
    r"|(?P<script>\b(?:(?:ba|z|da|fi)?sh -\w*c|eval) +'[^']*')"
    r"|(?P<literal>\$'(?:[^'\\]|\\.)*'|'[^']*')"
    r"|(?P<quote>\")"
    r"|(?P<heredoc><<-?[ \t]*(?P<quoted>['\"\\]?)(?P<end>[A-Za-z_][\w.-]*)['\"]?)"
    r"|(?P<newline>\n)|(?P<dollar>\$)",
    re.S,
)
_PIECE_IN_QUOTES = re.compile(r"(?P<skip>\\.)|(?P<quote>\")|(?P<dollar>\$)", re.S)
_USE = re.compile(
    r"\$(?:\{[#!]?(?:\([^)}]*\))?(?P<braced>\w+|[?!@*])(?P<rest>[^}]*)\}|(?P<bare>[A-Za-z_]\w*|[\d?!@*#]))"
)
_COMMAND_START = r"(?:^|[;&|\n({']|\b(?:do|then|else|and|or)\b)\s*"
_VALUE = r"""(?:"(?:[^"\\]|\\.)*+"|'[^']*+'|\((?:[^()]|\([^()]*+\))*+\)|`[^`]*+`|\\.|[^\s;&|"'`()\\])*+"""
# Each finds the commands that set variables. The names are among the words of its `names` group.
_SETTERS = [
    re.compile(pattern, re.S)
    for pattern in (
        rf"{_COMMAND_START}(?P<names>(?:\w++\+?={_VALUE}[ \t]*)++)(?=[;&|\n)}}]|$)",
        rf"\b(?:export|declare|typeset|local|readonly)(?: -\w+)* (?P<names>(?:\w++\+?={_VALUE}[ \t]*)++)",
        rf"{_COMMAND_START}set(?: --?\w+)* (?P<names>\w+)(?: +{_VALUE})*+",
        r"\b(?:for|foreach|select) (?:\(\( ?)?(?P<names>\w+)",
        r"\b(?:read|mapfile|readarray)(?P<names> [^;&|\n<]*)",
        r"\bprintf -v (?P<names>\w+)",
    )
]
_ASSIGNED = re.compile(rf"(\w++)\+?={_VALUE}", re.S)
_EXPORT_BY_NAME = re.compile(rf"{_COMMAND_START}export (?P<name>\w+)[ \t]*(?=[;&\n]|$)")
_ARITHMETIC = re.compile(r"\$\(\(([^()$]*)\)\)")
_DEFINES_FUNCTION = re.compile(r"\w *\(\) *[{(\n]|\bfunction \w|\bset -- ")
_GOES_BACK = re.compile(rf"{_COMMAND_START}(?P<move>popd\b|cd -(?![\w-])|pushd *(?=[;&|\n]|$))")
_MAY_SKIP = re.compile(r"\|\||\b(or|if) |(&&|\band) [^;\n]*\b(cd|pushd) [^;\n]*[;\n](?! *and )")
_JOB = re.compile(rf"{_COMMAND_START}(?:kill|fg|bg|wait|disown)\b[^;&|\n]* %[\w%+-]")
_BACKGROUND = re.compile(r"(?<![&>|<])&(?![&>])")
_SEPARATOR = re.compile(r"[;\n]|&&|\|\|")


@dataclass(frozen=True, slots=True)
class Leftover:
    what: str  # as in "the variable B"
    start: int = 0
    end: int = 0
    name: str = ""  # of a variable that is expanded between `start` and `end`


def leftovers(command: str, known: Collection[str] = ()) -> list[Leftover]:
    """`known` are the variables that will be set when it runs."""
    found = []
    set_at = _variables_set(command) if "$" in command or "export" in command else {}

    def is_set(name: str, at: int) -> bool:
        return name in _ALWAYS_SET or name in known or set_at.get(name, at + 1) <= at

    for use, is_in_script in _uses(command):
        name, before = use["braced"] or use["bare"], command[: use.start()]
        if not is_set(name, use.start()) and not _needs_no_value(use, name, before, is_in_script):
            what = f"the variable {name}" if name.isidentifier() else f"the value of ${name}"
            found.append(Leftover(what, use.start(), use.end(), name))
    named = [(each["name"], each.start("name")) for each in _EXPORT_BY_NAME.finditer(command)]
    for sum_ in _ARITHMETIC.finditer(command):
        named += [(name, sum_.start()) for name in re.findall(r"\b[A-Za-z_]\w*", sum_[1])]
    found += [Leftover(f"the variable {name}") for name, at in named if not is_set(name, at)]
    for back in _GOES_BACK.finditer(command):
        before, moved = command[: back.start("move")], r"\b(cd|pushd) " if back["move"] == "cd -" else r"\bpushd "
        if not re.search(moved, before) or _MAY_SKIP.search(before):
            found.append(Leftover("the directory that the shell was in before"))
    if (job := _JOB.search(command)) and not _BACKGROUND.search(command, 0, job.end()):
        found.append(Leftover("a job of that shell"))
    return found


def _needs_no_value(use: re.Match[str], name: str, before: str, is_in_script: bool) -> bool:
    if (use["rest"] or "").startswith(":?"):  # The shell refuses to go on without it.
        return True
    if name in _OF_THE_LAST_COMMAND:
        return _SEPARATOR.search(before) is not None
    if name in _OF_THE_LAST_JOB:
        return _BACKGROUND.search(before) is not None
    if name == "OLDPWD":
        return re.search(r"\b(cd|pushd) ", before) is not None
    if _ARGUMENTS.fullmatch(name):
        return is_in_script or _DEFINES_FUNCTION.search(before) is not None
    if re.search(r' -[zn] "?$', before) and re.search(rf"\b{name}[= ]", use.string[use.end() :]):
        return True  # It is given a value if it has none.
    # A search path or list of flags that is extended may as well be empty.
    return name.endswith(("PATH", "FLAGS", "OPTIONS", "OPTS")) and bool(re.search(rf"\b{name}[= ][^;&|\n]*$", before))


def _variables_set(command: str) -> dict[str, int]:
    """Each with the place from which on it is set. What a subshell sets is lost with it, and counts nowhere after."""
    set_at: dict[str, int] = {}
    for found in (found for setter in _SETTERS for found in setter.finditer(command)):
        before, after = command[: found.start("names")], command[found.end() :]
        is_enclosed = before.count("(") > before.count(")") and "((" not in found[0]
        if is_enclosed and "$" in after[after.rfind(")") :]:
            continue
        is_assignment = re.match(r"\w+\+?=", found["names"])
        for name in _ASSIGNED.findall(found["names"]) if is_assignment else re.findall(r"\w+", found["names"]):
            set_at[name] = min(set_at.get(name, found.end()), found.end())
    return set_at


def _uses(command: str) -> Iterator[tuple[re.Match[str], bool]]:
    """The expansions, each with whether it stands in the script of an `sh -c`."""
    position, heredocs = 0, []
    nesting: list[str] = []  # of double quotes, and of the `$(` inside them
    while piece := (_PIECE_IN_QUOTES if nesting[-1:] == ['"'] else _PIECE).search(command, position):
        if nesting[-1:] == ["("] and (close := command.find(")", position, piece.start())) >= 0:
            position = close + 1
            nesting.pop()
            continue
        position = piece.end()
        match piece.lastgroup:
            case "quote":
                nesting = nesting[:-1] if nesting[-1:] == ['"'] else [*nesting, '"']
            case "dollar" if nesting and command.startswith("(", position):
                nesting.append("(")
            case "dollar" if use := _USE.match(command, piece.start()):
                yield use, False
            case "dollar" if command.startswith("$", position):
                position += 1
            case "script":
                yield from ((use, True) for use in _USE.finditer(command, piece.start(), position))
            case "heredoc":
                heredocs.append((piece["end"], bool(piece["quoted"])))
            case "newline":
                for end, is_literal in heredocs:
                    closing = re.compile(rf"^\t*{re.escape(end)}$", re.M).search(command, position)
                    start, position = position, closing.end() if closing else len(command)
                    uses = () if is_literal else _USE.finditer(command, start, position)
                    yield from ((use, False) for use in uses if command[use.start() - 1] != "\\")
                heredocs = []
