"""Turns JSON from an export or a team file into records that are safe to store. All of it is untrusted."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar, cast, get_args

import orjson
from pydantic import TypeAdapter, ValidationError

from agentlearnd.core.diagnosis import FINGERPRINT_PREFIX, refingerprint
from agentlearnd.core.diagnosis.cause import MAX_ERROR_CHARS
from agentlearnd.core.errors import UserError
from agentlearnd.core.fixes.advice import vetted
from agentlearnd.core.fixes.applying import stays_inside
from agentlearnd.core.fixes.rendering import MAX_FIX_CHARS, clip
from agentlearnd.core.fixes.steps import Hunk, PatchStep, RunStep, Step, VariableStep
from agentlearnd.core.gotchas.evidence import MAX_OBSERVATIONS
from agentlearnd.core.gotchas.gotcha import (
    MAX_EXAMPLES,
    MAX_GROUNDWORK,
    MAX_ORDER,
    MAX_SESSIONS_KEPT,
    Example,
    Gotcha,
    Observation,
    Slot,
)
from agentlearnd.core.gotchas.upgrading import retyped, with_scope
from agentlearnd.core.redaction import Redactor
from agentlearnd.core.text.terminal import one_line

T = TypeVar("T")

FORMAT = 1
MAX_STEPS = 200
MAX_TEXT_CHARS = 65_536
MAX_COUNT = 10**9
LAST_TIME = 10**11

_STEP_TYPES = {kind.__dataclass_fields__["kind"].default: kind for kind in get_args(Step)}
# Escape sequences, control characters but tab and line ends, and the marks that reorder text on screen.
_UNSAFE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_IDENTIFIER = re.compile(r"[\w:.-]{1,128}", re.ASCII)
_VARIABLE = re.compile(r"[A-Za-z_]\w*", re.ASCII)


def parse_object(text: str) -> dict[str, Any]:
    if text.lstrip().startswith("["):
        raise UserError("a JSON array, where one object is expected")
    try:
        value = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise UserError(f"not JSON ({error.msg})") from None
    if not isinstance(value, dict):
        raise UserError("not a JSON object")
    if value.get("format") not in (None, FORMAT, str(FORMAT)):
        raise UserError(f"format: this release reads only format {FORMAT}; upgrade agentlearnd")
    return _without_nulls(value)


def _without_nulls(fields: dict[str, Any]) -> dict[str, Any]:
    """A null is a key that was left out, except for a variable's value, where it means unset."""
    return {key: value for key, value in fields.items() if value is not None or key == "value"}


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def build(kind: type[T], fields: Mapping[str, Any], where: str = "") -> T:
    """The message names the bad key and never its value, which may be a secret."""
    try:
        return cast(T, _adapter(cast(type, kind)).validate_python(fields))
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
        raise UserError(f"{where}{'.'.join(map(str, problem['loc']))}: {problem['msg'].lower()}") from None


def identifier(key: str, value: str) -> str:
    if not _IDENTIFIER.fullmatch(value):
        raise UserError(f"{key}: should be 1 to 128 letters, digits or `_:.-`")
    return value


def within(key: str, value: T, highest: float) -> T:
    if not 0 <= cast(float, value) <= highest:
        raise UserError(f"{key}: should be between 0 and {highest}")
    return value


