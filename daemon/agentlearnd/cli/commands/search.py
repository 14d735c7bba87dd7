"""Search errors, fixes and commands.

Every word must occur, whole or as the start of a word. Plain words for a fault count
too: "port in use" finds EADDRINUSE.
"""

import argparse

from agentlearnd.cli.common import add_all_projects_flag, add_json_flag, here, print_json
from agentlearnd.cli.listing import count, print_gotchas
from agentlearnd_client.autostart import call


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="+", metavar="TEXT")
    add_all_projects_flag(parser, "--all")
    parser.add_argument("--limit", type=count, default=30, metavar="N", help="at most N (default: 30)")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    found = call("search", text=" ".join(args.text), cwd=None if args.all else here(), limit=args.limit)
    if args.json:
        return print_json(found)
    if found:
        print_gotchas(found)
    else:
        print("No gotcha matches." + ("" if args.all else " `--all-projects` searches every project."))
    return 0
