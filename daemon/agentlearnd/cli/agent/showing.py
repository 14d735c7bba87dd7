"""The subcommands that show sessions, receipts, runs and output."""

import argparse
import json
import time
from collections.abc import Iterable
from textwrap import indent
from typing import Any

from agentlearnd.cli.agent.polling import poll
from agentlearnd.cli.common import ago, here, print_json
from agentlearnd.core.errors import UserError
from agentlearnd.core.fixes.rendering import clip
from agentlearnd.core.text.terminal import one_line
from agentlearnd.core.text.wording import span
from agentlearnd_client.autostart import call

ENDED_SHOWN = 10
_MARKS = {"text": ("", ""), "tool": ("$ ", "  "), "result": ("  | ", "  | "), "note": ("-- ", "   ")}


def list_sessions(args: argparse.Namespace) -> int:
    sessions = call("agent.list", cwd=None if args.all else here())
    if args.json:
        return print_json(sessions)
    live = [session for session in sessions if session["state"] in ("running", "idle")]
    ended = [session for session in sessions if session not in live]
    rows = [
        (
            session["id"],
            session["harness"],
            "waiting" if session["decisions"] else session["state"],
            ago(session["changed_at"]),
            session["driver"],
            session["queued"] or "",
            _short(session["reason"] or (session["cwd"] if args.all else session["task"])),
        )
        for session in live + ended[:ENDED_SHOWN]
    ]
    empty = "No sessions." if args.all else "No sessions in this project; --all shows every project's."
    _table(("SESSION", "AGENT", "STATE", "SINCE", "VIA", "QUEUED", "ABOUT"), rows, empty)
    if len(ended) > ENDED_SHOWN:
        print(f"{len(ended) - ENDED_SHOWN} older sessions are left out; --json has all.")
    for session in live:
        for decision in session["decisions"]:
            print(f"\n{_decision_text(decision)}")
    return 0


def receipts(args: argparse.Namespace) -> int:
    found = call("agent.receipts", session=args.session, cwd=here())
    if args.json:
        return print_json(found)
    rows: list[tuple[object, ...]] = []
    for receipt in found:
        text = _short(f"{receipt['choice'] or ''} {receipt['text']}")
        loop = {True: "the loop ended", False: "the loop went on", None: ""}[receipt["loop_ended"]]
        kind = f"{receipt['kind']} (daemon)" if receipt["origin"] == "daemon" else receipt["kind"]
        rows.append((receipt["id"], ago(receipt["created_at"]), kind, _state(receipt), text, receipt["error"] or loop))
        for event in receipt["events"] if args.events else ():
            generation = f"generation {event['generation']}" if event["generation"] else ""
            rows.append(("", time.strftime("%T", time.localtime(event["at"])), "", _state(event), generation, ""))
    _table(("RECEIPT", "SENT", "KIND", "STATE", "TEXT", "NOTE"), rows, "No receipts.")
    return 0


def receipt_line(receipt: dict[str, Any]) -> str:
    error = f": {receipt['error']}" if receipt["error"] else ""
    return f"{receipt['id']} {receipt['kind']}: {_state(receipt)}{error}"


def runs(args: argparse.Namespace) -> int:
    found = call("agent.runs", session=args.session, cwd=here())
    if args.json:
        return print_json(found)
    rows = [
        (
            run["session"],
            run["position"],
            ago(run["started_at"]),
            span((run["ended_at"] or time.time()) - run["started_at"]),
            run["outcome"] or "running",
            run["context_tokens"] or "",
            run["fresh"] or "",
        )
        for run in found
    ]
    _table(("SESSION", "RUN", "STARTED", "TOOK", "OUTCOME", "CONTEXT", "FRESH FOR"), rows, "No runs.")
    return 0


def limits(args: argparse.Namespace) -> int:
    given = {name: getattr(args, name) for name in ("max_context", "max_session_runs", "cache_window")}
    found = call("agent.limits", cwd=here(), **{name: value for name, value in given.items() if value is not None})
    if args.json:
        return print_json(found)
    for name, value in found.items():
        print(f"{name:<17} {'none' if value is None else f'{value:.12g}'}")
    return 0


def output(args: argparse.Namespace) -> int:
    found = call("agent.output", session=args.session)
    if found["session"]["driver"] == "hooks" and not found["entries"]:
        raise UserError("agentlearnd did not start this session, so its output is in its own terminal")
    if args.follow:
        return follow(found["session"]["id"], args.json)
    if args.json:
        return print_json(found["entries"])
    for entry in found["entries"]:
        print(_entry_text(entry))
    for decision in found["session"]["decisions"]:
        print(_decision_text(decision))
    return 0


def follow(session_id: str, as_json: bool, after: int = 0) -> int:
    """Print output and decisions as they come, until the session is idle with nothing queued, or has ended."""
    asked: set[str] = set()
    found = call("agent.output", session=session_id, after=after)
    while True:
        session = found["session"]
        for entry in found["entries"]:
            after = entry["number"]
            print(json.dumps(entry) if as_json else _entry_text(entry), flush=True)
        for decision in session["decisions"]:
            if decision["id"] not in asked:
                asked.add(decision["id"])
                print(json.dumps(decision) if as_json else _decision_text(decision), flush=True)
        if session["state"] != "running" and (session["state"] != "idle" or not session["queued"]):
            if not as_json:
                reason = f": {one_line(session['reason'])}" if session["reason"] else ""
                print(f"-- {session['state']}{reason}")
            return 0
        found = poll("agent.output", session=session_id, after=after, seen=found["stamp"])


def _entry_text(entry: dict[str, Any]) -> str:
    first, later = _MARKS[entry["kind"]]
    return first + str(entry["text"]).replace("\n", f"\n{later}")


def _decision_text(decision: dict[str, Any]) -> str:
    choices = "  ".join(f"{number}={choice}" for number, choice in enumerate(decision["choices"], 1))
    prompt = indent(decision["prompt"], "  | ", lambda _: True)
    asks = "asks for permission" if decision["kind"] == "permission" else "asks"
    return (
        f"{decision['id']}: session {decision['session']} {asks}\n{prompt}\n"
        f"  agentlearnd agent decide {decision['id']} CHOICE    {choices}"
    )


def _state(step: dict[str, Any]) -> str:
    effect = f" ({step['effect'].replace('_', ' ')})" if step["effect"] else ""
    return f"{step['state']}{effect}"


def _short(text: str, width: int = 40) -> str:
    return clip(one_line(text), width)


def _table(heads: tuple[str, ...], rows: Iterable[tuple[object, ...]], empty: str) -> None:
    """Never wrapped or cut, so that ids can be copied."""
    cells = [heads, *(tuple(one_line(str(cell)) for cell in row) for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
    print("\n".join(lines) if len(cells) > 1 else empty)
