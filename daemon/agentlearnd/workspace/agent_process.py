"""Finds the agent that ran a hook, and notices when it exits."""

from agentlearnd import processes

Process = tuple[int, int]  # its pid, and when it started

LOOK_EVERY_S = 2.0
_SHELLS = frozenset("sh dash bash zsh fish ksh ash".split())


def agent_above(hook_pid: int, program: str) -> Process | None:
    """The hook's first ancestor that is no shell, provided that its command line starts with that program."""
    hook = processes.find(hook_pid)
    above = hook and processes.find(hook.parent)
    while above and above.name in _SHELLS:
        above = processes.find(above.parent)
    if above is None:
        return None
    words = processes.command_line(above.pid)
    launch = [word for word in words if not word.startswith("-")][:2]  # An interpreter and its script.
    return (above.pid, above.started) if any(program in word for word in launch) else None


async def exited(process: Process) -> None:
    await processes.exited(*process, LOOK_EVERY_S)
