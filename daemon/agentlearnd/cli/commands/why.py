"""Say what was made of this terminal's last failure: learned, still pending, or dropped and why.

Outside a hooked terminal it speaks of the project's last failure.
"""

import argparse
from typing import Any

from agentlearnd.cli.common import add_json_flag, ago, here, hooked_session, print_json
from agentlearnd.core.diagnosis.silence import UNSEEN_OUTPUT
from agentlearnd.core.text.wording import counted
from agentlearnd.services.doctor.this_shell import unseen_output
from agentlearnd_client.autostart import call

# `--json` has them all.
SHOWN_CHANGES = 4
SHOWN_SIGNALS = 3


def configure(parser: argparse.ArgumentParser) -> None:
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    last = call("why", cwd=here(), session=hooked_session())
    if args.json:
        return print_json(last)
    if last["state"] == "none":
        paused = "Learning is paused, or the config ignores this directory."
        print("No failure has been seen here.", "" if last["watching"] else paused)
        return 0
    if last["elsewhere"]:
        print("This terminal's last failure, if any, was not in this project. The last one here:")
    times = "" if last["failures"] == 1 else f" {last['failures']} times, first"
    print(f"`{last['command']}` failed{times} {ago(last['failed_at'])}:\n  {last['error']}")
    if last["error"].endswith(UNSEEN_OUTPUT):
        _explain_unseen_output()
    if last["state"] == "pending":
        progress = "It has got past this error, and the fix" if last["provisional"] else "The fix"
        print(f"Still pending. {progress} is learned once the command passes.")
        for attempt in last["attempts"]:
            print(f"  tried, and not enough: {attempt}")
    elif last["gotcha"]:
        print(f"Learned as {last['gotcha']['id']}. The fix:\n  {last['gotcha']['fix']}")
    else:
        print(f"{'Dropped' if last['state'] == 'dropped' else 'Closed'}: {last['explanation']}.")
    _print_weighing(last.get("weighed", []))
    if known := last["known_fix"]:
        print(f"A known fix, which `agentlearnd fix {known['id']}` shows in full:\n  {known['fix']}")
    if not last.get("gotcha"):
        print(f"`agentlearnd forget {last.get('diagnosis') or last['id']}` erases this failure.")
    return 0


def _print_weighing(changes: list[dict[str, Any]]) -> None:
    if changes:
        print("How the changes before the pass were weighed:")
    for change in changes[:SHOWN_CHANGES]:
        print(f"  {change['score']:+5.1f}  {change['verdict']}: {change['change']}")
        for signal in change["signals"][:SHOWN_SIGNALS]:
            print(f"         {signal['weight']:+.1f} {signal['reason']}")
        if rest := change["signals"][SHOWN_SIGNALS:]:
            print(f"         {sum(signal['weight'] for signal in rest):+.1f} {counted(len(rest), 'smaller signal')}")


def _explain_unseen_output() -> None:
    print("Without its output, one error of this command cannot be told from another.")
    if unseen := unseen_output():
        print(f"Output is not seen in this terminal, because {unseen[0]}: {unseen[1]}.")
    else:
        print("`agentlearnd doctor`, in the terminal where it ran, says why.")
