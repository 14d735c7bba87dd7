"""One run of mining, from finding the transcripts to its report. Run as a module, it is one round of following."""

import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from agentlearnd.harnesses.reading import Tally
from agentlearnd.services.history.mining.planning import Plan, plan
from agentlearnd.services.history.mining.sending import LAST, Sender
from agentlearnd_client.connection import Connection

if TYPE_CHECKING:
    from agentlearnd.services.history.mining.replaying import Harvest, Replayer

LISTED_ERRORS = 10
Progress = Callable[[int, int], None]  # transcripts done, and to do in all


class _Totals:
    def __init__(self) -> None:
        self.counts = {"sessions": 0, "tool_calls": 0, "sessions_without_a_folder": 0}
        self.projects: set[str] = set()
        self.errors: dict[tuple[str, str], dict[str, Any]] = {}

    def add(self, harvest: "Harvest") -> None:
        self.counts["sessions"] += len(harvest.sessions)
        self.counts["tool_calls"] += harvest.tool_calls
        self.counts["sessions_without_a_folder"] += harvest.homeless
        self.projects.update(project.id for project, *_ in harvest.sessions)
        met = set()
        for project, closure in harvest.closures:
            if closure.cause.anonymous:
                continue
            key = (project.id, closure.cause.fingerprint)
            first = {"project": project.name, "error": closure.cause.error, "command": closure.command}
            error = self.errors.setdefault(key, {**first, "failures": 0, "sessions": 0, "fixed": 0})
            error["failures"] += closure.failures
            error["sessions"] += key not in met
            error["fixed"] += closure.reason == "fixed"
            met.add(key)

    def recurring_errors(self) -> list[dict[str, Any]]:
        errors = [error for error in self.errors.values() if error["failures"] > 1]
        return sorted(errors, key=lambda error: (-error["sessions"], -error["failures"]))[:LISTED_ERRORS]


def mine(
    daemon: Connection, path: str | None, here: str, progress: Progress, following: bool = False
) -> dict[str, Any]:
    """Mine `path`, or the agents' folders. It can be cut short and run again: nothing counts twice."""
    mined, tally, totals = daemon.call("history.mined"), Tally(), _Totals()
    work, sender = plan(path, mined["stamps"], tally, following), Sender(daemon, mined["settings"])
    if work.families:
        _replay(work, _replayer(here, following, mined["pauses"]), sender, tally, totals, progress)
    sender.add("stamps", [stamp for file, stamp in work.other_stamps.items() if file not in tally.unreadable], at=LAST)
    sender.finish()
    return {
        "transcripts": sum(len(sources) for sources, _ in work.families),
        "unchanged": work.unchanged,
        **totals.counts,
        "projects": len(totals.projects),
        "learned": sorted(sender.learned.values(), key=lambda gotcha: -gotcha["occurrences"]),
        "recurring_errors": totals.recurring_errors(),
        **tally.report(),
    }


def _replayer(here: str, following: bool, pauses: list[list[float]]) -> "Replayer":
    # Importing these takes longer than a whole run in which nothing has changed.
    from agentlearnd.config.places import find_places
    from agentlearnd.config.settings import load_settings
    from agentlearnd.services.history.mining.replaying import Replayer

    return Replayer(load_settings(find_places().config_file), here, following, pauses)


def _replay(
    work: Plan, replayer: "Replayer", sender: Sender, tally: Tally, totals: _Totals, progress: Progress
) -> None:
    from agentlearnd.harnesses.spreading import spread

    done, total = 0, sum(len(sources) for sources, _ in work.families)
    progress(done, total)
    harvests = spread([sources for sources, _ in work.families], replayer.harvest, tally)
    for harvest, (sources, stamps) in zip(harvests, work.families, strict=True):
        is_held = _send_outcomes(sender, harvest, is_foreign=not work.are_own(sources))
        sender.add("sessions", harvest.sessions)
        sender.add("findings", harvest.findings)
        if not any(source.path in tally.unreadable for source in sources):
            sender.add("stamps", stamps, at=LAST if is_held else None)
        totals.add(harvest)
        progress(done := done + len(sources), total)


def _send_outcomes(sender: Sender, harvest: "Harvest", *, is_foreign: bool) -> bool:
    """What a failure teaches depends on what came before it in other sessions. Returns whether any has to wait."""
    is_held = bool(harvest.mends)
    for project, closure in harvest.closures:
        teaches = closure.reason in ("fixed", "tie", "flaky")
        sender.add("closures", [(project, closure, is_foreign)], at=closure.closed_at if teaches else None)
        is_held |= teaches
    for project, mend in harvest.mends:
        sender.add("mends", [(project, mend, is_foreign)], at=mend.at)
    return is_held


if __name__ == "__main__":
    os.nice(10)
    with Connection(timeout=120) as connection:
        if sys.argv[1:]:
            from agentlearnd.services.history.mining.hooked import mine_corrections

            mine_corrections(connection, sys.argv[1:])
        else:
            mine(connection, None, "", lambda done, total: None, following=True)
