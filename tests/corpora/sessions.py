"""Reads the tool calls of recorded Claude Code sessions from a clone of the field corpus."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from tests.support.scoring import git

Json = dict[str, Any]
FileState = tuple[str, str | None]  # a recorded path and its text; None when it is absent

NEVER = r"(?!)"
WRITERS = (
    r"--fix|\bsed -i|\bperl |\bmv |\brm |\bcp |\bcat >|"
    r"git (checkout|switch|merge|rebase|stash|pull|reset|restore|cherry-pick|revert|apply|mv)"
)


@dataclass
class Call:
    """One recorded tool call, with its result."""

    id: str
    tool: str
    input: Json
    session: str
    cwd: str
    root: str
    project: str
    at: float
    shown: str  # the result as the agent read it
    details: Json  # the result as a hook is given it
    error: bool  # the exit code was not 0
    failed: bool  # that, or the output shows a failure
    put_before: list[FileState] = field(default_factory=list)
    put_during: list[FileState] = field(default_factory=list)

    @property
    def path(self) -> str:
        return os.path.normpath(os.path.join(self.cwd, self.input["file_path"]))

    def edited_text(self) -> str:
        if self.tool == "Write":
            return str(self.input["content"])
        before = self.details.get("originalFile") or ""
        count = -1 if self.input.get("replace_all") else 1
        return before.replace(self.input["old_string"], self.input["new_string"], count)


def blobs(gitdir: Path, commit: str, suffix: str, *under: str) -> Iterator[tuple[str, bytes]]:
    """The commit's files whose path ends so, less those that a partial clone lacks."""
    for row in git(gitdir, "ls-tree", "-r", commit, *under).stdout.decode().splitlines():
        meta, path = row.split("\t")
        if path.endswith(suffix):
            blob = git(gitdir, "cat-file", "blob", meta.split()[2], check=False)
            if blob.returncode == 0:
                yield path, blob.stdout


def tool_blocks(transcript: bytes) -> Iterator[tuple[Json, Json]]:
    """Each block of a message about tools, with the row that it stands in."""
    for line in transcript.split(b"\n"):
        if b'"tool_use' not in line:
            continue
        try:
            row = json.loads(line)
            content = row["message"]["content"]
        except (ValueError, KeyError, TypeError):
            continue
        if isinstance(content, list):
            yield from ((block, row) for block in content)


def load_calls(gitdir: Path, labels: Json) -> list[Call]:
    """Each checkpoint holds its session so far, so a call is met many times; the first counts."""
    uses: dict[str, tuple[Json, Json]] = {}
    calls: dict[str, Call] = {}
    for _, transcript in blobs(gitdir, labels["commit"], "full.jsonl"):
        for block, row in tool_blocks(transcript):
            kind, answers = block.get("type"), block.get("tool_use_id")
            if kind == "tool_use" and block["name"] in ("Bash", "Edit", "Write"):
                uses.setdefault(block["id"], (block, row))
            elif kind == "tool_result" and answers in uses and answers not in calls:
                calls[answers] = make_call(*uses[answers], block, row, labels)
    ordered = sorted(filter(took_place, calls.values()), key=lambda call: call.at)
    plan_file_states(ordered, f"{WRITERS}|{labels.get('writers', NEVER)}")
    return ordered


def make_call(use: Json, use_row: Json, result: Json, result_row: Json, labels: Json) -> Call:
    shown = result.get("content") or ""
    if not isinstance(shown, str):
        shown = "\n".join(part.get("text", "") for part in shown)
    details, error = result_row.get("toolUseResult"), bool(result.get("is_error"))
    masked = re.search(labels.get("masked_failure", NEVER), shown, re.MULTILINE)
    return Call(
        id=use["id"],
        tool=use["name"],
        input=use["input"],
        session=use_row["sessionId"],
        cwd=use_row["cwd"],
        root=re.sub(labels.get("below_root", NEVER), "", use_row["cwd"]),
        project=labels["repo"].rpartition("/")[2],
        at=datetime.fromisoformat(result_row["timestamp"].replace("Z", "+00:00")).timestamp(),
        shown=shown,
        details=details if isinstance(details, dict) else {},
        error=error,
        failed=use["name"] == "Bash" and (error or bool(masked)),
    )


def took_place(call: Call) -> bool:
    """False for a call that was refused or cancelled, and for an edit that did not apply."""
    return not call.error or (call.tool == "Bash" and call.shown.startswith("Exit code"))


def plan_file_states(calls: list[Call], writers: str) -> None:
    """Decide when each file gets the text that the next edit found in it.

    If it changed out of sight, that is during the last command that may have written it, or
    else before the last failure, so that the change does not pass for the failure's fix.
    """
    openings: dict[tuple[str, str], Call] = {}
    commands: dict[tuple[str, str], list[Call]] = defaultdict(list)
    last_edit: dict[tuple[str, str, str], int] = {}
    for call in calls:
        visit = call.session, call.root
        opening = openings.setdefault(visit, call)
        if call.tool == "Bash":
            commands[visit].append(call)
            continue
        file, state = (*visit, call.path), (call.path, call.details.get("originalFile"))
        between = commands[visit][last_edit.get(file, 0) :]
        if file not in last_edit:
            opening.put_before.append(state)
        if wrote := [c for c in between if re.search(writers, c.input.get("command", ""))]:
            wrote[-1].put_during.append(state)
        elif failed := [c for c in between if c.failed]:
            failed[-1].put_before.append(state)
        last_edit[file] = len(commands[visit])
