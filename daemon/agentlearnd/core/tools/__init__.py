"""All that is known of particular programs, by ecosystem. `commands.verbs` judges any other by its words.

An ecosystem's rows are in its module, and its diagnosis family is beside them in `errors`.
"""

import posixpath
from functools import cache, lru_cache

from agentlearnd.core.tools import (
    c,
    cloud,
    containers,
    databases,
    git,
    go,
    jvm,
    node,
    others,
    php,
    python,
    ruby,
    rust,
    shell,
    system,
)
from agentlearnd.core.tools.rows import Ecosystem, Role, Tool

__all__ = [
    "Ecosystem",
    "Role",
    "ecosystem_of_file",
    "ecosystem_of_tool",
    "ecosystem_of_variable",
    "has_role",
    "is_known",
    "is_variable_of",
    "names_with",
    "tool_named",
    "usual_name",
]

_MODULES = (python, node, rust, go, c, jvm, ruby, php, git, shell, containers, databases, cloud, system)
ECOSYSTEMS: tuple[Ecosystem, ...] = (*(module.ECOSYSTEM for module in _MODULES), *others.ECOSYSTEMS)

_LANGUAGES = [ecosystem for ecosystem in ECOSYSTEMS if ecosystem.sources]
_BY_TOOL = {name: language for language in _LANGUAGES for tool in language.tools for name in tool.names.split()}
_BY_ENDING = {ending: language for language in _LANGUAGES for ending in language.sources.split()}


def _tools_by_name() -> dict[str, Tool]:
    tools: dict[str, Tool] = {}
    for row in (row for ecosystem in ECOSYSTEMS for row in ecosystem.tools):
        for name in row.names.split():
            tools[name] = tools[name].joined(row) if name in tools else row
    return tools


_TOOLS = _tools_by_name()
_UNKNOWN = Tool("")
_SPELLINGS = {spelling: name for name, tool in _TOOLS.items() for spelling in tool.spellings.split()}


def is_known(tool: str) -> bool:
    return tool in _TOOLS


def tool_named(name: str) -> Tool:
    """Returns all its rows as one, which is empty for an unknown program."""
    return _TOOLS.get(name, _UNKNOWN)


def usual_name(spelling: str) -> str:
    return _SPELLINGS.get(spelling, spelling)


def has_role(tool: str, role: Role) -> bool:
    """Roles joined with `|` ask for any of them."""
    return tool in names_with(role)


@cache
def names_with(role: Role) -> frozenset[str]:
    return frozenset(name for name, tool in _TOOLS.items() if tool.roles & role)


def ecosystem_of_tool(tool: str) -> Ecosystem | None:
    """Returns None for a tool that may go with any language, such as make, git or psql."""
    return _BY_TOOL.get(tool)


@lru_cache(maxsize=1024)
def ecosystem_of_file(path: str) -> Ecosystem | None:
    by_manifest = next((language for language in _LANGUAGES if language.has_manifest(path)), None)
    return by_manifest or _BY_ENDING.get(posixpath.splitext(path)[1])


def ecosystem_of_variable(name: str) -> Ecosystem | None:
    """Returns None for one that any language may read, such as `LD_LIBRARY_PATH`."""
    languages = (language for language in _LANGUAGES if language is not c.ECOSYSTEM)
    return next((language for language in languages if name.startswith(tuple(language.variables.split()))), None)


def is_variable_of(tool: str, variable: str) -> bool:
    prefixes = tool_named(tool).variables.split()
    if language := ecosystem_of_tool(tool):
        prefixes += language.variables.split()
    return variable.startswith(tuple(prefixes))
