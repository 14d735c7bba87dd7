"""Exact patterns: supported diagnoses of one type whose causes differ only in what varies from run to run."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from typing import Literal

from agentlearnd.core.learning.closure import Diagnosis
from agentlearnd.core.text import volatile

MAX_MINED_IDS = 50
MAX_CAUSE_CHARS = 500
MAX_EVIDENCE_CHARS = 2000
# What an agent may say of its own failure. Learned diagnoses have a gotcha's category as their type.
AgentFailure = Literal["intent_plan", "tool_interaction", "evidence_grounding", "control_flow", "policy"]

_NAME = r"[^\s/\\'\"`‘’“”()\[\]{}<>,;:=|]"
# In order of precedence. The first is kept, and any other match is replaced by its group's name.
_PARTS = {
    "code": r"\b(?i:err(?:or|no)?|code|status|signal|sqlstate|http(?:/[\d.]+)?|exit(?:ed with)?)[ :=#(\[]{1,3}"
    r"(?:0x[0-9A-Fa-f]{1,8}|-?\d{1,5}|\d\d[0-9A-Z]{3})(?![\w-]|[.:]\d)"
    r"|\b[A-Z]{1,8}-?\d{2,6}(?![\w-])|\b[45]\d\d(?= \(?[A-Z][a-z])",
    "path": rf"(?:(?<![\w@./<-])(?:file://|~|\.\.?|[A-Za-z]:)?(?:[/\\]{_NAME}+)+/?"
    rf"|(?<![\w@./-])[\w.-]+(?:(?:[/\\]{_NAME}+){{2,}}|[/\\]{_NAME}*\.[A-Za-z]\w*|\.[A-Za-z]+(?=[:(]\d)))"
    r"(?<!\.)(?::\d+)*",
    "uuid": volatile.KINDS["uuid"],
    "word": r"(?<![A-Za-z0-9])(?=[A-Za-z]*\d)[A-Za-z0-9]+(?:\.\d+)*",
}
_ULID = re.compile(r"(?i)[0-7][0-9A-HJKMNP-TV-Z]{25}")
_DIGEST = re.compile(r"(?i)0x[0-9a-f]+|(?=\d*[a-f])[0-9a-f]{7,}")
_NUMBER = re.compile(r"v?\d+(?:\.\d+)*(?P<unit>[A-Za-z]{0,3})")
_TIME = re.compile(volatile.STAMP)
_URL_PATH = re.compile(r"(?<=://)([^\s/]+)/[^\s'\"`)>]*")


@dataclass(frozen=True, slots=True, kw_only=True)
class Pattern:
    fingerprint: str
    type: str
    cause: str  # normalised
    count: int  # of diagnoses
    failures: int  # failing runs behind them
    sessions: tuple[str, ...]
    commands: tuple[str, ...]
    diagnoses: tuple[str, ...]  # the earliest first
    first_at: float
    last_at: float
    example: str  # one cause in the tool's own words: the latest that taught a gotcha, or else the latest
    gotcha_id: str | None  # of the example
    fix: str = ""  # of that gotcha
    vague: bool = False  # that gotcha's error says too little to tell one failure from another


@dataclass(frozen=True, slots=True, kw_only=True)
class Mined:
    patterns: tuple[Pattern, ...]  # the most frequent first
    inconclusive: tuple[str, ...]  # ids, the earliest first


def normalise(cause: str) -> str:
    """Paths, UUIDs, ULIDs, digests, opaque ids, times and numbers masked; error codes and all else kept."""
    text = _URL_PATH.sub(r"\1<path>", _TIME.sub("<time>", " ".join(cause.split())))
    return _parts().sub(_mask, text)


@cache
def _parts() -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _PARTS.items()))


def _mask(found: re.Match[str]) -> str:
    text, kind = found[0], found.lastgroup
    if kind != "word":
        return text if kind == "code" else f"<{kind}>"
    if _ULID.fullmatch(text):
        return "<ulid>"
    if _DIGEST.fullmatch(text):
        return "<digest>"
    if number := _NUMBER.fullmatch(text):
        return f"<n>{number['unit']}"
    # Names hold a number or two (utf8, Base64Url, X509v3); generated ids hold many, or a long one.
    numbers = re.findall(r"\d+", text)
    is_opaque = len(text) >= 8 and (len(numbers) >= 3 or len("".join(numbers)) >= 5 or _is_jumbled(text))
    return "<id>" if is_opaque else text


def _is_jumbled(text: str) -> bool:
    """Long, and its runs of letters are too short to be words."""
    return len(text) >= 16 and len(text) < 2.5 * len(re.findall(r"[A-Z]?[a-z]+|[A-Z]|\d", text))


def pattern_fingerprint(kind: str, normalised_cause: str) -> str:
    return sha256(f"{kind}\0{normalised_cause}".encode(errors="replace")).hexdigest()


def mine(diagnoses: Iterable[Diagnosis]) -> Mined:
    """The result does not depend on the order in which the diagnoses come."""
    groups: dict[tuple[str, str], list[Diagnosis]] = defaultdict(list)
    inconclusive = []
    normalised = cache(normalise)
    for diagnosis in sorted(diagnoses, key=lambda diagnosis: (diagnosis.failed_at, diagnosis.id)):
        if diagnosis.status == "supported":
            groups[diagnosis.type, normalised(diagnosis.root_cause)].append(diagnosis)
        else:
            inconclusive.append(diagnosis.id)
    ordered = sorted(groups, key=lambda key: (-len(groups[key]), key))
    return Mined(patterns=tuple(_pattern(*key, groups[key]) for key in ordered), inconclusive=tuple(inconclusive))


def _pattern(kind: str, cause: str, members: list[Diagnosis]) -> Pattern:
    example = next((member for member in reversed(members) if member.gotcha_id), members[-1])
    return Pattern(
        example=example.root_cause,
        gotcha_id=example.gotcha_id,
        fingerprint=pattern_fingerprint(kind, cause),
        type=kind,
        cause=cause,
        count=len(members),
        failures=sum(member.failures for member in members),
        sessions=tuple(sorted({member.session for member in members} - {""})),
        commands=tuple(sorted({member.command for member in members} - {""})),
        diagnoses=tuple(member.id for member in members),
        first_at=members[0].failed_at,
        last_at=members[-1].failed_at,
    )
