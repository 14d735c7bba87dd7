"""Whether a changed command line mended an error, or only went round it.

No table knows every tool's options, so a change is judged by its words and by the sort of error. Almost any option can
mend a tool's complaint about how it was run. A failed test or a linter's remark is mended only by an option that the
output speaks of, or that supplies something.
"""

import re
from enum import Enum, auto

from agentlearnd.core.commands import Effect
from agentlearnd.core.commands.goals import Goal, Match
from agentlearnd.core.commands.slips import MISSING
from agentlearnd.core.commands.tools import CHECKERS
from agentlearnd.core.diagnosis.cause import Cause
from agentlearnd.core.learning.words import share, telling_words


class Standing(Enum):
    MENDS = auto()
    UNEXPLAINED = auto()  # it may be beside the point, or make the tool do something else
    AVOIDS = auto()


_AVOIDING = frozenset(
    "skip ignore only exclude off disable abort sample limit under notest nocheck stale init plan lenient".split()
)
_SWITCHES_OFF = re.compile(r"--no-?(cov|check|verify|tests?|lint|hooks)$|HUSKY=0|.*[=: ](false|off)$|-x \w|-fn$", re.I)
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
_IN_CODE = re.compile(r"\w\.[A-Za-z]\w*(:\d+|\(\d+,)|^error\[E\d|^\d+:\d+ ")
_THIRD_PARTY = re.compile(r"(node_modules|site-packages|vendor|third.party)/")
_REJECTS = re.compile(
    r"invalid|refused|denied|in use|unsupported|not supported|expected|must|mismatch|no \w+ match", re.I
)


def standing_of(difference: Match, failed: Goal, cause: Cause) -> Standing:
    options = [word for word in difference.added if _is_option(word)]
    if any(_avoids(word, failed, cause) for word in options) or _only_drops_a_check(difference, cause):
        return Standing.AVOIDS
    if not options or len(options) < len(difference.added):  # A launcher or an operand was weighed as a goal.
        return Standing.MENDS
    if any(_mends(word, difference, failed, cause) for word in options):
        return Standing.MENDS
    is_other_work = any(_PICKS.fullmatch(word) or word in _PROBES for word in options)
    return Standing.AVOIDS if is_other_work else Standing.UNEXPLAINED


def is_asked_for(difference: Match, cause: Cause) -> bool:
    """Whether the tool's output spells out a long option that was then added."""
    return any(word.startswith("--") and _is_printed(_name(word), cause) for word in difference.added)


def _is_option(word: str) -> bool:
    return re.match(r"-(?!m [a-z_][\w.]*$)|\+|\w+=", word) is not None


def _name(option: str) -> str:
    return re.split("[ =]", option)[0]


def _value(option: str) -> str:
    return option[len(_name(option)) + 1 :]


def _is_printed(word: str, cause: Cause) -> bool:
    return re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", f"{cause.error} {cause.evidence}") is not None


def _avoids(option: str, failed: Goal, cause: Cause) -> bool:
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", _name(option))}
    is_finding = _is_finding(failed, cause)
    if _SWITCHES_OFF.match(option) and (is_finding or not option.lower().endswith(("false", "off"))):
        return True
    if words.isdisjoint(_AVOIDING) or _THIRD_PARTY.search(cause.error):
        return False
    if failed.call.effect is Effect.INSTALL and "only" not in words:
        return False
    # `--ignore-engines` is the answer to a complaint about engines.
    return (
        is_finding
        or bool(_IN_CODE.search(cause.error))
        or not share(telling_words(_name(option)) - _AVOIDING, telling_words(cause.error))
    )


def _only_drops_a_check(difference: Match, cause: Cause) -> bool:
    """Dropping `--strict` or `-race` is a fix only when the error blames that option."""
    dropped = [word for word in difference.removed if word.startswith("-") or _STRICTNESS.search(word)]
    dropped = [word for word in dropped if not re.match(r"-m |-j", word)]
    if difference.added or difference.moved or not dropped:
        return False
    parts = (part.lstrip("-") for word in dropped for part in re.split("[ =]", word) if len(part) > 2)
    return not any(part in cause.error for part in parts)


def _is_finding(failed: Goal, cause: Cause) -> bool:
    """A failed test or a linter's remark, as against a fault in how the tool was run."""
    is_checker = failed.call.tool in CHECKERS or failed.call.subcommand in ("test", "lint", "vet", "clippy")
    lacks_something = MISSING.search(cause.error) and not _IN_CODE.search(cause.error)
    is_set_up = lacks_something or cause.category in ("dependency", "config", "platform")
    return cause.category == "test" or (is_checker and not is_set_up)


def _mends(option: str, difference: Match, failed: Goal, cause: Cause) -> bool:
    name, value = _name(option), _value(option)
    if value in failed.call.words:  # It was an operand before, and is no value now.
        option, value = name, ""
    before = next((_value(word) for word in difference.removed if _name(word) == name), "")
    is_spoken_of = share(telling_words(option) - telling_words(failed.call.text), telling_words(cause.error))
    if before and value and before not in value and value not in before:
        # Another value makes it other work, unless the tool objected to the first.
        objected = MISSING.search(cause.error) or _REJECTS.search(cause.error)
        is_input = name in ("-r", "-C") and not _is_printed(before, cause)
        is_setting = _SUPPLIES.match(option) and not re.search("env|profile", name, re.I)
        return not is_input and bool(objected or is_spoken_of or is_setting or _is_printed(name, cause))
    if _PICKS.fullmatch(option) and _IN_CODE.search(cause.error):
        return False
    # One letter is also found in any command that the output echoes.
    is_advised = re.search(
        rf"(?im)\b(use|with|without|try|the|no|see|run|add|pass)\b.* ['`]?{re.escape(name)}\b", cause.evidence
    )
    if is_spoken_of or (_is_printed(name, cause) and (len(name) > 2 or is_advised or name in cause.error)):
        return True
    if name in _PROBES and not value:
        return option == "-l" and cause.category == "dependency"
    if _PICKS.fullmatch(option) and not MISSING.search(cause.error):
        return False
    return not _is_finding(failed, cause) or not name.startswith("-") or _SUPPLIES.match(option) is not None
