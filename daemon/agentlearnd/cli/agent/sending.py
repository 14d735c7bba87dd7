"""The subcommands that issue a command and report its receipt."""

import argparse
import re
import sys
import time
from typing import Any

from agentlearnd.cli.agent import showing
from agentlearnd.cli.agent.launching import launch
from agentlearnd.cli.agent.polling import POLL_S, poll
from agentlearnd.cli.common import here, print_json, say
from agentlearnd.core.errors import UserError
from agentlearnd.core.steering.receipts import MAX_TEXT_CHARS, TRANSITIONS
from agentlearnd_client.autostart import call

HANDOVER_S = 5.0
_DECISION_ID = re.compile(r"d-[0-9a-f]+")


def start(args: argparse.Namespace) -> int:
    task = _text(args.words)
    if not task.strip():
        args.usage_error("the task is empty")
    session = launch(args.harness, here(), args.args, task=call("agent.check", text=task, redact=args.redact))
    if not args.json:
        print(session["id"], flush=True)
        if not args.follow:
            say(f"started {args.harness}; watch it with `agentlearnd agent output -f {session['id']}`")
    receipt = _awaited(next(r for r in call("agent.receipts", session=session["id"]) if r["kind"] == "start"), args)
    if args.json:
        print_json(call("agent.session", session=session["id"]) | {"session": session["id"], "receipt": receipt})
    elif args.wait or args.timeout:
        say(showing.receipt_line(receipt))
    return _status(receipt, args) or (_follow(session["id"], args) if args.follow else 0)


def send(args: argparse.Namespace) -> int:
    words = list(args.words)
    if not args.project and not words:
        args.usage_error("name a SESSION, or pass --project")
    name = None if args.project else words.pop(0)
    if not words and args.kind not in ("interrupt", "resume"):
        args.usage_error(f"{'REASON' if args.kind == 'abandon' else 'TEXT'} is missing")
    if args.kind == "resume":
        return _resume(name, _text(words), args)
    return _report(
        call("agent.send", kind=args.kind, session=name, cwd=here(), text=_text(words), redact=args.redact), args
    )


def decide(args: argparse.Namespace) -> int:
    words = list(args.words)
    session = words.pop(0) if len(words) > 1 and _DECISION_ID.fullmatch(words[1]) else None
    if len(words) < 2:
        args.usage_error("give a decision's ID and a CHOICE; `agentlearnd agent list` shows both")
    answer = {"id": words[0], "choice": words[1], "text": _text(words[2:]), "redact": args.redact}
    return _report(call("agent.decide", session=session, **answer), args)


def stop(args: argparse.Namespace) -> int:
    args.wait, args.timeout = True, None
    return _report(call("agent.send", kind="stop", session=args.session), args)


def cancel(args: argparse.Namespace) -> int:
    receipt = call("agent.cancel", id=args.id)
    if args.json:
        return print_json(receipt)
    print(showing.receipt_line(receipt))
    return 0


def _resume(name: str | None, text: str, args: argparse.Namespace) -> int:
    """For a project, its latest session that can be resumed."""
    sessions = [call("agent.session", session=name)] if name else call("agent.list", cwd=here())
    session = next((found for found in sessions if name or found["state"] in ("stopped", "idle")), None)
    if session is None:
        raise UserError("this project has no stopped session")
    seen = call("agent.output", session=session["id"])["entries"] if args.follow else []
    receipt = call("agent.send", kind="resume", session=session["id"], text=text, redact=args.redact)
    if (session["state"], session["driver"]) == ("idle", "runner"):  # That runner may be on its way out.
        receipt = poll("agent.receipt", HANDOVER_S, id=receipt["id"], seen=1)
    if receipt["state"] == "persisted" and call("agent.session", session=session["id"])["state"] == "stopped":
        try:
            launch(session["harness"], session["cwd"], args.args, resumed=session)
        except UserError as error:
            if call("agent.session", session=session["id"])["state"] == "stopped":  # Else another `resume` won.
                call("agent.cancel", id=receipt["id"], reason=f"the agent did not start: {error}")
                raise
    status = _report(receipt, args)
    if args.follow and not status:
        return _follow(session["id"], args, seen[-1]["number"] if seen else 0)
    return status


def _follow(session_id: str, args: argparse.Namespace, after: int = 0) -> int:
    showing.follow(session_id, args.json, after)
    return int([run["outcome"] for run in call("agent.runs", session=session_id)[-1:]] != ["completed"])


def _text(words: list[str]) -> str:
    if words == ["-"]:
        return sys.stdin.buffer.read(4 * MAX_TEXT_CHARS + 4).decode("utf-8-sig", errors="replace").rstrip("\r\n")
    return " ".join(words)


def _report(receipt: dict[str, Any], args: argparse.Namespace) -> int:
    if receipt["state"] == "persisted" and (reason := _why_waiting(receipt)):
        say(reason)
    receipt = _awaited(receipt, args)
    if args.json:
        print_json(receipt)
    else:
        print(showing.receipt_line(receipt))
    return _status(receipt, args)


def _why_waiting(receipt: dict[str, Any]) -> str | None:
    if not receipt["session"]:
        return "it goes to the next session of this project that takes input"
    if call("agent.session", session=receipt["session"])["state"] == "stopped":
        return f"the session is stopped; it waits for `agentlearnd agent resume {receipt['session']}`"
    return None


def _awaited(receipt: dict[str, Any], args: argparse.Namespace) -> dict[str, Any]:
    deadline = time.monotonic() + (args.timeout if args.timeout is not None else float("inf") if args.wait else 0)
    while TRANSITIONS[receipt["state"]] and (left := deadline - time.monotonic()) > 0:
        receipt = poll("agent.receipt", min(left, POLL_S), id=receipt["id"], seen=len(receipt["events"]))
    return receipt


def _status(receipt: dict[str, Any], args: argparse.Namespace) -> int:
    if TRANSITIONS[receipt["state"]] and args.timeout is not None:
        say(f"gave up waiting; the message still stands, unless you run `agentlearnd agent cancel {receipt['id']}`")
        return 1
    return int(receipt["state"] in ("failed", "superseded", "uncertain"))
