"""Reads one finished command: which of its calls ran, how each ended, and why one failed."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

from agentlearnd.core.commands import Call, Effect, Line, parse_line
from agentlearnd.core.commands.excerpts import Excerpt
from agentlearnd.core.commands.goals import Goal
from agentlearnd.core.commands.line import MAX_CACHED_CHARS
from agentlearnd.core.diagnosis import diagnose, shows_error, verdict_of
from agentlearnd.core.diagnosis.cause import Cause
from agentlearnd.core.diagnosis.complaints import OPENING_CHARS, turned_down
from agentlearnd.core.diagnosis.harmless import Harmless
from agentlearnd.core.diagnosis.silence import naming_the_call
from agentlearnd.core.events import CommandFinished, Verdict
from agentlearnd.core.fixes.rendering import clip
from agentlearnd.core.learning.refusals import refusal_in
from agentlearnd.core.learning.speakers import own_words
from agentlearnd.core.project import relative_to
from agentlearnd.core.redaction import Redactor
from agentlearnd.core.text.terminal import bounded, one_line, plain_text
from agentlearnd.core.tools import Role, has_role, tool_named

MAX_COMMAND_CHARS = 65536
SAID_CHARS = 600
# Hang-up, Ctrl-C, Ctrl-\, a closed pipe, a polite kill, and Ctrl-Z on Linux and on the BSDs.
_STOPPED = {129, 130, 131, 141, 143, 146, 147, 148, -1, -2, -15}
_NOTHING_TO_DO = re.compile(r"^(nothing (added )?to commit|no changes added to commit)", re.M)
# Some programs catch Ctrl-C and exit with a status of their own.
_CAUGHT_CTRL_C = re.compile(r"^(\^C)?(!+ )?KeyboardInterrupt\b|^\^C\s*(Aborted!|Interrupted\.?)?\s*\Z", re.M)
_ECHOED_STATUS = re.compile(r"(\d+)\W{0,5}$")

_ends_in_error = lru_cache(maxsize=32)(shows_error)  # Retries end alike.


@dataclass(frozen=True, slots=True)
class Part:
    goal: Goal
    verdict: Verdict


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    """Everything in it is redacted, but for `said` and `task_output`, which are never stored."""

    session: str
    source: str
    at: float
    started_at: float | None = None
    call_id: str | None = None
    parts: tuple[Part, ...]  # the calls that ran, in order
    focus: Part  # the one that failed, or else the one that matters
    cause: Cause | None = None  # of a failure; for an unknown verdict, what the cause would be
    silent_pass: bool = False  # its status is masked, and what is in view shows no error
    shows_all: bool = True  # no `tail` cut its output short
    env: Mapping[str, str | None] = field(default_factory=dict)
    said: str = ""  # the end of its output
    task_output: str = ""  # of a runner that prints the commands of its task

    @property
    def verdict(self) -> Verdict:
        return self.focus.verdict

    @property
    def is_by_a_person(self) -> bool:
        return self.source in ("shell", "run")

    @property
    def ends_in_error(self) -> bool:
        """If so, even the end of a later run would show the same failure."""
        return _ends_in_error("\n".join(self.said.strip().split("\n")[-3:]))

    def as_failure(self) -> "Run":
        """For an unknown verdict whose would-be cause turns out to be a known one."""
        focus = Part(self.focus.goal, Verdict.FAILED)
        return replace(self, focus=focus, parts=(*self.parts[: self.parts.index(self.focus)], focus), silent_pass=False)


def read_line(command: str, redactor: Redactor) -> Line:
    """One report reads its line several times, so short ones are kept."""
    return _read_line_cached(command, redactor) if len(command) <= MAX_CACHED_CHARS else _read_line(command, redactor)


def _read_line(command: str, redactor: Redactor) -> Line:
    text = plain_text(bounded(command, MAX_COMMAND_CHARS))
    line = parse_line(redactor.text(text))
    is_as_typed = text.strip() == command.replace("\r\n", "\n").strip()
    return line if is_as_typed else line.with_excerpts(Excerpt.marked_as_cut)


_read_line_cached = lru_cache(maxsize=64)(_read_line)


def goals_of(line: Line, cwd: str, root: str) -> list[Goal]:
    def place(path: str) -> str:
        if path.startswith(("~", "$")):
            return path
        directory = posixpath.normpath(posixpath.join(cwd, path))
        return relative_to(root, directory) or directory

    return [Goal(call, place(call.directory), place((call.excerpt or call).directory)) for call in line.calls]


def may_have_failed(line: Line, exit_code: int | None, output: str = "") -> bool:
    """False when the exit status alone settles that nothing went wrong, so the output need not be read."""
    main = line.main
    if main.role != "work":
        has_passed = exit_code == 0 and len(_unmasked(line)) == len(line.calls)
        return (bool(exit_code) and _asks_a_tool(main)) or (not has_passed and is_turned_down(output))
    return exit_code != 0 or line.calls.index(main) not in _unmasked(line)


def is_turned_down(output: str) -> bool:
    return bool(turned_down(plain_text(output[:OPENING_CHARS])))


def _asks_a_tool(call: Call) -> bool:
    """As `java -jar a.jar --help` does. It teaches nothing, but it can meet an error that is known."""
    return call.role == "look" and not has_role(call.tool, Role.LOOKER) and call.subcommand != "diff"


def read_run(event: CommandFinished, root: str, redactor: Redactor, harmless: Harmless = ()) -> Run:
    line = read_line(event.command, redactor)
    reads_output = may_have_failed(line, event.exit_code, event.output)
    text = bounded(plain_text(event.output)) if reads_output else plain_text(event.output[-4 * SAID_CHARS :])
    index, verdict = _judge(line, event, text, harmless)
    goals = goals_of(line, event.cwd, root)
    if event.request:
        goals[index] = replace(goals[index], request=event.request)
    call = goals[index].call
    unsure = verdict is Verdict.UNKNOWN and reads_output and call.then != "&"
    cause = None
    own_text = own_words(line, call, text) if unsure else text
    if verdict is Verdict.FAILED or unsure:
        cause = diagnose(own_text, root=root, redactor=redactor, harmless=harmless)
    if unsure and cause and cause.vague:  # It could never show that the run failed.
        cause = None
    if verdict is Verdict.FAILED:
        cause = naming_the_call(cause, clip(one_line(call.text), 240), call.tool, event.exit_code, event.output_seen)
        is_query = call.effect is Effect.QUERY and not call.script and not has_role(call.tool, Role.VERSION_CONTROL)
        if is_query and cause.vague and event.exit_code:
            # Its status is an answer: nothing found, or false.
            cause, verdict = None, Verdict.INTERRUPTED
    may_be_refused = reads_output and verdict is not Verdict.PASSED and not event.interrupted
    failure = cause if verdict is Verdict.FAILED else None
    if may_be_refused and (refusal := refusal_in(goals, text, failure, root, redactor)):
        index, verdict, cause, unsure = refusal.index, Verdict.FAILED, refusal.cause, False
        goals[index] = refusal.goal
    parts = _parts(line, goals, index, verdict, event.exit_code)
    return Run(
        session=event.session,
        source=event.source,
        at=event.at,
        started_at=None if event.duration_ms is None else event.at - event.duration_ms / 1000,
        call_id=event.call_id,
        parts=tuple(parts),
        focus=parts[index],
        cause=cause,
        silent_pass=unsure and event.exit_code == 0 and not shows_error(own_text, harmless),
        shows_all=call.tail_lines is None or text.count("\n") < call.tail_lines,
        env={name: value and redactor.value(name, plain_text(value)) for name, value in event.env.items()},
        said=text[-SAID_CHARS:],
        task_output=_task_output(call, event, text if reads_output else ""),
    )


def _task_output(call: Call, event: CommandFinished, text: str) -> str:
    """`text` is empty if the output was not read."""
    return (text or plain_text(event.output[:OPENING_CHARS])) if tool_named(call.tool).echo else ""


def _parts(line: Line, goals: list[Goal], index: int, verdict: Verdict, exit_code: int | None) -> list[Part]:
    """`verdict` is that of the call at `index`. After one that did not end well, no call is known to have run."""
    unmasked = _unmasked(line) if exit_code == 0 else ()
    parts = [
        Part(goal, Verdict.PASSED if at in unmasked or _led_on(line, at, index) else Verdict.UNKNOWN)
        for at, goal in enumerate(goals)
    ]
    parts[index] = Part(goals[index], verdict)
    return parts if verdict in (Verdict.PASSED, Verdict.UNKNOWN) else parts[: index + 1]


def _last_chain(line: Line) -> range:
    """The calls at the end of the line that `&&` joins: the exit status is that of one of them."""
    first = len(line.calls) - 1
    while first and line.calls[first - 1].then == "&&":
        first -= 1
    return range(first, len(line.calls))


def _decides_its_status(call: Call) -> bool:
    return call.stage == call.stages - 1 and call.then != "&" and not call.in_block


def _unmasked(line: Line) -> list[int]:
    """The calls that must have passed if the line did."""
    chain = _last_chain(line)
    if chain.start and line.calls[chain.start - 1].then == "||":
        return []
    return [index for index in chain if _decides_its_status(line.calls[index])]


def _led_on(line: Line, index: int, focus: int) -> bool:
    """Whether this call must have passed for the one in focus to run."""
    joined = all(call.then == "&&" for call in line.calls[index:focus])
    return index < focus and joined and _decides_its_status(line.calls[index])


def _judge(line: Line, event: CommandFinished, text: str, harmless: Harmless) -> tuple[int, Verdict]:
    main, status = line.main, event.exit_code
    index = len(line.calls) - 1 - line.calls[::-1].index(main)
    if event.interrupted or status in _STOPPED or (status == 124 and "timeout " in main.text):
        return index, Verdict.INTERRUPTED
    if status == 0 and index in _unmasked(line):
        return index, Verdict.PASSED
    if _CAUGHT_CTRL_C.search(text[-SAID_CHARS:]):
        return index, Verdict.INTERRUPTED
    if main.role != "work" or main.then == "&":
        return index, Verdict.UNKNOWN if status in (0, None) or _asks_a_tool(main) else Verdict.INTERRUPTED
    if has_role(main.tool, Role.VERSION_CONTROL) and _NOTHING_TO_DO.search(text):
        return index, Verdict.INTERRUPTED
    chain = _last_chain(line)
    if status and index in chain:
        blamed = _blamed(line, chain, text)
        if blamed is not None and line.calls[blamed].role != "work":
            return blamed, Verdict.INTERRUPTED
        if blamed is not None or main.stages == 1 or main.stage == main.stages - 1:
            return index if blamed is None else blamed, Verdict.FAILED
    own = _own_status(line, index, event, text)
    if own is None or own in _STOPPED:
        return index, verdict_of(own_words(line, main, text), harmless=harmless, shows_end=main.shows_its_end)
    return index, Verdict.FAILED if own else Verdict.PASSED


def _blamed(line: Line, chain: range, text: str) -> int | None:
    """The call of a failed chain that the output points to, if it is not the main one."""
    ending = text[-3000:].lower()
    workers = [index for index in chain if line.calls[index].role == "work"]

    def last_mention(index: int) -> int:
        call = line.calls[index]
        name = posixpath.basename(call.script or call.tool).lower()
        if call.role != "work":  # as in "bash: cd: web: No such file or directory", or zsh's "cd:1: "
            start = max(len(ending) - 300, 0)
            return max(ending.rfind(f"{name}: ", start), ending.rfind(f"{name}:1: ", start)) if name else -1
        found = [*re.finditer(rf"(?<![\w/.-]){re.escape(name)}\b", ending)]
        return found[-1].start() if found else -1

    if len(chain) == 1:
        return None
    blamed = max(chain, key=lambda index: (last_mention(index), index == workers[-1]))
    return None if blamed == workers[-1] or line.calls[blamed].effect is Effect.EDIT else blamed


def _own_status(line: Line, index: int, event: CommandFinished, text: str) -> int | None:
    """A masked call's exit status, from the shell's PIPESTATUS or from an `echo $?` after it."""
    call, after = line.calls[index], line.calls[index + 1 :]
    if not after and len(event.pipestatus) == call.stages > 1:
        return event.pipestatus[call.stage]
    if len(after) == 1 and call.then == ";" and after[0].tool == "echo":
        asks = "PIPESTATUS[0]" in after[0].text or ("$?" in after[0].text and call.stages == 1)
        if asks and (echoed := _ECHOED_STATUS.search(text.rstrip()[-40:])):
            return int(echoed[1])
    return None
