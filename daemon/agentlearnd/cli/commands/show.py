"""Show one gotcha: its fix and diff, what was tried in vain, and the output it was learned from."""

import argparse
import time

from agentlearnd.cli.common import DIFF_STYLES, add_json_flag, ago, console, print_json
from agentlearnd.cli.listing import marks
from agentlearnd_client.autostart import call


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="a gotcha's id, or the start of one")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    gotcha = call("gotcha", id=args.id)
    if args.json:
        return print_json(gotcha)
    from rich.text import Text

    out = console()
    hints = "{hinted} given: {worked} worked, {failed} failed, {ignored} ignored".format_map(gotcha)
    rows = {
        "id": gotcha["id"],
        "error": gotcha["error"],
        "fix": gotcha["fix"],
        "command": gotcha["command"] + ("" if gotcha["cwd"] == "." else f"  (in {gotcha['cwd']})"),
        "standing": f"{marks(gotcha)} · {gotcha['severity']} severity",
        "hints": hints if gotcha["hinted"] else "",
        "confirmed": ago(gotcha["confirmed_at"]),
        "expires": gotcha["expires_at"] and time.strftime("%Y-%m-%d %H:%M", time.localtime(gotcha["expires_at"])),
    }
    for label, text in rows.items():
        if text:
            out.print(Text.assemble((f"{label:<10}", "bold"), text), soft_wrap=True)
    sections = {"diff": gotcha["diff"].splitlines(), "tried, and did not help": gotcha["tried"]}
    sections["examples"] = [f"{example['error']}\n    {example['fix']}" for example in gotcha["examples"]]
    if gotcha["evidence"].strip() != gotcha["error"]:
        sections["evidence"] = gotcha["evidence"].splitlines()
    for title, lines in sections.items():
        if lines:
            out.print(f"\n{title}", style="bold")
        for line in lines:
            out.print(f"  {line}", style=DIFF_STYLES.get(line[:1]) if title == "diff" else None, soft_wrap=True)
    return 0
