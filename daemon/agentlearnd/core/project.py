"""What makes two folders the same project."""

import posixpath
import re
from dataclasses import dataclass
from hashlib import sha256

_URL = re.compile(r"[a-zA-Z][\w+.-]*://(?:[^/]*@)?(?P<host>\[[^\]]*\]|[^/:]*)(?::\d*)?(?P<path>[^?#]*)")
_SCP = re.compile(r"(?:[^/]*@)?(?P<host>[^/:]+):(?P<path>.*)")


@dataclass(frozen=True, slots=True, kw_only=True)
class Project:
    id: str  # shared by worktrees and clones
    name: str
    root: str  # of this checkout
    is_git: bool = False
    former_ids: tuple[str, ...] = ()  # before it had a remote, and before an alias in that was seen through


def digest(*parts: str, length: int = 16) -> str:
    return sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:length]


def normalise_remote(url: str, root: str) -> str:
    """One spelling for the https, ssh and scp forms of a remote, without credentials or port."""
    match = _URL.match(url) or _SCP.match(url)
    if match and match["host"]:
        location = f"{match['host']}/{match['path'].strip('/')}".lower()
    else:
        location = posixpath.normpath(posixpath.join(root, match["path"] if match else url))
    return location.removesuffix(".git").rstrip("/")


def ssh_host(url: str) -> str | None:
    """None for a path, and for any other protocol."""
    if match := _URL.match(url):
        return match["host"] if "ssh" in url.partition(":")[0].lower() else None
    return match["host"] if (match := _SCP.match(url)) else None


def relative_to(root: str, path: str) -> str | None:
    """`path` as seen from `root`, or None when it lies outside."""
    path = posixpath.normpath(path)
    if path == root:
        return "."
    prefix = root.rstrip("/") + "/"
    return path.removeprefix(prefix) if path.startswith(prefix) else None
