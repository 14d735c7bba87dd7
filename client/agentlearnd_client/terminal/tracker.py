"""Turns the hooks' records into the daemon's `started` and `report` messages."""

import time

from agentlearnd_client.terminal import aliases, bash_history, listings
from agentlearnd_client.terminal.link import Link
from agentlearnd_client.terminal.records import Record
from agentlearnd_client.terminal.session import Session
from agentlearnd_client.terminal.watch import Watch, without

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

MAX_SHELLS = MAX_STOPPED = MAX_PASSWORDS = 16
MAX_COMMAND_CHARS = 32 << 10
PASS_OUTPUT_CHARS = 512
UNSAID = " "  # A line with a leading space is not reported.
CUT = " …"
CUT_LINE_CHARS = 200
# Only fish runs its hook after `exit`. The others run a line of the history, which is not what the hook is given.
_NO_COMMANDS: tuple[list[str], ...] = ([], ["exit"], ["fc"], ["r"])
STOPPED = range(128 + 17, 128 + 23)  # SIGSTOP and SIGTSTP, in Linux's numbering and in BSD's


class Command:
    def __init__(self, typed: str, text: str | None, cwd: str, started_at: float, watch: Watch) -> None:
        self.typed = typed
        self.text = text  # with its aliases spelled out; None in bash, until it ends
        self.cwd, self.started_at, self.watch = cwd, started_at, watch
        self.announced = ""  # the line that the daemon takes to be running
        self.suspended = False


Ended = tuple[Command, dict[str, object]]  # with its report


class Shell:
    """A terminal can hold several, one inside another."""

    def __init__(self, prompt: Record) -> None:
        self.prompt = prompt  # its latest end record
        self.running: Command | None = None
        self.stopped: list[Command] = []

    @property
    def disabled(self) -> bool:
        return self.prompt["disable"] not in ("", "0")


