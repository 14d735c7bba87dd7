"""Checks of what `setup` installs: is it there, is it current, and does it work?"""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from agentlearnd.core.errors import UserError
from agentlearnd.harnesses.installing import installer
from agentlearnd.harnesses.registering import registrar
from agentlearnd.services.doctor import agent_trip, mcp_trip, shell_trip
from agentlearnd.services.doctor.findings import RUN_SETUP, Finding
from agentlearnd.services.doctor.scratch import FAILING_COMMAND, scratch_home, teach
from agentlearnd.services.doctor.state import check_activation
from agentlearnd.services.setup import service, shells
from agentlearnd.services.setup.ledger import Ledger
from agentlearnd.services.setup.plans import setup_targets, tilde
from agentlearnd.services.setup.requirements import too_old
from agentlearnd.services.setup.targets import Target, present_agents
from agentlearnd.workspace.edits import Edit, read_exactly
from agentlearnd_client.autostart import call
from agentlearnd_client.connection import DaemonError
from agentlearnd_client.places import private_home

_PROGRAM = re.compile(r"(?<![\w$}])/[^\s'\"]*/(?:python[\d.]*|[\w.]+\.(?:py|bash|zsh|fish))(?![\w./])")


def check_hooks(completions: Callable[[str], str]) -> Iterator[Finding]:
    ledger, units, has_private_home = Ledger.load(), service.unit_folder(), bool(private_home())
    names = dict.fromkeys([*shells.users_shells(), *(e.name for e in ledger.files.values() if e.kind == "shell")])
    old_shells = {name: complaint for name in names if (complaint := too_old(name))}
    for name, complaint in old_shells.items():
        yield Finding(name, "failed", complaint, f"install a newer {name}, and make it your shell")
    sound = []
    for target in setup_targets(ledger, list(names), present_agents(), units, completions):
        if fault := _inspect(target, ledger):
            yield fault
        else:
            sound.append(target)
    if not units:
        yield Finding("systemd", "ok", "not in use; hooks start the daemon themselves")
    elif sum(target.kind == "service" for target in sound) == len(service.UNITS):
        yield check_activation()
    with scratch_home() as home:
        yield (learning := _check_learning(home))
        for target in sound if learning.state == "ok" else ():
            if target.kind == "agent":
                yield from _check_agent(home, target)
            elif target.kind == "mcp":
                yield _check_server(home, target)
            elif target.kind == "shell" and target.name not in old_shells:
                yield _check_shell(home, target, has_private_home)


def _inspect(target: Target, ledger: Ledger) -> Finding | None:
    """What is wrong with the file itself."""
    where = tilde(target.path)
    try:
        edit = target.installing()
        is_there = edit.before is not None and target.removed(edit.before) != edit.before
    except (UserError, OSError) as error:
        return Finding(target.title, "failed", f"{where}: {error}", f"mend the file, and {RUN_SETUP}")
    if not edit.changes or (not is_there and target.kind == "shell" and "agentlearnd" in (edit.before or "")):
        return None  # The second is a hook that the user put in by hand.
    if not is_there:
        is_wanted = target.path in ledger.files or (target.kind == "shell" and not ledger.files)
        return Finding(target.title, "failed" if is_wanted else "note", f"not installed in {where}", RUN_SETUP)
    if target.kind == "shell" and (line := shells.code_above_block(edit.before or "")):
        return Finding(target.title, "failed", f"the block is not at the top of {where}: see line {line}", RUN_SETUP)
    if gone := _missing_program(edit):
        return Finding(target.title, "failed", f"{where} names {gone}, which was moved or removed", RUN_SETUP)
    detail = f"{where} was edited, or is from another installation"
    return Finding(target.title, "note" if target.kind == "completions" else "failed", detail, RUN_SETUP)


def _missing_program(edit: Edit) -> str | None:
    stale = sorted(set(_PROGRAM.findall(edit.before or "")) - set(_PROGRAM.findall(edit.after or "")))
    return next((path for path in stale if not os.path.exists(path)), None)


def _check_learning(home: Path) -> Finding:
    try:
        lesson = teach(home)
        fixes = [gotcha["fix"] for gotcha in call("gotchas", cwd=str(lesson.root))]
    except (DaemonError, OSError) as error:
        return Finding("learning", "failed", f"a scratch daemon failed: {error}", "reinstall agentlearnd")
    if fixes != [lesson.fix]:
        return Finding(
            "learning", "failed", f"the fix for `{FAILING_COMMAND}` was not learned", "reinstall agentlearnd"
        )
    return Finding("learning", "ok", "a scratch daemon learned a fix")


def _check_shell(home: Path, target: Target, has_private_home: bool) -> Finding:
    if not (program := shells.executable(target.name)):
        return Finding(target.title, "note", f"{target.name} is not on PATH, so the hook was not tried")
    argv = [program, "-l"] if target.path.name in shells.BASH_PROFILES else [program]
    try:
        return Finding(target.title, "ok", shell_trip.round_trip(home, argv))
    except (UserError, DaemonError, OSError) as error:
        if has_private_home and isinstance(error, shell_trip.HookNotLoaded):
            return Finding(target.title, "note", f"{error}, or else an rc file sets AGENTLEARND_HOME and hides it")
        mend = "look in your rc files for what sets AGENTLEARND_DISABLE, replaces the shell, or resets its prompt hooks"
        return Finding(target.title, "failed", str(error), mend)


def _check_agent(home: Path, target: Target) -> Iterator[Finding]:
    try:
        yield Finding(target.title, "ok", agent_trip.round_trip(home, target.name))
    except (UserError, DaemonError, OSError) as error:
        yield Finding(target.title, "failed", str(error), f"reinstall agentlearnd, and {RUN_SETUP}")
    for problem in installer(target.name).problems():
        yield Finding(target.title, "failed", *problem.split(": ", 1))


def _check_server(home: Path, target: Target) -> Finding:
    where, text = tilde(target.path), read_exactly(target.path) or ""
    if (tools := registrar(target.name)) and tools.is_turned_off():
        return Finding(target.title, "note", "the server is registered, but turned off in the agent's settings")
    if target.removed(text) == text:
        return Finding(target.title, "note", f"{where} has an entry of your own, which was not tried")
    try:
        return Finding(target.title, "ok", mcp_trip.round_trip(home))
    except (UserError, DaemonError, OSError) as error:
        return Finding(target.title, "failed", str(error), f"reinstall agentlearnd, and {RUN_SETUP}")
