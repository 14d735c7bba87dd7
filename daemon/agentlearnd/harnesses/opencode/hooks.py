"""What our opencode plugin sends, and the orders that it carries out."""

import posixpath
from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import quote

import orjson
from pydantic import BaseModel, ConfigDict

from agentlearnd.core.history.transcript import outcome_of
from agentlearnd.core.steering.receipts import Command, Effect
from agentlearnd.core.steering.sessions import OTHER, Capabilities
from agentlearnd.harnesses.apply_patch import edits_in
from agentlearnd.harnesses.command_hooks import result_text, text_in
from agentlearnd.harnesses.hooking import Call, Directory, Edit, Hook, Moment, Name, Question, Reply

CONFIRMS = True
MOMENTS: dict[str, Moment] = {
    "chat.message": "prompt",
    "tool.execute.before": "before",
    "tool.execute.after": "after",
    "tool.failed": "after",  # opencode has no such callback; the plugin finds these calls in the next request.
    "listen": "listen",
    "session.idle": "aborted",
    "session.deleted": "end",
    **dict.fromkeys(("permission.asked", "question.asked"), "ask"),
    **dict.fromkeys(("permission.replied", "question.replied", "question.rejected"), "answered"),
}
EFFECTS: dict[Moment, tuple[Effect, ...]] = {
    "prompt": ("next_turn", "live_steer", "end"),
    "before": ("interruption", "end"),
    "after": ("live_steer",),
    "listen": ("next_turn", "replacement", "interruption", "decision", "end"),
}
# `opencode run` exits when its turn ends, so a replacement must keep the turn going.
ONE_TURN_EFFECTS: dict[Moment, tuple[Effect, ...]] = EFFECTS | {
    "before": ("replacement", "interruption", "end"),
    "listen": ("interruption", "end"),
}
_EXITS = "`opencode run` exits when its turn ends; `resume` the session once it has stopped"
ONE_TURN = Capabilities(unsupported={"follow-up": _EXITS})
_REPLIES = {"allow": "once", "always": "always", "deny": "reject"}


class _Payload(BaseModel):
    model_config = ConfigDict(defer_build=True)

    hook: str
    input: dict[str, Any]
    output: dict[str, Any] = {}
    session: Name | None = None
    root: Name | None = None  # set in a sub-agent
    directory: Directory
    one_turn: bool = False


def read(payload: dict[str, Any], env: Mapping[str, str], listening: bool) -> Hook | None:
    given = _Payload.model_validate(payload)
    event = text_in(given.input, "type") or "" if given.hook == "event" else given.hook
    details = given.input.get("properties")
    session = given.session or text_in(given.input, "sessionID") or text_in(details, "sessionID")
    if not session or not (moment := MOMENTS.get(event)):
        return None
    parts = given.output.get("parts")
    return Hook(
        moment=moment,
        event=event,
        session=given.root or session,
        subagent=session if given.root else None,
        cwd=given.directory,
        prompt="\n".join(text_in(part, "text") or "" for part in parts) if isinstance(parts, list) else "",
        call=_call(given, moment == "after") if moment in ("before", "after") else None,
        question=_question(details) if moment in ("ask", "answered") and not given.one_turn else None,
        capabilities=ONE_TURN if given.one_turn else Capabilities(),
        effects=(ONE_TURN_EFFECTS if given.one_turn else EFFECTS).get(moment, ()),
    )


def write(hook: Hook, reply: Reply) -> str:
    orders = {
        "briefing": reply.briefing,
        "context": "\n\n".join(reply.context) if hook.moment != "before" else "",
        "prompt": "\n\n".join(reply.messages),
        "refusal": reply.refusal,
        "abort": reply.halt,
        "answer": reply.decision and reply.question and _answer(reply.question, reply.decision),
        "receipts": reply.receipts,
    }
    given = {name: order for name, order in orders.items() if order}
    return orjson.dumps(given).decode() + "\n" if given else ""


def _call(given: _Payload, finished: bool) -> Call:
    tool, arguments = text_in(given.input, "tool") or "", (given.input if finished else given.output).get("args")
    command = text_in(arguments, "command") or "" if tool == "bash" else ""
    cwd = posixpath.normpath(posixpath.join(given.directory, text_in(arguments, "workdir") or ""))
    call = Call(tool=tool, arguments=arguments, id=text_in(given.input, "callID"), command=command, cwd=cwd)
    if not finished:
        return call
    if given.hook == "tool.failed":
        return call.ended("refused" if command else "failed", None, text_in(given.output, "error") or "")
    facts = facts if isinstance(facts := given.output.get("metadata"), dict) else {}
    call = replace(call, output=result_text(given.output.get("output", given.output)))
    if not command:
        return replace(call, edits=_edits(call, facts))
    if not isinstance(status := facts.get("exit"), int):
        return replace(call, outcome="interrupted")
    return call.ended(outcome_of(status), status, "" if call.output == "(no output)" else call.output)


def _edits(call: Call, facts: dict[str, Any]) -> tuple[Edit, ...]:
    def argument(name: str) -> str:
        return text_in(call.arguments, name) or ""

    path = posixpath.join(call.cwd, argument("filePath"))
    match call.tool:
        case "edit":
            return (Edit(path, argument("oldString") or None, argument("newString"), not argument("oldString")),)
        case "write" if not facts.get("exists"):  # What an overwritten file held is known only to our snapshots.
            return (Edit(path, None, argument("content"), whole=True),)
        case "apply_patch":
            return tuple(Edit(*edit) for edit in edits_in(argument("patchText"), call.cwd))
    return ()


def _question(details: Any) -> Question | None:
    match details:
        case {"requestID": str(request)}:
            return Question(id=request)
        case {"id": str(request), "permission": str(permission), "patterns": list(patterns)}:
            subject = text_in(details.get("metadata"), "command") or ", ".join(map(str, patterns))
            return Question(id=request, prompt=f"{permission}: {subject}", choices=tuple(_REPLIES))
        case {"id": str(request), "questions": [{"question": str(prompt), "options": list(options)}]}:
            labels = filter(None, (text_in(option, "label") for option in options))
            return Question(id=request, kind="question", prompt=prompt, choices=(*labels, OTHER))
    return None


def _answer(question: Question, command: Command) -> dict[str, object]:
    body: dict[str, object] = {"answers": [[command.text if command.choice == OTHER else command.choice]]}
    if question.kind == "permission":
        body = {"reply": _REPLIES[command.choice or "deny"], **({"message": command.text} if command.text else {})}
    return {"url": f"/{question.kind}/{quote(question.id or '', safe='')}/reply", "body": body}
