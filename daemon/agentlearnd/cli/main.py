"""Picks the command, and is the one place where errors become messages and exit codes."""

import argparse
import io
import os
import sys
from importlib import import_module

from agentlearnd.cli.commands import COMMANDS, EVERYDAY, GROUPS, SYNONYMS
from agentlearnd.core.errors import UserError
from agentlearnd_client import __version__
from agentlearnd_client.connection import DaemonError


def overview(everything: bool) -> str:
    lines = ["usage: agentlearnd COMMAND [options]", ""]
    lines.append("Learns what fixed a failing command, and says so when the failure returns.")
    everyday = {"Everyday commands": {name: COMMANDS[name] for name in EVERYDAY}}
    for title, commands in (GROUPS if everything else everyday).items():
        lines += ["", f"{title}:", *(f"  {name:<12} {summary}" for name, summary in commands.items())]
    lines += ["", "Try `agentlearnd shell` first. `agentlearnd COMMAND --help` describes each."]
    if not everything:
        lines.append("`agentlearnd help all` lists the rest: sharing, steering agents, the daemon.")
    return "\n".join(lines)


def command_parser(name: str) -> argparse.ArgumentParser:
    """Import one command's module, and no other: start-up time is paid at every call."""
    module_name = "import_" if name == "import" else SYNONYMS.get(name, name)
    module = import_module(f"agentlearnd.cli.commands.{module_name}")
    parser = argparse.ArgumentParser(
        prog=f"agentlearnd {name}", description=module.__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    module.configure(parser)
    parser.set_defaults(_run=module.run, usage_error=parser.error)
    return parser


def main() -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Captured text need not fit the terminal's encoding.
    name, *rest = sys.argv[1:] or ["--help"]
    everything = rest in (["all"], ["--all"], ["-a"])
    if name == "help" and rest and not everything:
        name, rest = rest[0], ["--help"]
    if name in ("-h", "--help", "help", "--version"):
        print(f"agentlearnd {__version__}" if name == "--version" else overview(everything))
        return 0
    if name not in COMMANDS:
        return _unknown(name)
    args = command_parser(name).parse_args(rest)
    try:
        status: int = args._run(args)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes again at exit.
        return 1
    except TimeoutError:
        print("agentlearnd: the daemon does not answer; `agentlearnd stop` ends it", file=sys.stderr)
        return 1
    except (UserError, DaemonError, OSError) as error:
        about_a_file = isinstance(error, OSError) and error.filename and f"{error.filename}: {error.strerror}"
        print(f"agentlearnd: {about_a_file or error}", file=sys.stderr)
        return 1
    return status


def _unknown(name: str) -> int:
    from difflib import get_close_matches

    advice = [f"did you mean `{close}`?" for close in get_close_matches(name, COMMANDS)] or ["see `agentlearnd --help`"]
    print(f"agentlearnd: no command {name!r}; {advice[0]}", file=sys.stderr)
    return 2
