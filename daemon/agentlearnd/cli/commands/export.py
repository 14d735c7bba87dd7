"""Write this project's gotchas, with the record of its failures and hints, as JSON Lines.

An export holds your paths and session ids. To give gotchas to a team, use `share`.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from agentlearnd.cli.common import add_all_projects_flag, here
from agentlearnd.core.text.wording import counted
from agentlearnd.workspace.files import write_atomically
from agentlearnd_client.autostart import connect_or_start


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", default="-", metavar="FILE", help="where to write (default: stdout)")
    add_all_projects_flag(parser, "--all")
    parser.add_argument("--json", action="store_true", help="changes nothing: an export is always JSON Lines")


def run(args: argparse.Namespace) -> int:
    counts = Counter[str]()
    if args.file == "-":
        sys.stdout.buffer.writelines(_pages(args.all, counts))
        return 0
    path = Path(args.file)
    content = b"".join(_pages(args.all, counts))
    if path.exists() and not path.is_file():  # A pipe or a device is written to, not replaced.
        path.write_bytes(content)
    else:
        write_atomically(path, content, new_mode=0o600)
    print(f"Exported {describe(counts)} to {path}.", file=sys.stderr)
    return 0


def describe(counts: dict[str, int]) -> str:
    """As in "3 gotchas, 1 failure, 2 hints"."""
    nouns = {"gotcha": "gotcha", "diagnosis": "failure", "hint": "hint", "project": "project"}
    return (
        ", ".join(counted(counts.get(kind, 0), noun) for kind, noun in nouns.items() if counts.get(kind)) or "nothing"
    )


def _pages(everything: bool, counts: Counter[str]) -> Iterator[bytes]:
    cursor = [0, ""]
    with connect_or_start() as daemon:
        while cursor:
            page = daemon.call("export", cwd=here(), all=everything, cursor=cursor)
            counts[page["kind"]] += len(page["lines"])
            for gotcha_id in page["damaged"]:
                print(f"Left out gotcha {gotcha_id!r}, which is damaged; `forget` removes it.", file=sys.stderr)
            yield "".join(f"{line}\n" for line in page["lines"]).encode()
            cursor = page["cursor"]
