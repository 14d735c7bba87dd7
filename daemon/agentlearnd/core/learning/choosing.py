"""Of all that changed before a pass, keeps the few changes that explain it.

Scores decide what is likely. What is safe is decided by the rules in `_is_barred`, which no score outweighs.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from agentlearnd.core.commands import Effect
from agentlearnd.core.commands.footprint import footprint_of
from agentlearnd.core.diagnosis.cause import Fault
from agentlearnd.core.fixes.steps import RunStep
from agentlearnd.core.learning.candidates import Candidate
from agentlearnd.core.learning.closure import Placing, Weighed
from agentlearnd.core.learning.clues import Clues
from agentlearnd.core.learning.prerequisites import needed_by
from agentlearnd.core.learning.signals import BASE, Signal, kinds, signals_of, ties
from agentlearnd.core.learning.signals.circumstances import is_a_remedy, is_tied_by_nothing, is_tied_directly

# The best change is the fix from this score on. Any other stays beside it above the higher one.
ENOUGH_FOR_THE_BEST = -2.25
ENOUGH_FOR_ANOTHER = 1.5
# Below this, a change that merely came between waits, as tied ones do, until it has done so twice.
ENOUGH_WITHOUT_A_TIE = -1.0
MAX_BEHIND_THE_BEST = 2.0
# Changes this close are tied, unless they are more likely than not.
NEAR_TIE = 0.25
LIKELY = 0.0
# Below this, a change does not even cast doubt on a test being flaky.
PLAUSIBLE = -2.5
MAX_WEIGHED = 40
MAX_SHOWN = 10
_TEMPORARY = re.compile(r"(?<![\w./}-])(?:/tmp/(?:tmp\.\w+\S*|[\w.-]+(?![\w./-]))|/var/folders/\S+)")


@dataclass(slots=True)
class Choice:
    signals: dict[Candidate, list[Signal]]
    chosen: list[Candidate] = field(default_factory=list)
    tied: list[Candidate] = field(default_factory=list)

    def score(self, candidate: Candidate) -> float:
        """Rounded, since Python's versions add floats differently and a score often lands on a limit."""
        return round(BASE + sum(signal.weight for signal in self.signals[candidate]), 2)

    def with_needs(self) -> list[Candidate]:
        """The fix, in order."""
        others = [candidate for candidate in self.signals if candidate not in self.chosen]
        return sorted([*self.chosen, *needed_by(self.chosen, others)], key=lambda candidate: candidate.order)

    def weighed(self) -> tuple[Weighed, ...]:
        """The best few, for `why`."""
        fix = self.with_needs()
        best = sorted(self.signals, key=lambda candidate: (candidate in fix, self.score(candidate)), reverse=True)
        return tuple(
            Weighed(
                candidate.step,
                self.score(candidate),
                tuple((signal.reason, signal.weight) for signal in self.signals[candidate]),
                self._verdict(candidate, fix),
            )
            for candidate in best[:MAX_SHOWN]
        )

    def _verdict(self, candidate: Candidate, fix: list[Candidate]) -> Placing:
        if candidate in fix:
            return "chosen" if candidate in self.chosen else "needed"
        return "tied" if candidate in self.tied else "passed over"


def choose(candidates: Sequence[Candidate], clues: Clues) -> Choice:
    allowed = [candidate for candidate in candidates[-MAX_WEIGHED:] if not _is_barred(candidate, clues)]
    choice = Choice({candidate: signals_of(candidate, clues) for candidate in allowed})
    best = max((choice.score(candidate) for candidate in allowed if not candidate.tried), default=None)
    if best is None or best < ENOUGH_FOR_THE_BEST:
        return choice
    leaders = [candidate for candidate in allowed if not candidate.tried and best - choice.score(candidate) < NEAR_TIE]
    belong_together = len(needed_by(leaders[-1:], leaders[:-1])) == len(leaders) - 1
    is_mere_chance = best < ENOUGH_WITHOUT_A_TIE and all(is_tied_by_nothing(change, clues) for change in leaders)
    if is_mere_chance or (best < LIKELY and not belong_together):
        choice.tied = leaders
        return choice
    leader = max(reversed(leaders), key=choice.score)
    choice.chosen = [change for change in allowed if change is leader or _goes_with(leader, change, choice, clues)]
    return choice


def _goes_with(leader: Candidate, change: Candidate, choice: Choice, clues: Clues) -> bool:
    score = choice.score(change)
    if change.effect is Effect.UNKNOWN:
        return False
    is_code_beside_set_up = kinds.edits_code(change, clues) and not kinds.edits_code(leader, clues)
    if is_code_beside_set_up and change.words.isdisjoint(clues.error_words | leader.words):
        return False  # Other work went on in the file that the error names.
    if score > max(ENOUGH_FOR_ANOTHER, choice.score(leader) - MAX_BEHIND_THE_BEST):
        return True
    if kinds.edits_code(leader, clues) and kinds.edits_code(change, clues):  # One change may span several files.
        return score >= LIKELY and ties.names_subject(change, clues) and not leader.words.isdisjoint(change.words)
    return change.tried and _was_needed_too(change, leader, clues)


def _was_needed_too(tried: Candidate, leader: Candidate, clues: Clues) -> bool:
    """The folder for a missing file, or a setting for this very error that old build products had hidden."""
    folders = tried.footprint.creates if tried.effect is Effect.FILES else ()
    if any(clues.cause.subject.startswith(f"{folder.rstrip('/')}/") for folder in folders):
        return True
    is_a_setting = tried.effect in (Effect.SHELL, Effect.EDIT)
    return leader.effect is Effect.CLEAN and is_a_setting and ties.shares_error_word(tried, clues)


def _is_barred(change: Candidate, clues: Clues) -> bool:
    if change.takes_back or kinds.is_for_readers(change, clues):
        return True
    if change.change is None or change.call is None:
        return False
    if change.change.goal in clues.goals:  # It is the failing work itself, done in another shell.
        return True
    if change.effect in (Effect.LEAVE, Effect.QUERY):  # A switch or a commit
        return not clues.is_about_the_repository and not ties.is_spelled_out(change, clues)
    if isinstance(change.step, RunStep) and change.step.stays_up:
        return clues.cause.fault is not Fault.UNREACHABLE and not ties.shares_error_word(change, clues)
    if change.footprint.sends and not footprint_of(clues.goal.call).sends:
        return True
    if any(path not in clues.output for path in _TEMPORARY.findall(change.call.text)):
        return True
    return _is_destructive(change) and not _is_called_for(change, clues)


def _is_destructive(change: Candidate) -> bool:
    """Not a cache, nor the loading of a project's file, which needs a typed yes only as nobody can see into it."""
    return bool(change.footprint.destroys) and change.effect is not Effect.CLEAN and not change.footprint.needs


def _is_called_for(candidate: Candidate, clues: Clues) -> bool:
    if is_tied_directly(candidate, clues) or is_a_remedy(candidate, clues):
        return True
    names_its_operand = ties.shares_line_word(candidate, clues) and ties.is_same_tool(candidate, clues)
    return names_its_operand or ties.shares_error_word(candidate, clues) or ties.takes_named_file(candidate, clues)
