"""Check each link of the chain, and say how to mend what is broken. Exits 1 if anything is.

It opens your shells and runs your agents' hook lines against a scratch daemon, so nothing is learned from it.
"""

import argparse
from dataclasses import asdict
from itertools import chain

from agentlearnd.cli.common import add_json_flag, console, print_json
from agentlearnd.cli.completions import completion_script
from agentlearnd.config.places import find_places
from agentlearnd.core.text.terminal import one_line
from agentlearnd.core.text.wording import counted
from agentlearnd.services.doctor import this_shell
from agentlearnd.services.doctor.findings import Finding
from agentlearnd.services.doctor.hooks import check_hooks
from agentlearnd.services.doctor.state import check_daemon, check_environment

STYLES = {"ok": "green", "note": "yellow", "failed": "bold red"}


def configure(parser: argparse.ArgumentParser) -> None:
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    places, findings = find_places(), []
    for finding in chain(
        check_environment(places), this_shell.check_this_shell(), check_daemon(places), check_hooks(completion_script)
    ):
        findings.append(finding)
        if not args.json:
            _show(finding)
    failed = sum(finding.state == "failed" for finding in findings)
    if args.json:
        print_json([asdict(finding) for finding in findings])
    elif failed:
        print(f"\n{counted(failed, 'check')} failed.")
    elif any(finding.check == this_shell.CHECK and finding.state == "note" for finding in findings):
        print("\nNo check failed, but see the note on this shell.")
    else:
        print("\nAll is well.")
    return 1 if failed else 0


def _show(finding: Finding) -> None:
    console().print(f"{finding.state:<7}", style=STYLES[finding.state], end="")
    print(f"{finding.check:<18} {one_line(finding.detail)}", flush=True)
    if finding.mend:
        print(f"{'':<25} -> {one_line(finding.mend)}", flush=True)
