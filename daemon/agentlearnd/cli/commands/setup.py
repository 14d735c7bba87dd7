"""Install the hooks for your shells and coding agents, completions, the MCP server and the systemd user service.

It lists what it will change, and asks first. Run it again after you move the installation or add an agent.
`agentlearnd uninstall` undoes it.
"""

import argparse
import os

from agentlearnd.cli.completions import completion_script
from agentlearnd.cli.offers import choose_alias, offer_mining
from agentlearnd.cli.plans import add_plan_flags, carry_out
from agentlearnd.harnesses.installing import installer
from agentlearnd.services.setup import service, shells
from agentlearnd.services.setup.ledger import Ledger
from agentlearnd.services.setup.plans import plan_setup, setup_targets
from agentlearnd.services.setup.requirements import too_old
from agentlearnd.services.setup.shell_init import SHELLS
from agentlearnd.services.setup.targets import present_agents
from agentlearnd_client.autostart import stop_older_daemon
from agentlearnd_client.places import ALIAS, private_home


def configure(parser: argparse.ArgumentParser) -> None:
    add_plan_flags(parser)
    parser.add_argument(
        "--shell", action="append", choices=SHELLS, help="this shell, not the ones found; may be repeated"
    )
    parser.add_argument(
        "--relay",
        action=argparse.BooleanOptionalAction,
        help="--no-relay puts no pty between you and the shell, and sees output only in tmux; it is remembered",
    )
    parser.add_argument("--no-agents", action="store_true", help="leave the coding agents alone")
    parser.add_argument(
        "--mcp",
        action=argparse.BooleanOptionalAction,
        help="--no-mcp does not register the MCP server with your agents; it is remembered",
    )
    parser.add_argument("--no-systemd", action="store_true", help="leave systemd alone; hooks then start the daemon")
    parser.add_argument(
        "--alias", action=argparse.BooleanOptionalAction, help=f"add `{ALIAS}` as a short alias; it is remembered"
    )
    parser.add_argument(
        "--mine",
        action=argparse.BooleanOptionalAction,
        help="end by learning from your agents' past transcripts; without either flag, a terminal is asked once",
    )


def run(args: argparse.Namespace) -> int:
    os.umask(os.umask(0) | 0o022)  # zsh refuses completions in a folder that others can write to.
    ledger = Ledger.load()
    ledger.relay = ledger.relay if args.relay is None else args.relay
    ledger.mcp = ledger.mcp if args.mcp is None else args.mcp
    shell_names = args.shell or shells.users_shells()
    if shell_names:
        choose_alias(ledger, args)
    agents = [] if args.no_agents else present_agents()
    units = None if args.no_systemd else service.unit_folder()
    plan = plan_setup(ledger, setup_targets(ledger, shell_names, agents, units, completion_script))
    if plan.current:
        print(f"Up to date: {', '.join(target.title for target in plan.current)}.")
    if not shell_names:
        print("Found no bash, zsh or fish of yours; --shell names one.")
    old_shells = list(filter(None, map(too_old, shell_names)))
    for complaint in old_shells:
        print(f"{complaint}.")
    if home := private_home():
        print(f"AGENTLEARND_HOME is set, so systemd is left alone. Hooks use {home} only where it is exported.")
    elif not units and not args.no_systemd:
        print("There is no systemd user manager, so hooks will start the daemon themselves.")
    succeeded = carry_out(plan, args)
    if not args.dry_run:
        ledger.adopt([] if home else plan.current)  # A private instance has no claim to what it found in place.
        stop_older_daemon()
        for agent in map(installer, agents):
            for problem in agent.problems():
                print(f"{agent.TITLE}: {problem}")
        if succeeded:
            done = "Done. Open a new terminal to start learning" if plan.actions else "Nothing to change"
            if shell_names and len(old_shells) == len(shell_names):
                done = "No terminal will learn until you have a newer shell"
            print(f"{done}; `agentlearnd doctor` checks it all.")
            return offer_mining(ledger, args)
    return 0 if succeeded else 1
