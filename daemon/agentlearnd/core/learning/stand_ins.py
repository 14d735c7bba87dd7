"""Another line that did the job of one that failed, where that one is never seen to pass.

Each rule compares the failing call with one that its session ran soon after.
"""

import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass, replace

from agentlearnd.core.commands import Call, Effect
from agentlearnd.core.commands.arguments import arguments_of
from agentlearnd.core.commands.footprint import footprint_of
from agentlearnd.core.commands.goals import Goal, Match
from agentlearnd.core.commands.matching import match_call
from agentlearnd.core.commands.same_work import by_another_verb
from agentlearnd.core.commands.slips import is_typo, less
from agentlearnd.core.commands.stages import Stage, stages_of
from agentlearnd.core.commands.straying import strayed_path
from agentlearnd.core.diagnosis import complaints
from agentlearnd.core.diagnosis.cause import Cause, Fault, Thing
from agentlearnd.core.events import Verdict
from agentlearnd.core.gotchas.scope import OWN_WORK
from agentlearnd.core.learning.journal import Change, Journal
from agentlearnd.core.learning.options import OptionVerdict, verdict_on_options
from agentlearnd.core.learning.pending import Pending
from agentlearnd.core.learning.runs import Part, Run
from agentlearnd.core.tools import ecosystem_of_tool, tool_named

# Later than this many commands, a line is about something else.
MAX_COMMANDS_BETWEEN = 4
_PASSING_FAULTS = (Fault.TRANSIENT, Fault.UNREACHABLE, Fault.IN_USE)
_MIN_MESSAGE_WORDS = 4
_SAME_MESSAGE = 0.7


@dataclass(frozen=True, slots=True)
class Pair:
    failed: Goal
    later: Goal
    cause: Cause
    rejected: str  # the word of the failing line that was turned down, or ""
    has_passed: bool  # or else it was at least not turned down
    is_unchanged: bool  # nothing at all was changed in between

    @property
    def lacked_a_program(self) -> bool:
        return bool(self.rejected) and self.cause.thing is Thing.PROGRAM


def stand_in(pending: Pending, part: Part, run: Run, journal: Journal) -> tuple[Goal, Match] | None:
    """Returns the command of this part that replaced the failing one, and how it differs."""
    if run.session not in pending.sessions or pending.own_commands_since > MAX_COMMANDS_BETWEEN:
        return None
    changes = [change for change in journal.changes if change.order > pending.repeated]
    if any(map(_provides_programs, changes)):
        return None  # That may be what made it work.
    failed, cause = pending.goals[0], pending.cause
    word, failing = complaints.rejected_word(cause), stages_of(failed.call)[0]
    rejected = word if word and failing.holds(word, cause.thing) else ""
    is_unchanged = not changes and not any(edit.order > pending.repeated for edit in journal.edits)
    has_passed = _has_passed(part, run)
    for stage in stages_of(part.goal.call):
        pair = Pair(failed, replace(part.goal, call=stage.call), cause, rejected, has_passed, is_unchanged)
        if _is_rid_of_it(pair, failing, stage) and _was_accepted(pair, part, run) and any(rule(pair) for rule in RULES):
            return pair.later, _difference(pair, failing, stage)
    return None


def starts_it_another_way(pair: Pair) -> bool:
    """The same call, without the launcher that was missing or under another of the program's names."""
    if not pair.lacked_a_program or pair.failed.directory != pair.later.directory:
        return False
    is_same_program = pair.failed.program == pair.later.program
    return is_same_program and arguments_of(pair.failed.call).targets == arguments_of(pair.later.call).targets


def serves_the_same_purpose(pair: Pair) -> bool:
    failed, later = pair.failed.call, pair.later.call
    if not pair.rejected or failed.tool == later.tool or later.script or _only_asks_for_help(failed):
        return False
    if not tool_named(failed.tool).purposes & tool_named(later.tool).purposes:
        return False
    operands = _operands(failed)
    if not operands:
        return pair.later.directory == pair.failed.directory and pair.lacked_a_program
    return operands[-1] in later.text and ecosystem_of_tool(failed.tool) is ecosystem_of_tool(later.tool)


def takes_the_same_arguments(pair: Pair) -> bool:
    """As a program does that goes by another name here."""
    failed, later = pair.failed.call, pair.later.call
    if not pair.lacked_a_program or failed.words != later.words or is_typo(failed.tool, later.tool):
        return False
    is_a_variant = min(len(failed.tool), len(later.tool)) > 1 and (
        failed.tool in later.tool or later.tool in failed.tool
    )
    return is_a_variant and pair.has_passed and failed.tool != later.tool


def does_without_the_option(pair: Pair) -> bool:
    if pair.cause.fault is not Fault.USAGE:
        return False
    found = match_call(pair.failed, pair.later, pair.cause)
    if found is None or found.typo or found.moved or found.respelled:
        return False
    if pair.rejected:
        return not _only_asks_for_help(pair.later.call)
    # A pass is weighed with all that came before it, in the usual way.
    is_mended = verdict_on_options(found, pair.failed, pair.cause) is OptionVerdict.MENDS
    return is_mended and bool(found.added) and pair.is_unchanged and not pair.has_passed


def does_the_unknown_task(pair: Pair) -> bool:
    """As `npx eslint` does for a `lint` that the project does not define."""
    task, later = pair.rejected, pair.later.call
    if pair.cause.thing is not Thing.OPTION or task not in _operands(pair.failed.call) or not pair.is_unchanged:
        return False
    names = (later.script or later.tool, *_operands(later)[:2])
    if later.effect is not pair.failed.call.effect or any(is_typo(task, name) for name in names):
        return False
    kind = re.split(r"[:_-]", task)[0]
    return pair.has_passed and len(kind) > 3 and any(kind in name for name in names if "/" not in name)


