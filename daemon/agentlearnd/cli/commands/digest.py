"""Show each session in agents' transcripts: its calls, outputs, tokens, context and loops.

PATH is a transcript, an opencode database, or a folder to search. Formats are told apart by content.
Nothing is stored or learned; `agentlearnd learn --mine` does that.
"""

import argparse
import sys

from agentlearnd.cli.common import add_json_flag


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a transcript, an opencode database or a folder")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    import orjson

    from agentlearnd.cli import digest_view as view
    from agentlearnd.config.places import find_places
    from agentlearnd.config.settings import load_settings
    from agentlearnd.harnesses.reading import Tally
    from agentlearnd.services.history.digesting import digest_sources, find_sources

    tally, found = Tally(), 0
    sessions = digest_sources(find_sources(args.path, tally), load_settings(find_places().config_file), tally)
    write = sys.stdout.buffer.write
    if args.json:
        write(b'{"sessions": [')
    for found, digest in enumerate(sessions, 1):  # One at a time, so that memory does not grow with their number.
        if args.json:
            write((b",\n" if found > 1 else b"\n") + orjson.dumps(digest))
        else:
            print("\n" * (found > 1) + view.describe(digest))
    skipped = tally.report()
    outcome = view.outcome_of_reading(found, skipped)
    if args.json:
        write(b"\n], " + orjson.dumps({"result": outcome, **skipped})[1:] + b"\n")
    else:
        if outcome == "nothing_found":
            print(f"Nothing found: {args.path} holds no agent sessions.")
        view.tell_skipped(skipped)
    return view.exit_status(outcome, skipped)
