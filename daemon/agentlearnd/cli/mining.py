"""Mining: shows its progress, then what was learned and the errors that recur most."""

import sys
import time
from collections.abc import Callable
from typing import Any

from agentlearnd.cli.common import here, print_json
from agentlearnd.cli.digest_view import exit_status, outcome_of_reading, tell_skipped
from agentlearnd.cli.screen import fitted
from agentlearnd.core.text.wording import counted
from agentlearnd_client.autostart import connect_or_start

SHOWN_GOTCHAS = 4
SHOWN_ERRORS = 3


def run_mining(path: str | None, *, as_json: bool) -> int:
    from agentlearnd.services.history.mining.miner import mine

    try:
        with connect_or_start(timeout=120) as daemon:
            report = mine(daemon, path or None, here(), _progress())
    finally:
        if sys.stderr.isatty():
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
    outcome = outcome_of_reading(report["transcripts"] + report["unchanged"], report)
    if as_json:
        print_json({"result": outcome, **report})
    else:
        if outcome == "ok":
            _describe(report)
        elif outcome == "nothing_found":
            print(f"Nothing found: no agent's transcripts in {path or 'the usual folders'}.")
        tell_skipped(report)
    return exit_status(outcome, report)


def _progress() -> Callable[[int, int], None]:
    """One line that is redrawn on a terminal; elsewhere, a line now and then."""
    redraws, due = sys.stderr.isatty(), 0.0

    def show(done: int, total: int) -> None:
        nonlocal due
        if (now := time.monotonic()) >= due:
            due = now + (0.1 if redraws else 5)
            text = f"Mining: {done:,} of {counted(total, 'transcript')} ({done / total:.0%})"
            print(f"\r{text}\x1b[K" if redraws else f"{text}\n", end="", file=sys.stderr, flush=True)

    return show


def _describe(report: dict[str, Any]) -> None:
    if not report["transcripts"]:
        print(f"Nothing new: {counted(report['unchanged'], 'transcript')} unchanged since the last run.")
        return
    read = f"Read {counted(report['sessions'], 'session')} with {counted(report['tool_calls'], 'call')}"
    unchanged = f"; {counted(report['unchanged'], 'transcript')} unchanged" if report["unchanged"] else ""
    print(f"{read} in {counted(report['projects'], 'project')}{unchanged}.")
    learned = [gotcha for gotcha in report["learned"] if gotcha["scope"] != "one-off"]
    one_offs = len(report["learned"]) - len(learned)
    aside = f", and {counted(one_offs, 'one-off')}" if one_offs else ""
    found = f"\nLearned or confirmed {counted(len(learned), 'gotcha')}{aside}{':' if learned else '.'}"
    print(found if report["learned"] else "No new fixes were found.")
    for gotcha in learned[:SHOWN_GOTCHAS]:
        print(fitted(f"{gotcha['project']}: {gotcha['error']}", "  "), fitted(gotcha["fix"], "    fix: "), sep="\n")
    if len(learned) > SHOWN_GOTCHAS:
        print(f"  and {len(learned) - SHOWN_GOTCHAS:,} more: `agentlearnd list --all-projects`")
    if report["recurring_errors"]:
        print("\nThe errors that recur most:")
    for error in report["recurring_errors"][:SHOWN_ERRORS]:
        often = f"{counted(error['failures'], 'failure')} in {counted(error['sessions'], 'session')}"
        fixed = f"fixed {counted(error['fixed'], 'time')}" if error["fixed"] else "never seen fixed"
        print(fitted(f"{error['project']}: {error['error']}", "  "), f"    {often}, {fixed}", sep="\n")
    if report["sessions_without_a_folder"]:
        print(f"Left out {counted(report['sessions_without_a_folder'], 'session')} with no folder on record.")
