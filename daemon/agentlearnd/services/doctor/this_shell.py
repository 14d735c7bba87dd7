"""Checks the shell that `doctor` was typed in, which may have been started otherwise than a new one is."""

import os
from collections.abc import Iterator
from pathlib import Path

from agentlearnd.services.doctor.findings import Finding
from agentlearnd_client.terminal.origin import is_disabled, parent_of
from agentlearnd_client.terminal.session import UNHEARD, is_alive

CHECK = "this shell"
_NEW_TERMINAL = "open a new terminal"
_RUN = "use `agentlearnd run -- COMMAND`, or tmux"
# By AGENTLEARND_REASON: why there is no relay, and the way to have output seen.
_NO_RELAY = {
    "direct": ("the relay is turned off", "drop `--no-relay` and AGENTLEARND_RELAY=0"),
    "late": ("the hook was loaded after the shell had started", _NEW_TERMINAL),
    "killed": ("its relay was killed", _NEW_TERMINAL),
    "once": ("its start-up cannot be repeated", _RUN),
    "console": ("it runs on a console", _RUN),
    "steered": ("the program that started it steers it through a pipe", _RUN),
}


def check_this_shell() -> Iterator[Finding]:
    """Yields nothing outside an interactive shell."""
    if is_disabled() or not any(map(os.isatty, (0, 1, 2))):
        return
    hooked = os.environ.get("AGENTLEARND_PID", "")
    if hooked in map(str, (os.getpgrp(), _job_parent())):
        yield _check_hooked()
    elif os.getpgrp() != os.getsid(0):
        mend = f"{_NEW_TERMINAL} if the hook is new; otherwise this one skips your rc file, so run `agentlearnd shell`"
        yield Finding(CHECK, "note", "it is not hooked, so nothing typed here is seen", mend)


def unseen_output() -> tuple[str, str] | None:
    """Why this terminal's output is not seen, and what to do about it. None if it is seen, or nothing is."""
    if os.environ.get("AGENTLEARND_MODE") != "direct" or "TMUX_PANE" in os.environ:
        return None
    return _NO_RELAY.get(os.environ.get("AGENTLEARND_REASON", ""), ("it has no relay", _NEW_TERMINAL))


def _job_parent() -> int:
    """The shell that started our job, even if a wrapper stands in between."""
    try:
        return parent_of(os.getpgrp())
    except (OSError, ValueError):
        return os.getppid()  # The first process of the pipeline has ended.


def _check_hooked() -> Finding:
    env = os.environ
    if not (is_alive(env.get("AGENTLEARND_SESSION", "")) and os.path.exists(env.get("AGENTLEARND_CHANNEL", ""))):
        return Finding(CHECK, "failed", "the process that reports for it has ended", _NEW_TERMINAL)
    # The hooks count each line as it starts, and go back to 0 at each prompt. If both went at once, the relay knows.
    if env.get("AGENTLEARND_LINES") != "1" or (Path(env.get("AGENTLEARND_INBOX", "")).parent / UNHEARD).exists():
        mend = "look for what replaces PROMPT_COMMAND, PS0 or the prompt hooks; if you pasted this line, type it alone"
        return Finding(CHECK, "failed", "its hook was loaded, but its lines are no longer reported", mend)
    if unseen := unseen_output():
        reason, mend = unseen
        return Finding(CHECK, "note", f"commands are seen here, but their output is not, because {reason}", mend)
    return Finding(CHECK, "ok", "commands and their output are seen here")
