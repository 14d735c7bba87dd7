"""Mark a hint as wrong, so that its fix is no longer offered: by default the hint for this terminal's last failure."""

import argparse

from agentlearnd.cli.common import add_json_flag, here, hooked_session, print_json
from agentlearnd_client.autostart import call


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="a gotcha's id, or the start of one")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    gotcha = call("wrong", cwd=here(), id=args.id, session=hooked_session())
    if args.json:
        return print_json(gotcha)
    print(f"No longer offered for: {gotcha['error']}\n  {gotcha['fix']}")
    print(f"To undo this: agentlearnd edit {gotcha['id']} --restore")
    return 0
