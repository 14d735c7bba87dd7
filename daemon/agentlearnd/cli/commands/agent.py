"""Start coding agents, and reach them while they work. Every message gets a receipt that says what became of it.

SESSION is the agent's own session id, or a unique prefix. With --project in its place, the next session of this
project to take input gets the message. A TEXT of `-` is read from stdin.
"""

import argparse
from collections.abc import Callable
from typing import Any

from agentlearnd.cli.agent import sending, showing
from agentlearnd.cli.common import add_all_projects_flag, add_json_flag
from agentlearnd.cli.listing import count
from agentlearnd.harnesses import NAMES

MESSAGES = {
    "follow-up": ("TEXT", "send TEXT when the current turn ends"),
    "steer": ("TEXT", "send TEXT into the running turn"),
    "interrupt": ("[TEXT]", "end the turn, discard undelivered input, and start TEXT"),
    "resume": ("[TEXT]", "continue a stopped session"),
    "abandon": ("REASON", "end the session for good"),
}


class _Subcommand(argparse.ArgumentParser):
    """Takes options between its words, as in `steer SESSION --wait TEXT`."""

    _parsing = False

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if self._parsing or "--" in args:  # Python 3.11 calls back here, and would drop the `--`.
            return super().parse_known_args(args, namespace)
        self._parsing = True
        try:
            return self.parse_known_intermixed_args(args, namespace)
        finally:
            self._parsing = False


def configure(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(dest="kind", metavar="COMMAND", required=True, parser_class=_Subcommand)

    def add(
        name: str, act: Callable[[argparse.Namespace], int], summary: str, usage: str = ""
    ) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        command.usage = f"%(prog)s [options] {usage}" if usage else None
        command.set_defaults(act=act, usage_error=command.error)
        add_json_flag(command)
        return command

    start = add("start", sending.start, "start an agent on a task, in the background")
    start.add_argument("--harness", required=True, type=str.lower, choices=NAMES)
    start.add_argument("words", nargs="+", metavar="TASK")
    _add_delivery_flags(start, launches=True)

    listing = add("list", showing.list_sessions, "show sessions, their state and open decisions")
    add_all_projects_flag(listing, "--all")

    for kind, (text, summary) in MESSAGES.items():
        message = add(kind, sending.send, summary, f"(SESSION | --project) {text}")
        message.add_argument("words", nargs="*", help=argparse.SUPPRESS)
        message.add_argument("--project", action="store_true", help="address this project instead of a session")
        _add_delivery_flags(message, launches=kind == "resume")

    decide = add("decide", sending.decide, "answer a permission request or question", "[SESSION] ID CHOICE [TEXT]")
    decide.add_argument("words", nargs="+", help=argparse.SUPPRESS)
    _add_delivery_flags(decide)

    stop = add("stop", sending.stop, "end the process of an agent started here; `resume` continues the session")
    stop.add_argument("session", metavar="SESSION")
    add("cancel", sending.cancel, "take back a message that is not yet delivered").add_argument("id", metavar="RECEIPT")

    output = add("output", showing.output, "show what an agent started here said and did")
    output.add_argument("session", metavar="SESSION")
    output.add_argument("-f", "--follow", action="store_true", help="go on until the agent has nothing left to do")

    receipts = add("receipts", showing.receipts, "show what became of each message")
    receipts.add_argument("--events", action="store_true", help="show every change of state")
    for command in (receipts, add("runs", showing.runs, "show the last 20 runs")):
        command.add_argument("session", metavar="SESSION", nargs="?", help="default: the whole project")

    limits = add("limits", showing.limits, "show or set when this project's next run starts fresh (0 is no limit)")
    limits.add_argument("--max-context", type=count, metavar="TOKENS")
    limits.add_argument("--max-session-runs", type=count, metavar="RUNS")
    limits.add_argument("--cache-window", type=float, metavar="SECONDS")


def _add_delivery_flags(parser: argparse.ArgumentParser, launches: bool = False) -> None:
    parser.add_argument("--wait", action="store_true", help="follow the receipt to its end; exit 1 unless accepted")
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="wait, but no longer than this")
    parser.add_argument("--redact", action="store_true", help="send a text that holds a secret, without the secret")
    parser.set_defaults(follow=False)
    if launches:
        parser.add_argument("-f", "--follow", action="store_true", help="show the agent's output")
        parser.add_argument("--args", default="", help="more arguments for the agent's CLI: --args='--model NAME'")


def run(args: argparse.Namespace) -> int:
    status: int = args.act(args)
    return status
