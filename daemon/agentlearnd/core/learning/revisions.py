"""Whether the code that failed is still the code that is checked out."""

from agentlearnd.core.commands import Effect
from agentlearnd.core.commands.arguments import is_path
from agentlearnd.core.learning.candidates import edits_by_file
from agentlearnd.core.learning.edits import cancel_out
from agentlearnd.core.learning.journal import Edit, Journal
from agentlearnd.core.learning.pending import Pending

_COMES_BACK = frozenset(("pop", "apply", "-"))


def switched_revision(pending: Pending, journal: Journal) -> bool:
    """Whether a switch, stash or reset since the last failure is still in effect."""
    moves = [c.goal.call for c in journal.changes if c.order > pending.repeated and c.effect is Effect.LEAVE]
    if not moves:
        return False
    moved = [edits for edits in edits_by_file(journal, pending.opened).values() if _checked_out(edits, pending)]
    if moved:
        return any(edits[-1].writer == "checkout" and not _is_back(edits) for edits in moved)
    return _COMES_BACK.isdisjoint(moves[-1].words) and not any(map(is_path, moves[-1].words))


def _checked_out(edits: list[Edit], pending: Pending) -> bool:
    return any(edit.writer == "checkout" and edit.order > pending.repeated for edit in edits)


def _is_back(edits: list[Edit]) -> bool:
    return cancel_out(edits) or any(edit.writer == "person" and edit.after == edits[-1].after for edit in edits)
