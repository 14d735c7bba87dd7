"""Of all that changed before a pass, keeps the few changes that explain it."""

import posixpath
import re

from agentlearnd.core.commands import Effect
from agentlearnd.core.fixes.rendering import render_diff, render_step
from agentlearnd.core.fixes.steps import PatchStep, RunStep, Step, VariableStep
from agentlearnd.core.learning.candidates import Candidate
from agentlearnd.core.learning.links import STEERS_TOOLS, Link, words_of
from agentlearnd.core.learning.words import share, telling_words

_CREATES = (Effect.INSTALL, Effect.SETUP, Effect.FILES, Effect.SHELL, Effect.EDIT)


def choose(candidates: list[Candidate], own_sessions: set[str]) -> list[Candidate]:
    """The failing session's own changes come first; another's need a firmer link, unless there is nothing else."""
    recent = [candidate for candidate in candidates if not candidate.tried and candidate.link]
    own = [candidate for candidate in recent if candidate.session in (None, *own_sessions)]
    if any(not candidate.doubtful for candidate in own):
        explained = any(candidate.link >= Link.KINDRED for candidate in own)
        needed = Link.NAMED if explained else Link.KINDRED
        recent = [c for c in recent if c in own or (c.link >= needed and not (explained and c.is_source_edit))]
    chosen = _strongest([candidate for candidate in recent if not candidate.doubtful])
    if not chosen or all(candidate.link < Link.KINDRED for candidate in chosen):
        doubtful = [c for c in recent if c.doubtful and (not chosen or _likely_acted(c) or _outranks(c, chosen))]
        chosen = sorted(doubtful, key=lambda c: (_likely_acted(c), _is_script(c), c.link))[-1:] or chosen
    if not chosen:
        return []
    others = [c for c in candidates if c not in chosen and (_made_input if c.doubtful else _is_half_of)(c, chosen)]
    return sorted(chosen + others, key=lambda candidate: candidate.order)


def _likely_acted(candidate: Candidate) -> bool:
    """A related command that printed nothing was not looking, and a script that names the thing is made to mend it."""
    return candidate.effect is Effect.UNKNOWN and (
        candidate.link >= Link.KINDRED if candidate.silent else candidate.link is Link.NAMED and _is_script(candidate)
    )


def _outranks(candidate: Candidate, chosen: list[Candidate]) -> bool:
    """A command that may have changed nothing still beats changes that nothing ties to the error."""
    is_tied = candidate.effect is Effect.UNKNOWN and candidate.link >= Link.KINDRED
    return is_tied and all(other.link is Link.POSSIBLE for other in chosen)


def _is_script(candidate: Candidate) -> bool:
    return isinstance(candidate.step, RunStep) and "/" in " ".join(candidate.step.command.split()[:2])


def _strongest(candidates: list[Candidate]) -> list[Candidate]:
    named = [c for c in candidates if c.link is Link.NAMED and not c.is_source_edit]
    related = [candidate for candidate in candidates if candidate.link >= Link.RELATED]
    # Another command of the same tool counts when there is nothing better, or when it puts a change into effect.
    first = min((c.order for c in related if not c.is_source_edit), default=None if related else 0)
    kindred = (c for c in candidates if c.link is Link.KINDRED and first is not None and c.order > first)
    related = sorted((*related, *kindred), key=lambda candidate: candidate.order)
    if named:
        return [candidate for candidate in related if candidate.link is Link.NAMED or _supports(candidate, named)]
    if any(candidate.effect is not Effect.CLEAN for candidate in related):
        # Clearing a cache is a reflex. It counts beside another change only when that one refills it.
        refilled = max((c.order for c in related if c.effect in (Effect.INSTALL, Effect.SETUP)), default=0)
        related = [c for c in related if c.effect is not Effect.CLEAN or c.order < refilled]
    code = [candidate for candidate in related if candidate.is_source_edit]
    if code and all(isinstance(candidate.step, PatchStep) for candidate in related):
        # A change to code may span files, and then they have words in common.
        changed = frozenset[str]().union(*(words_of(candidate.step) for candidate in code))
        changed -= telling_words(*(posixpath.dirname(c.step.path) for c in code if isinstance(c.step, PatchStep)))
        edits = (candidate for candidate in candidates if isinstance(candidate.step, PatchStep))
        return [c for c in edits if c in code or len(words_of(c.step) & changed) > (c not in related)]
    return related or [c for c in candidates if c.link is Link.FITTING] or candidates


