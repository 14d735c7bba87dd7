"""Failures, fixes and hints by week, and the measured time from a failure to its pass."""

import argparse
from typing import Any

from agentlearnd.cli.common import add_all_projects_flag, add_json_flag, console, here, next_step, print_json
from agentlearnd.core.text.wording import duration
from agentlearnd_client.autostart import call

_COLUMNS = {
    "failures": "failures",
    "learned": "fixes\nlearned",
    "hints": "hints\ngiven",
    "followed": "followed",
    "worked": "worked",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add_all_projects_flag(parser, "--all")
    parser.add_argument("--weeks", type=int, default=12, metavar="N", help="how far back to go (default: 12)")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    if not 1 <= args.weeks <= 1000:
        args.usage_error("--weeks must be from 1 to 1000")
    stats = call("stats", cwd=here(), all=args.all, weeks=args.weeks)
    if args.json:
        return print_json(stats)
    if not stats["weeks"]:
        print(f"No failures seen in these weeks.\n{next_step()}")
        return 0
    from rich import box
    from rich.table import Table

    table = Table("week of", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for title in (*_COLUMNS.values(), "to pass,\nhinted", "to pass,\nunhinted"):
        table.add_column(title, justify="right")
    for week in stats["weeks"]:
        table.add_row(week["week"], *_cells(week))
    if len(stats["weeks"]) > 1:
        table.add_row("total", *_cells(stats["total"]), style="bold")
    out = console()
    out.print(table)
    out.print("\nTimes are medians from first failure to pass, with the number of failures.", style="dim")
    return 0


def _cells(figures: dict[str, Any]) -> list[str]:
    times = (figures["with_hint"], figures["without_hint"])
    measured = [f"{duration(time['median_s'])} ({time['count']})" if time["count"] else "-" for time in times]
    return [*(str(figures[key]) for key in _COLUMNS), *measured]
