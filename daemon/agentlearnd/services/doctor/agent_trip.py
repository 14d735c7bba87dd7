"""A round trip through an agent's installed hook line, run as the agent runs it."""

import json
import subprocess
from pathlib import Path

from agentlearnd.core.errors import UserError
from agentlearnd.harnesses.installing import installer
from agentlearnd.services.doctor.scratch import teach


def round_trip(home: Path, agent: str) -> str:
    """Says how far it got, or raises a UserError that says where it stuck."""
    lesson = teach(home)
    cwd = str(lesson.root)
    argv, payload = installer(agent).probe(lesson.root.name, cwd)
    try:
        reply = subprocess.run(argv, input=json.dumps(payload).encode(), cwd=cwd, capture_output=True, timeout=30)
    except subprocess.TimeoutExpired:
        raise UserError("the installed hook line hangs") from None
    if lesson.fix.encode() not in reply.stdout:
        raise UserError("the installed hook line brought no briefing")
    return "the installed hook line brought a briefing"
