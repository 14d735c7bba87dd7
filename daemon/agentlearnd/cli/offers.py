"""What `setup` offers. It asks only a person at a terminal, and a script gets only what its flags ask for."""

import argparse
import shutil
import sys

from agentlearnd.cli.common import confirm
from agentlearnd.cli.mining import run_mining
from agentlearnd.harnesses.transcripts import agent_folders
from agentlearnd.services.setup.ledger import Ledger
from agentlearnd_client.places import ALIAS


def choose_alias(ledger: Ledger, args: argparse.Namespace) -> None:
    if args.alias is not None:
        ledger.alias = args.alias
    if program := shutil.which(ALIAS):
        if ledger.alias:
            print(f"There is no alias `{ALIAS}`, since it would hide {program}.")
            ledger.alias = None
    elif ledger.alias is None and _may_ask(args):
        ledger.alias = confirm(f"Add `{ALIAS}` as a short alias for agentlearnd? [y/N]")


def offer_mining(ledger: Ledger, args: argparse.Namespace) -> int:
    """Returns an exit code. The question is put once."""
    wanted = args.mine
    if wanted is None and args.no_agents:
        return 0
    if wanted is None and not ledger.offered_mining and any(folder.exists() for folder in agent_folders()):
        if _may_ask(args):
            wanted = confirm("Learn from your agents' past transcripts now? They stay on this machine. [y/N]")
            ledger.offered_mining = True
            ledger.save()
        if not wanted:
            print("`agentlearnd mine` learns from your agents' past transcripts.")
    return run_mining(None, as_json=False) if wanted else 0


def _may_ask(args: argparse.Namespace) -> bool:
    return not args.yes and not args.dry_run and sys.stdin.isatty() and sys.stderr.isatty()
