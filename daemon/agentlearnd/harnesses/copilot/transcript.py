"""Reads Copilot CLI's event logs. A sub-agent's events are in its parent's file, marked with an `agentId`."""

import re
from collections.abc import Iterator
from pathlib import Path

from agentlearnd.core.history.loops import call_key
from agentlearnd.core.history.transcript import Edit, Item, LateExit, Note, Run, Session, ToolCall, Turn, outcome_of
from agentlearnd.harnesses.copilot import results
from agentlearnd.harnesses.installing import folder
from agentlearnd.harnesses.reading import Row, RowReader, Source, Tally, count, moment, status, text

# An event's type is one of these, a dot, and a name.
_SUBJECTS = frozenset(
    "abort agent assistant auto_mode_switch capabilities command commands elicitation exit_plan_mode external_tool "
    "hook human_response mcp mcp_app model pending_messages permission prompt_cache_break sampling sandbox session "
    "session_limits_exhausted skill subagent system tool tool_search ui user user_input workflow".split()
)
_EDITORS = ("edit", "create", "apply_patch", "str_replace_editor")
_GUIDANCE = " succeeded. Additional guidance from postToolUse hooks:\n"


def folders() -> list[Path]:
    return [folder("COPILOT_HOME", "~/.copilot") / "session-state"]


def recognise(path: str, row: Row) -> Source | None:
    if row.get("type") != "session.start":
        return None
    data = row["data"]
    session = Session(text(data["sessionId"]), "copilot", text((data.get("context") or {}).get("cwd", "")))
    return Source(path, session, session.id, moment(row.get("timestamp")))


def read(source: Source, tally: Tally) -> Iterator[Item]:
    return _Reader(source, tally).read()


