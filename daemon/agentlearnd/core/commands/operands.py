"""How a later call's operands stand to those that failed: the same, more, wider, or mended."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from agentlearnd.core.commands.arguments import Arguments, is_path
from agentlearnd.core.commands.effects import Effect
from agentlearnd.core.commands.goals import Goal, Match
from agentlearnd.core.commands.slips import less
from agentlearnd.core.diagnosis import complaints
from agentlearnd.core.diagnosis.cause import Cause
from agentlearnd.core.tools import Role, has_role, tool_named

_ALIKE = 0.7
_DEFAULT_BRANCHES = {"master", "main"}


@dataclass(frozen=True, slots=True)
class Side:
    """One of the two calls that are compared."""

    goal: Goal
    arguments: Arguments

    @property
    def paths(self) -> set[str]:
        return {self.goal.resolve(target) for target in self.arguments.targets if is_path(target)}

    @property
    def checks(self) -> bool:
        return self.goal.call.effect is Effect.CHECK

    def targets_beyond(self, other: "Side") -> list[str]:
        words = less(self.arguments.targets, other.arguments.targets)
        return [word for word in words if self.goal.resolve(word) not in other.paths]


def match_operands(old: Side, new: Side, cause: Cause) -> Match | None:
    """Returns None if the later call works on something else, or on less."""
    gone, come = old.targets_beyond(new), new.targets_beyond(old)
    if gone and come:
        return _exchanged(old, new, gone, come, cause)
    if come:
        return _gained(old, new, come, cause)
    # Only for tests and linters does naming less mean doing more, and never by dropping the subcommand.
    does_more = old.checks and new.checks and not new.paths
    return Match() if does_more or not gone else None


def contains(wide: str, narrow: str) -> bool:
    wide = wide.removesuffix("...").rstrip("/")
    return wide in ("", ".") or narrow == wide or narrow.startswith((f"{wide}/", f"{wide}::"))


def package_name(word: str) -> str:
    return re.split(r"(?<=\w)(?:[=<>~!]=|[<>@\[])", word)[0]


def _gained(old: Side, new: Side, come: Sequence[str], cause: Cause) -> Match | None:
    targets = old.arguments.targets
    names_folder = any(word.startswith(f"{folder}/") for word in come for folder in targets)
    more_files = all(map(is_path, come)) and (bool(old.paths) or names_folder)
    if not old.checks:
        is_same_goal = more_files or _takes_more(old) or _were_asked_for(old, new, come, cause)
        return Match(added=tuple(come)) if is_same_goal else None
    if complaints.finds_no_work(cause) and not old.paths:
        return Match(added=tuple(come))
    return Match() if more_files or come == ["."] else None


def _takes_more(old: Side) -> bool:
    """Whether further operands add to what the call does, or only spell out its defaults."""
    tool, targets = old.goal.call.tool, old.arguments.targets
    if has_role(tool, Role.CHAINS_TARGETS):
        return bool(targets)
    return len(targets) == 1 and targets[0] in tool_named(tool).has_defaults.split()


def _were_asked_for(old: Side, new: Side, come: Sequence[str], cause: Cause) -> bool:
    wants_more = complaints.wants_an_argument(cause) or complaints.finds_no_work(cause)
    if wants_more and new.goal.call.effect is old.goal.call.effect:
        return True
    locates_it = any(cause.subject in _name_parts(word) - {word} for word in come)
    return locates_it and complaints.lacks_something(cause)


def _exchanged(old: Side, new: Side, gone: Sequence[str], come: Sequence[str], cause: Cause) -> Match | None:
    if old.goal.call.subcommand in gone and new.goal.call.subcommand in come and len(come) > 1:
        return None  # Another verb is no folder that a wider one may hold.
    sweeps = old.checks or any(word.endswith("...") for word in come)
    wider = [new.goal.resolve(word) for word in come]
    if sweeps and all(any(contains(wide, old.goal.resolve(word)) for wide in wider) for word in gone):
        return Match()
    if len(gone) == len(come) == 1 and _is_mended(gone[0], come[0], old, cause):
        return Match(added=(come[0],), removed=(gone[0],))
    return None


def _is_mended(wrong: str, right: str, old: Side, cause: Cause) -> bool:
    """Whether `right` is what was meant by `wrong`, and not another thing to work on."""
    is_absent = complaints.lacks_something(cause) and posixpath.basename(wrong).partition(":")[0] in cause.error
    if "://" in wrong:  # Another scheme, host or port mends a request; another path is another request.
        return wrong.split("/", 3)[3:] == right.split("/", 3)[3:]
    if _is_another_release(wrong, right, old) or (wrong in cause.error and complaints.offers_instead(cause, right)):
        return True
    if is_absent and _is_respelled(wrong, right):
        return True
    is_whole_package = right == "." and is_path(wrong)
    is_reworded = bool(old.paths) and _is_reworded(wrong, right)
    return (is_whole_package or is_reworded) and not (is_absent and cause.subject.endswith(wrong))


def _is_another_release(wrong: str, right: str, old: Side) -> bool:
    is_another_build = old.goal.call.effect is Effect.INSTALL and right.startswith(f"{wrong}-")
    return is_another_build or (" " not in wrong and package_name(wrong) == package_name(right))


def _is_respelled(wrong: str, right: str) -> bool:
    if _name_parts(wrong) <= _name_parts(right) or wrong.removesuffix(".class") == right:
        return True
    if is_path(wrong):
        return posixpath.basename(wrong) == posixpath.basename(right)
    return {wrong, right} == _DEFAULT_BRANCHES or wrong.lower() in right.lower() or _are_alike(wrong, right)


def _is_reworded(old: str, new: str) -> bool:
    """Whether an expression, such as a filter or a pattern, was mended and not exchanged."""
    is_expression = re.search(r"[\[\](){}|$*]", new) is not None and not is_path(new) and not is_path(old)
    return is_expression and _are_alike(old, new)


def _are_alike(one: str, other: str) -> bool:
    return SequenceMatcher(None, one[:200], other[:200]).ratio() >= _ALIKE


def _name_parts(name: str) -> set[str]:
    return set(re.split(r"[./:]", name))
