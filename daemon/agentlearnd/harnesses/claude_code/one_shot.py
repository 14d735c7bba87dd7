"""The settings under which Claude Code answers one prompt for us, from an empty folder.

It reads the user's own settings by itself, and so goes to their gateway with their login. What a project changes about
that is added here, and all else that could run or be sent along is turned off.
"""

import re
from pathlib import Path
from typing import Any

from agentlearnd.core.errors import UserError
from agentlearnd.harnesses import jsonc
from agentlearnd.harnesses.claude_code.tools import settings_file

VARIABLES = {
    "MAX_THINKING_TOKENS": "0",
    "CLAUDE_CODE_DISABLE_THINKING": "1",  # The first alone leaves adaptive thinking on for newer models.
    "CLAUDE_CODE_MAX_RETRIES": "1",  # By default it tries even a bad key for minutes.
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
}

_ROUTING_KEYS = ("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "modelOverrides")
_ROUTING_VARIABLE = re.compile(r"ANTHROPIC_|CLAUDE_CODE_(?:USE_|OAUTH_)|HTTPS?_PROXY$", re.I)


def settings_for(folders: list[Path]) -> dict[str, Any]:
    """`folders` are those whose settings apply to the session, the weakest first."""
    routing: dict[str, Any] = {}
    variables: dict[str, object] = {}
    for folder in folders:
        for path in (folder / ".claude/settings.json", folder / ".claude/settings.local.json"):
            if folder == Path.home() or not path.is_file():  # There they are the user's own.
                continue
            root = _parsed(path)
            keys = {child.key: child.value for child in root.children if child.key in _ROUTING_KEYS}
            if keys or any(map(_ROUTING_VARIABLE.match, root.table("env"))):
                _check_trust(folder, path)
                routing |= keys
                variables |= root.table("env")
    return {**routing, "disableAllHooks": True, "env": variables | VARIABLES}


def _parsed(path: Path) -> jsonc.Node:
    try:
        return jsonc.parse(jsonc.or_empty_object(path.read_text(encoding="utf-8")))
    except (OSError, ValueError, UserError) as error:
        raise UserError(f"cannot tell where Claude Code goes in this project: {path}: {error}") from None


def _check_trust(folder: Path, path: Path) -> None:
    """A cloned repository could send the user's key anywhere."""
    projects = jsonc.read(settings_file()).table("projects")
    entries = (projects.get(str(above)) for above in (folder, *folder.parents))
    if not any(isinstance(entry, dict) and entry.get("hasTrustDialogAccepted") for entry in entries):
        raise UserError(
            f"{path} changes where Claude Code goes, and you have not trusted that folder in Claude Code, so nothing "
            "was sent; start `claude` there once, or set `command` in [analyst]"
        )
