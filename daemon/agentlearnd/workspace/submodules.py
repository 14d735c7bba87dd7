"""The submodules that are checked out in a checkout. Each is a repository of its own, so git is asked about each."""

import os
import re

from agentlearnd.workspace.files import read_text

MAX_SUBMODULES = 12  # Each adds two runs of git to a scan.

_PATH = re.compile(r'^[ \t]*path[ \t]*=[ \t]*"?([^"\r\n]*[^"\s])', re.M | re.I)


def prefixes(root: str) -> list[str]:
    """Their paths, each with a closing slash, the outer ones first."""
    found = [""]
    for outer in found:
        for path in _PATH.findall(read_text(f"{root}/{outer}.gitmodules") or ""):
            prefix = f"{outer}{path.rstrip('/')}/"
            if len(found) <= MAX_SUBMODULES and prefix not in found and _is_checked_out(root, prefix):
                found.append(prefix)
    return found[1:]


def _is_checked_out(root: str, prefix: str) -> bool:
    """The list comes with a clone, so it may name any place."""
    folder = f"{root}/{prefix}"
    return prefix.isprintable() and os.path.exists(f"{folder}.git") and f"{os.path.realpath(folder)}/" == folder
