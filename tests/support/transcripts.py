"""Transcripts for tests: the recorded samples, and sessions written row by row in Claude Code's format."""

import json
import shutil
import sqlite3
import uuid
from contextlib import closing
from datetime import UTC, datetime

from agentlearnd.config.settings import Settings
from agentlearnd.harnesses.reading import Tally
from agentlearnd.services.history.digesting import digest_sources, find_sources
from tests.support.user import REPOSITORY

SAMPLES = REPOSITORY / "tests/samples"
SAMPLE_ROOT = "/home/dev/project"
SAMPLE_NAMES = sorted(str(path.parent.relative_to(SAMPLES)) for path in SAMPLES.rglob("expected.json"))


def copy_sample(name, folder):
    """Put one sample's transcripts, and none of the samples below it, into `folder`."""
    others = shutil.ignore_patterns("subagent", "direct-tools", "control", "hooks", "*.sql")
    shutil.copytree(SAMPLES / name, folder, ignore=others, dirs_exist_ok=True)
    if (dump := SAMPLES / name / "opencode.sql").exists():
        with closing(sqlite3.connect(folder / "opencode.db")) as db:
            db.executescript("PRAGMA synchronous = OFF;" + dump.read_text())
    return folder


def digest(path, settings=None):
    """The sessions under `path`, and the tally of what was skipped."""
    tally = Tally()
    return list(digest_sources(find_sources(str(path), tally), settings or Settings(), tally)), tally


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows))
    return path


class ClaudeSession:
    """Each call is a turn of its own, ten seconds after the last."""

    def __init__(self, cwd, session_id=None, at=None, agent=None):
        self.cwd, self.id, self.agent = str(cwd), session_id or str(uuid.uuid4()), agent
        self.at = at or datetime.now(UTC).timestamp() - 3600
        self.rows, self.call_ids = [], []
        self.prompt("Fix it")

    def row(self, kind, **fields):
        self.at += 5
        stamp = datetime.fromtimestamp(self.at, UTC).isoformat()
        owner = {"isSidechain": True, "agentId": self.agent} if self.agent else {}
        row = {"type": kind, "sessionId": self.id, "cwd": self.cwd, "timestamp": stamp, "uuid": str(uuid.uuid4())}
        self.rows.append(row | owner | fields)
        return self

    def prompt(self, text):
        return self.row("user", message={"role": "user", "content": text})

    def context(self, text):
        return self.row("attachment", attachment={"type": "hook_additional_context", "content": [text]})

    def call(self, tool, arguments, result="", error=False, context=1000, **fields):
        self.call_ids.append(call_id := f"toolu_{uuid.uuid4().hex}")
        usage = {"input_tokens": 10, "cache_read_input_tokens": context - 10, "output_tokens": 20}
        use = {"type": "tool_use", "id": call_id, "name": tool, "input": arguments}
        self.row("assistant", message={"id": f"msg_{call_id}", "content": [use], "usage": usage})
        block = {"type": "tool_result", "tool_use_id": call_id, "content": result, "is_error": error}
        return self.row("user", message={"role": "user", "content": [block]}, **fields)

    def shell(self, command, code=0, output="", **fields):
        shown = f"Exit code {code}\n{output}" if code else output
        return self.call("Bash", {"command": command}, shown, bool(code), **fields)

    def edit(self, name, old, new):
        arguments = {"file_path": f"{self.cwd}/{name}", "old_string": old, "new_string": new}
        return self.call("Edit", arguments, "Updated.", toolUseResult={"originalFile": f"{old}\n"})

    def write(self, folder):
        name = f"{self.id}/subagents/agent-{self.agent}" if self.agent else self.id
        return write_rows(folder / f"{name}.jsonl", self.rows)
