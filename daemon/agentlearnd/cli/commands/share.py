"""Write this project's proven gotchas to .agentlearnd/gotchas/, for you to commit.

It first shows each file in full, and lets you choose among them.
A teammate who has them runs `agentlearnd trust` once.
"""

import argparse
import getpass
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from agentlearnd.cli.choosing import choose
from agentlearnd.cli.common import add_json_flag, here, print_json
from agentlearnd.core.errors import UserError
from agentlearnd.core.text.terminal import one_line
from agentlearnd.core.text.wording import counted
from agentlearnd.workspace.files import write_atomically
from agentlearnd_client.autostart import call


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ids", nargs="*", metavar="ID", help="share only these, proven or not")
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask")
    parser.add_argument("--dry-run", action="store_true", help="show the files and write nothing")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    home = os.path.realpath(Path.home())
    plan = call("share_plan", cwd=here(), ids=args.ids, home=home, names=_own_names(home))
    files = plan["files"]
    if not args.json:
        _show(plan)
    writes = bool(files) and not args.dry_run and (args.yes or not args.json)
    if writes and not args.yes:
        files = _chosen(files)
    if writes:
        for file in files:
            write_atomically(Path(plan["root"], file["path"]), file["text"].encode())
    if args.json:
        return print_json({**plan, "written": writes})
    if writes:
        print(
            f"Wrote {counted(len(files), 'file')}. Commit .agentlearnd/; each teammate runs `agentlearnd trust` once."
        )
    return int(bool(args.ids and (plan["withheld"] or plan["no_room"])))


def _chosen(files: list[dict[str, str]]) -> list[dict[str, str]]:
    for number, file in enumerate(files, 1):
        print(f"{number:3}. {one_line(file['error'])}\n     {file['fix']}")
    chosen = choose(f"Write {counted(len(files), 'file')}?", len(files))
    if not chosen:
        raise UserError("nothing was written")
    return [files[index] for index in chosen]


def _own_names(home: str) -> list[str]:
    names = [os.path.basename(home)]
    with suppress(KeyError, OSError):  # A container's user may have no name.
        names.append(getpass.getuser())
    return names


def _show(plan: dict[str, Any]) -> None:
    if plan["files"]:
        print("This, and nothing else, will leave your machine when you push it:\n")
    for file in plan["files"]:
        print(f"{file['path']}\n{file['text']}")
    for gotcha in plan["withheld"]:
        print(f"Not shared: {gotcha['id']} ({gotcha['error']}): {gotcha['reason']}")
    if plan["unproven"]:
        print(f"Not yet proven: {counted(plan['unproven'], 'gotcha')}. `agentlearnd share ID` shares one all the same.")
    if plan["no_room"]:
        print(f"Left out, as the folder is at its limit of files: {counted(plan['no_room'], 'gotcha')}.")
    if plan["already"]:
        print(f"Already shared: {counted(plan['already'], 'gotcha')}.")
    if not plan["files"]:
        print("Nothing new to share.")
