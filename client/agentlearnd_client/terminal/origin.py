"""How a shell was started, so that the relay can start its twin, and whether it should.

The relay is safe when whoever started the shell cannot tell its twin from it. The directory, name, stops, signals and
exit status are mirrored (`title`). What cannot be is a start-up that works only once, the terminal device itself, and
the order of output against another channel.
"""

import os
import stat

_RC_OPTIONS = ("--rcfile", "--init-file", "-rcfile", "-init-file")
_PLAIN_OPTIONS = (*_RC_OPTIONS, "-i", "-l", "-il", "-li", "--login", "--interactive", "--noprofile")
_PTYS = ("/dev/pts/", "/dev/ttys")
_GETTY_TERMS = ("linux", "vt100", "vt102", "vt220")
# An IDE's own start-up file has changed the environment by the time ours runs, and only /proc has the original.
_INJECTION_MARKS = ("VSCODE_INJECTION", "TERMINAL_EMULATOR")


class Origin:
    def __init__(self, program: str, argv: list[str], env: dict[str, str], pid: int = 0) -> None:
        self.program, self.argv, self.env, self.pid = program, argv, env, pid

    @property
    def runs_a_command(self) -> bool:
        """`fish -i -c ...`, which a fish hook cannot tell for itself."""
        short = [word for word in self.argv[1:] if word.startswith("-") and not word.startswith("--")]
        has_option = any("c" in word for word in short) or any(word.startswith("--command") for word in self.argv)
        return has_option and "fish" in self.argv[0]

    def why_no_twin(self) -> str:
        """The value for AGENTLEARND_REASON, or nothing if the relay is safe."""
        choice = os.environ.get("AGENTLEARND_RELAY")
        if choice == "0":
            return "direct"
        if not self._can_be_repeated():
            return "once"
        if choice:
            return ""
        if _is_console():
            return "console"
        return "steered" if _has_pipe_to_parent(self.pid) else ""

    def _can_be_repeated(self) -> bool:
        """False when the twin would not find its set-up: a pipe is read once, and some rc files delete themselves."""
        files = [value for option, value in _pairs(self.argv) if option in _RC_OPTIONS]
        return (
            os.access(self.program, os.X_OK)
            and all(os.path.isfile(os.path.expanduser(file)) and not file.startswith("/dev/") for file in files)
            and os.path.isdir(self.env.get("ZDOTDIR") or "/")
        )


def _is_console() -> bool:
    """A desktop is started only from the console device itself, which a profile finds by its name."""
    env = os.environ
    if not os.ttyname(0).startswith(_PTYS) or env.get("TERM") in _GETTY_TERMS:
        return True
    return "XDG_VTNR" in env and not any(map(env.get, ("DISPLAY", "WAYLAND_DISPLAY", "TMUX", "STY")))


def _has_pipe_to_parent(shell_pid: int) -> bool:
    """A parent that hears of each prompt through a pipe, as file managers do, expects the output to be there first."""
    if not has_proc():
        return "MC_SID" in os.environ
    # A pipe that merely leaked into the shell has its reading end here too, or not in the parent.
    handed = _pipes("self", stat.S_IWUSR) - _pipes("self", stat.S_IRUSR)
    return bool(handed and handed & _pipes(str(parent_of(shell_pid)), stat.S_IRUSR))


def _pipes(process: str, access: int) -> set[str]:
    """The pipes that a process can read, or write, besides its standard streams."""
    folder, found = f"/proc/{process}/fd", set()
    for fd in os.listdir(folder) if os.access(folder, os.R_OK) else ():
        try:
            if int(fd) > 2 and os.lstat(f"{folder}/{fd}").st_mode & access:
                found.add(os.readlink(f"{folder}/{fd}"))
        except OSError:
            continue  # It was closed meanwhile.
    return {target for target in found if target.startswith("pipe:")}


def parent_of(pid: int) -> int:
    if has_proc():
        with open(f"/proc/{pid}/stat", "rb") as file:
            return int(file.read().rpartition(b")")[2].split()[1])
    with os.popen(f"ps -o ppid= -p {pid}") as ps:
        return int(ps.read())


def is_disabled() -> bool:
    return os.environ.get("AGENTLEARND_DISABLE", "") not in ("", "0")


def has_proc() -> bool:
    return os.environ.get("AGENTLEARND_PORTABLE") != "1" and os.path.exists("/proc/self/environ")


def of_shell(pid: int, program: str, locale: str) -> Origin:
    """The kernel's record where there is one. Otherwise the hook's word, `ps`, and the environment as it now is."""
    if has_proc():
        try:
            return Origin(os.readlink(f"/proc/{pid}/exe"), words(pid, "cmdline"), _environment(pid), pid)
        except OSError:
            pass
    with os.popen(f"ps -o args= -p {pid}") as ps:
        argv = ps.read().split()
    # ps loses the quoting, so only plain options can be repeated.
    if not argv or not all(word in _PLAIN_OPTIONS or option in _RC_OPTIONS for option, word in _pairs(argv)):
        program = ""
    env = dict(os.environ)
    if any(name in env for name in _INJECTION_MARKS):
        program = ""
    env.pop("LC_CTYPE", None)  # Python sets it when the locale is C.
    if locale:
        env["LC_CTYPE"] = locale
    if (level := env.get("SHLVL", "")).isdigit():
        env["SHLVL"] = str(max(int(level) - 1, 0))
    return Origin(program, argv, env, pid)


def own_environment() -> dict[str, str]:
    """As this process was given it, without the locale that Python may have added."""
    return _environment(os.getpid()) if has_proc() else dict(os.environ)


def words(pid: int, file: str) -> list[str]:
    with open(f"/proc/{pid}/{file}", "rb") as source:
        return os.fsdecode(source.read()).split("\0")[:-1]


def _pairs(argv: list[str]) -> list[tuple[str, str]]:
    """`itertools.pairwise`, whose import the first prompt would wait for."""
    return [(argv[index - 1], argv[index]) for index in range(1, len(argv))]


def _environment(pid: int) -> dict[str, str]:
    pairs = (entry.partition("=") for entry in words(pid, "environ"))
    return {name: value for name, equals, value in pairs if name and equals}
