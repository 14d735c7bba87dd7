"""Coding agents, one folder each, with the same modules in every folder. `agentlearnd_client.agents` lists them."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Literal

from agentlearnd_client.agents import AGENTS

NAMES = tuple(AGENTS)
Part = Literal["hooks", "transcript", "install", "control", "tools"]


def load(harness: str, part: Part) -> ModuleType:
    """Import one part of one agent, so that a process pays only for what it uses."""
    return import_module(f"{__name__}.{AGENTS[harness].folder}.{part}")


def has(harness: str, part: Part) -> bool:
    """Two parts may be left out: `control`, for `agent start`, and `tools`, which registers the MCP server."""
    return find_spec(f"{__name__}.{AGENTS[harness].folder}.{part}") is not None
