"""What most commands need: the current directory, asking and printing."""

from __future__ import annotations

import argparse
import os
import sys
import time

from agentlearnd.core.errors import UserError
from agentlearnd.core.text.wording import span

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rich.console import Console

DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def say(text: str) -> None:
    """A remark on stderr, after whatever stdout has had so far."""
    sys.stdout.flush()
    print(f"agentlearnd: {text}", file=sys.stderr, flush=True)


def here() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        raise UserError("the current directory no longer exists") from None


def hooked_session() -> str | None:
    """None outside a hooked terminal."""
    return os.environ.get("AGENTLEARND_SESSION") or None


def session() -> str:
    """Of a command that no hook reports. A terminal's processes share a session id."""
    return hooked_session() or f"run-{os.getsid(0)}"


def add_json_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_all_projects_flag(parser: argparse.ArgumentParser, *older_names: str) -> None:
    parser.add_argument(
        "--all-projects", *older_names, dest="all", action="store_true", help="every project, not only this one"
    )


def next_step() -> str:
    """For an empty list."""
    from agentlearnd.services.setup.ledger import Ledger

    if hooked_session():
        return "This terminal is learning: work as usual, and fix what fails."
    if Ledger.path().exists():
        return "Open a new terminal and work as usual; `agentlearnd doctor` checks the hooks."
    return "Work in `agentlearnd shell`, or run `agentlearnd setup`."


def print_json(value: object) -> int:
    import json

    print(json.dumps(value, indent=2))
    return 0


def console() -> Console:
    """Markup and emoji codes are off, so that captured text prints as it is."""
    from rich.console import Console

    return Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 160)


def ask(question: str) -> str:
    """Ask on stderr and read stdin. The answer is in lower case, and empty when there is no input."""
    sys.stdout.flush()
    print(question, end=" ", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower()


def confirm(question: str, answers: tuple[str, ...] = ("y", "yes")) -> bool:
    return ask(question) in answers


def ago(moment: float) -> str:
    return f"{span(time.time() - moment)} ago"
