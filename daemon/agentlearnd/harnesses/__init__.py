"""Coding agents, one folder each, with the same modules in every folder. `agentlearnd_client.agents` lists them."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Literal

from agentlearnd_client.agents import AGENTS

NAMES = tuple(AGENTS)


def load(harness: str, part: Literal["hooks", "transcript", "control", "install"]) -> ModuleType:
    """Import one part of one agent, so that a process pays only for what it uses."""
    return import_module(f"{__name__}.{AGENTS[harness].folder}.{part}")


def can_be_started(harness: str) -> bool:
    """An agent without a `control` module is steered through its hooks alone."""
    return find_spec(f"{__name__}.{AGENTS[harness].folder}.control") is not None
