"""Sum up agents' transcripts: their calls, tokens and loops. One session is shown in detail.

PATH is a transcript, an opencode database, or a folder to search. Formats are told apart by content.
Nothing is stored or learned; `agentlearnd mine` does that.
"""

import argparse
import sys
from collections.abc import Iterable
from typing import Any

from agentlearnd.cli.common import add_json_flag
from agentlearnd.cli.digest_totals import Totals
from agentlearnd.cli.digest_view import describe
from agentlearnd.cli.screen import add_full_flag

MORE = "`--session ID` shows one session, and `--full` all of them."


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a transcript, an opencode database or a folder")
    parser.add_argument("--session", default="", metavar="ID", help="only the sessions whose id starts so")
    add_full_flag(parser, "every session in detail")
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
    sessions = (digest for digest in sessions if digest["id"].startswith(args.session))
    write = sys.stdout.buffer.write
    if args.json:
        write(b'{"sessions": [')
        for found, digest in enumerate(sessions, 1):  # One at a time, so that memory does not grow with their number.
            write((b",\n" if found > 1 else b"\n") + orjson.dumps(digest))
    else:
        found = _show(sessions, in_detail=args.full or bool(args.session))
    skipped = tally.report()
    outcome = view.outcome_of_reading(found, skipped)
    if args.json:
        write(b"\n], " + orjson.dumps({"result": outcome, **skipped})[1:] + b"\n")
    else:
        if outcome == "nothing_found":
            wanted = f"session {args.session}" if args.session else "agent sessions"
            print(f"Nothing found: {args.path} holds no {wanted}.")
        view.tell_skipped(skipped)
    return view.exit_status(outcome, skipped)


def _show(sessions: Iterable[dict[str, Any]], in_detail: bool) -> int:
    """Returns their number."""
    totals, found = Totals(), 0
    for found, digest in enumerate(sessions, 1):
        totals.add(digest)
        if in_detail:
            if found > 1:
                print()
            print(describe(digest))
    if found == 1 and not in_detail:
        print(describe(digest))
    elif found > 1:
        print(f"\n{totals.describe()}" if in_detail else f"{totals.describe()}\n\n{MORE}")
    return found
