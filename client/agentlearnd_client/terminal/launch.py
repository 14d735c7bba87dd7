"""Decides how a shell is watched, and tells its hook on stdout, one item a line.

    relay, ..., STATUS      the session runs in the relay; no STATUS means that the relay died. In between, a path is
                            a directory to go to, and an empty line is only to be read
    direct, NAME=VALUE...   a helper now runs beside this shell, which is to export these
    inside                  this terminal is watched already
    (nothing)               go on as a plain shell

The inner shell is started before anything else is imported, so that the two start side by side.
"""

import os

from agentlearnd_client import agents
from agentlearnd_client.terminal import origin
from agentlearnd_client.terminal.session import Session, detach, is_alive


def main(verb: str, *args: str) -> None:
    if verb == "attach":
        _attach(*args)
    elif verb == "open":
        _relay(origin.Origin(args[0], list(args), origin.own_environment()), os.getppid(), is_twin=False)
    elif verb == "hint":
        from agentlearnd_client.terminal.replies import print_when_ready

        print_when_ready(*args)
    elif verb == "recover":
        from agentlearnd_client.terminal.tty import recover

        recover(int(args[0]))


def is_watched() -> bool:
    """The variables alone do not tell: they are inherited by the panes of a tmux that was started here."""
    return os.environ.get("AGENTLEARND_TTY") == os.ttyname(0) and is_alive(os.environ.get("AGENTLEARND_SESSION", ""))


def _attach(shell_pid: str, wanted: str, locale: str, program: str) -> None:
    """`locale` (LC_CTYPE) and `program` are for where there is no /proc to ask."""
    if any(map(os.environ.get, agents.MARKS)):  # The agent's own hooks report what runs in its shells.
        return
    started = origin.of_shell(int(shell_pid), program, locale)
    if started.runs_a_command:
        return
    if is_watched():
        os.write(1, b"inside\n")
        return
    if not (reason := started.why_no_twin() if wanted == "relay" else wanted):
        _relay(started, int(shell_pid), is_twin=True)
        return
    session = Session(fork=True)
    if session.is_mine:
        _help(session, int(shell_pid))
    else:
        variables = session.variables("direct", os.ttyname(0)) | {"AGENTLEARND_REASON": reason}
        os.write(1, os.fsencode("direct\n" + "".join(f"{name}={value}\n" for name, value in variables.items())))


def _help(session: Session, shell_pid: int) -> None:
    detach()
    try:
        from agentlearnd_client.terminal.direct import Helper

        Helper(session).run(shell_pid)
    finally:
        session.remove()


def _relay(shell: origin.Origin, outer_pid: int, is_twin: bool) -> None:
    from agentlearnd_client.terminal import tty

    session = Session()
    try:
        terminal = tty.Terminal(group=os.getpgid(outer_pid))
        pty = tty.Pty(terminal)
        outer_name = os.ttyname(0)  # as in GPG_TTY and SSH_TTY
        env = {name: pty.name if value == outer_name else value for name, value in shell.env.items()}
        env |= session.variables("relay", pty.name)
        os.write(1, b"relay\n")
        terminal.join(terminal.first_group)
        terminal.enter_raw_mode(pty)
        child = pty.start_shell(shell.program, shell.argv, env)
        from agentlearnd_client.terminal.relay import Relay
        from agentlearnd_client.terminal.title import Title

        title = Title(terminal, pty, child if is_twin else 0, os.path.basename(shell.program))
        Relay(session, terminal, pty, child, outer_pid, title).run_to_the_end()
    finally:
        session.remove()
