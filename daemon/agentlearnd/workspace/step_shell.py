"""Runs a fix's commands, and carries its variables and directory to the next step and on to the user's shell."""

import os
import re
import shutil
import stat
import subprocess
import tempfile
from collections.abc import Mapping

from agentlearnd.core.commands import parse_line
from agentlearnd.core.errors import UserError
from agentlearnd.core.fixes.shell_text import assignment, extension, new_value, quote, with_root
from agentlearnd.core.fixes.steps import RunStep, VariableStep
from agentlearnd.workspace.patching import inside
from agentlearnd_client.terminal.pump import shell_status
from agentlearnd_client.terminal.run import execute

# How each is started without its rc files, which would undo the variables.
_SHELLS = {"bash": (), "zsh": ("-f",), "fish": ("--no-config",), "sh": ()}
_SHELLS_OWN = frozenset({"_", "PWD", "OLDPWD", "SHLVL", "PS1"})
_BUILTINS = ("source", ".", "eval", "export")  # Any other word may be a function that the rc files define.
_MAY_END_THE_SHELL = re.compile(r"\b(exit|exec|errexit)\b|\bset -[a-z]*e[a-z]* *(o |[;&\n])")
_CARRIES_ON = re.compile(r"[;|\n`]|\$\(")
_ADDS_COMMANDS = re.compile(r"\b(source|eval|PATH|install)\b|(^|[;&\n]) *\. ")
_QUOTED = re.compile(r"""'[^']*'|"(?:[^"\\$]|\\.|\$(?!\())*"|\\.|\$\(\(.*?\)\)""", re.S)
_PROGRAM = re.compile(r"(?:^|[;&|\n]|\$\()\s*(?:(?:if|then|else|do|and|or|not|!) +)*([A-Za-z_][\w-]*)(?![^\s;&|)])")


class OnlyInOwnShellError(UserError):
    """A step calls a function or alias, such as `nvm`, that only the user's interactive shell has."""


