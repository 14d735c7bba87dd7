"""Finds the user's shells and their rc files, and keeps our block at the top of each."""

import os
import pwd
import re
import shlex
import shutil
import subprocess
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from agentlearnd.core.text.blocks import BOM, Markers, line_end
from agentlearnd.services.setup.shell_init import SHELLS, init_text
from agentlearnd.services.setup.targets import Target
from agentlearnd_client import places

MARKERS = Markers("# agentlearnd: start", "# agentlearnd: end")
NOTICE = "# Keep this at the top. `agentlearnd setup` rewrites it, and `agentlearnd uninstall` removes it."
BASH_PROFILES = (".bash_profile", ".bash_login", ".profile")

# Lines that mean something only at the very top: an interpreter, and an editor's settings.
_HEADER = re.compile(rf"{BOM}?(?:#!.*\n)?(?:#.*(?:-\*-|\bvim?:).*\n)?")
# Lines that may stand above the block: our own variables have to.
_HARMLESS = re.compile(rf"{BOM}?\s*(?:#.*|.*\bAGENTLEARND_[A-Z_]+\b.*)?")
_READS_BASHRC = re.compile(r"^[^#\n]*\.bashrc\b", re.M)


def config_home() -> Path:
    given = Path(os.environ.get("XDG_CONFIG_HOME", ""))
    return given if given.is_absolute() else Path.home() / ".config"


def users_shells() -> list[str]:
    """The login shell, and each installed one that has an rc file."""
    login = os.environ.get("SHELL", "")
    with suppress(KeyError):
        login = login or pwd.getpwuid(os.getuid()).pw_shell
    return [shell for shell in SHELLS if Path(login).name == shell or (executable(shell) and _is_used(shell))]


def executable(shell: str) -> str | None:
    login = os.environ.get("SHELL", "")
    return (Path(login).name == shell and shutil.which(login)) or shutil.which(shell)


def rc_file(shell: str) -> Path:
    if shell == "zsh":
        return _zsh_folder(Path.home(), os.environ.get("ZDOTDIR")) / ".zshrc"
    return config_home() / "fish/config.fish" if shell == "fish" else Path.home() / ".bashrc"


def start_files(shell: str) -> list[Path]:
    """A login bash, as ssh and tmux start, reads .bashrc only if its profile says so."""
    if shell != "bash":
        return [rc_file(shell)]
    profiles = [Path.home() / name for name in BASH_PROFILES]
    profile = next((path for path in profiles if path.is_file()), profiles[-1])
    needed = [] if _leads_to_bashrc(profile) else [profile]
    return [rc_file(shell), *(path for path in profiles if path in needed or MARKERS.start in _text(path))]


def completions_file(shell: str) -> Path:
    if shell == "fish":
        return config_home() / "fish/completions/agentlearnd.fish"
    return Path(places.data_dir()) / "completions" / ("_agentlearnd" if shell == "zsh" else "agentlearnd.bash")


def rc_target(shell: str, path: Path, relay: bool = True, alias: bool = False) -> Target:
    title = "bash login hook" if path.name in BASH_PROFILES else f"{shell} hook"
    return Target("shell", shell, title, path, partial(_with_block, shell, relay, alias), without_block)


def code_above_block(text: str) -> int | None:
    """The number of the first line of code that runs before our block."""
    span = MARKERS.find(text)
    lines = text[: span[0]].splitlines() if span else []
    return next((number for number, line in enumerate(lines, 1) if not _HARMLESS.fullmatch(line)), None)


def without_block(text: str) -> str:
    span = MARKERS.find(text)
    return text[: span[0]] + text[span[1] :] if span else text


def _with_block(shell: str, relay: bool, alias: bool, text: str | None) -> str:
    text = text or ""
    lines = f"{init_text(shell, relay=relay).rstrip()}\n{_completion_lines(shell)}".strip().split("\n")
    if alias:
        lines.append(_alias_line(shell))
    newline = "\r\n" if line_end(text) == "\r\n" else "\n"
    if newline == "\r\n":  # To a shell the CR would be part of a line's last word.
        lines = [f"{line} #" for line in lines]
    block = MARKERS.around("\n".join([NOTICE, *lines]), newline)
    if (span := MARKERS.find(text)) and code_above_block(text) is None:
        return text[: span[0]] + block + text[span[1] :]
    text = without_block(text)
    top = header.end() if (header := _HEADER.match(text)) else 0
    return text[:top] + block + text[top:]


def _alias_line(shell: str) -> str:
    """It gives way to a program, function or alias of that name."""
    name = places.ALIAS
    if shell == "fish":
        return f"if status is-interactive; and not type -q {name}; alias {name} agentlearnd; end"
    completes = (
        f' [ -z "${{BASH_VERSION-}}" ] || complete -o default -F _agentlearnd {name};' if shell == "bash" else ""
    )
    return f"if ! command -v {name} >/dev/null; then alias {name}=agentlearnd;{completes} fi"


def _completion_lines(shell: str) -> str:
    file = completions_file(shell)
    if shell == "bash":
        quoted = shlex.quote(str(file))
        return f'case "${{BASH_VERSION-}}:$-" in ?*:*i*) if [ -r {quoted} ]; then . {quoted}; fi ;; esac'
    if shell == "zsh":  # The second line is for systems whose /etc/zshrc has run compinit already.
        folder = shlex.quote(str(file.parent))
        return (
            f"if [[ -d {folder} ]]; then fpath=(${{fpath:#{folder}}} {folder}); fi\n"
            "if (( $+functions[compdef] )); then autoload -Uz _agentlearnd; compdef _agentlearnd agentlearnd; fi"
        )
    return ""


def _is_used(shell: str) -> bool:
    others = {"bash": [Path.home() / ".bash_profile"], "fish": [rc_file("fish").parent]}.get(shell, [])
    return any(path.exists() for path in (rc_file(shell), *others))


def _text(path: Path) -> str:
    try:
        return path.read_text(errors="replace")
    except OSError:
        return ""


def _leads_to_bashrc(profile: Path) -> bool:
    text = _text(profile)
    via_profile = profile.name != ".profile" and re.search(r"^[^#\n]*/\.profile\b", text, re.M)
    return bool(
        profile.resolve() == rc_file("bash").resolve()
        or _READS_BASHRC.search(text)
        or (via_profile and _leads_to_bashrc(profile.with_name(".profile")))
    )


@cache
def _zsh_folder(home: Path, inherited: str | None) -> Path:
    """ZDOTDIR is mostly set in .zshenv, so zsh itself is asked."""
    if zsh := executable("zsh"):
        with suppress(OSError, subprocess.SubprocessError):
            argv = [zsh, "-c", 'print -rn -- "\n${ZDOTDIR:-$HOME}"']
            said = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=10, check=True).stdout
            return home / os.fsdecode(said.rpartition(b"\n")[2])
    return home / (inherited or "")
