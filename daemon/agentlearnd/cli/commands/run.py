"""Run one command and learn from it, with no shell hook: agentlearnd run -- make test

The command keeps its terminal, input and exit status. A hint is printed on stderr.
"""

import argparse
import os
import shlex
import sys
import time
from contextlib import suppress

from agentlearnd.cli.common import session
from agentlearnd_client.terminal.link import Link
from agentlearnd_client.terminal.origin import is_disabled
from agentlearnd_client.terminal.pump import shell_status
from agentlearnd_client.terminal.run import execute
from agentlearnd_client.terminal.run.child import end_as
from agentlearnd_client.terminal.run.on_pty import Followed
from agentlearnd_client.terminal.tracker import add_output, may_have_failed

# No prompt is waiting. A hint that misses these comes with the session's next `run`.
REPLY_WAIT_S = 1.0
START_WAIT_S = 10.0


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "command", metavar="-- COMMAND ...", nargs=argparse.REMAINDER, help="a program and its arguments"
    )


def run(args: argparse.Namespace) -> int:
    if not (argv := args.command[args.command[:1] == ["--"] :]):
        args.usage_error("name a command to run, as in `agentlearnd run -- make test`")
    about = _describe(argv)
    link = Link(hint_wait=REPLY_WAIT_S, start_wait=START_WAIT_S)
    started_at, followed = time.time(), None
    if about:
        with suppress(OSError):
            link.open()
            link.notify("started", **about, started_at=started_at)
        followed = Followed(link, str(about["session"]), str(about["command"]), str(about["cwd"]), started_at)
    status, watch = execute(argv, followed)
    if about:
        now = time.time()
        report = about | {
            "exit_code": shell_status(status),
            "source": "run",
            "duration_ms": (now - started_at) * 1000,
            "finished_at": now,
            "ctrl_c": watch.interrupted,
        }
        add_output(report, watch.text(), watch.interactive)
        with suppress(OSError, ValueError, KeyboardInterrupt):
            _report(link, report, watch.ends_in_line)
    end_as(status)


def _describe(argv: list[str]) -> dict[str, object]:
    """Empty when nothing is to be reported."""
    if is_disabled():
        return {}
    try:
        return {"command": shlex.join(argv), "cwd": os.getcwd(), "session": session()}
    except FileNotFoundError:
        return {}


def _report(link: Link, report: dict[str, object], in_line: bool) -> None:
    """A pass is waited for too, so that the next command of a script is reported after it."""
    link.report(report | {"collects": True}, wants_hint=True)
    _wait(link)
    if not may_have_failed(report) and not report["ctrl_c"]:
        link.questions.passed(str(report["command"]))
    hints = link.questions.take_hints()
    colour = sys.stderr.isatty() and not os.environ.get("NO_COLOR")
    if hints:
        line_break = b"\n" if in_line else b""
        os.write(2, line_break + b"".join(hint.render(colour) for hint in hints))
    for hint in hints:
        if hint.id:  # Waited for, since a hooked shell is about to report the same failure.
            link.ask("shown", {"session": report["session"], "hint_id": hint.id}, waits=True)
    _wait(link)
    link.deliver_in_background()


def _wait(link: Link) -> None:
    while link.awaiting:
        link.wait([], [], None)