def installs_the_same(pair: Pair) -> bool:
    failed, later = pair.failed, pair.later
    if not pair.has_passed or not pair.is_unchanged or pair.cause.fault in _PASSING_FAULTS:
        return False
    ecosystem = ecosystem_of_tool(failed.call.tool)
    if ecosystem is None or ecosystem is not ecosystem_of_tool(later.call.tool) or failed.program == later.program:
        return False
    was, now = footprint_of(failed.call), footprint_of(later.call)
    if was.packages:
        return was.packages == now.packages
    return was.installs_declared and now.installs_declared and failed.directory == later.directory


def sends_the_same_message(pair: Pair) -> bool:
    """A write to a remote that took another route."""
    failed, later = pair.failed.call, pair.later.call
    if not pair.has_passed or pair.cause.fault in (*_PASSING_FAULTS, Fault.DENIED) or failed.tool != later.tool:
        return False
    if not footprint_of(failed).sends or not footprint_of(later).sends or _route(failed) == _route(later):
        return False
    was, now = _message(failed), _message(later)
    shorter = min(len(was), len(now))
    return shorter >= _MIN_MESSAGE_WORDS and len(was & now) >= _SAME_MESSAGE * shorter


def uses_another_verb(pair: Pair) -> bool:
    """With nothing changed, the code was right and the verb was not."""
    is_about_the_verb = pair.has_passed and pair.is_unchanged and pair.cause.fault is Fault.CODE
    return is_about_the_verb and by_another_verb(pair.failed, pair.later, pair.cause)


def spells_the_path_from_here(pair: Pair) -> bool:
    failed, later = pair.failed, pair.later
    path = strayed_path(failed.call.words, failed.directory, pair.cause.subject)
    if not path or not complaints.lacks_something(pair.cause) or failed.directory != later.directory:
        return False
    is_same_call = (failed.program, failed.call.subcommand) == (later.program, later.call.subcommand)
    others = less(_operands(later.call), failed.call.words)
    is_respelled = all(word == "." or path.endswith(word.removeprefix("./")) for word in others)
    return is_same_call and is_respelled and path not in later.call.text and pair.has_passed


def quotes_the_pattern(pair: Pair) -> bool:
    pattern, later = complaints.unmatched_pattern(pair.cause.error), pair.later.call
    return (
        bool(pattern)
        and later.tool == pair.failed.call.tool
        and pattern in later.words
        and pattern not in later.text.split()
    )


RULES: tuple[Callable[[Pair], bool], ...] = (
    starts_it_another_way,
    serves_the_same_purpose,
    takes_the_same_arguments,
    does_without_the_option,
    does_the_unknown_task,
    installs_the_same,
    sends_the_same_message,
    uses_another_verb,
    spells_the_path_from_here,
    quotes_the_pattern,
)


def _provides_programs(change: Change) -> bool:
    footprint = footprint_of(change.goal.call)
    return change.effect is Effect.SHELL or bool(footprint.packages) or footprint.installs_declared


def _has_passed(part: Part, run: Run) -> bool:
    """Behind a filter, silence may be a complaint that was left out."""
    is_in_view = part.goal.call.shows_its_end or bool(run.said.strip())
    return part.verdict is Verdict.PASSED or (part is run.focus and run.silent_pass and is_in_view)


def _is_rid_of_it(pair: Pair, failing: Stage, later: Stage) -> bool:
    if pair.lacked_a_program:  # Only a launcher looks it up in another place.
        return later.opening != failing.opening and later.opening[:1] != (pair.rejected,)
    return not pair.rejected or not later.holds(pair.rejected, pair.cause.thing)


def _was_accepted(pair: Pair, part: Part, run: Run) -> bool:
    """Where a line was turned down, it is enough that the next one's tool went to work."""
    if pair.has_passed:
        return True
    if part.verdict is Verdict.UNKNOWN:
        return part.goal.call.role == "look" and bool(run.said.strip()) and run.cause is None
    if part.verdict is not Verdict.FAILED or run.cause is None or complaints.rejected_word(run.cause):
        return False
    return run.cause.fault in OWN_WORK or (pair.lacked_a_program and not run.cause.vague)


def _difference(pair: Pair, failing: Stage, later: Stage) -> Match:
    if quotes_the_pattern(pair):
        return Match(added=(shlex.quote(complaints.unmatched_pattern(pair.cause.error)),))
    found = match_call(pair.failed, pair.later, pair.cause)
    if found and (found.added or found.removed):
        return found
    was, now = (*failing.opening, *failing.call.words), (*later.opening, *later.call.words)
    if was == now:
        return Match(removed=(f"cd {pair.cause.subject}",))
    return Match(added=less(now, was), removed=less(was, now))


def _only_asks_for_help(call: Call) -> bool:
    return not {"-h", "--help", "help", "--version"}.isdisjoint(call.words)


def _operands(call: Call) -> list[str]:
    return [word for word in call.words if not word.startswith("-")]


def _route(call: Call) -> list[str]:
    return [re.sub(r"\d+", "0", word) for word in arguments_of(call).targets if " " not in word]


def _message(call: Call) -> set[str]:
    return set(re.findall(r"\w+", max(call.words, key=lambda word: word.count(" "), default="").lower()))
