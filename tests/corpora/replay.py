"""Plays recorded calls to a daemon as Claude Code's hook payloads. No recorded command is ever run.

Each recorded checkout becomes a scratch git repository, all with one origin. Their files are rebuilt from the agents'
edits, so that the daemon sees real diffs. Time is compressed, so nothing fades.
"""

import json
import os
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.corpora.sessions import Call, FileState, Json
from tests.support.scoring import Daemon, git

PAUSE_S = 1800
NUDGE = "you have repeated"


@dataclass
class Said:
    """Something that the daemon told an agent."""

    id: str  # of the call
    moment: str  # briefing, warning, hint or nudge
    text: str


class Checkout:
    """A scratch repository that stands for a recorded checkout."""

    def __init__(self, root: str, place: Path, project: str) -> None:
        self.root, self.place = root, place
        self.files: dict[str, str | None] = {}
        self.last_used = 0.0
        place.mkdir(parents=True)
        git(place, "init", "-q")
        git(place, "remote", "add", "origin", f"https://example.invalid/{project}")

    def move(self, place: Path) -> None:
        place.parent.mkdir(parents=True)
        self.place = self.place.rename(place)

    def commit(self) -> None:
        git(self.place, "add", "-A", check=False)
        git(self.place, "commit", "-qm", "x", "--allow-empty", check=False)

    def moved(self, text: str) -> str:
        """The text, with the scratch path for the recorded one."""
        return text.replace(self.root, str(self.place))

    def name(self, path: str) -> str | None:
        """A recorded path as from the root; None when it is not in the work tree."""
        inside = path.startswith(self.root + "/") and "/.git/" not in path
        return path[len(self.root) + 1 :] if inside else None

    def put(self, *states: FileState) -> None:
        for path, text in states:
            name = self.name(path)
            if name is None or self.files.get(name) == text:
                continue
            self.files[name], file = text, self.place / name
            if text is None:
                file.unlink(missing_ok=True)
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(text, encoding="utf-8", errors="replace")


class Replay:
    def __init__(self, daemon: Daemon, folder: Path) -> None:
        self.daemon, self.folder = daemon, folder
        self.checkouts: dict[str, Checkout] = {}
        self.latest: dict[str, str] = {}  # each file as last edited, in any checkout
        self.sessions: set[str] = set()
        self.said: list[Said] = []

    def play(self, number: int, call: Call) -> None:
        checkout = self.prepare(number, call)
        payload: Json = {"session_id": call.session, "cwd": checkout.moved(call.cwd)}
        if call.session not in self.sessions:
            self.sessions.add(call.session)
            text = self.hook("SessionStart", source="startup", **payload)
            self.note(call, "briefing", text)
        given = {
            key: checkout.moved(value) if key in ("command", "file_path") else value
            for key, value in call.input.items()
        }
        payload.update(tool_name=call.tool, tool_input=given, tool_use_id=call.id)
        (self.command if call.tool == "Bash" else self.edit)(call, checkout, payload)

    def prepare(self, number: int, call: Call) -> Checkout:
        """After a pause a checkout moves, which leaves its pending errors behind as time would."""
        place = self.folder / str(number) / os.path.basename(call.root)
        checkout, fresh = self.checkouts.get(call.root), True
        if checkout is None:
            checkout = self.checkouts[call.root] = Checkout(call.root, place, call.project)
        elif call.session not in self.sessions and call.at - checkout.last_used > PAUSE_S:
            checkout.move(place)
        else:
            fresh = False
        if fresh:  # stands for a pull
            checkout.put(*((f"{call.root}/{name}", text) for name, text in self.latest.items()))
        checkout.last_used = call.at
        os.makedirs(checkout.moved(call.cwd), exist_ok=True)
        checkout.put(*call.put_before)
        if fresh:
            checkout.commit()
        return checkout

    def edit(self, call: Call, checkout: Checkout, payload: Json) -> None:
        text, name = call.edited_text(), checkout.name(call.path)
        checkout.put((call.path, text))
        if name and ".worktrees" not in name:
            self.latest[name] = text
        response = {key: call.details.get(key) for key in ("originalFile", "type")}
        self.hook("PostToolUse", tool_response=response, **payload)

    def command(self, call: Call, checkout: Checkout, payload: Json) -> None:
        self.note(call, "warning", self.hook("PreToolUse", **payload))
        checkout.put(*call.put_during)
        if call.error:
            error = checkout.moved(call.shown)
            text = self.hook("PostToolUseFailure", error=error, **payload)
        else:
            response = checkout.moved(json.dumps(call.details or {"stdout": call.shown}))
            text = self.hook("PostToolUse", tool_response=json.loads(response), **payload)
        self.note(call, "nudge" if NUDGE in text else "hint", text)
        self.daemon.settle(payload["cwd"])
        if call.failed:
            time.sleep(0.015)  # file times lag the clock

    def hook(self, event: str, **payload: Any) -> str:
        """What the agent is told at this event, if anything."""
        payload["hook_event_name"] = event
        output = self.daemon.call("hook", harness="claude-code", payload=payload)["output"]
        reply = json.loads(output or "{}").get("hookSpecificOutput", {})
        return str(reply.get("additionalContext", ""))

    def note(self, call: Call, moment: str, text: str) -> None:
        if text:  # the scratch folder's random name must not hold a keyword
            self.said.append(Said(call.id, moment, text.replace(str(self.folder), "")))
