"""List this project's gotchas, best first."""

import argparse
from typing import Any

from agentlearnd.cli.common import add_all_projects_flag, add_json_flag, here, next_step, print_json
from agentlearnd.cli.failures import list_failures, list_unfixed
from agentlearnd.cli.listing import SHOWN, count, print_gotchas
from agentlearnd.core.text.wording import counted
from agentlearnd_client.autostart import call

HEAD_START = "`agentlearnd mine` learns from your agents' past transcripts."


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--archived", "--all", action="store_true", help="include faded, expired and archived ones")
    parser.add_argument("--one-offs", action="store_true", help="include slips in your own code that were fixed once")
    parser.add_argument("--unfixed", action="store_true", help="list flaky and never-fixed failures instead")
    parser.add_argument("--failures", action="store_true", help="list every stored failure instead, with its id")
    parser.add_argument("--limit", type=count, metavar="N", help=f"at most N (default: {SHOWN}, or all with --json)")
    add_all_projects_flag(parser)
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    if args.failures:
        return list_failures(args)
    if args.unfixed:
        return list_unfixed(args)
    if args.all:
        return _of_all_projects(args)
    if args.json:
        return print_json(call("gotchas", cwd=here(), archived=args.archived, limit=args.limit))
    limit = SHOWN if args.limit is None else args.limit
    shows_one_offs = args.one_offs or args.archived
    found = call("gotchas", cwd=here(), archived=args.archived, one_offs=shows_one_offs, limit=limit + 1)
    hidden = 0 if shows_one_offs else call("one_offs", cwd=here())
    if found:
        print_gotchas(found[:limit])
    elif not hidden:
        print(f"Nothing is known here yet.\n{next_step()}\n{HEAD_START}")
    if len(found) > limit:
        print("\nThere are more: raise --limit, or use `agentlearnd search TEXT`.")
    if hidden:
        gap = "\n" if found else ""
        print(f"{gap}{counted(hidden, 'one-off')} hidden: `--one-offs` lists them, and `search` finds them.")
    return 0


def _of_all_projects(args: argparse.Namespace) -> int:
    """The project that was used last comes first."""
    limit = SHOWN if args.limit is None and not args.json else args.limit
    wanted = {"archived": args.archived, "one_offs": args.one_offs or args.archived or args.json}
    found: list[dict[str, Any]] = []
    for project in call("projects"):
        if project["gotchas"] and (limit is None or len(found) <= limit):
            listed = call("gotchas", project=project["id"], limit=None if limit is None else limit + 1, **wanted)
            found += [gotcha | {"project_name": project["name"]} for gotcha in listed]
    if args.json:
        return print_json(found[:limit])
    if not found:
        print(f"Nothing is known in any project yet.\n{next_step()}\n{HEAD_START}")
        return 0
    print_gotchas(found[:limit])
    if limit is not None and len(found) > limit:
        print("\nThere are more: raise --limit, or use `agentlearnd search --all-projects TEXT`.")
    return 0
