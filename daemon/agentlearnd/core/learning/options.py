"""Whether the options that changed in a line mended an error, or only went round it.

No table knows every tool's options, so a change is judged by its words and by the sort of error. Almost any option can
mend a tool's complaint about how it was run. A failed test or a linter's remark is mended only by an option that the
output speaks of, or that supplies something.
"""

import re
from enum import Enum, auto

from agentlearnd.core.commands import Effect
from agentlearnd.core.commands.goals import Goal, Match
from agentlearnd.core.diagnosis import complaints
from agentlearnd.core.diagnosis.cause import Cause, Fault, Thing
from agentlearnd.core.learning.words import share, telling_words
from agentlearnd.core.tools import Role, has_role


class OptionVerdict(Enum):
    MENDS = auto()
    MENDS_IF_ALONE = auto()  # options come and go while someone works on their code
    UNEXPLAINED = auto()  # it may be beside the point, or make the tool do something else
    AVOIDS = auto()


_AVOIDING = frozenset(
    "skip ignore only exclude off disable abort sample limit under notest nocheck stale init plan lenient".split()
)
_SWITCHES_OFF = re.compile(r"--no-?(cov|check|verify|tests?|lint|hooks)$|HUSKY=0|-x \w|-fn$", re.I)
_SETS_TO_OFF = re.compile(r".*[=: ](false|off)$", re.I)
_STRICTNESS = re.compile(r"STOP|STRICT|FAIL")
_SUPPLIES = re.compile(
    r"-u$|-[IDLlrW]\S|-[IDLr] |-[fF]( |\S)|-[a-z] (\.|\S+=)|\+\w"
    r"|--?(\w+-)*(std|version|\w*path|dir|cp|libs?(?=[ =])|include|require"
    r"|import|features|tags|define|enable|experimental|edition|release(?=[ =])|source|target(?=[ =]es)|platform|jsx"
    r"|module|env|config|profile|encoding|locale|set|var|root|loader|plugin|bootstrap|setup|preset|timeout|memory"
    r"|stack|fix|write|update|force|allow|pthread|runInBand|jobs|test-threads)",
    re.I,
)
# To most tools these ask for a listing, a trial or a check, or let errors pass.
_PROBES = frozenset("-n -t -l -d -c -C -i -m -S -E -O".split())
# These choose what to work on, which mends only an error about not finding it.
_PICKS = re.compile(r"--lib|(-[CFRpstw]|--(target|bin|example|start-at[\w-]*))[ =](?!es\d|esnext|node)[a-z][\w/.-]*")
_CHECKING_VERBS = ("test", "lint", "vet", "clippy")
_LETTERS = re.compile(r"-[a-zA-Z]+")


def verdict_on_options(difference: Match, failed: Goal, cause: Cause) -> OptionVerdict:
    if _only_drops_letters(difference):
        return OptionVerdict.MENDS if complaints.rejected_word(cause) else OptionVerdict.AVOIDS
    options = [word for word in difference.added if _is_option(word)]
    if any(_avoids(word, failed, cause) for word in options) or _only_drops_a_check(difference, cause):
        return OptionVerdict.AVOIDS
    if not options or len(options) < len(difference.added):  # A launcher or an operand was weighed as a goal.
        return OptionVerdict.MENDS
    if any(_mends(word, difference, failed, cause) for word in options):
        is_by_chance = cause.fault is Fault.CODE and not any(_has_a_reason(word, failed, cause) for word in options)
        return OptionVerdict.MENDS_IF_ALONE if is_by_chance else OptionVerdict.MENDS
    is_other_work = any(_PICKS.fullmatch(word) or _probes(word, failed) for word in options)
    return OptionVerdict.AVOIDS if is_other_work else OptionVerdict.UNEXPLAINED


def is_asked_for(difference: Match, cause: Cause) -> bool:
    """Whether the tool's output spells out a long option that was then added."""
    return any(word.startswith("--") and complaints.prints(cause, _name(word)) for word in difference.added)


def _has_a_reason(option: str, failed: Goal, cause: Cause) -> bool:
    if not option.startswith("-") or _SUPPLIES.match(option):
        return True
    return _is_spoken_of(option, failed, cause) or _is_spelled_out(_name(option), cause)


def _is_option(word: str) -> bool:
    return re.match(r"-(?!m [a-z_][\w.]*$)|\+|\w+=", word) is not None


def _name(option: str) -> str:
    return re.split("[ =]", option)[0]


def _value(option: str) -> str:
    return option[len(_name(option)) + 1 :]


