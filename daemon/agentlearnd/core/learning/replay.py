"""The learner over recorded events: the same tracker, with no files and no clock but the events' own."""

from agentlearnd.core.commands import parse_line
from agentlearnd.core.diagnosis.harmless import HarmlessLines, error_like_lines, may_hold_errors
from agentlearnd.core.events import CommandFinished, Event, FileChanged
from agentlearnd.core.learning.closure import Closure
from agentlearnd.core.learning.journal import Edit
from agentlearnd.core.learning.mends import Mend
from agentlearnd.core.learning.runs import is_turned_down, read_run
from agentlearnd.core.learning.speakers import prints_only_its_work
from agentlearnd.core.learning.tracker import Limits, Tracker
from agentlearnd.core.project import relative_to
from agentlearnd.core.redaction import Redactor


def _only_looks(event: CommandFinished) -> bool:
    return all(call.role == "look" for call in parse_line(event.command).calls) and not is_turned_down(event.output)


class Replay:
    def __init__(self, root: str, redactor: Redactor, limits: Limits | None = None) -> None:
        self._tracker = Tracker(root, redactor)
        self._tracker.limits = limits or Limits()
        self._harmless = HarmlessLines()
        self._now = 0.0

    def feed(self, event: Event) -> list[Closure]:
        tracker, self._now = self._tracker, event.at
        if isinstance(event, CommandFinished):
            plainly_passed = event.exit_code == 0 and not any(sign in event.command for sign in "|;\n")
            if plainly_passed and may_hold_errors(event.output) and prints_only_its_work(parse_line(event.command)):
                self._harmless.add(error_like_lines(event.output))
            if tracker.pending or not (plainly_passed or _only_looks(event)):
                return tracker.finished(read_run(event, tracker.root, tracker.redactor, self._harmless))
        elif isinstance(event, FileChanged) and tracker.pending and (path := relative_to(tracker.root, event.path)):
            before, after, whole = event.before, event.after, event.whole
            tracker.edited(Edit(path=path, before=before, after=after, whole=whole, at=event.at, session=event.session))
        return []

    def take_mends(self) -> list[Mend]:
        return self._tracker.take_mends()

    def finish(self) -> list[Closure]:
        """Closes what is still pending as never fixed."""
        return [self._tracker.close(pending, "never_fixed", self._now) for pending in list(self._tracker.pending)]
