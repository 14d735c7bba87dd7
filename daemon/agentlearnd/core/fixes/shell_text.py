"""Writes variables, directories and paths into shell code, so that they stay data."""

import re
import shlex

from agentlearnd.core.fixes.steps import ROOT, VariableStep

_HOME = re.compile(r"~[\w.-]*|\$HOME|\$\{HOME\}")
_JOINS_COMMANDS = re.compile(r"[;\n#]|\|\||&&|(?<![&>|])&(?![&>])(?!$)")
_SPACING = re.compile(r"[^\S ]|  ")
_WORD_OR_SPACE = re.compile(
    r"""(?P<space>(?:\\\n)*[ \t\n](?:[ \t\n]|\\\n)*)|(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\[^\n]|[^ \t\n\\])+|.+""", re.S
)
_GOES_ON = re.compile(r"(?:(?<!\\)[;&|(]|(?:^|[;&|] ?)(?:do|then|else|\{))$")
# A line end after `case x in` or inside an array is no `;`.
_NEEDS_ITS_LINES = re.compile(r"\bcase |=\(|\(\)|\[\[|\(\(|[{]\s*\n")


def quote(text: str, shell: str) -> str:
    if shell != "fish":
        return (
            f"'{text}'" if text.startswith("=") and shlex.quote(text) == text else shlex.quote(text)
        )  # zsh expands =x
    if shlex.quote(text) == text and "%" not in text:
        return text
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def quote_path(path: str) -> str:
    """A home directory at its start is left for the shell to expand."""
    home, slash, rest = path.partition("/")
    return home + slash + (rest and shlex.quote(rest)) if _HOME.fullmatch(home) else shlex.quote(path)


def as_one_command(command: str) -> str:
    """In braces if need be, so that an `&&` or `||` before it decides about all of it."""
    if not _JOINS_COMMANDS.search(command):
        return command
    end = "\n" if re.search("[\n#]", command) else " " if command.endswith(("&", ";")) else "; "
    return f"{{ {command}{end}}}"


def as_a_link(command: str) -> str:
    """The command, fit to stand in a chain of `&&`."""
    if command.endswith("&") and not _JOINS_COMMANDS.search(command):
        return f"{{ {command} }}"
    return as_one_command(command) if _JOINS_COMMANDS.search(command.replace("&&", "")) else command


def in_directory(path: str, command: str, *, comes_back: bool = False) -> str:
    """The command, run in another directory and not at all if that is missing.

    With `comes_back` it runs in the shell itself, where `source` has its effect, and not in a subshell.
    """
    place, command = quote_path(path), as_a_link(command)
    return f"cd {place} && {command} && cd -" if comes_back else f"(cd {place} && {command})"


def with_root(command: str, root: str, shell: str) -> str:
    """Spell out ROOT, quoted to suit the quotes that it stands in."""
    special = '\\"$' if shell == "fish" else '\\"$`'
    inside_double = "".join(f"\\{char}" if char in special else char for char in root)
    plain = quote(root, shell)
    return _spelled(command, {"": plain, '"': inside_double, "'": root if plain == root else f"'{plain}'"})


def with_root_variable(command: str, variable: str) -> str:
    """As `with_root`, where a variable such as `$PWD` holds the root."""
    return _spelled(command, {"": variable, '"': variable, "'": f"'\"{variable}\"'"})


def _spelled(command: str, spellings: dict[str, str]) -> str:
    first, *parts = command.split(ROOT)
    result, within = first, open_quote(first, "")
    for part in parts:
        result += spellings[within] + part
        within = open_quote(part, within)
    return result


def on_one_line(command: str) -> str | None:
    """The same command with single spaces for its line ends, or None where its spacing is part of what it does."""
    if not _SPACING.search(command):
        return command
    text = ""
    for piece in _WORD_OR_SPACE.finditer(command.strip()):
        if piece["space"] is None:
            word = piece[0]
            if _SPACING.search(word) or ("\n" in command and re.search(r"^#|(?<!<)<<(?!<)", word)):
                return None
            text += word
        else:
            ends_command = "\n" in piece["space"].replace("\\\n", "") and not _GOES_ON.search(text)
            text += "; " if ends_command else " "
    return None if "\n" in command and _NEEDS_ITS_LINES.search(command) else text


def open_quote(text: str, within: str) -> str:
    escaped = False
    for char in text:
        if escaped:
            escaped = False
        elif char == "\\" and within != "'":
            escaped = True
        elif char in "'\"" and within in ("", char):
            within = "" if within else char
    return within


def new_value(step: VariableStep, root: str, current: str | None) -> str | None:
    if step.value is None:
        return None
    value = step.value.replace(ROOT, root)
    if not (step.extends and current):
        return value
    if step.extends == "front":  # Applying a fix twice must not make a search path grow.
        return current if f"{current}:".startswith(f"{value}:") else f"{value}:{current}"
    return current if f":{value}:" in f":{current}:" else f"{current}:{value}"


def assignment(name: str, value: str | None, shell: str) -> str:
    if shell == "fish":  # It splits the value of a variable whose name ends in PATH by itself.
        return f"set -e {name}" if value is None else f"set -gx {name} {quote(value, shell)}"
    return f"unset {name}" if value is None else f"export {name}={quote(value, shell)}"


def extension(step: VariableStep, root: str, shell: str) -> str:
    """The line that extends a search path which is already set, for a person to read and type."""
    value, old = quote((step.value or "").replace(ROOT, root), shell), f'"${step.name}"'
    joined = f"{value}:{old}" if step.extends == "front" else f"{old}:{value}"
    return f"set -gx {step.name} {joined}" if shell == "fish" else f"export {step.name}={joined}"
