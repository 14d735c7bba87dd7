"""The `[analyst]` table."""

import shlex
from typing import Annotated

from pydantic import BeforeValidator, Field

from agentlearnd.config.section import Section

# One request, with no tools or transcript. The user's settings say where it goes; SETTINGS_FILE turns their hooks off.
SETTINGS_FILE = "claude-settings.json"
DEFAULT_COMMAND = (
    'claude -p --model haiku --system-prompt "Reply with JSON only." --tools "" --strict-mcp-config '
    f"--disable-slash-commands --setting-sources user --settings {SETTINGS_FILE} --no-session-persistence "
    "--output-format json"
)
_Words = BeforeValidator(lambda value: shlex.split(value) if isinstance(value, str) else value)


class AnalystSettings(Section):
    command: Annotated[tuple[str, ...], _Words] = tuple(shlex.split(DEFAULT_COMMAND))
    timeout_seconds: float = Field(default=120, gt=0, le=86400)
