"""Learn from your coding agents' past transcripts. Running it again counts nothing twice."""

import argparse

from agentlearnd.cli.common import add_json_flag
from agentlearnd.cli.mining import run_mining


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", metavar="PATH", help="a transcript or a folder; by default, every agent's")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    return run_mining(args.path, as_json=args.json)
