"""Whether a later call of the same program does all the work of one that failed, and what was changed in it."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace

from agentlearnd.core.commands.arguments import arguments_of, is_path
from agentlearnd.core.commands.effects import Effect
from agentlearnd.core.commands.footprint import footprint_of
from agentlearnd.core.commands.goals import Goal, Match
from agentlearnd.core.commands.launchers import tool_name
from agentlearnd.core.commands.line import Call
from agentlearnd.core.commands.operands import Side, contains, match_operands
from agentlearnd.core.commands.slips import is_typo, less, mends_a_slip
from agentlearnd.core.commands.stages import spells
from agentlearnd.core.diagnosis import complaints
from agentlearnd.core.diagnosis.cause import Cause, Thing
from agentlearnd.core.tools import Role, has_role, tool_named

_ASKING = (Effect.QUERY, Effect.CHECK, Effect.LOOK)
_INPUT_OPTIONS = ("-f", "--file", "-i", "-in", "--input", "-c", "--config", "-p", "--project", "--manifest-path")
# Beside an operand that is the input, the file that these give is a key, a setting or the output.
_SIDE_INPUT_OPTIONS = ("-i", "--file", "--config", "-p")
_CODE_OPTIONS = ("-e", "-c", "--eval")
_DOES_LESS = frozenset({"limit", "where", "explain", "if", "try"})
_MAX_GAINED_WORDS = 3


def match_call(failed: Goal, later: Goal, cause: Cause) -> Match | None:
    """Returns None if `later` is another goal, a narrower one or a dry run. `cause` is why `failed` did."""
    if later == failed:
        return Match()
    same_script = bool(failed.call.script) and failed.resolve(failed.program) == later.resolve(later.program)
    if failed.program != later.program and not same_script:
        return _under_another_name(failed, later, cause)
    if mends_a_slip(failed.call, later.call, cause):
        return Match(typo=True)
    old, new = _sides(failed, later)
    if _is_another_kind(failed.call, later.call) or _does_less(old, new):
        return None
    operands = match_operands(old, new, cause)
    if operands is None or _swaps_input(old, new, cause) or _swaps_last_word(failed, later, cause):
        return None
    moved = failed.directory != later.directory
    same_files = same_script or old.paths == new.paths != set()
    if moved and not same_files and not _may_move(failed.directory, later.directory, cause):
        return None
    if moved and _drops_the_rejected_option(later.call, cause):  # So the directory was not at fault.
        return _match_options(old, new, operands, cause) if same_files else None
    options = _match_options(old, new, operands, cause)
    return options and replace(options, moved=moved and (same_files or complaints.lacks_something(cause)))


def _sides(failed: Goal, later: Goal) -> tuple[Side, Side]:
    """Each call's operands show which words of the other are no option's value."""
    old = arguments_of(failed.call, arguments_of(later.call).targets)
    new = arguments_of(later.call, arguments_of(failed.call).targets)
    return Side(failed, old), Side(later, new)


def _under_another_name(failed: Goal, later: Goal, cause: Cause) -> Match | None:
    """A program that was not found may have another place, or another name."""
    name = posixpath.basename(failed.program)
    if name not in cause.error or not complaints.lacks_something(cause):
        return None
    if is_typo(failed.program, later.program) or any(is_typo(failed.call.tool, word) for word in later.call.launch):
        return Match(typo=True)
    stands_in = len(failed.call.words) > 1 and later.call.role == "work" and not failed.call.script
    if failed.call.words == later.call.words and (stands_in or name == posixpath.basename(later.program)):
        return Match(added=later.call.launch[-1:], removed=failed.call.launch[-1:])
    return None


def _is_another_kind(failed: Call, later: Call) -> bool:
    """Whether the later call only asks about the work, cleans up after it, or newly writes to a remote."""
    if later.effect in (Effect.QUERY, Effect.LOOK) and failed.effect not in _ASKING:
        return True
    if later.effect is Effect.CLEAN and failed.effect is not Effect.CLEAN:
        return True
    return footprint_of(later).sends and not footprint_of(failed).sends


def _does_less(old: Side, new: Side) -> bool:
    was, now = old.arguments, new.arguments
    # `black .` is the fix for `black --check .`, not its pass.
    stops_checking = any(option.startswith("--check") for option in was.rehearsals - now.rehearsals)
    return stops_checking or not now.selectors <= was.selectors or not now.rehearsals <= was.rehearsals


def _match_options(old: Side, new: Side, operands: Match, cause: Cause) -> Match | None:
    failed, later = old.goal.call, new.goal.call
    was, now = (*_launch(failed), *old.arguments.options), (*_launch(later), *new.arguments.options)
    added, removed = less(now, was), less(was, now)
    if _swaps_mode(added, removed, cause) and not tool_named(failed.tool).plain_words:
        return None
    return Match(
        added=(*added, *operands.added),
        removed=(*removed, *operands.removed),
        respelled=not operands.added and all(_only_names(word, later) for word in (*added, *removed)),
        reordered=failed.words != later.words and sorted(failed.words) == sorted(later.words),
    )


def _launch(call: Call) -> tuple[str, ...]:
    """Its launch words, less the script's own path, whose spelling depends on the directory."""
    return call.launch[:-1] if call.script and not call.launch[-1].startswith("-m ") else call.launch


