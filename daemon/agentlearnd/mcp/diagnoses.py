"""Tools for diagnoses and their patterns. A tool's docstring is its description, so it is short."""

import secrets
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from agentlearnd.core.history.patterns import MAX_CAUSE_CHARS, MAX_EVIDENCE_CHARS, MAX_MINED_IDS, AgentFailure
from agentlearnd.core.text.quoting import DATA_NOTICE, fenced, quoted
from agentlearnd.mcp.daemon import Directory, Limit, Offset, ask

# An agent starts one server a session, and does not tell it that session's id.
SESSION = f"mcp:{secrets.token_hex(6)}"


def list_diagnoses(cwd: Directory = ".", limit: Limit = 20, offset: Offset = 0) -> dict[str, Any]:
    """Diagnoses of past failures, latest first."""
    found = ask("diagnoses", cwd=cwd, limit=limit, offset=offset)
    return {"notice": DATA_NOTICE, "diagnoses": [_summary(diagnosis) for diagnosis in found]}


def get_diagnosis(id: str) -> dict[str, Any]:
    """One diagnosis, with its evidence."""
    return _whole(ask("diagnosis", id=id))


def mine_failure_patterns(
    diagnosis_ids: Annotated[
        list[str], Field(min_length=1, max_length=MAX_MINED_IDS, json_schema_extra={"uniqueItems": True})
    ],
) -> dict[str, Any]:
    """Group diagnoses by cause. A shared fingerprint does not prove a shared repair: reread them first."""
    mined = ask("mine_patterns", ids=diagnosis_ids)
    return {"notice": DATA_NOTICE, **mined, "patterns": [_pattern(pattern) for pattern in mined["patterns"]]}


def record_diagnosis(
    type: AgentFailure,
    root_cause: Annotated[str, Field(max_length=MAX_CAUSE_CHARS)],
    evidence: Annotated[str, Field(max_length=MAX_EVIDENCE_CHARS)] = "",
    status: Literal["supported", "inconclusive"] = "supported",
    command: Annotated[str, Field(max_length=2000)] = "",
    cwd: Directory = ".",
) -> dict[str, Any]:
    """Record why your own work went wrong. A supported diagnosis needs evidence."""
    said = {"type": type, "root_cause": root_cause, "evidence": evidence, "status": status, "command": command}
    return _whole(ask("record_diagnosis", cwd=cwd, session=SESSION, **said))


def _summary(diagnosis: dict[str, Any]) -> dict[str, Any]:
    return {
        **{key: diagnosis[key] for key in ("id", "status", "type", "reason", "failures", "gotcha_id")},
        **{
            key: quoted(diagnosis[key], MAX_CAUSE_CHARS)
            for key in ("root_cause", "command", "session")
            if diagnosis[key]
        },
        "failed_at": _time(diagnosis["failed_at"]),
    }


def _whole(diagnosis: dict[str, Any]) -> dict[str, Any]:
    return {"notice": DATA_NOTICE, **_summary(diagnosis), "evidence": fenced(diagnosis["evidence"])}


def _pattern(pattern: dict[str, Any]) -> dict[str, Any]:
    return {
        **pattern,
        **{key: quoted(pattern[key], MAX_CAUSE_CHARS) for key in ("cause", "example", "fix") if pattern[key]},
        **{key: [quoted(text) for text in pattern[key]] for key in ("sessions", "commands")},
        **{key: _time(pattern[key]) for key in ("first_at", "last_at")},
    }


def _time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


READERS: tuple[Callable[..., Any], ...] = (list_diagnoses, get_diagnosis, mine_failure_patterns)
WRITERS: tuple[Callable[..., Any], ...] = (record_diagnosis,)
