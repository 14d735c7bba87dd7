"""One shared gotcha as a file in the repository."""

import re
from dataclasses import fields, is_dataclass, replace
from typing import Any

import orjson

from agentlearnd.core.diagnosis import refingerprint
from agentlearnd.core.errors import UserError
from agentlearnd.core.gotchas.evidence import is_silenced
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.learning.merging import fix_key
from agentlearnd.core.project import digest
from agentlearnd.core.sharing.anonymity import HOME, rewrite
from agentlearnd.core.sharing.intake import FORMAT, Intake, parse_object

FOLDER = ".agentlearnd/gotchas"
MAX_FILE_BYTES = 32 * 1024
MAX_FILES = 1000
MAX_CLAIMED_SUCCESSES = 20

_KEYS = "error command cwd steps occurrences category severity tool goal vague fingerprint evidence".split()
_KEYS += "kind scope slots examples groundwork order purpose".split()  # The first release passes over these.


def lesson_key(gotcha: Gotcha) -> str:
    """Equal for the same fix of the same failure, whoever learned it."""
    return digest(gotcha.kind, gotcha.fingerprint, _required_goal(gotcha), fix_key(gotcha.steps))


def is_worth_sharing(gotcha: Gotcha, now: float) -> bool:
    """One success is enough: a newcomer's set-up is done only once."""
    is_own_and_listed = gotcha.origin != "team" and gotcha.is_listed
    successes = max(gotcha.occurrences, gotcha.worked)
    return is_own_and_listed and gotcha.is_live(now) and not is_silenced(gotcha) and successes > gotcha.failed


def write(gotcha: Gotcha) -> tuple[str, str]:
    """The name and text for an anonymised gotcha. The name comes from the text, so two branches cannot conflict."""
    body = {"format": FORMAT, **{key: _plain(value) for key in _KEYS if (value := getattr(gotcha, key))}}
    if gotcha.cwd == ".":
        del body["cwd"]
    if gotcha.kind == "fix":
        del body["kind"]
    # The output is there only so that a later release can recompute the fingerprint.
    if refingerprint(gotcha.error, gotcha.error, tool=gotcha.tool) == gotcha.fingerprint:
        body.pop("evidence", None)
    text = orjson.dumps(body, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
    if len(text) > MAX_FILE_BYTES:
        raise UserError(f"it is larger than the limit of {MAX_FILE_BYTES >> 10} KiB")
    slug = "-".join(re.findall(r"[a-z0-9]+", gotcha.error.lower())[:6])[:48].strip("-") or "gotcha"
    return f"{slug}-{digest(text.decode(), length=10)}.json", text.decode()


def read(content: bytes, intake: Intake, project: str, home: str) -> Gotcha:
    """A file says what failed and what fixes it. It has no say in its id, origin, age or rank."""
    try:
        given = parse_object(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise UserError("not UTF-8; save it as UTF-8") from None
    gotcha = intake.gotcha({key: given[key] for key in (*_KEYS, "fix") if key in given})
    steps = tuple(rewrite(step, lambda text: text.replace(HOME, home)) for step in gotcha.steps)
    whose = "team" if gotcha.kind == "fix" else f"team {gotcha.kind}"
    return replace(
        gotcha,
        id=digest(project, whose, gotcha.fingerprint, _required_goal(gotcha), repr(steps), length=12),
        project=project,
        origin="team",
        steps=steps,
        groundwork=tuple(rewrite(step, lambda text: text.replace(HOME, home)) for step in gotcha.groundwork),
        purpose=gotcha.purpose and replace(gotcha.purpose, command=gotcha.purpose.command.replace(HOME, home)),
        command=gotcha.command.replace(HOME, home),
        occurrences=min(gotcha.occurrences, MAX_CLAIMED_SUCCESSES),
    )


def _plain(value: Any) -> Any:
    """Steps as JSON, without the fields that have their default."""
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if not is_dataclass(value):
        return value
    items = ((field, getattr(value, field.name)) for field in fields(value))
    return {field.name: _plain(item) for field, item in items if field.name == "kind" or item != field.default}


def _required_goal(gotcha: Gotcha) -> str:
    """Only a vague error needs its goal to identify it."""
    return gotcha.goal if gotcha.vague else ""
