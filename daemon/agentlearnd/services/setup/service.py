"""The systemd user units, and the user's manager."""

import os
import re
import shutil
import subprocess
import sys
from functools import partial
from importlib.resources import files
from pathlib import Path

from agentlearnd.core.errors import UserError
from agentlearnd.services.setup.shells import config_home
from agentlearnd.services.setup.targets import Target, own_file
from agentlearnd_client import agents
from agentlearnd_client.places import private_home

SOCKET, SERVICE = UNITS = ("agentlearnd.socket", "agentlearnd.service")
# The manager has not read the rc files that set these, and the daemon has to agree with the shell on them.
PLACE_VARIABLES = ("XDG_DATA_HOME", "XDG_CONFIG_HOME", *agents.HOME_VARIABLES)


def systemctl(*args: str) -> str:
    try:
        done = subprocess.run(
            ["systemctl", "--user", *args], stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=30
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise UserError(f"cannot run systemctl: {error}") from None
    if done.returncode:
        raise UserError(f"`systemctl --user {' '.join(args)}` failed: {(done.stderr or done.stdout).strip()}")
    return done.stdout


def unit_folder() -> Path | None:
    """Where the user's manager looks for units. None when there is no manager that we may use."""
    if private_home():
        return None
    try:
        manager = dict(line.partition("=")[::2] for line in systemctl("show-environment").splitlines())
    except UserError:
        return None
    if "HOME" not in manager:
        return default_unit_folder()
    if Path(manager["HOME"]).resolve() != Path.home().resolve():  # It serves another HOME, as under `sudo`.
        return None
    given = Path(manager.get("XDG_CONFIG_HOME", ""))
    return (given if given.is_absolute() else Path.home() / ".config") / "systemd/user"


def default_unit_folder() -> Path:
    return config_home() / "systemd/user"


def is_listening() -> bool:
    try:
        systemctl("is-enabled", SOCKET)
        systemctl("is-active", SOCKET)
    except UserError:
        return False
    return True


def enable() -> None:
    systemctl("daemon-reload")
    systemctl("enable", SOCKET)
    systemctl("restart", SOCKET)


def disable() -> None:
    systemctl("disable", "--now", *UNITS)


def unit_target(path: Path) -> Target:
    return own_file("service", "systemd", f"systemd {path.suffix[1:]}", path, partial(_unit_text, path.name))


def _unit_text(name: str) -> str:
    text = files("agentlearnd").joinpath(f"systemd/{name}").read_text(encoding="utf-8")
    lines = [f"ExecStart={_quoted(sys.executable)} -E -P -m agentlearnd serve"]
    lines += [f"Environment={_quoted(f'{key}={os.environ[key]}')}" for key in PLACE_VARIABLES if os.environ.get(key)]
    text = re.sub(r"^#.*\nExecStart=.*", lambda _: "\n".join(lines), text, flags=re.M)
    git = os.path.dirname(shutil.which("git") or "/bin/git")
    if git not in ("/usr/local/bin", "/usr/bin", "/bin"):
        text = re.sub(r"PATH=(.*)", lambda line: f'{_quoted(f"PATH={git}")[:-1]}:{line[1]}"', text)
    return text


def _quoted(word: str) -> str:
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%").replace("\n", "\\n") + '"'
