"""Forks and sub-agents. Older versions of Codex start their rollouts with an unmarked copy of the other thread's."""

from agentlearnd.harnesses.reading import Row, Tally, text

# The copy is stamped anew as it is written, at once. A model takes longer than this to answer.
COPYING_SECONDS = 1.0


def parent_of(meta: Row) -> str | None:
    """The thread that started this sub-agent."""
    match meta:
        case {"parent_thread_id": str(parent)} if parent:
            return parent
        case {"source": {"subagent": {"thread_spawn": {"parent_thread_id": str(parent)}}}}:
            return parent
    return None


def origin_of(meta: Row) -> str | None:
    """The thread whose history this one began with."""
    return parent_of(meta) or text(meta.get("forked_from_id") or "") or None


class CopiedUsage:
    """Tells the token counts that a rollout copied from those that it spent."""

    def __init__(self, meta: Row, started_at: float, tally: Tally) -> None:
        origin = origin_of(meta)
        is_marked = meta.get("subagent_history_start_ordinal") or meta.get("history_base")
        self._is_in_copy = bool(origin) and not is_marked
        self._has_original = tally.has_met("codex thread", origin)
        self._latest, self._tally = started_at, tally
        tally.is_new("codex thread", meta.get("id"))

    def is_copy(self, totals: tuple[object, ...], at: float) -> bool:
        """Takes each count in turn. They are compared with the original's; without it, their time decides."""
        was_met = not self._tally.is_new("codex totals", totals)
        is_in_the_burst = not self._has_original and 0 < at < self._latest + COPYING_SECONDS
        self._is_in_copy = self._is_in_copy and (was_met or is_in_the_burst)
        self._latest = max(self._latest, at)
        return self._is_in_copy
