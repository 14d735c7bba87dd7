"""Shows a plan, asks, and carries it out."""

import argparse

from agentlearnd.cli.common import confirm, say
from agentlearnd.core.errors import UserError
from agentlearnd.services.setup.plans import Plan, tilde


def add_plan_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask")
    parser.add_argument("--dry-run", action="store_true", help="show each change as a diff, and make none")


def carry_out(plan: Plan, args: argparse.Namespace) -> bool:
    """Whether all went well. A step that fails does not keep the others from being taken."""
    for refusal in plan.refused:
        say(f"skipping {refusal}")
    if plan.actions:
        print("This would:" if args.dry_run else "This will:")
    for action in plan.actions:
        print(f"  {action.title:<22} {action.summary}")
    for note in plan.notes:
        print(note)
    if args.dry_run:
        for edit in filter(None, (action.edit for action in plan.actions)):
            print(f"\n{edit.diff(tilde(edit.path))}")
        return not plan.refused
    if plan.actions and not args.yes and not confirm("Go ahead? (--dry-run shows the diffs) [y/N]"):
        raise UserError("nothing was changed")
    succeeded = not plan.refused
    for action in plan.actions:
        try:
            action.run()
        except (UserError, OSError) as error:
            say(f"could not {action.summary}: {error}")
            succeeded = False
    return succeeded
