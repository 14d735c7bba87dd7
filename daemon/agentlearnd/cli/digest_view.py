"""Digests, and what could not be read, as text."""

import time
from typing import Any

from agentlearnd.cli.common import say
from agentlearnd.core.text.wording import counted, span

_BARS = "▁▂▃▄▅▆▇█"
_CHART_WIDTH = 40
_SHOWN_LOOPS = 10


def describe(digest: dict[str, Any]) -> str:
    tokens, context = digest["tokens"], digest["context"]
    kinds = ", ".join(f"{kind} {n}" for kind, n in sorted(digest["calls_by_kind"].items(), key=lambda pair: -pair[1]))
    where = [digest["cwd"]] if digest["cwd"] else []
    if digest["started_at"]:
        began = time.strftime("%Y-%m-%d %H:%M", time.localtime(digest["started_at"]))
        where.append(f"{began} for {span(digest['ended_at'] - digest['started_at'])}")
    parts = (
        f" ({tokens['input_uncached']:,} uncached, {tokens['cache_read']:,} cache read, "
        f"{tokens['cache_write']:,} cache write, {tokens['output']:,} output)"
    )
    growth = f"{context['first']:,} to {context['last']:,}, peak {context['peak']:,}"
    if digest["compactions"]:
        growth += f", {counted(digest['compactions'], 'compaction')}"
    rows = {
        "where": [", ".join(where)] if where else [],
        "calls": [
            f"{digest['tool_calls']:,} in {counted(digest['model_responses'], 'turn')}, "
            f"{digest['failed_calls']:,} failed" + (f": {kinds}" if kinds else "")
        ],
        "tokens": [f"{digest['total_tokens']:,}" + (parts if context["peak"] else "")],
        "context": [f"{growth}  {_chart(digest['context_per_turn'])}"] if context["peak"] else [],
        "output": [
            counted(digest["output_chars"], "character"),
            *(f"{big['chars']:>9,}  turn {big['turn']:<4} {big['call']}" for big in digest["largest_outputs"]),
        ],
        "loops": _first_of(digest["loops"]),
        "repeats": _first_of(digest.get("repeats", [])),
    }
    lines = [
        f"{digest['harness']} {digest['id']}" + (f", a sub-agent of {digest['parent']}" if digest["parent"] else "")
    ]
    lines += [f"  {'' if n else label:<8} {text}" for label, texts in rows.items() for n, text in enumerate(texts)]
    return "\n".join(lines)


def _first_of(repeated: list[dict[str, Any]]) -> list[str]:
    lines = [_loop(loop) for loop in repeated[:_SHOWN_LOOPS]]
    if len(repeated) > _SHOWN_LOOPS:
        lines.append(f"and {len(repeated) - _SHOWN_LOOPS} more")
    return lines


def _loop(loop: dict[str, Any]) -> str:
    text = f"{loop['repetitions']}x in turns {loop['first_turn']}-{loop['last_turn']}, {loop['tokens']:,} tokens"
    partner = f" (taking turns with {loop['alternates_with']})" if loop["alternates_with"] else ""
    label = "STUCK: " if loop["stuck"] else ""
    return f"{label}{text}: {loop['call']}{partner}"


def _chart(series: list[int]) -> str:
    step = -(-len(series) // _CHART_WIDTH)
    points = [max(series[start : start + step]) for start in range(0, len(series), step)]
    return "".join(_BARS[point * (len(_BARS) - 1) // max(points)] for point in points)


def outcome_of_reading(found: int, skipped: dict[str, Any]) -> str:
    return "ok" if found else "could_not_read" if skipped["unreadable"] else "nothing_found"


def tell_skipped(skipped: dict[str, Any]) -> None:
    nouns = {"broken_lines": "broken line", "unknown_records": "unknown record", "repeated_calls": "repeated call"}
    if parts := [counted(skipped[key], noun) for key, noun in nouns.items() if skipped[key]]:
        print(f"Skipped {', '.join(parts)}.")


def exit_status(outcome: str, skipped: dict[str, Any]) -> int:
    """Names what was unreadable, which is a failure only when nothing else was read."""
    for problem in skipped["unreadable"]:
        say(f"could not read {problem['path']}: {problem['reason']}")
    return int(outcome == "could_not_read")
