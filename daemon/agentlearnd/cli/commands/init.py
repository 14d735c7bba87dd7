"""Print the lines that turn learning on. They go at the top of ~/.bashrc, ~/.zshrc or ~/.config/fish/config.fish.

`agentlearnd setup` puts them there for you.
"""

import argparse

from agentlearnd.services.setup.shell_init import SHELLS, init_text


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=SHELLS)
    parser.add_argument(
        "--no-relay", action="store_true", help="put no pty in between; a failure's text is then seen only under tmux"
    )


def run(args: argparse.Namespace) -> int:
    print(init_text(args.shell, relay=not args.no_relay), end="")
    return 0
