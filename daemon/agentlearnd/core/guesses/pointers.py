"""Guesses that point at a step which the user has already taken for another reason."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from agentlearnd.core.commands import parse_line
from agentlearnd.core.diagnosis.cause import Fault, Thing
from agentlearnd.core.fixes.paths import is_within, paths_needed
from agentlearnd.core.fixes.rendering import render_fix
from agentlearnd.core.fixes.steps import RerunStep, RunStep
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.gotchas.keys import INSTALLS_DECLARED, fixer_key, unseen_key
from agentlearnd.core.guesses.drawing import guess_for, may_teach
from agentlearnd.core.hints.environments import due_activations
from agentlearnd.core.hints.fitting import fit, fit_steps
from agentlearnd.core.hints.occasion import Files, Known, Occasion, Offer
from agentlearnd.core.learning.words import share, telling_words
from agentlearnd.core.tools import ecosystem_of_file, ecosystem_of_tool


def to_sourced_file(occasion: Occasion, known: Known) -> Iterator[Offer]:
    """A variable is missing, and a file was seen to set it."""
    cause = occasion.cause
    if not cause.subject or occasion.variables.get(cause.subject) or cause.fault is not Fault.MISSING:
        return
    for sourced in known.setting(cause.subject):
        if occasion.files.exists(sourced.path):
            yield from _offer(guess_for(occasion, known, "pointer", [sourced.step], None), occasion)


def to_environment(occasion: Occasion, known: Known) -> Iterator[Offer]:
    """A program or package is missing, and an environment that the user activates has it."""
    if occasion.cause.fault is not Fault.MISSING:
        return
    for activation, environment in due_activations(occasion, known):
        if environment.holds_what_is_missing(occasion):
            yield from _offer(guess_for(occasion, known, "pointer", [activation], None), occasion)


def to_declared_install(occasion: Occasion, known: Known) -> Iterator[Offer]:
    """A package is missing, a manifest lists it, and the user was seen to install that manifest."""
    cause = occasion.cause
    if cause.fault is not Fault.MISSING or cause.thing not in (Thing.PACKAGE, Thing.PROGRAM) or not cause.subject:
        return
    for gotcha in known.with_key(INSTALLS_DECLARED):
        if not may_teach(gotcha, occasion.now) or gotcha.fault is not Fault.MISSING:
            continue
        if any(_lists(text, cause.subject) for text in _manifests(gotcha, occasion)):
            yield from _offer(guess_for(occasion, known, "pointer", gotcha.steps, gotcha), occasion)


def to_unseen_failure(occasion: Occasion, known: Known) -> Iterator[Offer]:
    """The same command once failed with its output out of sight, and the fix names what this error names."""
    cause, goal = occasion.cause, occasion.goal
    if goal is None or not cause.subject or not cause.evidence:
        return
    for gotcha in known.with_key(unseen_key(goal.key)):
        fix_words = telling_words(render_fix(gotcha.steps)) - telling_words(goal.call.text)
        if may_teach(gotcha, occasion.now) and share(fix_words, telling_words(cause.subject)):
            yield from _offer(guess_for(occasion, known, "pointer", gotcha.steps, gotcha), occasion)


def to_fixer(occasion: Occasion, known: Known) -> Iterator[Offer]:
    """A linter's rule is broken, and a command has mended that rule before."""
    cause = occasion.cause
    if cause.fault is not Fault.STYLE or not cause.rule:
        return
    for gotcha in known.with_key(fixer_key(cause.rule)):
        if not may_teach(gotcha, occasion.now):
            continue
        offer = fit(gotcha, occasion) or fit(_as_it_was_typed(gotcha), occasion)
        if offer and offer.fit >= 0:
            yield replace(offer, gotcha=guess_for(occasion, known, "pointer", offer.steps, gotcha))


def _as_it_was_typed(gotcha: Gotcha) -> Gotcha:
    """A changed line that does not carry over may still reach the files that are at fault now."""
    steps = [
        RunStep(command=step.command, cwd=gotcha.cwd, guards_kept=True) if isinstance(step, RerunStep) else step
        for step in gotcha.steps
    ]
    return replace(gotcha, steps=tuple(steps))


def _offer(guess: Gotcha, occasion: Occasion) -> Iterator[Offer]:
    offer = fit_steps(guess, guess.steps, occasion)
    if offer and offer.fit >= 0:
        yield offer


def _manifests(gotcha: Gotcha, occasion: Occasion) -> Iterator[str]:
    """The texts of those that its steps read, where they concern the folder in which the failure happened."""
    files, here = occasion.files, occasion.goal.inside if occasion.goal else "."
    for step in gotcha.steps:
        if not isinstance(step, RunStep) or step.in_shell:
            continue
        if not is_within(here, step.cwd) and not is_within(step.cwd, here):
            continue
        if needed := paths_needed(step):
            yield from (files.text(path) or "" for path in needed)
        else:
            yield from _read_unnamed(step, files)


def _read_unnamed(step: RunStep, files: Files) -> Iterator[str]:
    call = parse_line(step.command).main
    ecosystem = ecosystem_of_tool(call.tool)
    if ecosystem is None:
        return
    for name in files.names_in(step.cwd):
        if ecosystem_of_file(name) is ecosystem and ecosystem.has_manifest(name):
            text = files.text(posixpath.normpath(f"{step.cwd}/{name}")) or ""
            yield ecosystem.declared(name, text, call.words) if ecosystem.declared else text


def _lists(manifest: str, subject: str) -> bool:
    """Whether an entry is the package's name, perhaps with an affix such as `py` or `python-`."""
    is_whole = subject.startswith("@") or "." in subject.partition("/")[0]  # Of a missing `a.b`, `a` was found.
    name = re.escape(subject if is_whole else subject.partition("/")[0]).replace("_", "[-_]")
    entry = rf"""(?im)(?:^[ \t]*|["'])(?:py|python-|node-)?{name}(?:-?py|-binary)?(?=\s*(?:["'=<>~!\[;@]|v\d|$))"""
    own_name = rf"""(?im)^\W*name\W+{name}\W*$"""
    return len(name) > 1 and re.search(entry, manifest) is not None and re.search(own_name, manifest) is None
