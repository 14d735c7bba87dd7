"""Read a file that `export` wrote: all of it, or nothing if a line is bad.

One project's export goes into this project; an export made with --all goes into the projects it names.
What is here already stays as it is.
"""

import argparse
import sys
from collections.abc import Iterator
from typing import TextIO

from agentlearnd.cli.commands.export import describe
from agentlearnd.cli.common import add_json_flag, here, print_json
from agentlearnd.core.errors import UserError
from agentlearnd_client.autostart import connect_or_start
from agentlearnd_client.connection import DaemonError

MAX_LINE_CHARS = 1 << 20
BATCH_CHARS = 1 << 18


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a JSON Lines file, or - for stdin")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    source, name = (sys.stdin.fileno(), "stdin") if args.file == "-" else (args.file, args.file)
    with open(source, encoding="utf-8-sig", errors="surrogateescape") as file, connect_or_start(None) as daemon:
        try:
            token = None
            for lines in _batches(file):
                token = daemon.call("import", cwd=here(), lines=lines, token=token, last=False)["token"]
            result = daemon.call("import", cwd=here(), lines=[], token=token, last=True)
        except (UserError, DaemonError) as error:
            raise UserError(f"{name}: {error}. Nothing was imported.") from None
    if args.json:
        return print_json(result)
    known = f" Already here: {describe(result['known'])}." if result["known"] else ""
    print(f"Imported {describe(result['added'])}.{known}")
    return 0


def _batches(file: TextIO) -> Iterator[list[str]]:
    lines, size = [], 0
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARS + 1), ""), 1):
        if len(line) > MAX_LINE_CHARS:
            raise UserError(f"line {number}: longer than the limit of {MAX_LINE_CHARS} characters")
        try:
            size += len(line.encode())
        except UnicodeEncodeError:
            raise UserError(f"line {number}: not UTF-8; save it as UTF-8") from None
        lines.append(line)
        if size > BATCH_CHARS:
            yield lines
            lines, size = [], 0
    yield lines