class StepShell:
    def __init__(self, root: str, cwd: str, env: Mapping[str, str]) -> None:
        self.root = root
        self.env = dict(env)
        own = env.get("AGENTLEARND_SHELL") or os.path.basename(env.get("SHELL", ""))
        self.name = own if own in _SHELLS else "bash"
        self.lasting: list[str] = []  # code in that shell's language, for the changes that should outlive this process
        self.shown: list[str] = []  # the same for a person to read, without the values that a sourced file set
        self._cwd = cwd  # of the user's shell, once `lasting` has run

    def argv(self, command: str) -> list[str]:
        """In the user's shell if it can read the line; a teammate or an agent may have written it for bash."""
        for name in (self.name, "bash"):
            if (argv := self._argv(name, command)) and self._parses(argv):
                return argv
        return ["/bin/sh", "-c", with_root(command, self.root, "sh")]

    def directory(self, path: str) -> str:
        if not os.path.isdir(target := inside(self.root, path)):
            raise UserError(f"the directory {path} does not exist")
        return target

    def set_variable(self, step: VariableStep) -> None:
        current = self.env.get(step.name)
        value = new_value(step, self.root, current)
        if not (step.extends and current):
            self._keep(assignment(step.name, value, self.name))
        elif value != current:
            self._keep(extension(step, self.root, self.name))
        if value is None:
            self.env.pop(step.name, None)
        else:
            self.env[step.name] = value

    def change_directory(self, path: str) -> None:
        self._move(self.directory(path))

    def run(self, step: RunStep) -> int:
        cwd = self.directory(step.cwd)
        if not step.in_shell:
            return subprocess.run(self.argv(step.command), cwd=cwd, env=self.env).returncode
        status, env = self._run_keeping_variables(self.name, step.command, cwd)
        can_repeat = _only_changes_the_shell(step.command)
        if status and can_repeat and self.name == "fish":  # As `source .venv/bin/activate`, which fish cannot read.
            status, env = self._run_keeping_variables("bash", step.command, cwd)
            can_repeat = bool(status)
        if not status and not can_repeat:
            self.lasting += _differences(self.env, env, self.name)
            self.shown.append(f"# set the variables that this sets: {' '.join(step.command.split())}")
            self.env = env
            return 0
        if status and (not can_repeat or step.command.split()[0] in _BUILTINS):
            return status
        back = self._cwd
        self._move(cwd)
        self._keep(with_root(step.command, self.root, self.name))
        self._move(back)
        if status:
            raise OnlyInOwnShellError(f"`{step.command}` works only in your own shell")
        self.env = env
        return 0

    def unknown_program(self, command: str) -> str | None:
        """A name that this shell lacks, such as a function of the user's, in a line that would carry on without it."""
        if not _CARRIES_ON.search(command) or _ADDS_COMMANDS.search(command):
            return None
        for name in _PROGRAM.findall(_QUOTED.sub("''", command.partition("<<")[0])):
            is_provided_for = len(re.findall(rf"(?<![\w-]){re.escape(name)}(?![\w-])", command)) > 1
            if not is_provided_for and not shutil.which(name, path=self.env.get("PATH")):
                asking = [*self.argv(command)[:-1], f"type {name}"]
                if subprocess.run(asking, env=self.env, stdin=subprocess.DEVNULL, capture_output=True).returncode:
                    return str(name)
        return None

    def run_watched(self, command: str, cwd: str) -> tuple[int, str]:
        """Run it on the user's terminal, and return its exit status and what it printed."""
        # The variables go through a file, since they may come from a sourced secret and `ps` shows arguments.
        with tempfile.NamedTemporaryFile() as prelude:
            lines = [*_differences(os.environ, self.env, "sh"), f"cd {quote(cwd, 'sh')}"]
            prelude.write(os.fsencode("\n".join(lines)))
            prelude.flush()
            status, watch = execute(["/bin/sh", "-c", '. "$0" && exec "$@"', prelude.name, *self.argv(command)])
        return shell_status(status), watch.text()

    def hand_over(self) -> bool:
        """Give `lasting` to the hooked shell, and say whether there is one.

        An agent's commands and a tmux pane inherit the inbox of the shell they came from, but not its terminal.
        """
        terminals = [os.ttyname(fd) for fd in (0, 1, 2) if os.isatty(fd)]
        if not (inbox := os.environ.get("AGENTLEARND_INBOX")) or os.environ.get("AGENTLEARND_TTY") not in terminals:
            return False
        try:
            fd = os.open(inbox, os.O_WRONLY | os.O_APPEND | os.O_NOFOLLOW | os.O_NONBLOCK)
        except OSError:
            return False
        with open(fd, "wb") as file:
            info = os.fstat(fd)
            if not stat.S_ISREG(info.st_mode) or info.st_uid != os.getuid():
                return False
            file.write(os.fsencode("".join(f"{line}\n" for line in self.lasting)))
        return True

    def _keep(self, code: str) -> None:
        self.lasting.append(code)
        self.shown.append(code)

    def _move(self, directory: str) -> None:
        if directory != self._cwd:
            self._keep(f"cd {quote(directory, self.name)}")
            self._cwd = directory

    def _argv(self, name: str, command: str) -> list[str] | None:
        program = shutil.which(name)  # By this process's PATH: a fix that changes PATH does not choose the shell.
        return [program, *_SHELLS[name], "-c", with_root(command, self.root, name)] if program else None

    def _parses(self, argv: list[str]) -> bool:
        check = [argv[0], "-n", *argv[1:]]
        return subprocess.run(check, stdin=subprocess.DEVNULL, capture_output=True).returncode == 0

    def _run_keeping_variables(self, name: str, command: str, cwd: str) -> tuple[int, dict[str, str]]:
        with tempfile.TemporaryFile() as dump:
            keep = f"/usr/bin/env -0 >&{dump.fileno()}"
            script = f"{command}\nand {keep}" if name == "fish" else f"{{ {command}\n}} && {keep}"
            argv = self._argv(name, script) or self.argv(script)
            if not self._parses(argv):  # It was written for bash.
                argv = self.argv(f"{{ {command}\n}} && {keep}")
            status = subprocess.run(argv, cwd=cwd, env=self.env, pass_fds=[dump.fileno()]).returncode
            dump.seek(0)
            entries = (os.fsdecode(entry).partition("=") for entry in dump.read().split(b"\0") if entry)
        return status, {name: value for name, _, value in entries} or self.env


def _only_changes_the_shell(command: str) -> bool:
    """Whether it may run once more, in the user's own shell, without doing any work twice or ending that shell."""
    calls = parse_line(command).calls
    return not _MAY_END_THE_SHELL.search(command) and (
        len(calls) == 1 or all(c.role in ("shell", "look") for c in calls)
    )


def _differences(old: Mapping[str, str], new: Mapping[str, str], shell: str) -> list[str]:
    changed = sorted({name for name, _ in old.items() ^ new.items()} - _SHELLS_OWN)
    return [assignment(name, new.get(name), shell) for name in changed if name.isascii() and name.isidentifier()]
