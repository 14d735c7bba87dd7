"""Undo `setup`, and stop the daemon. Each file is left as it would be had we never touched it.

What was learned is kept, unless you pass --purge. The package itself stays: remove it the way you installed it.
"""

import argparse
from functools import partial

from agentlearnd.cli.plans import add_plan_flags, carry_out
from agentlearnd.config.places import find_places
from agentlearnd.services.setup import purge
from agentlearnd.services.setup.ledger import Ledger
from agentlearnd.services.setup.plans import Action, plan_uninstall, tilde
from agentlearnd_client.places import private_home


def configure(parser: argparse.ArgumentParser) -> None:
    add_plan_flags(parser)
    parser.add_argument("--purge", action="store_true", help="also erase all that was learned, the config and the log")


def run(args: argparse.Namespace) -> int:
    ledger, places = Ledger.load(), find_places()
    plan = plan_uninstall(ledger)
    if (plan.actions or args.purge) and (inboxes := purge.open_inboxes(places.runtime)):
        summary = f"turn the hook off in the {len(inboxes)} that {'is' if len(inboxes) == 1 else 'are'} open"
        plan.actions.insert(0, Action("terminals", summary, partial(purge.turn_off, inboxes)))
    if args.purge:
        plan.actions += [
            Action("data", f"erase our files in {tilde(folder)}", partial(purge.erase, folder))
            for folder in dict.fromkeys((places.runtime, places.config, places.data))
            if folder.is_dir()
        ]
    if home := private_home():
        print(f"AGENTLEARND_HOME is set, so only what `setup` added for {home} is undone. Unset it for the rest.")
    succeeded = carry_out(plan, args)
    if not plan.actions and succeeded:
        print("Nothing is installed.")
    if succeeded and not args.dry_run:
        ledger.close()
        if plan.actions:
            print("Done. An agent that is running keeps its hooks until you close it.")
        if places.database.exists():
            print(f"What was learned stays in {tilde(places.data)}; `agentlearnd uninstall --purge` erases it.")
    return 0 if succeeded else 1