def _supports(candidate: Candidate, named: list[Candidate]) -> bool:
    """Whether a change that is only related is still needed beside those that deal with the very thing."""
    edits = [other for other in named if isinstance(other.step, PatchStep)]
    if isinstance(candidate.step, PatchStep):
        return not candidate.is_source_edit or len(edits) == len(named)
    if candidate.effect in (Effect.INSTALL, Effect.SETUP):
        # It may put an edit into effect, or restore what was cleaned.
        return all(other.effect in (Effect.EDIT, Effect.CLEAN) for other in named) and candidate.order > named[0].order
    if isinstance(candidate.step, VariableStep):
        return STEERS_TOOLS.fullmatch(candidate.step.name) is not None or len(edits) == len(named)
    return candidate.effect is Effect.SHELL


def _is_half_of(candidate: Candidate, chosen: list[Candidate]) -> bool:
    """Whether a change that was too weak alone, or did not help alone, plainly belongs with the chosen ones."""
    step = candidate.step
    if candidate.effect not in _CREATES or (
        isinstance(step, RunStep) and step.command.startswith(("chmod", "rm", "touch"))
    ):
        return False
    if candidate.tried and all(other.effect is Effect.CLEAN for other in chosen):
        # It did not help because stale products hid it.
        return candidate.echoes_error and candidate.effect in (Effect.SHELL, Effect.EDIT)
    installs = [other for other in chosen if other.effect is Effect.INSTALL]
    if candidate.effect is Effect.INSTALL and installs:
        return False  # The later one replaces it.
    if isinstance(step, PatchStep):
        # It was edited, and then a command read it.
        later = [other for other in chosen if isinstance(other.step, RunStep) and other.order > candidate.order]
        is_operand = any(step.path in other.step.command for other in later if isinstance(other.step, RunStep))
        feeds = any(other.effect in (Effect.INSTALL, Effect.SETUP) for other in later) and candidate.link is Link.NAMED
        folder = f"/{posixpath.dirname(step.path)}"
        values = [other.step.value or "" for other in chosen if isinstance(other.step, VariableStep)]
        is_pointed_at = any(value.endswith((step.path, folder)) or f"/{value}" == folder for value in values if value)
        return is_operand or is_pointed_at or (feeds and (not installs or not candidate.is_source_edit))
    prepared = [other for other in chosen if other.effect is Effect.SHELL and other.order < candidate.order]
    if not candidate.tried and any(share(words_of(step), words_of(other.step)) for other in prepared):
        return candidate.effect in (Effect.SETUP, Effect.INSTALL)  # as `ssh-add` after `eval $(ssh-agent)`
    is_upgrade = isinstance(step, RunStep) and re.search(r" (-U|--upgrade|upgrade|update)\b", step.command)
    if candidate.tried and candidate.suggested and candidate.link and not is_upgrade:
        # A variable gave way to the chosen change if that sets the same thing by other means.
        return not (isinstance(step, VariableStep) and any(step.name in _text_of(other.step) for other in chosen))
    return any(_builds_on(other, candidate) for other in chosen if other.order > candidate.order)


def _text_of(step: Step) -> str:
    return render_step(step) + render_diff([step])


def _made_input(candidate: Candidate, chosen: list[Candidate]) -> bool:
    """Whether its last operand is what a chosen `mv` or `cp` then takes, so that it did write something."""
    if not isinstance(candidate.step, RunStep) or candidate.tried:
        return False
    made = candidate.step.command.split()[-1]
    later = (other.step for other in chosen if other.order > candidate.order)
    return any(isinstance(step, RunStep) and step.command.startswith((f"mv {made} ", f"cp {made} ")) for step in later)


def _builds_on(later: Candidate, earlier: Candidate) -> bool:
    """As `source .venv/bin/activate` does on `python -m venv .venv`: it uses a path or name that the other made."""
    if not isinstance(earlier.step, RunStep):
        return False
    made = earlier.step.command.split()[1:]
    match later.step:
        case RunStep(command=text):
            if text.split()[:2] == earlier.step.command.split()[:2]:
                return False  # another go at the same thing
        case PatchStep(path=path, summary=summary):
            text = f"{path} {summary}"
        case other:
            text = getattr(other, "value", None) or ""
            if made[-1:] == [text]:
                return True
    operands = made[-1:] if earlier.effect is Effect.FILES else [word for word in made if "/" in word or word[0] == "."]
    return any(
        len(word) > 2 and re.search(rf"(?<![\w.-]){re.escape(word.strip('/'))}(?![\w.-])", text) for word in operands
    )
