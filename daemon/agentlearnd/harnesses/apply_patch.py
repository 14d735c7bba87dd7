"""The patch language of the `apply_patch` tool, which Codex and opencode share."""

import re
from collections.abc import Iterator

from agentlearnd.core.history.transcript import passages
from agentlearnd.harnesses.reading import under

_FILE = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)\n?", re.M)


def edits_in(patch: str, cwd: str) -> Iterator[tuple[str, str | None, str | None, bool]]:
    """Each change's path, the text before and after it, and whether that is the whole file."""
    parts = _FILE.split(patch)
    for action, name, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        path, changes = under(cwd, name.strip()), passages(f"@@\n{body}")
        if action == "Add":
            yield path, None, "".join(after for _, after in changes), True
        elif action == "Delete":
            yield path, "", None, True
        else:
            yield from ((path, before, after, False) for before, after in changes)
