"""List this project's failures that recur: diagnoses of one type whose causes are the same once paths, ids and
numbers are masked. A shared pattern does not prove a shared repair.
"""

import argparse
from typing import Any

from agentlearnd.cli.common import add_json_flag, ago, here, print_json
from agentlearnd.core.fixes.rendering import clip
from agentlearnd.core.text.terminal import one_line
from agentlearnd.core.text.wording import counted
from agentlearnd_client.autostart import call

SHOWN_COMMANDS = 3
SHOWN_IDS = 5


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ids", nargs="*", metavar="ID", help="group only these diagnoses (at most 50)")
    parser.add_argument("--all", action="store_true", help="also list causes that were seen once, as --json does")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    mined = call("mine_patterns", ids=args.ids) if args.ids else call("patterns", cwd=here())
    if args.json:
        return print_json(mined)
    shown = [pattern for pattern in mined["patterns"] if pattern["count"] > 1 or args.all or args.ids]
    print("\n\n".join(map(_describe, shown)) or "No failure has recurred in this project.")
    notes = []
    if once := len(mined["patterns"]) - len(shown):
        notes.append(f"{once} seen only once (--all lists them)")
    if mined["inconclusive"]:
        notes.append(f"{len(mined['inconclusive'])} inconclusive, which are never grouped")
    if notes:
        print(f"\nOther diagnoses: {'; '.join(notes)}.")
    return 0


def _describe(pattern: dict[str, Any]) -> str:
    first, last = (ago(pattern[key]) for key in ("first_at", "last_at"))
    commands = [clip(one_line(command), 80) for command in pattern["commands"]]
    return (
        f"{pattern['count']}x {pattern['type']}: {one_line(pattern['cause'])}\n"
        f"  in {counted(len(pattern['sessions']), 'session')}; first {first}, last {last}\n"
        + f"  commands:  {_some(commands, SHOWN_COMMANDS)}\n" * bool(commands)
        + f"  diagnoses: {_some(pattern['diagnoses'][::-1], SHOWN_IDS)}"
    )


def _some(items: list[str], limit: int) -> str:
    return ", ".join(items[:limit]) + f" and {len(items) - limit} more" * (len(items) > limit)
