"""Where a remote really is, when its URL names it by a short form of the user's own: an SSH alias, or `insteadOf`.

Both are read from their files, since this runs for every report and may not fork.
"""

import glob
import os
import re
import time
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import lru_cache

from agentlearnd.core.project import ssh_host
from agentlearnd.workspace.files import read_text

REREAD_SECONDS = 5
MAX_INCLUDE_DEPTH = 3

_SSH_SETTING = re.compile(r"^[ \t]*(hostname|host|match|include)[ \t=]+([^\r\n#]*)", re.M | re.I)
_URL_SECTION = re.compile(r'^[ \t]*\[url "([^"\n]*)"\]([^\[]*)', re.M | re.I)
_INSTEAD_OF = re.compile(r'^[ \t]*insteadOf[ \t]*=[ \t]*"?([^"\s]+)', re.M | re.I)
_ADDRESS = re.compile(r"[\d.]+|.*:.*|localhost")
_SSH_GATE = re.compile(r"^(?:alt)?ssh\.(?=.*\.)")  # Forges offer SSH on port 443 under such a name.


def real_url(url: str) -> str:
    return _real_url(url, os.path.expanduser("~"), time.monotonic() // REREAD_SECONDS)


@lru_cache(maxsize=256)
def _real_url(url: str, home: str, _period: float) -> str:
    if "." not in (ssh_host(url) or "."):  # A rule for a real host leads to a mirror, which is the same project.
        url = _written_out(url, home)
    alias = ssh_host(url)
    if alias and (host := _host_name(alias.lower(), home)) and _stands_for(alias.lower(), host):
        return re.sub(rf"(?:^|(?<=[@/])){re.escape(alias)}(?=[:/])", lambda _: host, url, count=1)
    return url


def _stands_for(alias: str, host: str) -> bool:
    """An address may change. A name of its own, as in git.example.com, is also what other clones use over HTTPS."""
    if _ADDRESS.fullmatch(host):
        return False
    return "." not in alias or host.partition(".")[0] in re.split(r"[._-]", alias)


def _written_out(url: str, home: str) -> str:
    config_home = os.environ.get("XDG_CONFIG_HOME") or f"{home}/.config"
    config = "\n".join(map(_text, (f"{config_home}/git/config", f"{home}/.gitconfig")))
    bases = {short: base for base, body in _URL_SECTION.findall(config) for short in _INSTEAD_OF.findall(body)}
    short = max(filter(url.startswith, bases), key=len, default=None)
    return url if short is None else bases[short] + url.removeprefix(short)


def _host_name(alias: str, home: str) -> str | None:
    """As for ssh, the first that applies counts."""
    name = next(_host_names(alias, f"{home}/.ssh/config", home, 0), None)
    return name and _SSH_GATE.sub("", name.replace("%h", alias).lower())


def _host_names(alias: str, path: str, home: str, depth: int) -> Iterator[str]:
    applies = True
    for keyword, rest in _SSH_SETTING.findall(_text(path)):
        words = rest.replace('"', "").split()
        match keyword.lower():
            case "host":
                applies = _matches(alias, words)
            case "match":  # Its conditions may run commands.
                applies = False
            case "hostname" if applies:
                yield from words[:1]
            case "include" if applies and depth < MAX_INCLUDE_DEPTH:
                for word in words:
                    for included in sorted(glob.glob(os.path.join(home, ".ssh", os.path.expanduser(word)))):
                        yield from _host_names(alias, included, home, depth + 1)


def _matches(alias: str, patterns: list[str]) -> bool:
    matching = [pattern for pattern in patterns if fnmatchcase(alias, pattern.removeprefix("!").lower())]
    return bool(matching) and not any(pattern.startswith("!") for pattern in matching)


def _text(path: str) -> str:
    """Dotfiles are often links."""
    return (read_text(os.path.realpath(path)) or "").removeprefix("\ufeff")
