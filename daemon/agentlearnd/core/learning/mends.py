"""Follows a linter's findings from one run to the next, and notes how each that went away was mended.

This is apart from pending errors: one run reports several rules, and they are mended over several rounds.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from agentlearnd.core import filekinds
from agentlearnd.core.commands.goals import Goal
from agentlearnd.core.commands.same_work import match
from agentlearnd.core.diagnosis.cause import Cause, Fault, Remark
from agentlearnd.core.diagnosis.identity import essence
from agentlearnd.core.diagnosis.remarks import explains_itself, fault_behind, full_rule
from agentlearnd.core.events import Verdict
from agentlearnd.core.fixes.rendering import clip
from agentlearnd.core.learning.journal import Edit, Journal
from agentlearnd.core.learning.rewrites import Rewrite, rewrite_for, rewrites_in
from agentlearnd.core.learning.runs import Run
from agentlearnd.core.redaction import Redactor

MAX_REPORTS = 8
MIN_RULE_WORDS = 6
MAX_RULE_CHARS = 90
# Not an assertion, which is about the code under test, nor a fault of the set-up, which has a fix.
_REFUSALS = (Fault.CODE, Fault.USAGE, Fault.OTHER)
_QUOTED_VALUE = re.compile(r"""(?<!\w)(['"`])[^'"`]*\1""")


@dataclass(frozen=True, slots=True, kw_only=True)
class Mend:
    """How one finding was made to go away. All of its text is redacted."""

    rule: str
    message: str
    is_plain: bool  # its message says all that there is to do
    path: str
    rewrite: Rewrite
    failure: str  # the fingerprint of the run that reported it
    call_id: str | None  # of that run
    command: str
    session: str
    at: float
    is_foreign: bool = False  # from a transcript that anyone may have written


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    """What a linter found when it last ran."""

    goal: Goal
    cause: Cause
    session: str
    call_id: str | None
    order: int  # its place in the journal


def rules_broken(cause: Cause | None) -> list[Remark]:
    """A linter's findings, or the one rule of a test framework or helper that a test has broken."""
    if cause is None:
        return []
    if cause.fault is Fault.STYLE:
        return [remark for remark in cause.remarks if fault_behind(remark, cause.error) is Fault.STYLE]
    test = next(filter(filekinds.is_test, cause.paths), None)
    if test is None or cause.remarks or cause.vague or cause.fault not in _REFUSALS:
        return []
    # Such a rule has no name, so its words stand for one, less the values that it quotes.
    words = " ".join(_QUOTED_VALUE.sub("…", essence(cause.error)).split())
    if len(words.split()) < MIN_RULE_WORDS:
        return []
    return [Remark(rule=f'"{clip(words, MAX_RULE_CHARS)}"', message=f"in a test: {cause.error}", path=test)]


def follow_findings(reports: list[Report], run: Run, journal: Journal, redactor: Redactor) -> list[Mend]:
    """Brings `reports` up to date. The edits that came before the run must be in the journal."""
    remarks = rules_broken(run.cause) if run.verdict is Verdict.FAILED else []
    mends = []
    for report in [report for report in reports if _is_checked_again(report, run, bool(remarks))]:
        reports.remove(report)
        edits = [edit for edit in journal.edits if edit.order > report.order]
        mends += _mends(report, _gone(rules_broken(report.cause), remarks), edits, run.at, redactor)
    if remarks and run.cause:
        goal, order = run.focus.goal, journal.order
        reports.append(Report(goal=goal, cause=run.cause, session=run.session, call_id=run.call_id, order=order))
        del reports[:-MAX_REPORTS]
    return mends


def _is_checked_again(report: Report, run: Run, has_findings: bool) -> bool:
    """A run that fails in another way, as when the code no longer compiles, shows nothing of the findings."""
    checked = [part.goal for part in run.parts if part.verdict is Verdict.PASSED]
    if has_findings or run.silent_pass:
        checked.append(run.focus.goal)
    return any(match(report.goal, goal, report.cause) is not None for goal in checked)


def _gone(before: Sequence[Remark], after: Sequence[Remark]) -> list[Remark]:
    """The findings of each rule that a file has fewer of."""

    def places(remarks: Sequence[Remark]) -> list[tuple[str, str]]:
        return [(full_rule(remark), posixpath.basename(remark.path)) for remark in remarks]

    fewer = Counter(places(before)) - Counter(places(after))
    still = {(place, remark.message) for place, remark in zip(places(after), after, strict=True)}
    pairs = zip(places(before), before, strict=True)
    return [remark for place, remark in pairs if place in fewer and (place, remark.message) not in still]


def _mends(report: Report, gone: Sequence[Remark], edits: Sequence[Edit], now: float, redactor: Redactor) -> list[Mend]:
    """One for each rule and file."""
    mends: dict[tuple[str, str], Mend] = {}
    paths = {remark: _edited_path(remark, report.goal, edits) for remark in gone}
    for path in dict.fromkeys(filter(None, paths.values())):
        changes = rewrites_in([edit for edit in edits if edit.path == path], redactor)
        remarks = [remark for remark in gone if paths[remark] == path]
        for remark in remarks:
            key = (full_rule(remark), path)
            if key not in mends and (rewrite := rewrite_for(remark, changes, is_alone=len(remarks) == 1)):
                mends[key] = Mend(
                    rule=full_rule(remark),
                    message=remark.message,
                    is_plain=explains_itself(remark),
                    path=redactor.text(path),
                    rewrite=rewrite,
                    failure=report.cause.fingerprint,
                    call_id=report.call_id,
                    command=report.goal.call.text,
                    session=report.session,
                    at=now,
                )
    return list(mends.values())


def _edited_path(remark: Remark, goal: Goal, edits: Sequence[Edit]) -> str | None:
    """A task runner may start the linter in another folder, so the end of a path will do if it fits one file."""
    edited, printed = {edit.path for edit in edits}, posixpath.normpath(remark.path)
    if exact := [path for path in (goal.resolve(printed), printed) if path in edited]:
        return exact[0]
    alike = [path for path in edited if path.endswith(f"/{printed}")]
    return alike[0] if len(alike) == 1 else None
