"""Carries a changed line over to the line that failed this time. An old line with old operands is never given."""

from dataclasses import replace

from agentlearnd.core.commands.arguments import is_path
from agentlearnd.core.commands.differences import Difference, commands_of, difference_between
from agentlearnd.core.commands.goals import Goal
from agentlearnd.core.commands.line import parse_line
from agentlearnd.core.commands.particulars import in_words, is_like
from agentlearnd.core.commands.rewriting import rewritten
from agentlearnd.core.commands.stages import opening_of
from agentlearnd.core.diagnosis.complaints import names, rejected_word
from agentlearnd.core.fixes.steps import ROOT, NoteStep, RerunStep, Step
from agentlearnd.core.hints.occasion import Occasion
from agentlearnd.core.learning.changes import line_to_rerun, portable

MAX_LINE_CHARS = 300


def is_same_line(one: str, other: str) -> bool:
    return [command.words for command in commands_of(one)] == [command.words for command in commands_of(other)]


def carried_over(step: RerunStep, wrong: str, cwd: str, occasion: Occasion) -> Step | None:
    """`step` once took the place of `wrong`, which ran in `cwd`. Returns None if it says nothing of this line."""
    goal = occasion.goal
    if goal is None or not wrong:
        return step
    typed, root = line_to_rerun(goal), occasion.files.root
    line, wrong = portable(typed, root), portable(wrong, root)
    if is_same_line(line, wrong):
        return step
    difference = difference_between(wrong, step.command)
    if difference is None:
        return None
    rejected = rejected_word(occasion.cause)
    difference = difference.needed_for(rejected)
    command = rewritten(line, difference, rejected)
    if command and _is_easy_to_read(command) and (goal.inside == cwd or not _adds_a_file(difference)):
        return replace(step, command=command, replaces=typed)
    if _does_the_same(step, difference, goal, cwd):
        return replace(step, replaces=typed)
    if _concerns(difference, line, occasion):
        return NoteStep(text=in_words(difference, line))
    return None


def _is_easy_to_read(command: str) -> bool:
    """A hint would cut a longer line short, and perhaps its change with it."""
    return len(command) <= MAX_LINE_CHARS and "\n" not in command


def _starts(line: str, program: str) -> bool:
    return any(program in opening_of(list(command.words)) for command in commands_of(line))


def _adds_a_file(difference: Difference) -> bool:
    """Its path starts from where the old line ran."""
    words = (piece.value or piece.name for piece in difference.added)
    return any(is_path(word) and not word.startswith(("/", "~", ROOT)) for word in words)


def _does_the_same(step: RerunStep, difference: Difference, goal: Goal, cwd: str) -> bool:
    """Whether the old line serves as it is, since the new one is the same work in other words."""
    if goal.inside != cwd:
        return False
    wrong = difference.wrong.launched
    operands = [[word for word in words if not word.startswith("-")] for words in (wrong.words, goal.call.words)]
    if (wrong.tool, wrong.script, operands[0]) == (goal.call.tool, goal.call.script, operands[1]):
        return wrong.tool != difference.right.launched.tool
    return goal.key == Goal(parse_line(step.command).main, cwd).key and not is_same_line(goal.call.text, step.command)


def _concerns(difference: Difference, line: str, occasion: Occasion) -> bool:
    """An operand that was exchanged must be in this line or its error too, or the likeness ends at the error."""
    exchanged = [piece for piece in difference.removed if not piece.is_option and not piece.is_opening]
    programs = [piece.name for piece in difference.removed if piece.is_opening and names(occasion.cause, piece.name)]
    if not all(_starts(line, program) for program in programs):
        return False  # A script or a task called it, and no other line would change that.
    is_there = all(is_like(piece, line) or piece.name in occasion.cause.error for piece in exchanged)
    has_it_already = bool(difference.added) and all(piece.typed in line for piece in difference.added)
    return is_there and not (has_it_already and not difference.removed)
