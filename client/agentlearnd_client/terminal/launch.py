"""Decides how a shell is watched, and tells its hook on stdout, one item a line.

    relay, STATUS                         the session has run in the relay; no STATUS means that the relay died
    direct, SESSION, CHANNEL, INBOX, TTY  a helper now runs beside this shell
    inside                                this terminal is watched already
    (nothing)                             go on as a plain shell

The inner shell is started before anything else is imported, so that the two start side by side.
"""

import os

from agentlearnd_client import agents
from agentlearnd_client.terminal import origin
from agentlearnd_client.terminal.session import Session, detach, is_alive

_IDE_PROGRAMS = ("vscode", "zed", "WarpTerminal", "kiro")
_IDE_VARIABLES = ("TERMINAL_EMULATOR", "ZED_TERM", "INSIDE_EMACS", "NVIM", "VIM_TERMINAL")


def main(verb: str, *args: str) -> None:
    if verb == "attach":
        _attach(*args)
    elif verb == "open":
        _relay(origin.Origin(args[0], list(args), origin.own_environment()), os.getppid())
    elif verb == "hint":
        from agentlearnd_client.terminal.hint import print_when_ready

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
    if wanted == "relay" and _relay_allowed() and started.can_be_repeated():
        _relay(started, int(shell_pid))
        return
    session = Session(fork=True)
    if session.is_mine:
        _help(session, int(shell_pid))
    else:
        os.write(1, os.fsencode(f"direct\n{session.name}\n{session.channel}\n{session.inbox}\n{os.ttyname(0)}\n"))


def _help(session: Session, shell_pid: int) -> None:
    detach()
    try:
        from agentlearnd_client.terminal.direct import Helper

        Helper(session).run(shell_pid)
    finally:
        session.remove()


def _relay_allowed() -> bool:
    """An IDE follows the pid of the shell that it started, which under the relay is not the one in use."""
    if choice := os.environ.get("AGENTLEARND_RELAY"):
        return choice != "0"
    in_ide = os.environ.get("TERM_PROGRAM") in _IDE_PROGRAMS or any(name in os.environ for name in _IDE_VARIABLES)
    return "TMUX" in os.environ or not in_ide


def _relay(shell: origin.Origin, outer_pid: int) -> None:
    from agentlearnd_client.terminal import tty

    session = Session()
    try:
        terminal = tty.Terminal()
        pty = tty.Pty(terminal)
        env = shell.env | session.variables(pty.name)
        os.write(1, b"relay\n")
        terminal.take_foreground()
        terminal.enter_raw_mode(pty)
        if not (child := os.fork()):
            try:
                pty.become_controlling_terminal((0, 1, 2))
                tty.default_signals(*tty.SHELL_SIGNALS)
                os.execve(shell.program, shell.argv, env)
            finally:
                os._exit(127)
        from agentlearnd_client.terminal.relay import Relay

        Relay(session, terminal, pty, child, outer_pid).run_to_the_end()
    finally:
        session.remove()
