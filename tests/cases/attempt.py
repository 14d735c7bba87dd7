"""Runs one case in this process, and ends all that the case started.

python -m tests.cases.attempt BIN GROUP.case
"""

import signal
import sys

from tests.cases.run import CASES
from tests.cases.support import User

# These read a hint from the very prompt or reply that follows the failure, so a busy machine must not make it late.
# Once they accept a late hint, delete this set and its use below: no other case leaves the default wait.
NEED_A_PROMPT_HINT = {
    "generalising.push_of_another_branch",
    "learning.error_cut_off_by_claude_code",
    "safety.draft_that_never_ran",
    "safety.rerun_of_another_terminal",
    "safety.settled_hint_of_another_terminal",
    "terminals.console_login",
    "terminals.failure_under_a_watcher",
    "terminals.new_pane_directory",
    "terminals.other_error_in_an_ide",
    "terminals.parent_waits_for_its_shell",
}


def main(binary, name):
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("the case took too long"))
    with User(binary) as user:
        if name in NEED_A_PROMPT_HINT:
            user.env["AGENTLEARND_HINT_WAIT_MS"] = "10000"
        CASES[name](user)


if __name__ == "__main__":
    main(*sys.argv[1:])
