"""Static completion scripts, written from the commands' own parsers. No Python runs when they are used."""

import argparse
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from agentlearnd.cli.commands import COMMANDS
from agentlearnd.cli.main import command_parser
from agentlearnd.core.fixes.shell_text import quote

_FILE_WORDS = ("PATH", "FILE", "DIR", "COMMAND", "CMD")


@dataclass(slots=True)
class Position:
    """What may follow some words: a command, a subcommand, or an option that takes a value."""

    after: str
    options: dict[str, str] = field(default_factory=dict)  # each with its help
    words: dict[str, str] = field(default_factory=dict)
    files: bool = False
    is_value: bool = False


@cache
def _positions() -> list[Position]:
    found = [Position("", {"--help": "list the commands", "--version": "print the version"}, COMMANDS)]
    for name in COMMANDS:
        found += _read(command_parser(name), f" {name}")
    return found


def _read(parser: argparse.ArgumentParser, after: str) -> Iterator[Position]:
    yield (here := Position(after))
    for action in parser._actions:
        if action.help == argparse.SUPPRESS:
            continue
        if isinstance(action, argparse._SubParsersAction):
            for choice in action._choices_actions:
                here.words[choice.dest] = choice.help or ""
                yield from _read(action.choices[choice.dest], f"{after} {choice.dest}")
            continue
        words = dict.fromkeys(map(str, action.choices or ()), "")
        files = action.type is Path or any(word in str(action.metavar or action.dest).upper() for word in _FILE_WORDS)
        if not action.option_strings:
            here.words |= words
            here.files |= files
        for option in action.option_strings:
            here.options[option] = " ".join((action.help or "").split()).partition(";")[0]
            if action.nargs != 0:
                yield Position(f"{after} {option}", words=words, files=files, is_value=True)


def _keys(is_value: bool) -> list[str]:
    return [shlex.quote(found.after) for found in _positions() if found.after and found.is_value == is_value]


def _walk(words: str, previous: str) -> str:
    """For bash and zsh: sets `at` to the position of the word being completed."""
    return f"""    for word in {words}; do
        case "$at $word" in {"|".join(_keys(is_value=False))}) at="$at $word" ;; esac
    done
    case "$at {previous}" in {"|".join(_keys(is_value=True))}) at="$at {previous}" ;; esac
    case $at in
"""


def _bash() -> str:
    cases = "".join(
        f"    {shlex.quote(found.after)}) options={shlex.quote(' '.join(found.options))}"
        f" words={shlex.quote(' '.join(found.words))}{' files=1' if found.files else ''} ;;\n"
        for found in _positions()
    )
    return f"""_agentlearnd() {{
    local at='' word options='' words='' files='' current=${{COMP_WORDS[COMP_CWORD]}}
{_walk('"${COMP_WORDS[@]:1:COMP_CWORD-1}"', "${COMP_WORDS[COMP_CWORD-1]}")}{cases}    esac
    case $current in -*) words=$options ;; esac
    [ -n "$files" ] || compopt +o default 2>/dev/null
    local IFS=$' \\n'
    COMPREPLY=($(compgen -W "$words" -- "$current"))
}}
complete -o default -F _agentlearnd agentlearnd
"""


def _zsh() -> str:
    def entry(word: str, text: str) -> str:
        escaped = word.replace(":", "\\:")
        return f"{escaped}:{text}" if text else escaped

    def described(items: dict[str, str]) -> str:
        return shlex.join(entry(word, text) for word, text in items.items())

    cases = "".join(
        f"    {shlex.quote(found.after)}) flags=({described(found.options)})"
        f" offered=({described(found.words)}){' files=1' if found.files else ''} ;;\n"
        for found in _positions()
    )
    return f"""#compdef agentlearnd
_agentlearnd() {{
    local at='' word files=''
    local -a flags offered
{_walk('"${(@)words[2,CURRENT-1]}"', "${words[CURRENT-1]}")}{cases}    esac
    if [[ $PREFIX == -* ]]; then
        _describe option flags
    else
        _describe word offered || {{ [[ -n $files ]] && _files }}
    fi
}}
if [[ $funcstack[1] == _agentlearnd && $ZSH_EVAL_CONTEXT == *autofunc ]]; then
    _agentlearnd "$@"
else
    compdef _agentlearnd agentlearnd
fi
"""


def _fish() -> str:
    quoted = partial(quote, shell="fish")
    lines = []
    for found in _positions():
        start = f"complete -c agentlearnd -n {quoted(f'__agentlearnd_at {quoted(found.after)}')}"
        lines += [f"{start} -a {quoted(word)} -d {quoted(text)}" for word, text in found.words.items()]
        for option, text in found.options.items():
            lines.append(f"{start} {'-l' if option[1] == '-' else '-s'} {option.lstrip('-')} -d {quoted(text)}")
        if found.files:
            lines.append(f"{start} -F")
    return f"""function __agentlearnd_at
    set -l at ''
    set -l words (commandline -opc)
    for word in $words[2..-1]
        contains -- "$at $word" {" ".join(_keys(is_value=False))}; and set at "$at $word"
    end
    contains -- "$at $words[-1]" {" ".join(_keys(is_value=True))}; and set at "$at $words[-1]"
    test "$at" = "$argv[1]"
end
complete -c agentlearnd -f
{chr(10).join(lines)}
"""


WRITERS = {"bash": _bash, "zsh": _zsh, "fish": _fish}


def completion_script(shell: str) -> str:
    return WRITERS[shell]()
