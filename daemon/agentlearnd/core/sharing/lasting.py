"""What may be said before any failure: words that hold for every teammate, on every branch, next month."""

import re
from collections.abc import Mapping
from typing import Any

from agentlearnd.core.diagnosis.cause import Thing
from agentlearnd.core.diagnosis.suggestions import suggested_in
from agentlearnd.core.text.quoting import gotcha_line

View = Mapping[str, Any]  # a gotcha as the socket gives it

_TRUNKS = ("main", "master", "HEAD")
_ABSOLUTE_PATH = re.compile(
    r"(?:(?<![\w.~/<>}*)\\@+-])|(?<=\s-[A-Z])|(?<=\s>)|(?<=file://))"
    r"(?:/(?!dev/(?:null|std|tty))|~/(?!\.)|[A-Z]:\\)[\w.@+-][\w.@+/\\-]*"
)
_REMOTE_BRANCH = re.compile(
    r"(?:\bgit (?:push|pull|fetch)(?: -\S+)* \w+ |(?<![\w/])(?:origin|upstream|refs/heads)/)(\w[\w./-]*)"
)
_POSITION = re.compile(r"(?<=\w)(\.[A-Za-z]\w*)(?::\d+){1,2}(?=:|\s|$)")
# Of a pull request, run or process. After an option, a number is a setting.
_NUMBER_OPERAND = re.compile(r"(?<!\S)[a-z]+ (\d{2,})(?!\S)")
_IDENTIFIER = re.compile(r"[/#]\d{2,}\b|\b(?=[a-f]*\d)[0-9a-f]{7,}\b")


def lesson_line(gotcha: View) -> str:
    """Returns "" for a gotcha that is worth saying only at its failure. What a person pinned is always said."""
    command, error, fix = (_with_blanks(gotcha[part], gotcha) for part in ("command", "error", "fix"))
    if not gotcha["pinned"] and (_ABSOLUTE_PATH.search(fix) or _adds_nothing(gotcha)):
        return ""
    command, error, fix = (_ABSOLUTE_PATH.sub("<path>", text) for text in (command, error, fix))
    return gotcha_line({**gotcha, "command": command, "error": _POSITION.sub(r"\1", error), "fix": fix})


def is_lasting(call: str) -> bool:
    """Whether a call is whole, and names no one's folder, branch, commit or pull request."""
    is_particular = _ABSOLUTE_PATH.search(call) or _IDENTIFIER.search(call) or _NUMBER_OPERAND.search(call)
    return not is_particular and not _branches_in(call) and not call.endswith("…")


def _adds_nothing(gotcha: View) -> bool:
    """Whether each step is the command that failed, or one that the error spells out."""
    known = [gotcha["command"], *suggested_in([gotcha["error"], *gotcha["evidence"].splitlines()])]

    def is_known(step: View) -> bool:
        command = step.get("command", "")
        if command == gotcha["command"] and step.get("cwd", gotcha["cwd"]) != gotcha["cwd"]:
            return False
        return bool(command) and (command in known or (" " in command and command in gotcha["error"]))

    return all(map(is_known, gotcha["steps"]))


def _branches_in(text: str) -> list[str]:
    return [name for name in _REMOTE_BRANCH.findall(text) if name not in _TRUNKS]


def _with_blanks(text: str, gotcha: View) -> str:
    branches = [slot["value"] for slot in gotcha["slots"] if slot["source"] == "branch"]
    branches += _branches_in(gotcha["command"]) + _branches_in(gotcha["fix"])
    if gotcha["thing"] == Thing.BRANCH:
        branches.append(gotcha["subject"])
    blanks = {name: "<branch>" for name in branches if name and name not in _TRUNKS}
    numbers = _NUMBER_OPERAND.findall(gotcha["command"])
    blanks |= {number: "<number>" for number in numbers if number not in gotcha["error"]}
    for value in sorted(blanks, key=len, reverse=True):
        text = re.sub(rf"(?<![\w<-]){re.escape(value)}(?![\w>-])", blanks[value], text)
    return text
