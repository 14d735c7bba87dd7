"""A file that `setup` writes to, and how our part goes in and comes out."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from agentlearnd import harnesses
from agentlearnd.core.errors import UserError
from agentlearnd.harnesses.installing import installer
from agentlearnd.harnesses.registering import registrar
from agentlearnd.workspace.edits import Edit, read_exactly

SIGNATURE = "# Written by `agentlearnd setup`, and removed by `agentlearnd uninstall`."

Kind = Literal["shell", "completions", "agent", "mcp", "service"]


@dataclass(frozen=True, slots=True)
class Target:
    kind: Kind
    name: str  # of the shell or the agent, or "systemd"
    title: str
    path: Path
    installed: Callable[[str | None], str]  # None stands for no file
    removed: Callable[[str], str | None]  # None when ours was all that it held

    def installing(self) -> Edit:
        text = read_exactly(self.path)
        # An agent goes on to keep credentials beside its MCP servers.
        return Edit(self.path, text, self.installed(text), 0o600 if self.kind == "mcp" else 0o644)


def own_file(
    kind: Literal["completions", "service"], name: str, title: str, path: Path, content: Callable[[], str]
) -> Target:
    """A whole file of ours, known by its signature. Someone else's file of that name is left alone."""

    def installed(text: str | None) -> str:
        if text and SIGNATURE not in text:
            raise UserError("this file was not written by `agentlearnd setup`; move it away first")
        first, _, rest = content().partition("\n")
        return f"{first}\n{SIGNATURE}\n{rest}" if first.startswith("#") else f"{SIGNATURE}\n{first}\n{rest}"

    return Target(kind, name, title, path, installed, lambda text: None if SIGNATURE in text else text)


def agent_target(name: str, path: Path | None = None) -> Target:
    agent = installer(name)
    return Target("agent", name, f"{agent.TITLE} hooks", path or agent.hook_file(), agent.installed, agent.removed)


def mcp_targets(name: str, path: Path | None = None) -> list[Target]:
    """None for an agent that does not speak MCP."""
    if not (tools := registrar(name)):
        return []
    title = f"{installer(name).TITLE} MCP"
    return [Target("mcp", name, title, path or tools.settings_file(), tools.installed, tools.removed)]


def shares_one_file(name: str) -> bool:
    return [target.path for target in mcp_targets(name)] == [installer(name).hook_file()]


def one_for_each_file(targets: Iterable[Target]) -> list[Target]:
    """However many names lead to a file, it gets one edit. An agent's hooks and its MCP entry may share one."""
    by_file: dict[Path, dict[Kind, Target]] = {}
    for target in targets:
        by_file.setdefault(target.path.resolve(), {}).setdefault(target.kind, target)
    return [
        _joined(found["agent"], found["mcp"]) if found.keys() == {"agent", "mcp"} else next(iter(found.values()))
        for found in by_file.values()
    ]


def _joined(hooks: Target, server: Target) -> Target:
    def installed(text: str | None) -> str:
        return server.installed(hooks.installed(text))

    def removed(text: str) -> str | None:
        rest = server.removed(text)
        return rest and hooks.removed(rest)

    return replace(hooks, title=f"{hooks.title}, MCP", installed=installed, removed=removed)


def present_agents() -> list[str]:
    return [name for name in harnesses.NAMES if installer(name).is_present()]
