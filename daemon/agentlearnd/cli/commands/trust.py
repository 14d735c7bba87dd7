"""Use the gotchas that this repository shares in .agentlearnd/gotchas/, now and after each pull.

Their text then appears in hints, and in what your agents are told. `fix` still asks before it applies one.
"""

import argparse

from agentlearnd.cli.common import add_json_flag, here, print_json, say
from agentlearnd.core.text.terminal import one_line
from agentlearnd.core.text.wording import counted
from agentlearnd_client.autostart import call


def configure(parser: argparse.ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--revoke", action="store_true", help="stop using them, and remove them from your database")
    choice.add_argument("--list", action="store_true", help="show what is shared, and change nothing")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    result = call("trust", cwd=here(), trusted=None if args.list else not args.revoke)
    if args.json:
        return print_json(result)
    name = one_line(result["project"])
    if args.revoke:
        print(f"The gotchas that {name} shares are no longer used.")
        return 0
    for gotcha in result["gotchas"]:
        print(f"{gotcha['error']}\n    {gotcha['fix']}")
    for line in result["skipped"]:
        say(f"skipped {line}")
    state = "Trusted, with whatever later pulls bring" if result["trusted"] else "Not trusted"
    print(f"{name} shares {counted(len(result['gotchas']), 'gotcha')}. {state}.")
    return 0
