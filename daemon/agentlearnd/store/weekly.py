"""Failures and hints, by the week in which they happened."""

from collections import defaultdict
from typing import Any

from agentlearnd.store import gotchas
from agentlearnd.store.database import Db

_COUNTS = ("failures", "fixed", "learned", "hints", "followed", "worked")


def _week(column: str) -> str:
    """SQL for the date of that week's Monday, in local time."""
    return f"date({column}, 'unixepoch', 'localtime', 'weekday 0', '-6 days')"


class _Tally:
    def __init__(self) -> None:
        self.counts = dict.fromkeys(_COUNTS, 0)
        self.seconds: dict[str, list[float]] = {"with_hint": [], "without_hint": []}

    def figures(self) -> dict[str, Any]:
        from statistics import median  # Here, to keep it out of the idle daemon.

        times = {
            key: {"count": len(seconds), "median_s": round(median(seconds), 3) if seconds else None}
            for key, seconds in self.seconds.items()
        }
        return {**self.counts, **times}


def summary(db: Db, project: str, now: float, weeks: int, open_since: list[float]) -> dict[str, Any]:
    """The last `weeks` weeks that are not empty, oldest first, and their total. `project` is "" for all.

    `open_since` has the times of the failures that are still pending, and so have no diagnosis yet.
    """
    first_day = f"SELECT strftime('%s', {_week('?')}, ?, 'utc')"
    since = float(db.execute(first_day, (now, f"-{7 * (weeks - 1)} days")).fetchone()[0])
    by_week, total = defaultdict[str, _Tally](_Tally), _Tally()

    def count(week: str, **amounts: int) -> None:
        for tally in (by_week[week], total):
            for key, amount in amounts.items():
                tally.counts[key] += amount

    # A fix was learned by the failure at whose close its gotcha was made.
    taught = f"SELECT 1 FROM gotchas WHERE id = gotcha_id AND abs({gotchas.field('created_at')} - closed_at) < 1e-4"
    closed = f"""SELECT {_week("failed_at")}, closed_at - failed_at, hinted, reason = 'fixed', EXISTS ({taught})
        FROM diagnoses WHERE ? IN (project, '') AND failed_at >= ?"""
    for week, seconds, hinted, fixed, learned in db.execute(closed, (project, since)):
        count(week, failures=1, fixed=fixed, learned=learned)
        if fixed:
            for tally in (by_week[week], total):
                tally.seconds["with_hint" if hinted else "without_hint"].append(max(seconds, 0))
    for failed_at in open_since:
        if failed_at >= since:
            count(db.execute(f"SELECT {_week('?')}", (failed_at,)).fetchone()[0], failures=1)
    given = f"SELECT {_week('at')}, sequel FROM hints WHERE ? IN (project, '') AND at >= ?"
    for week, sequel in db.execute(given, (project, since)):
        count(week, hints=1, followed=sequel in ("worked", "failed"), worked=sequel == "worked")
    return {"weeks": [{"week": week, **by_week[week].figures()} for week in sorted(by_week)], "total": total.figures()}
