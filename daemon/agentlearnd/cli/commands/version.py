"""Print the version, as --version does."""

import argparse

from agentlearnd.cli.common import add_json_flag, print_json
from agentlearnd_client import __version__


def configure(parser: argparse.ArgumentParser) -> None:
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    if args.json:
        return print_json({"version": __version__})
    print(f"agentlearnd {__version__}")
    return 0
