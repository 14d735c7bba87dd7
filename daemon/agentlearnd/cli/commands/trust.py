"""Use the gotchas that this repository shares in .agentlearnd/gotchas/, now and after each pull.

Their text then appears in hints, and in what your agents are told. `fix` still asks before it applies one.
On a terminal it first shows them, and lets you leave some out.
"""

import argparse
from typing import Any

from agentlearnd.cli.choosing import choose, is_on_a_terminal
from agentlearnd.cli.common import add_json_flag, here, print_json, say
from agentlearnd.core.errors import UserError
from agentlearnd.core.text.terminal import one_line
from agentlearnd.core.text.wording import counted
from agentlearnd_client.autostart import call


def configure(parser: argparse.ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--revoke", action="store_true", help="stop using them, and remove them from your database")
    choice.add_argument("--list", action="store_true", help="show what is shared, and change nothing")
    parser.add_argument("-y", "--yes", action="store_true", help="take them all without asking")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    if is_on_a_terminal() and not (args.list or args.revoke or args.yes or args.json):
        offered = call("trust", cwd=here())
        if offered["gotchas"] and not offered["trusted"]:
            return _take_the_chosen(offered)
    result = call("trust", cwd=here(), trusted=None if args.list else not args.revoke)
    if args.json:
        return print_json(result)
    name = one_line(result["project"])
    if args.revoke:
        print(f"The gotchas that {name} shares are no longer used.")
        return 0
    _show(result)
    state = "Trusted, with whatever later pulls bring" if result["trusted"] else "Not trusted"
    print(f"{name} shares {counted(len(result['gotchas']), 'gotcha')}. {state}.")
    return 0


def _take_the_chosen(offered: dict[str, Any]) -> int:
    _show(offered)
    ids = [gotcha["id"] for gotcha in offered["gotchas"]]
    chosen = {ids[index] for index in choose("Use these, and whatever later pulls bring?", len(ids))}
    if not chosen:
        raise UserError("nothing was trusted")
    call("trust", cwd=here(), trusted=True, declined=[each for each in ids if each not in chosen])
    print(f"Took {len(chosen)} of {counted(len(ids), 'gotcha')}. `agentlearnd recipe` lists any set-up steps in order.")
    return 0


def _show(result: dict[str, Any]) -> None:
    for number, gotcha in enumerate(result["gotchas"], 1):
        print(f"{number:3}. {gotcha['error']}{' (left out)' if gotcha['declined'] else ''}\n     {gotcha['fix']}")
        if gotcha["also"]:
            print(f"     for the recipe, also: {'; '.join(gotcha['also'])}")
    for line in result["skipped"]:
        say(f"skipped {line}")
