"""The reference page of commands, written from their own parsers. Run as a module, it prints the page."""

import argparse
from collections.abc import Iterator

from agentlearnd.cli.commands import GROUPS, SYNONYMS
from agentlearnd.cli.main import command_parser

_OPENING = """# Commands

<!-- `make commands` writes this page from the parsers. -->

Commands act on the project of the current directory. Exit codes: 0 done, 1 failed, 2 usage.
With `--all-projects`, the JSON of `memory`, `patterns`, `list --failures` and `list --unfixed` is a list of
`{project, project_name, result}`, and their limits hold for each project.
`agentlearnd --help` lists the everyday commands, and `agentlearnd help all` every one."""


def page() -> str:
    parts = [_OPENING]
    for title, commands in GROUPS.items():
        parts.append(f"## {title}")
        for name, summary in commands.items():
            if name in SYNONYMS:
                parts += [f"### {name}", f"Another name for [`{SYNONYMS[name]}`](#{SYNONYMS[name]})."]
            else:
                parts += _sections(name, command_parser(name), summary)
    return "\n\n".join(parts) + "\n"


def _sections(name: str, parser: argparse.ArgumentParser, summary: str) -> Iterator[str]:
    yield f"### {name}"
    if parser.usage:
        yield f"    {parser.usage % {'prog': f'agentlearnd {name}'}}"
    yield (parser.description or summary).strip()
    groups = [action for action in parser._actions if isinstance(action, argparse._SubParsersAction)]
    hidden = (argparse._HelpAction, argparse._SubParsersAction)
    shown = [action for action in parser._actions if action.help != argparse.SUPPRESS]
    if rows := [_row(action) for action in shown if not isinstance(action, hidden)]:
        yield "\n".join(["| Argument | Meaning |", "|---|---|", *rows])
    for group in groups:
        for choice in group._choices_actions:
            yield from _sections(f"{name} {choice.dest}", group.choices[choice.dest], choice.help or "")


def _row(action: argparse.Action) -> str:
    value = "|".join(map(str, action.choices)) if action.choices else str(action.metavar or action.dest.upper())
    if action.nargs in ("+", "*"):
        value += "..."
    if action.nargs in ("?", "*"):
        value = f"[{value}]"
    spelling = ", ".join(action.option_strings) + ("" if action.nargs == 0 else f" {value}")
    cells = (f"`{spelling.strip()}`", " ".join((action.help or "").replace("%%", "%").split()))
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


if __name__ == "__main__":
    print(page(), end="")