class Tracker:
    def __init__(self, session: Session, link: Link, sees_output: bool) -> None:
        self.current: Command | None = None
        self._session, self._link, self._sees_output = session, link, sees_output
        self._shells: dict[int, Shell] = {}
        self._passwords: list[str] = []  # A later line may export one, under any name.

    def start(self, pid: int, record: Record, watch: Watch) -> None:
        """For bash, `text` is only a guess, or empty."""
        shell = self._shells.get(pid)
        if shell is None or shell.disabled:
            return
        name = shell.prompt["shell"]
        text = _spelled_out(record["text"], record if name != "bash" else shell.prompt)
        cwd = record["cwd"] or shell.prompt["cwd"]
        self.current = shell.running = Command(
            record["text"], None if name == "bash" else text, cwd, record.time, watch
        )
        if not text.startswith(UNSAID):
            self._announce(text, cwd, record.time)
            self.current.announced = text

    def end(self, record: Record, screen_line: "Callable[[], str]") -> Ended | None:
        """None when there is no report to make."""
        shell = self._shells.get(record.pid)
        if shell is None or record["first"] or len(record["exports"]) > len(shell.prompt["exports"]):
            self._hide_large_exports(record)
        if shell is None or record["first"]:
            self._enter(record)
            return None
        command, before = shell.running, shell.prompt
        shell.prompt, shell.running, self.current = record, None, None
        if command is None:
            return None
        self._passwords = [*self._passwords, *command.watch.passwords()][-MAX_PASSWORDS:]
        ended = None if shell.disabled else self._conclude(shell, command, before, screen_line)
        if command.announced and not ended:
            self._announce("", command.cwd, record.time)  # Or the daemon would think it still runs, like a server.
        return ended

    def hang_up(self) -> None:
        if self.current and self.current.announced:
            self._announce("", self.current.cwd, time.time())

    def _announce(self, text: str, cwd: str, at: float) -> None:
        name = self._session.name
        self._link.notify("started", command=text, cwd=cwd, session=name, started_at=at, sends_output=self._sees_output)

    def _conclude(
        self, shell: Shell, command: Command, before: Record, screen_line: "Callable[[], str]"
    ) -> Ended | None:
        record = shell.prompt
        if command.text is None:
            line = bash_history.line_that_ran(record, before, command.typed.rstrip(), screen_line) or ""
            command.typed, command.text = line, _spelled_out(line, before)
        if command.text.startswith(UNSAID) or command.text.split()[:1] in _NO_COMMANDS:
            return None
        status: int | None = int(record["status"])
        if command.text.split()[0] == "fg" or command.text.startswith("%"):
            if not (resumed := _resumed(shell, command)):
                return None
            command = resumed
            status = None if record["shell"] == "fish" else status  # fish gives `fg`'s own status.
        if status in STOPPED or command.suspended:
            shell.stopped = [*shell.stopped, command][-MAX_STOPPED:]
            return None
        return command, self._report(command, status, before, record)

    def _hide_large_exports(self, record: Record) -> None:
        """Listing 300 KB would cost the shell up to 20 ms at every prompt."""
        if names := " ".join(listings.too_large(record["exports"], record["shell"])):
            self._session.post(f"__agentlearnd_hide {names}\n")

    def _enter(self, record: Record) -> None:
        """A first prompt is only a baseline. The command that led to it started a shell."""
        if self.current:
            self.current.watch.interactive = True
        self.current = None
        self._shells.pop(record.pid, None)
        self._shells = dict([*self._shells.items(), (record.pid, Shell(record))][-MAX_SHELLS:])

    def _report(self, command: Command, status: int | None, before: Record, record: Record) -> dict[str, object]:
        text = (command.text or "").rstrip()
        finished_at = record.time
        if record["duration"]:  # fish has no clock, and we may be reading its record late.
            finished_at = min(finished_at, command.started_at + (int(record["duration"]) + 1) / 1000)
        report: dict[str, object] = {
            "command": text,
            "exit_code": status,
            "output": "",
            "cwd": command.cwd,
            "session": self._session.name,
            "source": "shell",
            "duration_ms": round(max(finished_at - command.started_at, 0) * 1000, 3),
            "finished_at": finished_at,
        }
        if command.watch.interrupted:
            report["ctrl_c"] = True
        if len(statuses := record["pipestatus"].split()) > 1:
            report["pipestatus"] = [int(each) for each in statuses]
        if len(command.typed) > MAX_COMMAND_CHARS:  # No privacy rule can see the rest of it.
            command.watch.interactive = True
            return report
        exports = before["exports"] or record["exports"]  # A baseline from before the rc file has none.
        if changed := listings.changes(exports, record["exports"], record["shell"], text):
            report["env"] = {name: value and without(self._passwords, value) for name, value in changed.items()}
        return report


def may_have_failed(report: dict[str, object]) -> bool:
    """A pipe or a list can hide a failure behind status 0."""
    return report["exit_code"] != 0 or any(char in str(report["command"]) for char in "|;&\n")


def add_output(report: dict[str, object], output: str, interactive: bool) -> None:
    if interactive and report["exit_code"]:
        report["exit_code"] = None  # It is the status of whatever was typed last in there.
    if not may_have_failed(report) and len(output) > PASS_OUTPUT_CHARS:
        # Whether a pass printed anything tells looking from changing. Half a line could hold half a secret.
        output = output[-PASS_OUTPUT_CHARS:].partition("\n")[2] or "...\n"
    report["output"] = output


def _spelled_out(line: str, record: Record) -> str:
    """A line that is too long is cut between words, and marked so that it is never run."""
    if len(line) > MAX_COMMAND_CHARS:
        line = line[:CUT_LINE_CHARS].rpartition(" ")[0].partition("\n")[0] + CUT
    return aliases.expand(line, record["aliases"], record["shell"])


def _resumed(shell: Shell, resuming: Command) -> Command | None:
    """The stopped command that the shell named when `fg` ran. It gets what was printed since."""
    named = " ".join(resuming.watch.first_line.split())
    for job in reversed(shell.stopped):
        parts = (job.text or "").replace("&&", ";").replace("||", ";").replace("\n", ";").replace("|", ";").split(";")
        if any(" ".join(part.split()) in named for part in parts if part.strip()):
            shell.stopped.remove(job)
            job.watch.continue_with(resuming.watch)
            job.suspended = resuming.suspended
            return job
    return None
