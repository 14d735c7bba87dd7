"""Reads Claude Code's transcripts: a call is in an `assistant` row, and its result in a later `user` row."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from agentlearnd.core.history.loops import call_key
from agentlearnd.core.history.transcript import Edit, Item, LateExit, Note, Outcome, Run, Session, ToolCall, Turn
from agentlearnd.harnesses.claude_code.results import edits, failure, success
from agentlearnd.harnesses.reading import Row, RowReader, Source, Tally, count, moment, text, text_of, under

_BOOKKEEPING = (
    "api-request api-request-route api-request-shape api-request-blob queue-operation atis-latch last-prompt "
    "call-started tools-used cost-state summary progress file-history-snapshot custom-title ai-title tag agent-name "
    "permission-mode pr-link"
).split()
_BACKGROUND_END = re.compile(r"<tool-use-id>([^<]+)</tool-use-id>.*exit code (\d{1,9})\)?</summary>", re.S)


def folders() -> list[Path]:
    return [Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude", "projects")]


def recognise(path: str, row: Row) -> Source | None:
    if row.get("type") not in ("user", "assistant") or not isinstance(row.get("message"), dict):
        return None
    session = _session_of(row, Path(path).stem if "sessionId" not in row else "")
    return Source(path, session, session.parent or session.id, moment(row.get("timestamp")))


def read(source: Source, tally: Tally) -> Iterator[Item]:
    return _Reader(source, tally).read()


def _session_of(row: Row, default_id: str) -> Session:
    main, cwd = text(row.get("sessionId", default_id)), text(row.get("cwd", ""))
    if row.get("isSidechain"):  # Older versions keep sub-agents in the main file, with no id.
        return Session(text(row.get("agentId") or f"{main}-sidechain"), "claude-code", cwd, main)
    return Session(main, "claude-code", cwd)


class _Started(NamedTuple):
    session: Session
    at: float
    key: int
    tool: str
    arguments: Row
    command: str
    cwd: str


class _Reader(RowReader):
    skipped = re.compile(
        rb'\{(?:"type":"(?:%b)"|"parentUuid":[^,]*,"isSidechain":\w+,"attachment":\{"type":"(?!hook_add|queued))'
        % "|".join(_BOOKKEEPING).encode()
    )

    def __init__(self, source: Source, tally: Tally) -> None:
        super().__init__(source, tally)
        self._started: dict[str, _Started] = {}
        self._turns: dict[object, Turn] = {}
        self._owner: object = None

    def take(self, row: Row) -> None:
        kind = row.get("type")
        if kind not in ("assistant", "user", "attachment", "system"):
            self.tally.unknown_records += kind not in _BOOKKEEPING
            return
        if (owner := (row.get("sessionId"), row.get("isSidechain"), row.get("agentId"))) != self._owner:
            self.session, self._owner = _session_of(row, self.source.family), owner
        at = moment(row.get("timestamp"))
        if kind == "assistant":
            self._response(row, row["message"], at)
        elif kind == "user":
            self._message(row, row["message"]["content"], at)
        elif kind == "attachment":
            attachment = row["attachment"]
            if attachment["type"] == "queued_command":
                self._prompt(text_of(attachment["prompt"]), at)
            elif attachment["type"] == "hook_additional_context" and self.tally.is_new(row.get("uuid"), at):
                self.items += [Note(self.session, at, "context", text(part)) for part in attachment["content"]]
        elif row.get("subtype") == "compact_boundary" and self.tally.is_new(row.get("uuid"), at):
            self.items.append(Note(self.session, at, "compaction"))

    def finish(self) -> None:
        for call_id, call in self._started.items():
            self._ended(call_id, call, call.at, "unknown", None, None, "")

    def _response(self, row: Row, message: Row, at: float) -> None:
        # Each content block has a row that repeats the usage, and only the last is sure to have the whole output.
        message_id = message.get("id") or object()
        turn = self._turns.get(message_id)
        if turn is None:
            turn = self._turns[message_id] = Turn(self.session, at)
            request = row.get("requestRef") or row.get("requestId")
            if message.get("model") != "<synthetic>" and self.tally.is_new(message_id, request):
                self.items.append(turn)
        if usage := message.get("usage"):
            turn.input_uncached = count(usage.get("input_tokens"))
            turn.cache_read = count(usage.get("cache_read_input_tokens"))
            turn.cache_write = count(usage.get("cache_creation_input_tokens"))
            turn.output = max(turn.output, count(usage.get("output_tokens")))
        for block in message["content"] if isinstance(message["content"], list) else ():
            if block["type"].endswith("_tool_result") and (call := self._started.pop(block["tool_use_id"], None)):
                self._ended(block["tool_use_id"], call, at, "ok", None, None, "")  # The API ran it itself.
            elif block["type"] in ("tool_use", "server_tool_use", "mcp_tool_use"):
                call_id, tool, arguments = text(block["id"]), text(block["name"]), block["input"]
                command = text(arguments.get("command", "")) if tool == "Bash" else ""
                cwd = text(row.get("cwd", self.session.cwd))
                key = call_key(tool, arguments, cwd if command else "")
                if self.tally.is_new_call(call_id, command or key):
                    self._started[call_id] = _Started(self.session, at, key, tool, arguments, command, cwd)

    def _message(self, row: Row, content: Any, at: float) -> None:
        results = () if isinstance(content, str) else [block for block in content if block["type"] == "tool_result"]
        if not results and not row.get("isMeta") and not row.get("isCompactSummary"):
            self._prompt(text_of(content), at)
        for block in results:
            call_id, shown = block["tool_use_id"], text_of(block.get("content"))
            if call := self._started.get(call_id):
                details = row.get("toolUseResult")
                details = details if isinstance(details, dict) else {}
                denied = "toolDenialKind" in row or row.get("toolUseResult") == "User rejected tool use"
                judged = failure(shown, denied) if block.get("is_error") else success(details, shown)
                del self._started[call_id]
                self._ended(call_id, call, at, judged[0], shown, *judged[1:])
                if judged[0] == "ok" and call.tool in ("Edit", "MultiEdit", "Write"):
                    path = under(call.cwd, call.arguments["file_path"])
                    changes = edits(call.tool, call.arguments, details)
                    self.items += [Edit(call.session, at, call_id, path, *change) for change in changes]

    def _prompt(self, prompt: str, at: float) -> None:
        if prompt.startswith("<task-notification>") and (ended := _BACKGROUND_END.search(prompt, 0, 65536)):
            self.items.append(LateExit(self.session, at, ended[1], int(ended[2])))
        self.items.append(Note(self.session, at, "prompt"))

    def _ended(
        self, call_id: str, call: _Started, at: float, how: Outcome, shown: str | None, code: int | None, output: str
    ) -> None:
        session, started_at, key, tool, arguments, command, cwd = call
        self.items.append(ToolCall(session, at, call_id, key, tool, arguments, command, cwd, how, shown))
        if command:
            self.items.append(Run(session, at, call_id, command, cwd, code, how, output, started_at))