class Intake:
    def __init__(self, redactor: Redactor, now: float) -> None:
        self._redactor = redactor
        self._now = now

    def text(self, key: str, value: str) -> str:
        if len(value) > MAX_TEXT_CHARS:
            raise UserError(f"{key}: longer than the limit of {MAX_TEXT_CHARS} characters")
        return value and self._redactor.text(_UNSAFE.sub("", value).replace("\r", ""))

    def time(self, key: str, value: float) -> float:
        """A time in the future would never fade, and would outrank everything."""
        return min(within(key, value, LAST_TIME), self._now)

    def path(self, key: str, value: str) -> str:
        if not stays_inside(value):
            raise UserError(f"{key}: should be a path inside the project, and not under .git")
        return self.text(key, value)

    def gotcha(self, fields: Mapping[str, Any]) -> Gotcha:
        """Only `error` and either `steps` or `fix` are required. The caller sets `project` and `origin`."""
        written = [{"kind": "note", "text": fields["fix"]}] if fields.get("fix") else []
        steps = self._steps("steps", fields.get("steps") or written)
        defaults = {"id": "new", "fingerprint": "", "evidence": "", "created_at": self._now, "confirmed_at": self._now}
        read_apart = {"steps": (), "attempts": (), "groundwork": (), "purpose": None}
        raw = build(Gotcha, {**defaults, "occurrences": 0, **fields, "project": "", **read_apart})
        texts: dict[str, Any] = {
            key: self.text(key, getattr(raw, key)) for key in ("evidence", "command", "tool", "goal")
        }
        error = clip(self.text("error", raw.error).replace("\n", " ").strip(), MAX_ERROR_CHARS)
        if not error:
            raise UserError("error: should not be empty")
        if not steps:
            raise UserError("a gotcha needs `steps` or `fix`")
        for key in ("occurrences", "hinted", "worked", "failed", "ignored"):
            within(key, getattr(raw, key), MAX_COUNT)
        fingerprint = raw.fingerprint
        if not fingerprint.startswith(FINGERPRINT_PREFIX):
            fingerprint = refingerprint(error, texts["evidence"] or error, tool=texts["tool"])
        gotcha = replace(
            raw,
            **texts,
            id=identifier("id", raw.id).lower(),
            fingerprint=identifier("fingerprint", fingerprint),
            error=error,
            steps=steps,
            attempts=self._steps("attempts", fields.get("attempts") or []),
            groundwork=self._groundwork(fields.get("groundwork") or []),
            order=tuple(identifier("order", mark) for mark in raw.order[-MAX_ORDER:]),
            purpose=self._purpose(fields.get("purpose")),
            cwd=self.path("cwd", raw.cwd),
            paths=tuple(self.text("paths", path) for path in raw.paths[:MAX_STEPS] if stays_inside(path)),
            sessions=tuple(self.text("sessions", session) for session in raw.sessions[-MAX_SESSIONS_KEPT:]),
            created_at=self.time("created_at", raw.created_at),
            confirmed_at=self.time("confirmed_at", raw.confirmed_at),
            expires_at=raw.expires_at and within("expires_at", raw.expires_at, LAST_TIME),
            archives_at=raw.archives_at and within("archives_at", raw.archives_at, LAST_TIME),
            others=tuple(identifier("others", other) for other in raw.others[:MAX_STEPS]),
            observations=tuple(map(self._observation, raw.observations[-MAX_OBSERVATIONS:])),
            examples=tuple(map(self._example, raw.examples[:MAX_EXAMPLES])),
            slots=tuple(self._slot(slot) for slot in raw.slots[:MAX_STEPS] if slot.value),
        )
        return retyped(gotcha) if "scope" in fields else with_scope(gotcha, self._now)

    def again(self, gotcha: Gotcha) -> Gotcha:
        """A stored gotcha as another machine would take it in, redacted by today's patterns.

        What is advice here must be advice to an earlier release too.
        """
        return self.gotcha(orjson.loads(orjson.dumps(replace(gotcha, steps=vetted(gotcha.steps)))))

    def _groundwork(self, given: object) -> tuple[Step, ...]:
        steps = self._steps("groundwork", given)
        if len(steps) > MAX_GROUNDWORK or not all(isinstance(step, RunStep | VariableStep) for step in steps):
            raise UserError(f"groundwork: should be at most {MAX_GROUNDWORK} steps, each a command or a variable")
        return steps

    def _purpose(self, given: object) -> RunStep | None:
        step = self._step("purpose.", given) if given else None
        if step is not None and not isinstance(step, RunStep):
            raise UserError("purpose.kind: should be command")
        return step

    def _observation(self, given: Observation) -> Observation:
        return Observation(given.event, self.time("observations", given.at), self.text("observations", given.session))

    def _example(self, given: Example) -> Example:
        error, fix = (one_line(self.text("examples", text)) for text in (given.error, given.fix))
        return Example(clip(error, MAX_ERROR_CHARS), clip(fix, MAX_FIX_CHARS), self.text("examples", given.id))

    def _slot(self, given: Slot) -> Slot:
        return Slot(self.text("slots", given.value), given.source, self.text("slots", given.key))

    def _steps(self, key: str, given: object) -> tuple[Step, ...]:
        if not isinstance(given, list) or len(given) > MAX_STEPS:
            raise UserError(f"{key}: should be a list of at most {MAX_STEPS} steps")
        return tuple(self._step(f"{key}.{index}.", fields) for index, fields in enumerate(given))

    def _step(self, where: str, given: object) -> Step:
        fields = _without_nulls(given) if isinstance(given, dict) else {}
        fields["kind"] = str(fields.get("kind")).strip().lower()
        if fields["kind"] not in _STEP_TYPES:
            raise UserError(f"{where}kind: should be one of {', '.join(_STEP_TYPES)}")
        step: Step = build(_STEP_TYPES[fields["kind"]], fields, where)
        changes: dict[str, Any] = {}
        for key in step.__dataclass_fields__.keys() & fields.keys():
            value = getattr(step, key)
            if key in ("path", "cwd"):
                changes[key] = self.path(where + key, value)
            elif key in ("command", "summary", "text", "value") and value is not None:
                changes[key] = self.text(where + key, value)
            elif key in ("needs", "leaves"):
                changes[key] = tuple(self.path(where + key, path) for path in value[:MAX_STEPS])
            elif key in ("added", "removed"):
                changes[key] = tuple(self.text(where + key, word) for word in value)
        if isinstance(step, PatchStep):
            changes["hunks"] = tuple(self._hunk(where, hunk) for hunk in step.hunks)
        elif isinstance(step, VariableStep):
            if not _VARIABLE.fullmatch(step.name):
                raise UserError(f"{where}name: not a variable's name")
            if step.value:
                changes["value"] = self._redactor.value(step.name, changes["value"])
        return replace(step, **changes)

    def _hunk(self, where: str, hunk: Hunk) -> Hunk:
        """Carriage returns stay: they are part of the file."""
        before, after = (self._redactor.text(_UNSAFE.sub("", text)) for text in (hunk.before, hunk.after))
        return Hunk(before=before, after=after, line=within(f"{where}line", hunk.line, MAX_COUNT))
