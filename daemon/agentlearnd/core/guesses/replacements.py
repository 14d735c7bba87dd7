"""Replacements: the change that mended another line, made in the line that failed now."""

import posixpath
import shlex
from collections.abc import Iterator
from dataclasses import replace

from agentlearnd.core.commands.differences import difference_between
from agentlearnd.core.commands.particulars import in_words
from agentlearnd.core.commands.rewriting import with_word_quoted
from agentlearnd.core.commands.straying import base_of, path_as_typed, strayed_path
from agentlearnd.core.diagnosis.cause import Thing
from agentlearnd.core.diagnosis.complaints import lacks_something, rejected_word, unquoted_word
from agentlearnd.core.fixes.steps import NoteStep, RerunStep, Step
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.gotchas.keys import LAUNCHED, STRAYED, UNQUOTED, launcher_of, rejected_key
from agentlearnd.core.guesses.drawing import examples_of, guess_for, may_teach
from agentlearnd.core.hints.environments import environment_around
from agentlearnd.core.hints.fitting import fit
from agentlearnd.core.hints.occasion import Known, Occasion, Offer
from agentlearnd.core.learning.changes import line_to_rerun, portable
from agentlearnd.core.project import digest

_STRAYED_ADVICE = "the shell is in a subfolder already: spell the path from there, or go back up first"
_UNQUOTED_ADVICE = "quote a word with `*`, `?` or brackets that is meant for the program"


def as_a_guess(offer: Offer, occasion: Occasion, known: Known) -> Offer | None:
    """A fix that had to be carried over to another line is a guess, with a record of its own."""
    example = offer.gotcha
    if not offer.is_carried or example.kind != "fix" or example.origin == "team":
        return offer
    if not may_teach(example, occasion.now):
        return None
    guess_id = replacement_id(occasion.project, example)
    guess = known.get(guess_id) or replace(
        guess_for(occasion, known, "replacement", _general_steps(example), example), id=guess_id
    )
    return replace(offer, gotcha=guess)


def replacement_id(project: str, example: Gotcha) -> str:
    return digest(project, "replacement", example.id, length=12)


def of_a_rejected_word(occasion: Occasion, known: Known) -> Iterator[Offer]:
    """The same program is missing, or the same tool rejects the same word, whatever the error's own words."""
    cause, goal = occasion.cause, occasion.goal
    if goal is None or not (word := rejected_word(cause)):
        return
    for example in known.with_key(rejected_key(word, "" if cause.thing is Thing.PROGRAM else goal.call.tool)):
        offer = fit(example, occasion) if may_teach(example, occasion.now) else None
        if offer and offer.fit >= 0 and (guess := as_a_guess(replace(offer, is_carried=True), occasion, known)):
            yield guess


def of_a_local_program(occasion: Occasion, known: Known) -> Iterator[Offer]:
    """The project has installed the missing program, and another such was started through a launcher."""
    goal, program = occasion.goal, occasion.cause.subject
    if goal is None or goal.call.launch != (program,) or not goal.call.text.startswith(program):
        return
    for example in known.with_key(LAUNCHED):
        launcher = launcher_of(example)
        environment = environment_around(launcher, goal.inside, occasion.files)
        if not environment or not environment.holds_what_is_missing(occasion):
            continue
        advice = f"start the programs in `{environment.folder}` with `{launcher}`"
        if guess := _guess_by_key(LAUNCHED, advice, occasion, known):
            command = f"{launcher} {portable(goal.call.text, occasion.files.root)}"
            step = RerunStep(command=command, added=(launcher,), replaces=line_to_rerun(goal))
            yield Offer(guess, (step,), is_filled=True)
        return


def of_a_strayed_path(occasion: Occasion, known: Known) -> Iterator[Offer]:
    """A path is spelled from further up, as has happened here before, and from there it exists."""
    cause, goal, files = occasion.cause, occasion.goal, occasion.files
    if goal is None or not goal.is_inside or not lacks_something(cause):
        return
    typed = (*goal.call.launch, *goal.call.words)
    path = strayed_path(typed, goal.directory, cause.subject) or path_as_typed(typed, cause.subject)
    target = posixpath.normpath(posixpath.join(base_of(path, goal.directory), path))
    if not path or files.exists(goal.resolve(path)) or not files.exists(target):
        return
    if guess := _guess_by_key(STRAYED, _STRAYED_ADVICE, occasion, known):
        yield Offer(guess, (NoteStep(text=_where_it_is(target, goal.directory)),))


def of_an_unquoted_pattern(occasion: Occasion, known: Known) -> Iterator[Offer]:
    """The shell tried to expand a word that was meant for the program, as has happened here before."""
    goal = occasion.goal
    if goal is None or not (pattern := unquoted_word(occasion.cause.error, goal.call.words)):
        return
    typed = line_to_rerun(goal)
    command = with_word_quoted(portable(typed, occasion.files.root), pattern)
    if command and (guess := _guess_by_key(UNQUOTED, _UNQUOTED_ADVICE, occasion, known)):
        step = RerunStep(command=command, added=(shlex.quote(pattern),), replaces=typed)
        yield Offer(guess, (step,), is_filled=True)


def _guess_by_key(key: str, advice: str, occasion: Occasion, known: Known) -> Gotcha | None:
    """The one guess that stands for all of a project's examples with this key."""
    examples = [example for example in known.with_key(key) if may_teach(example, occasion.now)]
    if not examples:
        return None
    guess_id = digest(occasion.project, "replacement", key, length=12)
    guess = guess_for(occasion, known, "replacement", [NoteStep(text=advice)], examples[0])
    return known.get(guess_id) or replace(guess, id=guess_id, examples=examples_of(examples))


def _where_it_is(target: str, directory: str) -> str:
    if target == directory:
        return f"the shell is already in `{directory}`: leave that path out"
    from_there = posixpath.relpath(f"/{target}", f"/{directory}")
    return f"the shell is already in `{directory}`: from there the path is `{from_there}`"


def _general_steps(example: Gotcha) -> list[Step]:
    """Away from any failure there is no line to change, so the change is kept in words."""
    *earlier, last = example.steps
    difference = difference_between(example.command, last.command) if isinstance(last, RerunStep) else None
    return [*earlier, NoteStep(text=in_words(difference, "")) if difference else last]
