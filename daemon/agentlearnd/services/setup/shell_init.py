"""The lines that hook a shell. They hold absolute paths, and do nothing once the package is gone."""

import os
import sys

import agentlearnd
import agentlearnd_client
from agentlearnd.core.errors import UserError
from agentlearnd.core.fixes.shell_text import quote

SHELLS = ("bash", "zsh", "fish")


def hook_file(name: str) -> str:
    """A real path, since a shell has to read it."""
    return os.path.join(os.path.dirname(os.path.abspath(agentlearnd.__file__)), "hooks", name)


def launcher() -> str:
    return os.path.join(os.path.dirname(os.path.abspath(agentlearnd_client.__file__)), "terminal", "__main__.py")


def init_text(shell: str, relay: bool = True) -> str:
    """It holds no comment and ends its statements itself, so it also works in an unquoted `eval $(...)`."""
    if shell not in SHELLS:
        raise UserError(f"there are hooks for {', '.join(SHELLS)}, but not for {shell!r}")
    hook, python, script = (
        quote(path, shell) for path in (hook_file(f"agentlearnd.{shell}"), sys.executable, launcher())
    )
    source = f"source {hook} {python} {script} {'relay' if relay else 'direct'};"
    if shell == "fish":
        # The hook uses syntax that came with fish 3.4.
        recent = "not string match -qr '^(2|3[.][0-3])[.]' $version"
        return f"if status is-interactive; and test -r {hook}; and {recent};\n    {source}\nend\n"
    return f'if [ -n "${{{shell.upper()}_VERSION-}}" ] && [ -r {hook} ]; then\n    {source}\nfi\n'
