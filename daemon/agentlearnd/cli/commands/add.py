"""Write a gotcha yourself. It is hinted whenever a command in this project fails with that error.

agentlearnd add --error "KeyError: 'DATABASE_URL'" --fix "ask ops for the staging URL"
agentlearnd add --error "sh: 1: tsc: not found" --run "npm ci" --pin
"""

import argparse
import sys

from agentlearnd.cli.common import add_json_flag, here, print_json
from agentlearnd.cli.listing import add_field_options, given_fields, print_gotchas
from agentlearnd_client.autostart import call


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pair", nargs="*", metavar="ERROR FIX", help="short for --error ERROR --fix FIX")
    add_field_options(parser)
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    fields = dict(zip(("error", "fix"), args.pair, strict=False)) | given_fields(args)
    if len(args.pair) > 2 or "error" not in fields or not ("fix" in fields or "commands" in fields):
        args.usage_error("give the error, and its fix with --fix or --run; quote each")
    gotcha = call("add", cwd=here(), **fields)
    if "warning" in gotcha:
        print(f"agentlearnd: {gotcha['warning']}", file=sys.stderr)
    if args.json:
        return print_json(gotcha)
    print_gotchas([gotcha])
    return 0