def _avoids(option: str, failed: Goal, cause: Cause) -> bool:
    is_finding = _is_finding(failed, cause)
    if _SWITCHES_OFF.match(option) or (is_finding and _SETS_TO_OFF.match(option)):
        return True
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", _name(option))}
    if words.isdisjoint(_AVOIDING) or complaints.lies_in_a_dependency(cause):
        return False
    if failed.call.effect is Effect.INSTALL and "only" not in words:
        return False
    # `--ignore-engines` is the answer to a complaint about engines.
    answers_it = share(telling_words(_name(option)) - _AVOIDING, telling_words(cause.error))
    return is_finding or complaints.lies_in_code(cause) or not answers_it


def _only_drops_letters(difference: Match) -> bool:
    """As `-sS` does of `-fsS`."""
    if len(difference.added) != 1 or len(difference.removed) != 1:
        return False
    was, now = _name(difference.removed[0]), _name(difference.added[0])
    return bool(_LETTERS.fullmatch(was) and _LETTERS.fullmatch(now)) and set(now) < set(was)


def _only_drops_a_check(difference: Match, cause: Cause) -> bool:
    """Dropping `--strict` or `-race` is a fix only when the error blames that option."""
    dropped = [word for word in difference.removed if word.startswith("-") or _STRICTNESS.search(word)]
    dropped = [word for word in dropped if not word.startswith(("-m ", "-j"))]
    if difference.added or difference.moved or not dropped:
        return False
    parts = (part.lstrip("-") for word in dropped for part in re.split("[ =]", word) if len(part) > 2)
    return not any(part in cause.error for part in parts)


def _is_finding(failed: Goal, cause: Cause) -> bool:
    """A failed test or a linter's remark, as against a fault in how the tool was run."""
    if cause.fault is Fault.ASSERTION or cause.category == "test":
        return True
    is_checker = has_role(failed.call.tool, Role.CHECKER) or failed.call.subcommand in _CHECKING_VERBS
    lacks_something = complaints.lacks_something(cause) and not complaints.lies_in_code(cause)
    is_set_up = lacks_something or cause.fault is Fault.USAGE or cause.category in ("dependency", "config", "platform")
    return is_checker and not is_set_up


def _probes(option: str, failed: Goal) -> bool:
    """A task runner's own switches list or trace tasks; what a task does is in the project's files."""
    is_a_runners_switch = has_role(failed.call.tool, Role.ONLY_TASKS) and re.fullmatch(r"-[a-zA-Z]", option)
    return option in _PROBES or (bool(is_a_runners_switch) and not has_role(failed.call.tool, Role.BUILDER))


def _mends(option: str, difference: Match, failed: Goal, cause: Cause) -> bool:
    name = _name(option)
    if _value(option) in failed.call.words:  # It was an operand before, and is no value now.
        option = name
    value = _value(option)
    before = next((_value(word) for word in difference.removed if _name(word) == name), "")
    if before and value and before not in value and value not in before:
        return _is_a_better_value(option, before, failed, cause)
    if _PICKS.fullmatch(option) and complaints.lies_in_code(cause):
        return False
    if _is_spoken_of(option, failed, cause) or _is_spelled_out(name, cause):
        return True
    if _probes(option, failed):
        return option == "-l" and cause.thing is Thing.PACKAGE
    if _PICKS.fullmatch(option) and not complaints.lacks_something(cause):
        return False
    return not _is_finding(failed, cause) or not name.startswith("-") or _SUPPLIES.match(option) is not None


def _is_a_better_value(option: str, before: str, failed: Goal, cause: Cause) -> bool:
    """Another value makes it other work, unless the tool objected to the first or it is a setting."""
    name = _name(option)
    if name in ("-r", "-C") and not complaints.prints(cause, before):  # It gave the input.
        return False
    if _SUPPLIES.match(option) and not re.search("env|profile", name, re.I):
        return True
    if cause.vague:  # Its words are the command's own.
        return False
    was_objected_to = complaints.objects_to_a_value(cause) or complaints.prints(cause, name)
    return was_objected_to or _is_spoken_of(option, failed, cause)


def _is_spoken_of(option: str, failed: Goal, cause: Cause) -> bool:
    return share(telling_words(option) - telling_words(failed.call.text), telling_words(cause.error))


def _is_spelled_out(name: str, cause: Cause) -> bool:
    """One letter is also found in any command that the output echoes."""
    is_meant = len(name) > 2 or name in cause.error or complaints.advises(cause, name)
    return is_meant and complaints.prints(cause, name)
