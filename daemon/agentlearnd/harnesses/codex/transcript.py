"""Reads Codex's rollouts.

The model's calls and the commands that they ran are separate rows: in code mode one call is a script, and a long
command ends during a later poll. Older rollouts have the calls alone, and the exit code is then in their output.
"""

import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from agentlearnd.core.history.transcript import (
    Edit,
    Item,
    Note,
    Outcome,
    Run,
    Session,
    ToolCall,
    Turn,
    outcome_of,
    passages,
)
from agentlearnd.harnesses.apply_patch import edits_in
from agentlearnd.harnesses.codex.calls import RESULT, Started, built_in_call, command_line, decoded, function_call
from agentlearnd.harnesses.codex.lineage import CopiedUsage, origin_of, parent_of
from agentlearnd.harnesses.reading import Row, RowReader, Source, Tally, count, moment, status, text, text_of, under

_BOOKKEEPING = ("session_meta", "world_state", "turn_context", "inter_agent_communication_metadata")
_WITHOUT_CALLS = (
    "reasoning",
    "agent_message",
    "additional_tools",
    "ghost_snapshot",
    "compaction",
    "compaction_summary",
)
_SKIPPED = (
    rb'\{"timestamp":"[^"]*",(?:"ordinal":\d+,)?"type":"(?:world_state|turn_context|\w+","payload":\{"type":"'
    rb'(?:reasoning|agent_\w+|additional_tools|thread_settings_applied|task_complete|%b))"'
)


def folders() -> list[Path]:
    home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    return [home / "sessions", home / "archived_sessions"]


def recognise(path: str, row: Row) -> Source | None:
    kind, meta = row.get("type"), row.get("payload")
    if kind not in ("session_meta", "response_item", "turn_context", "event_msg") or not isinstance(meta, dict):
        return None
    if kind != "session_meta":  # The first line is lost, but the file's name ends with the thread's id.
        meta = {"id": Path(path).name.partition(".jsonl")[0][-36:]}
    session = Session(text(meta["id"]), "codex", text(meta.get("cwd", "")), parent_of(meta))
    family = text(meta.get("session_id") or origin_of(meta) or session.id)
    return Source(path, session, family, moment(row.get("timestamp")))


def read(source: Source, tally: Tally) -> Iterator[Item]:
    return _Reader(source, tally).read()


