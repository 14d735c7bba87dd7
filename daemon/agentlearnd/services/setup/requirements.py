"""Says which of the user's shells are too old for the hooks, which then do nothing."""

import re
import subprocess

from agentlearnd.services.setup.shells import executable

OLDEST_SHELLS = {"bash": (4, 4), "zsh": (5, 3), "fish": (3, 4)}


def too_old(shell: str) -> str | None:
    """Returns None if the shell will do, is not installed, or does not tell its version."""
    if not (program := executable(shell)):
        return None
    try:
        said = subprocess.run([program, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=10).stdout
    except (OSError, subprocess.SubprocessError):
        return None
    version = re.search(rb"(\d+)\.(\d+)", said)
    if not version or (int(version[1]), int(version[2])) >= OLDEST_SHELLS[shell]:
        return None
    major, minor = OLDEST_SHELLS[shell]
    return f"{program} is {shell} {version[0].decode()}, which is too old: the hook needs {major}.{minor} or later"
