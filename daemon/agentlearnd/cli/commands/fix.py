"""Apply a known fix: by default the last one hinted in this project.

It shows the steps, asks, applies them, offers to rerun the command that failed, and records whether that passed.
A destructive fix, and one that did not come from your own history, needs a typed yes even with --yes.
"""

import argparse
import os
import sys
from typing import Any

from agentlearnd.cli.common import add_json_flag, confirm, here, print_json, say
from agentlearnd.cli.fixing import carry_out, check, rerun, show
from agentlearnd.core.errors import UserError
from agentlearnd.core.fixes.hazards import command_hazard
from agentlearnd.core.fixes.plan import Fix
from agentlearnd.workspace.step_shell import StepShell
from agentlearnd_client.autostart import call


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="a gotcha's id, or the start of one")
    parser.add_argument("-y", "--yes", action="store_true", help="apply and rerun without asking, where that is safe")
    parser.add_argument("--no-rerun", action="store_true", help="do not rerun the command that failed")
    parser.add_argument("--dry-run", action="store_true", help="show the steps and change nothing")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    plan: dict[str, Any] = call("fix_plan", cwd=here(), id=args.id)
    fix = Fix.of(plan)
    if args.json:
        return print_json({**plan, "needs_typed_yes": fix.warnings})
    show(fix)
    if not fix.automatic:
        raise UserError("this fix has no step that can be applied for you")
    check(fix)
    if args.dry_run:
        return 0
    if not _agreed("Apply it?", fix.warnings, args.yes):
        raise UserError("nothing was changed")
    shell = StepShell(fix.root, here(), os.environ)
    try:
        carry_out(fix, shell)
        # A corrected command line is the fix itself, and was agreed to with it.
        if fix.corrected or (not args.no_rerun and _wants_rerun(fix, args.yes)):
            return rerun(fix, shell)
        say("applied")
        return 0
    finally:
        _hand_over(shell)


def _wants_rerun(fix: Fix, yes: bool) -> bool:
    if not fix.can_rerun:
        return False
    what = command_hazard(fix.command)
    question = "Rerun the command" + ", once you have done the steps by hand" * fix.has_manual_steps + "?"
    return _agreed(question, [f"the command that failed {what}"] if what else [], yes)


def _agreed(question: str, warnings: list[str], yes: bool) -> bool:
    if warnings:
        return confirm(f"Careful: {'; '.join(warnings)}.\n{question} Type yes to go on:", ("yes",))
    return yes or confirm(f"{question} [y/N]")


def _hand_over(shell: StepShell) -> None:
    if shell.lasting:
        say("now in effect in this shell:" if shell.hand_over() else "to have the same in your shell, type:")
        print("\n".join(f"    {line}" for line in shell.shown), file=sys.stderr)
