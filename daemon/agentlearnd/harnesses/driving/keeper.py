"""Stands between a runner and its agent, so that no process outlives the session, even when the runner is killed.

    keeper LIFELINE_FD PROGRAM [ARG...]

Agents start commands in sessions of their own, where a signal to the process group misses them. As a subreaper, the
keeper inherits every orphan below it; on a system without those it notes its descendants twice a second. It ends them
all when the agent exits or the runner's end of the pipe closes.
"""

import os
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress

from agentlearnd import processes
from agentlearnd_client import system
from agentlearnd_client.places import running_daemon

GRACE_S = 3.0  # for the agent to save its conversation
NOTE_EVERY_S = 0.5


class Descendants:
    """The processes below this one. A daemon that a hook started belongs to no session, and is spared."""

    def __init__(self, spare: int = 0) -> None:
        self._spared = {spare}
        self._known: set[tuple[int, int]] = set()  # each with its start

    def note(self) -> list[int]:
        """Returns those that still run, with any that were noted before they were orphaned."""
        spared = {*self._spared, (running_daemon() or (0,))[0]}
        others = [process for process in processes.every_process() if process.pid not in spared]
        found = {process.pid: process.started for process in others if (process.pid, process.started) in self._known}
        parents = {os.getpid(), *found}
        while children := {p.pid: p.started for p in others if p.parent in parents and p.pid not in found}:
            found |= children
            parents = set(children)
        self._known = set(found.items())
        return [process.pid for process in others if process.pid in found and not process.has_ended]

    def end(self) -> None:
        while running := self.note():
            for pid in running:
                try:
                    os.kill(pid, signal.SIGKILL)
                except OSError:  # It runs under sudo.
                    self._spared.add(pid)
                else:
                    with suppress(ChildProcessError):
                        os.waitpid(pid, 0)
            time.sleep(0.005)  # Only our own children can be waited for.


def _exit_code(agent: int) -> int | None:
    """Collects every child that has ended, and returns the agent's code if it is among them."""
    with suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == agent:
                code = os.waitstatus_to_exitcode(ended[1])
                return code if code >= 0 else 128 - code
    return None


def main(lifeline: int, argv: list[str]) -> int:
    descendants, adopts = Descendants(), system.adopt_orphans()
    signals, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda *_: None)
    try:
        agent = subprocess.Popen(argv, start_new_session=True, preexec_fn=system.die_with_parent)  # noqa: PLW1509
    except OSError as error:
        print(f"cannot run {argv[0]}: {error.strerror}", file=sys.stderr)
        return 127
    deadline = None
    while (code := _exit_code(agent.pid)) is None and (deadline is None or time.monotonic() < deadline):
        watched, timeout = ([signals], max(deadline - time.monotonic(), 0)) if deadline else ([signals, lifeline], None)
        if not adopts:
            descendants.note()
            timeout = NOTE_EVERY_S
        ready = select.select(watched, [], [], timeout)[0]
        received = set(os.read(signals, 4096)) if signals in ready else set()
        if not deadline and (lifeline in ready or received - {signal.SIGCHLD}):
            deadline = time.monotonic() + GRACE_S
            descendants.note()
            os.kill(agent.pid, signal.SIGTERM)
    descendants.end()
    return 128 + signal.SIGKILL if code is None else code


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), sys.argv[2:]))
