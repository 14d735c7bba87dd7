"""One screen about many sessions: their totals, their loops, and the costliest of them."""

import heapq
import time
from collections import Counter
from typing import Any

from agentlearnd.cli.screen import fitted
from agentlearnd.core.text.wording import counted

SHOWN = 4


class Totals:
    """Its size does not grow with the number of sessions."""

    def __init__(self) -> None:
        self._sums = Counter[str]()
        self._kinds = Counter[str]()
        self._costliest: list[tuple[int, str]] = []
        self._loops: list[tuple[int, str]] = []

    def add(self, digest: dict[str, Any]) -> None:
        figures = {key: digest[key] for key in ("tool_calls", "failed_calls", "total_tokens", "compactions")}
        self._sums.update(figures, sessions=1, loops=len(digest["loops"]), **digest["tokens"])
        self._kinds.update(digest["calls_by_kind"])
        name, tokens = digest["id"][:13], digest["total_tokens"]
        day = time.strftime("%Y-%m-%d", time.localtime(digest["started_at"])) if digest["started_at"] else ""
        row = f"{name}  {day}  {tokens:,} tokens, {counted(digest['tool_calls'], 'call')}"
        self._costliest = heapq.nlargest(SHOWN, [*self._costliest, (tokens, row)])
        loops = [(loop["tokens"], f"{name}  {loop['repetitions']}x {loop['call']}") for loop in digest["loops"]]
        self._loops = heapq.nlargest(SHOWN, self._loops + loops)

    def describe(self) -> str:
        sums = self._sums
        kinds = ", ".join(f"{kind} {calls:,}" for kind, calls in self._kinds.most_common(5))
        rows = {
            "calls": [f"{sums['tool_calls']:,}, of which {sums['failed_calls']:,} failed", kinds],
            "tokens": [
                f"{sums['total_tokens']:,}, with {counted(sums['compactions'], 'compaction')}",
                f"{sums['input_uncached']:,} uncached, {sums['output']:,} output",
                f"{sums['cache_read']:,} cache read, {sums['cache_write']:,} cache write",
            ],
            "loops": [f"{sums['loops']:,} (a call repeated with nothing changed)", *(row for _, row in self._loops)],
            "costliest": [row for _, row in self._costliest],
        }
        lines = [counted(sums["sessions"], "session")]
        for label, texts in rows.items():
            lines += [fitted(text, f"  {'' if number else label:<10} ") for number, text in enumerate(texts)]
        return "\n".join(lines)
