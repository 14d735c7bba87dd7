"""A script that an agent loads from a folder of plugins. The whole file is ours, and its first sentence says so."""

import json

from agentlearnd.core.errors import UserError
from agentlearnd.harnesses.hook_table import client_argv


def installed(text: str | None, harness: str, script: str, signature: str) -> str:
    """`script` runs `agentlearnd hook`; the installed copy starts the small client by its absolute path."""
    if text and text.strip() and removed(text, signature) is not None:
        raise UserError("this is not the plugin that `agentlearnd setup` writes; move it away first")
    return script.replace(json.dumps(["agentlearnd", "hook", harness]), json.dumps(client_argv(harness)))


def removed(text: str, signature: str) -> str | None:
    return None if text.lstrip("\ufeff").startswith(signature) else text
