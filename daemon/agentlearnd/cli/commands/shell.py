"""Open your shell with learning on. It reads your own rc files and edits none; `exit` leaves it."""

import argparse
import os
import shutil
import signal
import sys
import sysconfig
import termios

from agentlearnd.core.errors import UserError
from agentlearnd.core.fixes.shell_text import quote
from agentlearnd.services.setup.shell_init import SHELLS, hook_file, init_text, launcher
from agentlearnd_client import agents, places
from agentlearnd_client.terminal.launch import is_watched
from agentlearnd_client.terminal.origin import is_disabled, own_environment


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", nargs="?", help="bash, zsh or fish, by name or path (default: $SHELL)")
    parser.add_argument("--no-relay", action="store_true", help="put no pty in between")


def run(args: argparse.Namespace) -> int:
    if not all(map(os.isatty, (0, 1, 2))):
        raise UserError("`shell` needs a terminal; in a script, use `agentlearnd run -- COMMAND`")
    name, program = _choose(args.shell)
    argv, env = _with_hooks(name, program)
    off = _why_off()
    print(f"agentlearnd: learning is {f'off, because {off},' if off else 'on'} in this {name}; `exit` leaves it")
    sys.stdout.flush()
    if args.no_relay:
        env["AGENTLEARND_RELAY"] = "0"  # The init lines in the user's own file must not start one either.
    if off or env.get("AGENTLEARND_RELAY") == "0" or is_watched():
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
        os.execve(program, argv, env)
    return _through_relay(argv, env)


def _choose(asked: str | None) -> tuple[str, str]:
    for candidate in [asked] if asked else [os.environ.get("SHELL", ""), *SHELLS]:
        name = next((name for name in SHELLS if os.path.basename(candidate).startswith(name)), None)
        if name and (program := shutil.which(candidate)):
            return name, program
    raise UserError(f"{asked or 'your shell'} is not an installed bash, zsh or fish")


def _why_off() -> str | None:
    if is_disabled():
        return "AGENTLEARND_DISABLE is set"
    if os.environ.get("TERM", "") in ("", "dumb"):
        return "TERM names no terminal"
    return next((f"{name} marks it as an agent's" for name in agents.MARKS if os.environ.get(name)), None)


def _with_hooks(name: str, program: str) -> tuple[list[str], dict[str, str]]:
    directory = _command_directory()
    env = own_environment()
    env |= {
        "AGENTLEARND_INIT": init_text(name, relay=False),  # It finds the relay that we start, and starts none itself.
        "AGENTLEARND_BIN": directory,
        "PATH": f"{directory}:{env.get('PATH', os.defpath)}",
    }
    if name == "bash":
        return [program, "--rcfile", hook_file("open/bashrc.bash")], env
    if name == "zsh":
        return [program], env | {"AGENTLEARND_ZDOTDIR": env.get("ZDOTDIR", ""), "ZDOTDIR": hook_file("open/zsh")}
    return [program, "-C", f"source {quote(hook_file('open/init.fish'), name)}"], env


def _command_directory() -> str:
    """A folder with only `agentlearnd` in it: our own bin folder would also bring our `python` and `pip`."""
    script = sys.argv[0]
    if os.path.basename(script) != "agentlearnd":
        script = os.path.join(sysconfig.get_path("scripts"), "agentlearnd")
    os.makedirs(places.runtime_dir(), 0o700, exist_ok=True)
    directory = os.path.join(places.runtime_dir(), "bin")
    os.makedirs(directory, 0o700, exist_ok=True)
    link = os.path.join(directory, f".{os.getpid()}")
    os.symlink(os.path.realpath(script), link)
    os.replace(link, os.path.join(directory, "agentlearnd"))
    return directory


def _through_relay(argv: list[str], env: dict[str, str]) -> int:
    """We stay behind as the outer shell would, to mend the terminal if the relay is killed."""
    modes = termios.tcgetattr(0)
    read_end, write_end = os.pipe()
    relay = [sys.executable, "-I", "-S", launcher(), "open", *argv]
    child = os.posix_spawn(sys.executable, relay, env, file_actions=[(os.POSIX_SPAWN_DUP2, write_end, 1)])
    os.close(write_end)
    with open(read_end, errors="replace") as pipe:
        answer = [line for line in pipe if not line.startswith(("/", "\n"))]  # Those are for an outer shell.
    os.waitpid(child, 0)
    if len(answer) == 2:
        return int(answer[1])
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    os.tcsetpgrp(0, os.getpgrp())
    termios.tcsetattr(0, termios.TCSANOW, modes)
    raise UserError("the relay was killed" if answer else f"the relay could not start in {places.runtime_dir()}")
