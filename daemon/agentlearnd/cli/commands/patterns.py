"""List this project's failures that recur: diagnoses of one type whose causes are the same once paths, ids and
numbers are masked. A shared pattern does not prove a shared repair.
"""

import argparse
import re
from typing import Any

from agentlearnd.cli.all_projects import report_on_each
from agentlearnd.cli.common import add_all_projects_flag, add_json_flag, ago, here, print_json
from agentlearnd.cli.screen import add_full_flag, fitted
from agentlearnd.core.fixes.rendering import clip
from agentlearnd.core.text.terminal import one_line
from agentlearnd.core.text.wording import counted
from agentlearnd_client.autostart import call

SHOWN = 5
SHOWN_COMMANDS = 3
SHOWN_IDS = 5
# The file that an error or an edit opens with, which is another each time.
_PLACE = re.compile(r"^\S+\.[a-z]{1,4}(?::\d+)*: ")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ids", nargs="*", metavar="ID", help="group only these diagnoses (at most 50)")
    parser.add_argument("--once", "--all", action="store_true", help="as --full, and causes seen once too")
    add_full_flag(parser, "every pattern with its commands and diagnoses")
    add_all_projects_flag(parser)
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    if args.all:
        if args.ids:
            args.usage_error("--all-projects cannot be combined with ids")
        return report_on_each(
            lambda where: call("patterns", **where),
            lambda mined: _show(mined, args),
            has_content=lambda mined: bool(_wanted(mined, args)),
            if_none="No failure has recurred in any project.",
            as_json=args.json,
        )
    mined = call("mine_patterns", ids=args.ids) if args.ids else call("patterns", cwd=here())
    if args.json:
        return print_json(mined)
    _show(mined, args)
    return 0


def _wanted(mined: dict[str, Any], args: argparse.Namespace) -> list[dict[str, Any]]:
    return [pattern for pattern in mined["patterns"] if pattern["count"] > 1 or args.once or args.ids]


def _show(mined: dict[str, Any], args: argparse.Namespace) -> None:
    shown = _wanted(mined, args)
    if not shown:
        print("No failure has recurred in this project.")
    elif args.full or args.once or args.ids:
        print("\n\n".join(map(_describe, shown)))
    else:
        _summarise(shown)
    notes = []
    if once := len(mined["patterns"]) - len(shown):
        notes.append(f"{once} seen only once (--once lists them)")
    if mined["inconclusive"]:
        notes.append(f"{len(mined['inconclusive'])} inconclusive")
    if notes:
        print(f"\nOther diagnoses: {'; '.join(notes)}.")


def _summarise(patterns: list[dict[str, Any]]) -> None:
    """Those that the most sessions met come first."""
    times = sum(pattern["count"] for pattern in patterns)
    print(f"{counted(len(patterns), 'failure')} recurred, {times:,} times in all.\n")
    ranked = sorted(patterns, key=lambda pattern: (pattern["vague"], -len(pattern["sessions"]), -pattern["count"]))
    for pattern in ranked[:SHOWN]:
        print(fitted(_PLACE.sub("", pattern["example"]), f"{pattern['count']:>3}x "))
        print(fitted(_PLACE.sub("", pattern["fix"]) or "none is known", "     fix: "))
        shown_by = f"; `agentlearnd show {pattern['gotcha_id']}`" if pattern["fix"] else ""
        print(f"     in {counted(len(pattern['sessions']), 'session')}, last {ago(pattern['last_at'])}{shown_by}")
    if len(patterns) > SHOWN:
        print(f"\n`--full` lists the other {len(patterns) - SHOWN:,}.")


def _describe(pattern: dict[str, Any]) -> str:
    first, last = (ago(pattern[key]) for key in ("first_at", "last_at"))
    commands = [clip(one_line(command), 80) for command in pattern["commands"]]
    lines = [
        f"{pattern['count']}x {pattern['type']}: {one_line(pattern['example'])}",
        f"  in {counted(len(pattern['sessions']), 'session')}; first {first}, last {last}",
    ]
    if pattern["fix"]:
        lines.append(f"  fix:       {one_line(pattern['fix'])}")
    if commands:
        lines.append(f"  commands:  {_some(commands, SHOWN_COMMANDS)}")
    lines.append(f"  diagnoses: {_some(pattern['diagnoses'][::-1], SHOWN_IDS)}")
    return "\n".join(lines)


def _some(items: list[str], limit: int) -> str:
    shown = ", ".join(items[:limit])
    return f"{shown} and {len(items) - limit} more" if len(items) > limit else shown
