"""Whether a later call does the work that failed, be it by another verb, through a task runner or in part."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from agentlearnd.core.commands.arguments import arguments_of, is_path
from agentlearnd.core.commands.effects import Effect
from agentlearnd.core.commands.goals import Goal, Match
from agentlearnd.core.commands.matching import match_call
from agentlearnd.core.commands.operands import contains
from agentlearnd.core.commands.slips import less
from agentlearnd.core.diagnosis.cause import Cause, Fault, Thing
from agentlearnd.core.tools import tool_named

_NAMING_OPTIONS = ("-k", "-t", "-run", "--filter", "--grep", "-g", "--name", "--example", "--testNamePattern")


def match(failed: Goal, later: Goal, cause: Cause) -> Match | None:
    """Returns the least difference by which `later` does the failing work, or None if it does not."""
    if later.request != failed.request:
        return None
    if direct := match_call(failed, later, cause):
        return direct
    found = min(_indirect_matches(failed, later, cause), key=lambda found: found.distance, default=None)
    return found and replace(found, indirect=True)


def by_another_verb(failed: Goal, later: Goal, cause: Cause) -> bool:
    """Whether the later verb does the failing one's work, on the same operands and with the same options."""
    was, now = failed.call.subcommand, later.call.subcommand
    if failed.program != later.program or not _includes(failed, now, was, cause):
        return False
    words = tuple(was if word == now else word for word in later.call.words)
    as_before = replace(later, call=replace(later.call, words=words, effect=failed.call.effect))
    found = match_call(failed, as_before, cause)
    return found is not None and not found.removed


def _indirect_matches(failed: Goal, later: Goal, cause: Cause) -> Iterator[Match]:
    for failing, passing in product((failed, *failed.runs), (later, *later.runs)):
        if failing.directory != passing.directory and not any(map(is_path, failing.call.words)):
            continue
        found = match_call(failing, passing, cause)
        if found is None:
            if by_another_verb(failing, passing, cause) or _keeps_the_failing_part(failing, passing, cause):
                yield Match()
        elif found.typo:
            continue
        elif passing is later:  # A task has its own way to find a program, so only options and variables differ.
            yield replace(found, moved=False) if any(map(_is_a_setting, found.added + found.removed)) else Match()
        elif not any(map(_is_a_setting, found.removed)):  # Without one of those it may not reach what failed.
            # The task may supply what the bare command lacked, so with no other change it is the fix.
            yield Match(added=(later.call.text,), respelled=True) if failing is failed else Match()


def _is_a_setting(word: str) -> bool:
    return "=" in word or (word.startswith("-") and not word.startswith("-m "))


def _includes(failed: Goal, wide: str, narrow: str, cause: Cause) -> bool:
    includes = tool_named(failed.call.tool).includes
    if narrow in includes.get(wide, "").split():
        return True
    # What did not compile never ran, so compiling it is enough. Tests are compiled only by running them.
    did_not_compile = cause.fault is Fault.CODE and (bool(cause.rule) or cause.thing is Thing.SYMBOL)
    return did_not_compile and failed.call.effect is not Effect.CHECK and wide in includes.get(narrow, "").split()


def _keeps_the_failing_part(failed: Goal, later: Goal, cause: Cause) -> bool:
    """Whether the later call is the failing check, narrowed to the test or file that failed."""
    if failed.program != later.program or (failed.call.effect, later.call.effect) != (Effect.CHECK, Effect.CHECK):
        return False
    was, now = arguments_of(failed.call), arguments_of(later.call)
    verbs = [word for word in was.targets if word in tool_named(failed.call.tool).includes or word == "test"]
    if not set(verbs) <= set(now.targets) or not now.rehearsals <= was.rehearsals or less(now.options, was.options):
        return False
    selectors, targets = now.selectors - was.selectors, less(now.targets, was.targets)
    if not all(_selects_the_test(selector, cause) for selector in selectors):
        return False
    if selectors and not any("::" in target for target in targets):
        return True
    return any(_holds_the_failure(target, failed, later, cause) for target in targets if is_path(target))


def _selects_the_test(selector: str, cause: Cause) -> bool:
    option, _, pattern = selector.replace("=", " ", 1).partition(" ")
    if option not in _NAMING_OPTIONS or cause.thing is not Thing.TEST:
        return False
    return any(_is_selected(cause.subject, choice) for choice in pattern.split("|") if choice)


def _is_selected(test: str, pattern: str) -> bool:
    """A runner picks the tests whose name holds the pattern."""
    return pattern in f"^{test}$"


def _holds_the_failure(target: str, failed: Goal, later: Goal, cause: Cause) -> bool:
    path, _, test = target.partition("::")
    if test and not (cause.thing is Thing.TEST and cause.subject.endswith(test.rpartition("::")[2])):
        return False
    return any(contains(later.resolve(path), failed.resolve(named)) for named in cause.paths)
