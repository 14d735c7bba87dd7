"""What `setup` and `uninstall` would do. Nothing is changed until a plan is carried out."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from agentlearnd import harnesses
from agentlearnd.core.errors import UserError
from agentlearnd.harnesses.installing import installer
from agentlearnd.harnesses.registering import registrar
from agentlearnd.services.setup import service, shells
from agentlearnd.services.setup.ledger import Ledger
from agentlearnd.services.setup.shell_init import SHELLS
from agentlearnd.services.setup.targets import (
    Kind,
    Target,
    agent_target,
    mcp_targets,
    one_for_each_file,
    own_file,
    shares_one_file,
)
from agentlearnd.workspace.edits import Edit
from agentlearnd_client.autostart import stop_daemon
from agentlearnd_client.places import private_home, running_daemon


@dataclass(frozen=True, slots=True)
class Action:
    title: str
    summary: str
    run: Callable[[], object]
    edit: Edit | None = None


@dataclass(slots=True)
class Plan:
    actions: list[Action] = field(default_factory=list)
    current: list[Target] = field(default_factory=list)  # need no change
    refused: list[str] = field(default_factory=list)  # files that cannot be changed safely, and why
    notes: list[str] = field(default_factory=list)  # what the plan leaves to the user

    def consider(self, targets: Iterable[Target], edit_of: Callable[[Target], Edit]) -> list[tuple[Target, Edit]]:
        """The edits that change something."""
        edits = []
        for target in one_for_each_file(targets):
            try:
                edit = edit_of(target)
            except (UserError, OSError) as error:
                self.refused.append(f"{tilde(target.path)}: {getattr(error, 'strerror', error)}")
                continue
            if edit.changes:
                edits.append((target, edit))
            else:
                self.current.append(target)
        return edits

    def add_edit(self, target: Target, edit: Edit, run: Callable[[], object]) -> None:
        self.actions.append(Action(target.title, f"{edit.verb} {tilde(edit.path)}", run, edit))


def tilde(path: Path) -> str:
    return f"~/{path.relative_to(Path.home())}" if path.is_relative_to(Path.home()) else str(path)


def setup_targets(
    ledger: Ledger, shell_names: list[str], agents: list[str], units: Path | None, completions: Callable[[str], str]
) -> list[Target]:
    targets = []
    for shell in shell_names:
        targets += [
            shells.rc_target(shell, path, ledger.relay, bool(ledger.alias)) for path in shells.start_files(shell)
        ]
        targets.append(_completions_target(shell, shells.completions_file(shell), partial(completions, shell)))
    for agent in agents:
        targets += [agent_target(agent), *(mcp_targets(agent) if ledger.mcp else ())]
    return targets + [service.unit_target(units / name) for name in service.UNITS if units]


def plan_setup(ledger: Ledger, targets: list[Target]) -> Plan:
    plan = Plan()
    edits = plan.consider(targets, Target.installing)
    for target, edit in edits:
        plan.add_edit(target, edit, partial(_install, ledger, target, edit))
    changed = {target.path for target, _ in edits}
    for target in targets:
        if target.kind == "mcp" and target.path in changed and (tools := registrar(target.name)) and tools.APPROVAL:
            plan.notes.append(f"Left to you in {installer(target.name).TITLE}: {tools.APPROVAL}.")
    new_units = sum(target.kind == "service" for target, _ in edits)
    ours = new_units + sum(target.kind == "service" for target in plan.current)
    if ours == len(service.UNITS) and (new_units or not service.is_listening()):
        plan.actions.append(Action("systemd", f"enable and start {service.SOCKET}", _start_service))
    return plan


def plan_uninstall(ledger: Ledger) -> Plan:
    units = service.unit_folder()
    targets = [target for path, entry in ledger.files.items() for target in _recorded(path, entry.kind, entry.name)]
    if private_home():  # Hooks serve every instance, so this one takes out only those that no other asked for.
        shared = Ledger.of_default_instance()
        targets = [target for target in targets if shared == ledger or target.path not in shared.files]
    else:
        targets += [target for target in _usual_targets(units) if _mentions_us(target.path)]
    plan = Plan()
    edits = plan.consider(targets, ledger.removing)
    has_units = units and any(target.kind == "service" for target, _ in edits)
    if has_units:
        plan.actions.append(Action("systemd", f"stop and disable {service.SOCKET}", service.disable))
    for target, edit in edits:
        plan.add_edit(target, edit, partial(_remove, ledger, target, edit))
        link = edit.path.parent / "sockets.target.wants" / edit.path.name
        if not units and link.is_symlink():  # The manager is out of reach, as under `su`.
            plan.actions.append(Action("systemd", f"delete {tilde(link)}", link.unlink))
    if has_units:
        plan.actions.append(Action("systemd", "reload its units", partial(service.systemctl, "daemon-reload")))
    if running_daemon():
        plan.actions.append(Action("daemon", "stop it", stop_daemon))
    return plan


def _install(ledger: Ledger, target: Target, planned: Edit) -> None:
    """A running agent keeps rewriting the file that lists its servers, so that edit is worked out afresh."""
    ledger.install(target, target.installing() if target.kind == "mcp" else planned)


def _remove(ledger: Ledger, target: Target, planned: Edit) -> None:
    edit = ledger.removing(target) if target.kind == "mcp" else planned
    edit.apply()


def _start_service() -> None:
    stop_daemon()  # From now on the unit starts it, with the interpreter that the unit names.
    service.enable()


def _completions_target(shell: str, path: Path, content: Callable[[], str] = str) -> Target:
    return own_file("completions", shell, f"{shell} completions", path, content)


def _usual_targets(units: Path | None) -> list[Target]:
    """Wherever `setup` would write today, in case the ledger was lost."""
    targets = []
    for shell in SHELLS:
        targets.append(shells.rc_target(shell, shells.rc_file(shell)))
        targets.append(_completions_target(shell, shells.completions_file(shell)))
    targets += [shells.rc_target("bash", Path.home() / name) for name in shells.BASH_PROFILES]
    for agent in harnesses.NAMES:
        targets += [agent_target(agent), *mcp_targets(agent)]
    return targets + [service.unit_target((units or service.default_unit_folder()) / name) for name in service.UNITS]


def _recorded(path: Path, kind: Kind, name: str) -> list[Target]:
    match kind:
        case "service":
            return [service.unit_target(path)]
        case "shell":
            return [shells.rc_target(name, path)]
        case "completions":
            return [_completions_target(name, path)]
        case "mcp":
            return mcp_targets(name, path)
        case "agent":
            return [agent_target(name, path), *(mcp_targets(name, path) if shares_one_file(name) else ())]


def _mentions_us(path: Path) -> bool:
    """A broken settings file that we never touched is no business of ours."""
    try:
        return path.is_file() and b"agentlearnd" in path.read_bytes()
    except OSError:
        return False
