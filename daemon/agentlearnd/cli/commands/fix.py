"""Apply a known fix: by default the one hinted for this terminal's last failure.

It shows the steps, asks, applies them, offers to rerun the command that failed, and records whether that passed.
A destructive fix, and one that did not come from your own history, needs a typed yes even with --yes.
Outside a hooked terminal it takes the project's last hint that is still open.
"""

import argparse
import os
from typing import Any

from agentlearnd.cli.common import add_json_flag, here, hooked_session, print_json, say, session
from agentlearnd.cli.fixing import rerun, show
from agentlearnd.cli.steps.consent import ask_to, harms_of, warnings_about
from agentlearnd.cli.steps.editing import can_edit, edit_a_step
from agentlearnd.cli.steps.running import carry_out, check, check_just_before, hand_over
from agentlearnd.core.errors import UserError
from agentlearnd.core.fixes.plan import Fix
from agentlearnd.core.fixes.steps import RerunStep
from agentlearnd.workspace.step_shell import StepShell
from agentlearnd_client.autostart import call


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="a gotcha's id, or the start of one")
    parser.add_argument("-y", "--yes", action="store_true", help="apply and rerun without asking, where that is safe")
    parser.add_argument("--no-rerun", action="store_true", help="do not rerun the command that failed")
    parser.add_argument("--dry-run", action="store_true", help="show the steps and change nothing")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    plan: dict[str, Any] = call("fix_plan", cwd=here(), id=args.id, session=session() if args.id else hooked_session())
    offered = Fix.of(plan)
    if args.json:
        return print_json({**plan, "needs_typed_yes": _warnings(offered)})
    _show_and_check(offered)
    if args.dry_run:
        return 0
    fix, accepted = _agreed_to(offered, args.yes)
    shell = StepShell(fix.root, here(), os.environ)
    try:
        carry_out(fix.gotcha.steps, shell, accepted)
        line = fix.corrected or fix.failed_line
        if line and fix.corrected:  # It is the fix itself, and was agreed to with it.
            check_just_before(line, len(fix.gotcha.steps), shell, accepted, fix.rerun_directory)
        elif line is None or args.no_rerun or not _wants_rerun(fix, line, shell, args.yes):
            say("applied")
            return 0
        return rerun(fix, line, shell, is_edited=fix != offered)
    finally:
        hand_over(shell)


def _show_and_check(fix: Fix) -> None:
    show(fix)
    if not fix.automatic:
        raise UserError("this fix has no step that can be applied for you")
    check(fix.gotcha.steps, fix.root)


def _warnings(fix: Fix) -> list[str]:
    return [*fix.doubts, *warnings_about(fix.gotcha.steps, fix.root, fix.rerun_directory)]


def _agreed_to(fix: Fix, yes: bool) -> tuple[Fix, list[str]]:
    """The fix with the user's edits, and the warnings that they accepted."""
    while True:
        warnings = _warnings(fix)
        answer = ask_to("Apply it?", warnings, yes=yes, can_edit=can_edit(fix.gotcha.steps, fix.root))
        if answer.agreed:
            return fix, warnings
        if not answer.wants_to_edit:
            raise UserError("nothing was changed")
        fix, yes = fix.with_steps(edit_a_step(fix.gotcha.steps, fix.root)), False
        _show_and_check(fix)


def _wants_rerun(fix: Fix, line: RerunStep, shell: StepShell, yes: bool) -> bool:
    if shell.unknown_program(line.command):
        return False
    question = "Rerun the command?"
    # A script has no terminal of its own, and its `--yes` has always covered the rerun.
    is_anothers = not fix.failed_here and hooked_session() is not None
    if is_anothers:
        question = "The command to rerun is not this terminal's last failure. Run it?"
    elif fix.has_manual_steps:
        question = "Rerun the command, once you have done the steps by hand?"
    harms = harms_of(line, fix.root, fix.rerun_directory)
    warnings = [f"the command that failed {harm}" for harm in harms]
    return ask_to(question, warnings, yes=yes and not is_anothers).agreed
