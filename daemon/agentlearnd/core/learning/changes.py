"""Turns the calls of a run into changes that could be part of a fix."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from typing import Literal

from agentlearnd.core.commands import Call, Effect, parse_line
from agentlearnd.core.commands.arguments import arguments_of
from agentlearnd.core.commands.excerpts import Excerpt
from agentlearnd.core.commands.goals import Goal
from agentlearnd.core.commands.moves import MOVES
from agentlearnd.core.commands.syntax import ELLIPSIS
from agentlearnd.core.fixes.advice import vetted
from agentlearnd.core.fixes.rendering import render_step
from agentlearnd.core.fixes.shell_text import in_directory
from agentlearnd.core.fixes.steps import ROOT, RunStep, Step, VariableStep
from agentlearnd.core.learning.journal import Change
from agentlearnd.core.learning.runs import SAID_CHARS, Run
from agentlearnd.core.redaction import Redactor
from agentlearnd.core.tools import Role, has_role

_BOOKKEEPING = re.compile(
    r"_.*|(OLD)?PWD|SHLVL|DIRENV_.*|AGENTLEARND_.*|STARSHIP_.*|HIST.*|PS\d|PROMPT.*|EDITOR|VISUAL|(GIT_|MAN)?PAGER|LESS"
    r"|LS_COLORS|COLUMNS|LINES|NO_COLOR|CLICOLOR"
)
_SETS_VARIABLES = ("export", "unset", "set", "declare", "typeset", "=")
_EXPORTS_ALL = ("set -a", "set -o allexport")
_HERE = re.compile(r"\$PWD\b|\$\{PWD\}|\$?\(pwd\)|`pwd`")
_REPORTS_A_CHANGE = re.compile(
    r"(?i:\b((creat|install|start|generat|appl[iy]|import|updat|remov|add|sav|enabl|initiali[sz])(ed|ing)|wrote"
    r"|written)\b)"
    r"|^(CREATE|ALTER|DROP|INSERT|GRANT)\b"
)
_NOTHING_TO_DO = re.compile(
    r"(?i)\b(no [\w ]{0,30}|nothing) to (do|download|install|apply|migrate)|up.to.date|already satisfied"
)
_REPORTS_CLEANING = re.compile(r"(?i)\b(cleaning|cleaned)\b.{0,40}\s*\Z")
# What a program says about work that it does, as against the data that it is asked for.
_MENTIONS_WORK = re.compile(
    r"(?im)^\W*\w{2,}(ed|ing)\b|\b(done|ok|built|success\w*|complete\w*|finished|passed|ready|now)\b"
)


def changes_of(goal: Goal, run: Run, root: str, redactor: Redactor) -> Iterator[Change]:
    call = goal.call
    if call.tool in _SETS_VARIABLES and (variables := _variables(goal, run, root, redactor)) is not None:
        for variable in variables:
            if not _BOOKKEEPING.fullmatch(variable.name):
                yield Change(session=run.session, goal=goal, step=variable, effect=Effect.SHELL)
        return
    is_main = goal is run.focus.goal
    # A function such as `conda activate` shows itself only by the variables that it changed.
    changed_shell = is_main and call.role == "work" and len(run.parts) == 1 and _changed_variables(run)
    effect = Effect.SHELL if changed_shell else call.effect
    if effect in (Effect.LOOK, Effect.CHECK) or call.tool in MOVES or has_role(call.tool, Role.EDITOR | Role.AGENT):
        return
    if call.role == "work" and arguments_of(call).rehearsals - {"-c"}:  # A compiler's -c still writes.
        return
    reports_change = is_main and _REPORTS_A_CHANGE.search(run.said)
    if effect is Effect.UNKNOWN and is_main and _REPORTS_CLEANING.search(run.said):
        effect = Effect.CLEAN
    if effect is Effect.UNKNOWN and (call.then == "&" or (reports_change and len(run.said) < SAID_CHARS)):
        effect = Effect.SETUP
    if effect is not Effect.QUERY or _records_work(call):
        step = run_step(goal, root, in_shell=effect is Effect.SHELL)
        if call.tool == "source" and any(option in step.command for option in _EXPORTS_ALL):
            step = replace(step, command=f"{step.command}; set +a")
        effect = Effect.CLEAN if call.tool in ("hash", "rehash") else effect
        silent = not run.said.strip()
        # What `run` and `exec` print is another program's.
        speaks = is_main and not silent and call.subcommand not in ("run", "exec")
        prints_data = effect is Effect.UNKNOWN and speaks and not (reports_change or _MENTIONS_WORK.search(run.said))
        yield Change(
            session=run.session,
            goal=goal,
            step=step,
            effect=effect,
            silent=silent,
            prints_data=prints_data,
            idle=is_main and _is_idle(run.said),
            variables=_changed_variables(run),
        )


def _records_work(call: Call) -> bool:
    return has_role(call.tool, Role.VERSION_CONTROL) and call.subcommand in ("add", "commit")


def run_step(goal: Goal, root: str, *, in_shell: bool = False, stays_up: bool = False) -> RunStep:
    """The step that does again what this call did, with the guards and assignments that it was typed with."""
    excerpt = _excerpt_of(goal)
    command, cwd = portable(excerpt.text, root), goal.excerpt_directory
    if cwd.startswith(("/", "~", "$")):  # A step's own directory is always inside the project.
        command, cwd = in_directory(cwd, command, comes_back=in_shell), "."
    return RunStep(command=command, cwd=cwd, in_shell=in_shell, stays_up=stays_up, guards_kept=True)


def line_to_rerun(goal: Goal) -> str:
    """What runs this call again from the call's own directory. It is marked as cut where no text does."""
    excerpt = _excerpt_of(goal)
    if not goal.is_inside:
        return in_directory(goal.excerpt_directory, excerpt.text)
    if excerpt.is_bare:
        return goal.call.text
    return excerpt.text if goal.excerpt_directory == goal.directory else f"{ELLIPSIS}; {goal.call.text}"