class _Reader(RowReader):
    skipped = re.compile(_SKIPPED % b"(?!)")
    _skipped_with_records = re.compile(_SKIPPED % b"token_count")

    def __init__(self, source: Source, tally: Tally) -> None:
        super().__init__(source, tally)
        self._started: dict[str, Started] = {}
        self._running: dict[str, Started] = {}  # by Codex's number for the process
        self._turn: Turn | None = None  # a response whose usage is still to come
        self._own_from = 0  # a sub-agent's rollout starts with a copy of its parent's
        self._copied: CopiedUsage | None = None
        self._nameless_calls: Counter[int] = Counter()

    def take(self, row: Row) -> None:
        kind, payload = row.get("type"), row.get("payload", {})
        if self._own_from and row.get("ordinal", self._own_from) < self._own_from:
            return
        if kind == "response_item":
            self._exchange(payload, moment(row.get("timestamp")))
        elif kind == "event_msg":
            self._event(payload, moment(row.get("timestamp")))
        elif kind == "token_usage_record":
            self.skipped = self._skipped_with_records
            identity = (payload.get("response_id") or row["timestamp"], payload.get("turn_id"))
            self._usage(payload["usage"], identity, moment(row.get("timestamp")))
        elif kind == "compacted":
            self.items.append(Note(self.session, moment(row.get("timestamp")), "compaction"))
        elif kind == "session_meta" and not self._copied:
            self._own_from = count(payload.get("subagent_history_start_ordinal"))
            self._copied = CopiedUsage(payload, self.source.started_at, self.tally)
        else:
            self.tally.unknown_records += kind not in _BOOKKEEPING

    def finish(self) -> None:
        for call in self._started.values():
            self._ended(call, call.at, call.outcome or "unknown", None)
        for call in (*self._started.values(), *self._running.values()):
            if call.command and not call.scripted:
                self._ran(call.id, call.command, call.cwd, None, "", call.at, call.at)

    def _exchange(self, payload: Any, at: float) -> None:
        kind = payload["type"]
        if kind in ("custom_tool_call", "function_call"):
            self._call(function_call(payload, self.session.cwd, at))
        elif kind in ("custom_tool_call_output", "function_call_output", "local_shell_call_output"):
            shown = text_of(payload["output"])
            if call := self._started.pop(payload["call_id"], None):
                self._result(call, shown, at)
        elif kind == "message":
            kinds = payload.get("internal_chat_message_metadata_passthrough", {}).get("content_item_kinds", ())
            if "hooks.additional_context" in kinds and self.tally.is_new(payload.get("id"), at):
                self.items.append(Note(self.session, at, "context", text_of(payload["content"])))
        elif kind.endswith("_call"):
            self._built_in_call(payload, at)
        else:
            self.tally.unknown_records += kind not in _WITHOUT_CALLS and not kind.endswith("_output")

    def _event(self, payload: Any, at: float) -> None:
        kind = payload["type"]
        if kind == "item_completed":
            item = payload["item"]
            if item["type"] == "CommandExecution":
                cwd = unquote(item["cwd"].removeprefix("file://")) if item.get("cwd") else self.session.cwd
                code, output = status(item.get("exit_code")), text(item.get("aggregated_output") or "")
                started_at = count((payload.get("started_at_ms") or 0) // 1000) or at
                self._ran(text(item["id"]), command_line(item["command"]), cwd, code, output, started_at, at)
            elif item["type"] == "FileChange":
                self._settle("ok" if item.get("status") == "completed" else "failed")
                if item.get("status") == "completed" and self.tally.is_new(item["id"], *item["changes"]):
                    for path, change in item["changes"].items():
                        body = text(change.get("unified_diff") or change.get("content") or "")
                        self._edited(text(item["id"]), change["type"], under(self.session.cwd, path), body, at)
        elif kind in ("task_started", "user_message"):
            self.items.append(Note(self.session, at, "prompt"))
        elif kind == "token_count" and self.skipped is not self._skipped_with_records and payload.get("info"):
            totals = tuple(payload["info"]["total_token_usage"].values())  # They run on, and are sometimes repeated.
            if self._copied and self._copied.is_copy(totals, at):
                self.tally.is_new((self.source.family, totals))
            else:
                self._usage(payload["info"]["last_token_usage"], (self.source.family, totals), at)

    def _usage(self, usage: Row, identity: object, at: float) -> None:
        read, written = count(usage.get("cached_input_tokens")), count(usage.get("cache_write_input_tokens"))
        uncached, output = max(count(usage.get("input_tokens")) - read - written, 0), count(usage.get("output_tokens"))
        if self.tally.is_new(identity):
            turn, self._turn = self._open_turn(at), None
            turn.input_uncached, turn.cache_read, turn.cache_write, turn.output = uncached, read, written, output

    def _open_turn(self, at: float) -> Turn:
        if self._turn is None:
            self._turn = Turn(self.session, at)
            self.items.append(self._turn)
        return self._turn

    def _call(self, call: Started) -> None:
        if self.tally.is_new_call(call.id, call.key):
            self._open_turn(call.at)
            self._started[call.id] = call

    def _built_in_call(self, payload: Row, at: float) -> None:
        """A tool of the model's API. Only the shell's result comes in a row of its own."""
        call = built_in_call(payload, self.session.cwd, at)
        if not call.id:
            self._nameless_calls[call.key] += 1
            call.id = f"{self.source.family}:{call.tool}:{self._nameless_calls[call.key]}"  # the same in a copy
        self._call(call)
        if not call.command and call.id in self._started:
            del self._started[call.id]
            self._ended(call, at, "failed" if payload.get("status") == "failed" else "ok", None)

    def _result(self, call: Started, shown: str, at: float) -> None:
        if not call.scripted and call.outcome is None:
            call.outcome = self._read_from_output(call, shown, at)
        elif call.scripted and shown.startswith("Script failed"):
            call.outcome = "no_such_tool" if f"TypeError: tools.{call.tool} is not a function" in shown else "failed"
        self._ended(call, at, call.outcome or ("unknown" if call.command else "ok"), shown)

    def _read_from_output(self, call: Started, shown: str, at: float) -> Outcome | None:
        if shown.startswith("unsupported call"):
            return "no_such_tool"
        if shown.startswith('{"output":') and isinstance(wrapped := decoded(shown), dict):
            code, output = status(wrapped.get("metadata", {}).get("exit_code")), text(wrapped["output"])
        elif found := RESULT.match(shown):
            if found["running"] and call.command:
                self._running[found["running"]] = call
            code, output = status(found["code"]), shown[found.end() :]
        else:
            return "failed" if call.tool == "apply_patch" else None
        if code is None:
            return None
        if call.tool == "write_stdin":
            call = self._running.pop(str(call.arguments.get("session_id")), call)
        if call.command:
            self._ran(call.id, call.command, call.cwd, code, output, call.at, at)
        elif call.tool == "apply_patch" and code == 0:
            patch = call.arguments if isinstance(call.arguments, str) else ""
            self.items += [Edit(self.session, at, call.id, *edit) for edit in edits_in(patch, call.cwd)]
        return outcome_of(code)

    def _ended(self, call: Started, at: float, how: Outcome, shown: str | None) -> None:
        self.items.append(
            ToolCall(self.session, at, call.id, call.key, call.tool, call.arguments, call.command, call.cwd, how, shown)
        )

    def _ran(self, run_id: str, command: str, cwd: str, code: int | None, output: str, start: float, at: float) -> None:
        self._settle(how := outcome_of(code))
        if self.tally.is_new(run_id, command):
            self.items.append(Run(self.session, at, run_id, command, cwd, code, how, output, start))

    def _settle(self, outcome: Outcome) -> None:
        """Nothing ties a script to what it ran, so the oldest open call gets the worst outcome of its time."""
        call = next(iter(self._started.values()), None)
        if call and (call.scripted or call.tool == "apply_patch") and call.outcome in (None, "ok"):
            call.outcome = outcome

    def _edited(self, edit_id: str, change: str, path: str, body: str, at: float) -> None:
        if change == "update":
            self.items += [Edit(self.session, at, edit_id, path, *pair, False) for pair in passages(body)]
        else:
            before, after = (None, body) if change == "add" else (body, None)
            self.items.append(Edit(self.session, at, edit_id, path, before, after, True))
