"""Prints gotchas for people. The daemon has stripped their text of control characters."""

import argparse
import re
import shutil
import time
from datetime import datetime
from typing import Any

from agentlearnd.cli.common import console
from agentlearnd.core.text.terminal import one_line

CATEGORIES = ("build", "test", "config", "runtime", "dependency", "platform", "convention", "security")
SHOWN = 30
_UNITS = {"h": 3600, "d": 86400, "w": 7 * 86400}


def marks(gotcha: dict[str, Any]) -> str:
    origin = "" if gotcha["origin"] == "learned" else gotcha["origin"]
    flags = [name for name in ("pinned", "archived", "universal") if gotcha[name]]
    if gotcha["basis"] == "guess":
        flags.append("a guess")
    if gotcha["scope"] == "one-off":
        flags.append("one-off")
    facts = (gotcha["category"], f"{gotcha['confidence']:.0%}", gotcha["track_record"], origin, *flags)
    return " · ".join(filter(None, (one_line(gotcha.get("project_name", "")), *facts)))


def print_gotchas(gotchas: list[dict[str, Any]]) -> None:
    from rich.table import Table
    from rich.text import Text

    table = Table.grid(padding=(0, 2))
    table.add_column(style="cyan", no_wrap=True)
    table.add_column(overflow="fold", max_width=max(shutil.get_terminal_size((160, 24)).columns - 14, 20))
    for index, gotcha in enumerate(gotchas):
        if index:
            table.add_row()
        body = Text.assemble(
            (gotcha["error"], "bold"), "\n", ("fix: ", "green"), gotcha["fix"], "\n", (marks(gotcha), "dim")
        )
        table.add_row(Text(gotcha["id"]), body)
    console().print(table)


def count(text: str) -> int:
    if not text.isdecimal() or int(text) > 10**9:
        raise argparse.ArgumentTypeError(f"{text!r} is not a count")
    return int(text)


def expiry(text: str) -> float | None:
    """When, as Unix time; None for never."""
    text = text.strip().lower()
    if text == "never":
        return None
    if length := re.fullmatch(r"(\d{1,6}) ?([hdw])", text):
        return time.time() + int(length[1]) * _UNITS[length[2]]
    try:
        return datetime.fromisoformat(text.upper()).timestamp()
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a date (2027-03-01), a length (12h, 30d, 8w) or never"
        ) from None


def add_field_options(parser: argparse.ArgumentParser) -> None:
    """Those that `add` and `edit` share. One that is not given is absent from the parsed arguments."""
    absent: dict[str, Any] = {"default": argparse.SUPPRESS}
    parser.add_argument("--error", metavar="TEXT", help="the error, as the tool prints it", **absent)
    parser.add_argument("--fix", metavar="TEXT", help="the fix in words; it is shown, never run", **absent)
    parser.add_argument(
        "--run", dest="commands", metavar="CMD", action="append", help="a step that `fix` can run; repeatable", **absent
    )
    parser.add_argument("--category", type=str.lower, choices=CATEGORIES, **absent)
    parser.add_argument("--severity", type=str.lower, choices=("low", "medium", "high"), **absent)
    parser.add_argument("--pin", dest="pinned", action="store_true", help="never let it fade", **absent)
    parser.add_argument(
        "--expires", dest="expires_at", type=expiry, metavar="WHEN", help="2027-03-01, 30d or never", **absent
    )


def given_fields(args: argparse.Namespace) -> dict[str, Any]:
    names = ("error", "fix", "commands", "category", "severity", "pinned", "expires_at", "archived")
    return {name: value for name, value in vars(args).items() if name in names}
