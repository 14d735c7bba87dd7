"""The tool for setting a checkout up."""

from collections.abc import Callable
from typing import Any

from agentlearnd.core.fixes.advice import MAX_RUNNABLE_CHARS
from agentlearnd.core.text.quoting import DATA_NOTICE, quoted
from agentlearnd.mcp.daemon import Directory, ask


def recipe(cwd: Directory = ".") -> dict[str, Any]:
    """Ordered steps that set up a fresh clone, and which are done."""
    found = ask("recipe", cwd=cwd)  # This process does not have the environment of the agent's shell.
    purpose = found["purpose"] and quoted(found["purpose"]["text"], MAX_RUNNABLE_CHARS)
    return {"notice": DATA_NOTICE, "steps": list(map(_shown, found["steps"])), "purpose": purpose}


def _shown(step: dict[str, Any]) -> dict[str, Any]:
    return {
        "text": quoted(step["text"], MAX_RUNNABLE_CHARS),
        "state": step["state"],
        "origin": step["origin"],
        "prevents": [quoted(lesson["error"], 120) for lesson in step["prevents"]],
    }


READERS: tuple[Callable[..., Any], ...] = (recipe,)
WRITERS: tuple[Callable[..., Any], ...] = ()