class _Reader(RowReader):
    skipped = re.compile(rb'\{"type":"(?:hook\.start|assistant\.turn_|system\.message|session\.shutdown)')

    def __init__(self, source: Source, tally: Tally) -> None:
        super().__init__(source, tally)
        self._cwd = self.session.cwd
        self._agents: dict[str | None, Session] = {None: self.session}
        self._responses: dict[str, object] = {}  # each agent's latest
        self._open: dict[str, ToolCall] = {}
        self._outlasting: dict[tuple[str, str], Run] = {}  # by agent and shell
        self._in_background: dict[tuple[str, str], str] = {}  # the id of each one's call

    def take(self, row: Row) -> None:
        kind, at = text(row["type"]), moment(row.get("timestamp"))
        if kind.partition(".")[0] not in _SUBJECTS:
            self.tally.unknown_records += 1
            return
        data, agent = row["data"], row.get("agentId")
        if agent not in self._agents:
            self._agents[agent] = Session(text(agent), "copilot", self._cwd, self.source.family)
        self.session = self._agents[agent]
        match kind:
            case "session.usage_record":
                self._response(data["usage"], row["id"], at)
            case "assistant.message":
                self._response(data, row["id"], at)
            case "tool.execution_start":
                self._begin(text(data["toolCallId"]), text(data["toolName"]), data.get("arguments"), at)
            case "tool.execution_complete" if data["toolCallId"] in self._open:
                self._end(data, at)
            case "user.message":
                self.items.append(Note(self.session, at, "prompt"))
            case "hook.end" if context := (data.get("output") or {}).get("additionalContext"):
                self._note_once(row, Note(self.session, at, "context", text(context)))
            case "session.compaction_complete" if data.get("success"):
                self._note_once(row, Note(self.session, at, "compaction"))
            case "system.notification" if (code := status(data["kind"].get("exitCode"))) is not None:
                self._shell_ended(results.ShellResult(outcome_of(code), code, "", text(data["kind"]["shellId"])), at)
            case "session.context_changed":
                self._cwd = text(data["cwd"])
            case "session.resume" if data.get("context"):
                self._cwd = text(data["context"]["cwd"])

    def finish(self) -> None:
        self.items += self._outlasting.values()
        for call in self._open.values():
            self.items.append(call)
            if call.command:
                self.items.append(_run_of(call, call.at))

    def _note_once(self, row: Row, note: Note) -> None:
        if self.tally.is_new(row["id"]):
            self.items.append(note)

    def _response(self, data: Row, event_id: str, at: float) -> None:
        """A response's usage comes first, then its message. Older versions write only the message."""
        response = data.get("apiCallId") or data.get("messageId") or event_id
        if response == self._responses.get(self.session.id) and "messageId" in data:
            return
        self._responses[self.session.id] = response
        read, written = count(data.get("cacheReadTokens")), count(data.get("cacheWriteTokens"))
        uncached = max(count(data.get("inputTokens")) - read - written, 0)
        turn = Turn(self.session, at, uncached, read, written, count(data.get("outputTokens")), "inputTokens" in data)
        if self.tally.is_new(event_id):
            self.items.append(turn)

    def _begin(self, call_id: str, tool: str, arguments: object, at: float) -> None:
        command = text(arguments.get("command", "")) if tool == "bash" and isinstance(arguments, dict) else ""
        key = call_key(tool, arguments, self._cwd if command else "")
        if self.tally.is_new_call(call_id, key):
            call = ToolCall(self.session, at, call_id, key, tool, arguments, command, self._cwd, "unknown", None)
            self._open[call_id] = call

    def _end(self, data: Row, at: float) -> None:
        shown = text(data["result"]["content"] if data["success"] else data["error"]["message"])
        call = self._open.pop(data["toolCallId"])
        started_at, call.at, call.output = call.at, at, shown
        self.items.append(call)
        if not data["success"]:
            denied = data["error"].get("code") in ("denied", "rejected")
            call.outcome = "refused" if denied else results.failure(shown, is_shell=bool(call.command))
            if call.command:
                self.items.append(_run_of(call, started_at))
            return
        call.outcome = "ok"
        call.output = shown.partition(f'\n\nTool "{call.tool}"{_GUIDANCE}')[0]
        if call.command:
            self._ran(call, results.shell_result(call.output), started_at)
        elif call.tool == "read_bash":
            self._shell_ended(results.shell_result(call.output), at)
        elif call.tool in _EDITORS:
            self.items += [Edit(call.session, at, call.id, *edit) for edit in results.edits(call.arguments, call.cwd)]

    def _ran(self, call: ToolCall, result: results.ShellResult, started_at: float) -> None:
        call.outcome = result.outcome
        call.output = (call.output or "").replace(f"shellId: {result.shell} ", "")  # It differs in every repeat.
        run, shell = _run_of(call, started_at), (call.session.id, result.shell)
        run.exit_code, run.output = result.exit_code, result.output
        if earlier := self._outlasting.pop(shell, None):  # A resumed session numbers its shells anew.
            self.items.append(earlier)
        self._in_background.pop(shell, None)
        if result.outlasts_call:
            self._outlasting[shell] = run
            return
        if result.in_background:
            self._in_background[shell] = call.id
        self.items.append(run)

    def _shell_ended(self, result: results.ShellResult, at: float) -> None:
        """A notice has only the exit code; the output comes if the agent then reads it."""
        shell = (self.session.id, result.shell)
        if result.exit_code is None:
            return
        if call_id := self._in_background.pop(shell, None):
            self.items.append(LateExit(self.session, at, call_id, result.exit_code))
        elif run := self._outlasting.get(shell):
            run.at, run.exit_code, run.outcome = at, result.exit_code, result.outcome
            if result.output or result.outcome == "ok":
                run.output = result.output or run.output
                self.items.append(self._outlasting.pop(shell))


def _run_of(call: ToolCall, started_at: float) -> Run:
    return Run(call.session, call.at, call.id, call.command, call.cwd, None, call.outcome, "", started_at)