def _only_names(word: str, call: Call) -> bool:
    if word.startswith("-m "):
        return True
    name = tool_name(word)
    return "/" not in word and (name == call.tool or has_role(name, Role.INTERPRETER | Role.FINDS_PROGRAMS))


def _swaps_input(old: Side, new: Side, cause: Cause) -> bool:
    """Whether an option that gave one input now gives another, as in `psql -f a.sql` and then `-f b.sql`."""
    later_words = (*new.arguments.options, *new.arguments.targets)
    for option in less(old.arguments.options, new.arguments.options):
        name, _, value = option.partition(" ")
        if not is_path(value):
            if name in _CODE_OPTIONS and not any(_extends(option, later) for later in new.arguments.options):
                return True
        elif name in _INPUT_OPTIONS and not (name in _SIDE_INPUT_OPTIONS and old.paths):
            file = posixpath.basename(value)
            is_kept = any(file in re.split(r"[\s/:=,]", word) for word in later_words)
            if not is_kept and not (complaints.lacks_something(cause) and file in cause.error):
                return True
    return False


def _extends(code: str, later: str) -> bool:
    """Whether inline code only gained a word or two, and none that makes it do less."""
    was, now = re.findall(r"\w+", code[:500].lower()), re.findall(r"\w+", later[:500].lower())
    gained, remaining = less(now, was), iter(now)
    keeps_all = all(word in remaining for word in was)
    return keeps_all and len(gained) <= _MAX_GAINED_WORDS and _DOES_LESS.isdisjoint(gained)


def _swaps_last_word(failed: Goal, later: Goal, cause: Cause) -> bool:
    """Whether what looks like an option's value is the operand, as in `pylint -E billing` and `pylint -E shipping`."""
    if not failed.call.words or not later.call.words:
        return False
    was, now = failed.call.words[-1], later.call.words[-1]
    if was in later.call.words or now in failed.call.words or was.startswith("-") or now.startswith("-"):
        return False
    return complaints.lies_under(cause, was) and not contains(later.resolve(now), failed.resolve(was))


def _swaps_mode(added: Sequence[str], removed: Sequence[str], cause: Cause) -> bool:
    """Whether one plain switch gave way to another that the error does not ask for, as in `gzip -d` and `gzip -l`."""
    was, now = ([option for option in options if re.fullmatch(r"-[a-z]", option)] for options in (removed, added))
    return bool(was and now) and not any(option in cause.error for option in (*was, *now))


def _drops_the_rejected_option(later: Call, cause: Cause) -> bool:
    was_rejected = cause.thing is Thing.OPTION and bool(complaints.turned_down(cause.error))
    return was_rejected and not any(spells(word, cause.subject) for word in later.words)


def _may_move(old: str, new: str, cause: Cause) -> bool:
    """Whether the same words, typed in another directory, are the same goal and not another package's."""
    if contains(new, old) or complaints.finds_no_work(cause):
        return True
    lacks_a_dependency = cause.thing in (Thing.PACKAGE, Thing.PROGRAM, Thing.SYMBOL)
    return complaints.lacks_something(cause) and (contains(old, new) or not lacks_a_dependency)
