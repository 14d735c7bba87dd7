"""The payloads and replies that Claude Code, Codex and Gemini CLI have in common."""

import os
from collections.abc import Collection
from typing import Any

import orjson
from pydantic import BaseModel, ConfigDict

from agentlearnd.core.steering.receipts import Effect
from agentlearnd.core.steering.sessions import Capabilities
from agentlearnd.harnesses.hooking import Call, Directory, Hook, Moment, Name, Question, Reply

MOMENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before",
    "PostToolUse": "after",
    "PermissionRequest": "ask",
    "Stop": "stop",
    "SessionEnd": "end",
}
EFFECTS: dict[Moment, tuple[Effect, ...]] = {
    "prompt": ("next_turn", "live_steer", "end"),
    "before": ("replacement", "interruption", "end"),
    "after": ("live_steer", "interruption", "end"),
    "between": ("live_steer",),
    "stop": ("next_turn",),
    "listen": ("next_turn",),
}


class Payload(BaseModel):
    model_config = ConfigDict(defer_build=True)

    hook_event_name: str
    session_id: Name
    cwd: Directory
    transcript_path: str | None = None
    agent_id: Name | None = None
    prompt: str = ""
    tool_name: str = ""
    tool_input: Any = None
    tool_use_id: Name | None = None
    tool_response: Any = None

    def argument(self, name: str) -> str:
        return text_in(self.tool_input, name) or ""

    def transcript(self, size: int) -> bytes:
        """Its first bytes, or its last if `size` is negative; empty if it cannot be read."""
        try:
            with open(self.transcript_path or "", "rb", opener=_without_blocking) as file:
                start = max(os.fstat(file.fileno()).st_size + size, 0) if size < 0 else 0
                return os.pread(file.fileno(), abs(size), start)
        except OSError:
            return b""

    def hook(
        self,
        moment: Moment,
        call: Call | None,
        capabilities: Capabilities,
        effects: Collection[Effect],
        server: str = "",
    ) -> Hook:
        asked = self.argument("command") or orjson.dumps(self.tool_input).decode() if moment == "ask" else None
        return Hook(
            moment=moment,
            event=self.hook_event_name,
            session=self.session_id,
            subagent=self.agent_id,
            cwd=self.cwd,
            prompt=self.prompt,
            call=call,
            question=Question(prompt=f"{self.tool_name}: {asked}") if asked else None,
            capabilities=capabilities,
            effects=effects,
            server=server,
        )


def _without_blocking(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NONBLOCK)


def text_in(table: object, name: str) -> str | None:
    value = table.get(name) if isinstance(table, dict) else None
    return value if isinstance(value, str) else None


def result_text(response: object) -> str:
    return response if isinstance(response, str) else orjson.dumps(response).decode()


def write(hook: Hook, reply: Reply, *, halts: bool, denies_inside: bool) -> str:
    """`halts`: the CLI obeys "continue". `denies_inside`: a call is refused in "hookSpecificOutput"."""
    top: dict[str, object] = {}
    inside: dict[str, object] = {}
    if context := "\n\n".join(filter(None, [reply.briefing, *reply.context])):
        inside["additionalContext"] = context
    if reply.decision:
        denial = {"message": reply.decision.text or "The user denied this."} if reply.decision.choice == "deny" else {}
        inside["decision"] = {"behavior": reply.decision.choice, **denial}
    if reply.refusal and hook.moment == "before" and denies_inside:
        inside |= {"permissionDecision": "deny", "permissionDecisionReason": reply.refusal}
    elif reply.refusal and hook.moment in ("before", "prompt"):
        top |= {"decision": "block", "reason": reply.refusal}
    if reply.messages:
        top |= {"decision": "block", "reason": "\n\n".join(reply.messages)}
    if reply.halt and halts and hook.moment != "prompt":
        top |= {"continue": False, "stopReason": reply.refusal}
    if inside:
        top["hookSpecificOutput"] = {"hookEventName": hook.event, **inside}
    return orjson.dumps(top).decode() + "\n" if top else ""
