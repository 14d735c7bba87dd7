"""What our pi extension sends, and the orders that it carries out."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import orjson
from pydantic import BaseModel, ConfigDict

from agentlearnd.core.steering.receipts import Effect
from agentlearnd.core.steering.sessions import Capabilities
from agentlearnd.harnesses.command_hooks import text_in
from agentlearnd.harnesses.hooking import Call, Directory, Edit, Hook, Moment, Name, Reply
from agentlearnd.harnesses.pi import results

CONFIRMS = True
MOMENTS: dict[str, Moment] = {
    "before_agent_start": "prompt",
    "tool_call": "before",
    "tool_result": "after",
    "agent_end": "aborted",
    "listen": "listen",
    "session_shutdown": "end",
}
EFFECTS: dict[Moment, tuple[Effect, ...]] = {
    "prompt": ("next_turn", "live_steer"),
    "before": ("interruption", "end"),
    "after": ("live_steer",),
    "listen": ("next_turn", "replacement", "interruption", "end"),
}
# `pi -p` exits when its turn ends, so a replacement must keep the turn going.
ONE_TURN_EFFECTS: dict[Moment, tuple[Effect, ...]] = EFFECTS | {
    "before": ("replacement", "interruption", "end"),
    "listen": ("interruption", "end"),
}
ONE_TURN = Capabilities(unsupported={"follow-up": "`pi -p` exits when its turn ends; `steer` it instead"})


class _Payload(BaseModel):
    model_config = ConfigDict(defer_build=True)

    hook: str
    session: Name
    cwd: Directory
    one_turn: bool = False
    prompt: str = ""
    tool: str = ""
    call_id: str | None = None
    input: Any = None
    content: Any = None
    is_error: bool = False


def read(payload: dict[str, Any], env: Mapping[str, str], listening: bool) -> Hook | None:
    given = _Payload.model_validate(payload)
    if not (moment := MOMENTS.get(given.hook)):
        return None
    return Hook(
        moment=moment,
        event=given.hook,
        session=given.session,
        cwd=given.cwd,
        prompt=given.prompt,
        call=_call(given, moment == "after") if given.tool else None,
        capabilities=ONE_TURN if given.one_turn else Capabilities(),
        effects=(ONE_TURN_EFFECTS if given.one_turn else EFFECTS).get(moment, ()),
    )


def write(hook: Hook, reply: Reply) -> str:
    orders = {
        "context": "\n\n".join(filter(None, [reply.briefing, *reply.context])),
        "prompt": "\n\n".join(reply.messages),
        "refusal": reply.refusal,
        "abort": reply.halt,
        "receipts": reply.receipts,
    }
    given = {name: order for name, order in orders.items() if order}
    return orjson.dumps(given).decode() + "\n" if given else ""


def _call(given: _Payload, finished: bool) -> Call:
    command = text_in(given.input, "command") or "" if given.tool == "bash" else ""
    call = Call(tool=given.tool, arguments=given.input, id=given.call_id, command=command, cwd=given.cwd)
    if not finished:
        return call
    call = call.ended(*results.ending(given.tool, given.content, given.is_error))
    if given.tool != "edit" or given.is_error:  # What `write` overwrote is known only to our snapshots.
        return call
    path = results.path_of(given.input, given.cwd)
    return replace(call, edits=tuple(Edit(path, *sides, whole=False) for sides in results.replacements(given.input)))
