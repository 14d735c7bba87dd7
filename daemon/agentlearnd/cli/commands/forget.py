"""Erase gotchas or failures from the disk, with every copy of their text.

`gotchas` lists the ids of gotchas, and `gotchas --failures` those of failures. A failure takes any gotcha that it
taught with it. To keep a gotcha but silence it, use `edit ID --archive`.
"""

import argparse

from agentlearnd.cli.common import add_json_flag, print_json
from agentlearnd_client.autostart import call


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID", help="the id of a gotcha or a failure, or the start of one")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    erased = call("forget", ids=args.ids)
    if args.json:
        return print_json(erased if len(args.ids) > 1 else erased[0])
    for record in erased:
        taught = f" and its gotcha {record['gotcha_id']}" if record.get("gotcha_id") else ""
        print(f"Forgot {record['id']}{taught}: {record['error']}")
    return 0
