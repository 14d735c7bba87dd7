"""Replacements: the change that mended another line, made in the line that failed now."""

from collections.abc import Iterator
from dataclasses import replace

from agentlearnd.core.commands.differences import difference_between
from agentlearnd.core.commands.particulars import in_words
from agentlearnd.core.commands.straying import base_of, strayed_path
from agentlearnd.core.diagnosis.cause import Thing
from agentlearnd.core.diagnosis.complaints import lacks_something, rejected_word
from agentlearnd.core.fixes.steps import NoteStep, RerunStep, Step
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.gotchas.keys import STRAYED, rejected_key
from agentlearnd.core.guesses.drawing import examples_of, guess_for, may_teach
from agentlearnd.core.hints.fitting import fit
from agentlearnd.core.hints.occasion import Known, Occasion, Offer
from agentlearnd.core.project import digest

_STRAYED_ADVICE = "the shell is in a subfolder already: spell the path from there, or go back up first"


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


def of_a_strayed_path(occasion: Occasion, known: Known) -> Iterator[Offer]:
    """A path is spelled from further up, as has happened here before, and from there it exists."""
    cause, goal, files = occasion.cause, occasion.goal, occasion.files
    if goal is None or not goal.is_inside or not lacks_something(cause):
        return
    path = strayed_path(goal.call.words, goal.directory, cause.subject)
    base = path and base_of(path, goal.directory)
    if not base or files.exists(goal.resolve(path)) or not files.exists(f"{base}/{path}".removeprefix("./")):
        return
    examples = [example for example in known.with_key(STRAYED) if may_teach(example, occasion.now)]
    if examples:
        guess_id = digest(occasion.project, "replacement", STRAYED, length=12)
        guess = guess_for(occasion, known, "replacement", [NoteStep(text=_STRAYED_ADVICE)], examples[0])
        guess = known.get(guess_id) or replace(guess, id=guess_id, examples=examples_of(examples))
        yield Offer(guess, (NoteStep(text=_where_it_is(path, goal.directory, base)),))


def _where_it_is(path: str, directory: str, base: str) -> str:
    from_here = f"{base}/{path}".removeprefix("./").removeprefix(directory).lstrip("/")
    if not from_here:
        return f"the shell is already in `{directory}`: leave that path out"
    return f"the shell is already in `{directory}`: from there the path is `{from_here}`"


def _general_steps(example: Gotcha) -> list[Step]:
    """Away from any failure there is no line to change, so the change is kept in words."""
    *earlier, last = example.steps
    difference = difference_between(example.command, last.command) if isinstance(last, RerunStep) else None
    return [*earlier, NoteStep(text=in_words(difference, "")) if difference else last]