def without_repeats(steps: Sequence[Step]) -> tuple[Step, ...]:
    """Steps from one line may each begin with the same `source` or `export`, which is needed only once."""
    kept: list[Step] = []
    for step in steps:
        rest = reduce(_without_opening, kept, step) if isinstance(step, RunStep) else step
        if rest not in kept:
            kept.append(rest)
    return tuple(kept)


def _without_opening(step: RunStep, earlier: Step) -> RunStep:
    if isinstance(earlier, RunStep) and earlier.cwd == step.cwd:
        # What ran in a process of its own has left no variable or directory behind.
        calls = parse_line(earlier.command).calls
        if not earlier.in_shell and any(call.role == "shell" for call in calls):
            return step
        done = earlier.command
    elif isinstance(earlier, VariableStep):
        done = render_step(earlier)
    else:
        return step
    opening = re.match(rf"{re.escape(done)}\s*(&&|;|\n)\s*(?!(and|or) )(?=\S)", step.command)
    if opening is None or "||" in step.command:
        return step
    rest = replace(step, command=step.command[opening.end() :])
    return rest if isinstance(vetted([earlier, rest])[-1], RunStep) else step


def _excerpt_of(goal: Goal) -> Excerpt:
    """A call that an earlier release saved has none, and its guards are not known."""
    return goal.call.excerpt or Excerpt(goal.call.text).marked_as_cut()


def portable(text: str, root: str) -> str:
    """With the checkout's own path replaced, so that the fix also works in another clone."""
    if root == "/" or root not in text:
        return text
    return re.sub(rf"(?:(?<![\w./-])|(?<=-[A-Z])){re.escape(root)}(?![\w.-])", lambda _: ROOT, text)


def _is_idle(said: str) -> bool:
    lines = [line for line in said.splitlines() if line.strip()]
    return any(map(_NOTHING_TO_DO.search, lines[-3:])) and not any(map(_REPORTS_A_CHANGE.search, lines))


def _changed_variables(run: Run) -> bool:
    return any(not _BOOKKEEPING.fullmatch(name) for name in run.env)


def _variables(goal: Goal, run: Run, root: str, redactor: Redactor) -> list[VariableStep] | None:
    """None when the values cannot be told from the line, as in `export $(cat .env)`: the command itself is kept."""
    typed = _typed_values(goal)
    if typed is None:
        return None
    if goal.call.tool == "=" or (goal.call.tool == "set" and not any(word.startswith("-") for word in goal.call.words)):
        typed = {name: spelled for name, spelled in typed.items() if name in run.env}  # The others are not exported.
    if typed and _excerpt_of(goal).is_guarded:
        return None
    steps = []
    for name, spelled in typed.items():
        if _is_computed(name, spelled or "", run.env.get(name) or ""):
            return None
        if name in run.env:
            value = run.env[name]
        elif run.env:
            continue  # It had that value already.
        else:  # Agents do not report variables.
            value = spelled and _HERE.sub(lambda _: _absolute(goal, root), spelled)
            if value and re.search(r"[$`~]", re.sub(rf"\$\{{?{name}\b\}}?", "", value)):
                return None
            value = value and redactor.value(name, value)
        value, extends = _new_part(name, spelled or "", value)
        steps.append(VariableStep(name=name, value=value and portable(value, root), extends=extends))
    return steps


def _is_computed(name: str, spelled: str, value: str) -> bool:
    """Whether the value came from a command, or from a variable that may have. It may be a secret, and go stale."""
    rest = re.sub(rf"\$\{{?({name}|HOME)\b", "", _HERE.sub("", spelled))
    return "(" in rest or "`" in rest or ("$" in rest and not value.startswith("/"))


def _absolute(goal: Goal, root: str) -> str:
    return root if goal.directory == "." else f"{root}/{goal.directory}"


def _typed_values(goal: Goal) -> dict[str, str | None] | None:
    call = goal.call
    options = [word for word in call.words if word.startswith(("-", "+"))]
    operands = [word for word in call.words if word not in options]
    typed: dict[str, str | None]
    if call.tool == "unset" or (call.tool == "set" and any(re.fullmatch(r"-\w?e\w?|--erase", o) for o in options)):
        typed = dict.fromkeys(operands)
    elif call.tool == "set":  # fish; in other shells it sets options
        exports = any(re.fullmatch(r"-[gUl]?x[gUl]?|--export", option) for option in options) or not options
        typed = {operands[0]: ":".join(operands[1:])} if exports and operands else {}
    else:
        typed = {word.partition("=")[0]: word.partition("=")[2] if "=" in word else "$?" for word in operands}
    return typed if all(name.isidentifier() for name in typed) else None


def _new_part(name: str, spelled: str, value: str | None) -> tuple[str | None, Literal["front", "back"] | None]:
    """Of a search path that was extended, only the new entries are kept."""
    entries = spelled.split(":")
    own = (f"${name}", f"${{{name}}}")
    if value and len(entries) > 1 and entries[-1] in own:
        return ":".join(value.split(":")[: len(entries) - 1]), "front"
    if value and len(entries) > 1 and entries[0] in own:
        return ":".join(value.split(":")[1 - len(entries) :]), "back"
    return value, None
