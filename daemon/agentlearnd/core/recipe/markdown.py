"""A recipe as a section of a README."""

from collections.abc import Mapping
from typing import Any

from agentlearnd.core.fixes.advice import MAX_RUNNABLE_CHARS
from agentlearnd.core.text.quoting import fenced, quoted

MAX_ERROR_CHARS = 120
# Without these words, a reader would paste such a step into the shell.
_LEAD_BY_KIND = {"patch": "The file change ", "note": "The advice "}


def as_markdown(recipe: Mapping[str, Any]) -> str:
    """`recipe` is as the socket gives it. Nothing in the text depends on one checkout or shell."""
    lines = ["## Setting up a fresh clone", "", "From the project's root, in one shell:", ""]
    for number, step in enumerate(recipe["steps"], 1):
        errors = " and ".join(quoted(each["error"], MAX_ERROR_CHARS) for each in step["prevents"])
        lead = _LEAD_BY_KIND.get(step["step"]["kind"], "")
        line = f"{number}. {lead}{quoted(step['text'], MAX_RUNNABLE_CHARS)}"
        lines.append(f"{line} prevents {errors}" if errors else line)
        if step["diff"]:
            indent = " " * len(f"{number}. ")
            lines += [indent + row for row in fenced(step["diff"]).split("\n")]
    if recipe["purpose"]:
        lines += ["", f"Then run {quoted(recipe['purpose']['text'], MAX_RUNNABLE_CHARS)}."]
    return "\n".join(lines)
