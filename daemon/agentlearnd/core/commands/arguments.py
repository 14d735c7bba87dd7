"""Sorts a call's arguments into targets, selectors and options, without knowing the tool's grammar."""

import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

from agentlearnd.core.commands.effects import Effect
from agentlearnd.core.commands.launchers import ASSIGNMENT
from agentlearnd.core.commands.line import MAX_CACHED_CHARS, Call
from agentlearnd.core.tools import tool_named
from agentlearnd.core.tools.general import OUTPUT_OPTIONS

# They change what is printed, not what happens.
_COSMETIC = re.compile(
    r"-[vq]+|--(verbose|quiet|silent|debug|(no-)?colou?r|no-progress|no-header|tb|reporter|log-?level|durations|trace"
    r"|no-fund|no-audit|nocapture|stacktrace|info|batch-mode|maxfail|exitfirst|bail)(=.*)?|--"
)
_TAKES_NO_VALUE = re.compile(
    r"--(no-.*|force|release|all.*|fix|strict|yes|global|user|save.*|dev|offline|set-upstream|rebase"
    r"|recursive|upgrade|locked|frozen|watch|noEmit|write|noout|break-system-packages)|-W.+|-O.|-[a-zA-Z]\d+|-race"
    r"|-[DIL].+"
)
_SELECTS = re.compile(
    r"--?(only|skip|exclude|deselect|filter|grep|limit|no-verify|passWithNoTests|exit-zero|if-present|ignore-errors?"
    r"|soft-fail)(-[\w-]+)?"
    r"|-D(it\.)?test|-Dskip\w*|-Dmaven\.test\.skip|-pl|--(workspace|package|projects?|tags?)|-target"
)
_SELECTS_IN_CHECKS = re.compile(
    r"-[kmtgepfS]|-run|-short|--(ignore|select|disable|lf|last-failed|test(?!-threads|Timeout|Environment|-dir)|lib"
    r"|bin|doc|example|group|name|shard|changed"
    r"|severity|max-warnings)\S*"
)
_REHEARSES = re.compile(
    r"--?(dry(-?run)?|just-print|simulate|pretend|preview|what-?if|parse-only|(check|validate|syntax)-only|summary"
    r"|status|diff"
    r"|collect-only|co|count|list[\w-]*|show[\w-]*|print-[\w-]*|no-run|no-act"
    r"|fsyntax-only|syntax-check|check|noop)"
)
# A one-letter option that is given a folder or a setting is seldom the one that picks tests.
_NO_SELECTION = re.compile(r"-\w (\.\.?|no:\S+)")
_SETTING = re.compile(rf"{ASSIGNMENT.pattern}|\+[a-z\d]")
_TAKES_TWO = ("--arg", "--argjson", "--slurpfile", "--rawfile", "--param", "--stringparam")
_PATH = re.compile(r"[^\s=:(){}|]*(/[^\s=(){}|]*|\w\.[A-Za-z]\w{0,7}(::\S+)?)|\.\.?")
_TEST_FOLDER = re.compile(r"(\./)?(tests?|spec|t)\b|\./\.\.\.")


@dataclass(frozen=True, slots=True)
class Arguments:
    targets: tuple[str, ...]  # subcommands, operands and redirected input
    selectors: frozenset[str]  # options that pick part of the work
    rehearsals: frozenset[str]  # options that make it a dry run
    options: tuple[str, ...]  # every other option that matters, with its value
    outputs: tuple[str, ...]


def is_path(word: str) -> bool:
    return len(word) < 300 and "://" not in word and _PATH.fullmatch(word) is not None


def arguments_of(call: Call, operands: tuple[str, ...] = ()) -> Arguments:
    """`operands` are words that another line showed to be no option's value."""
    return _sorted_cached(call, operands) if len(call.text) <= MAX_CACHED_CHARS else _sorted(call, operands)


def _sorted(call: Call, operands: tuple[str, ...]) -> Arguments:
    tool = tool_named(call.tool)
    targets, selectors, options, outputs = [], set(), [], list(call.outputs)
    # An interpreter's option comes before the script.
    rehearsals = {word for word in call.launch if _rehearses(call, word)}
    words = list(reversed(tool.plain_words(call.words) if tool.plain_words else call.words))
    while words:
        word = words.pop()
        name = word.partition("=")[0]
        if _is_cosmetic(call, word):
            continue
        if _SETTING.match(word):
            options.append(word)
        elif not word.startswith("-") or word == "-":
            targets.append(word)
        elif (_REHEARSES.fullmatch(name) and name not in tool.valued.split()) or _rehearses(call, word):
            rehearsals.add(word)
        else:
            option = _with_value(call, word, words, operands)
            if _selects(call, name) and not _NO_SELECTION.fullmatch(option):
                selectors.add(option)
            else:
                options.append(option)
            if name in OUTPUT_OPTIONS and option != name:
                outputs.append(option[len(name) + 1 :])
    options += [word for word in targets[:1] if word in tool.variants.split()]
    return Arguments(
        _plain_targets(call, targets), frozenset(selectors), frozenset(rehearsals), tuple(options), tuple(outputs)
    )


_sorted_cached = lru_cache(maxsize=256)(_sorted)


def _is_cosmetic(call: Call, word: str) -> bool:
    return _COSMETIC.fullmatch(word) is not None or _matches(tool_named(call.tool).cosmetic, word)


def _rehearses(call: Call, option: str) -> bool:
    return _REHEARSES.fullmatch(option) is not None or _matches(tool_named(call.tool).rehearses, option)


def _matches(pattern: str, word: str) -> bool:
    return bool(pattern) and re.fullmatch(pattern, word) is not None


def _selects(call: Call, name: str) -> bool:
    if _SELECTS.fullmatch(name):
        return True
    return call.effect is Effect.CHECK and _SELECTS_IN_CHECKS.fullmatch(name) is not None


def _with_value(call: Call, option: str, remaining: list[str], operands: Collection[str]) -> str:
    """Takes the option's value, if it has one, off the end of `remaining`."""
    if not remaining or not _takes(call, option, remaining[-1], operands):
        return option
    taken = [option, remaining.pop()]
    if remaining and option in _TAKES_TWO:
        taken.append(remaining.pop())
    return " ".join(taken)


def _takes(call: Call, option: str, following: str, operands: Collection[str]) -> bool:
    if "=" in option or following.startswith("-"):
        return False
    if option in tool_named(call.tool).flags.split() or _TAKES_NO_VALUE.fullmatch(option):
        return False
    if option in tool_named(call.tool).valued.split() and not is_path(following):
        return True
    is_an_operand = following in operands or posixpath.normpath(following) in operands
    if _selects(call, option):
        return not (is_an_operand and is_path(following))
    is_test_folder = call.effect is Effect.CHECK and _TEST_FOLDER.match(following)
    return not is_an_operand and not is_test_folder


def _plain_targets(call: Call, targets: list[str]) -> tuple[str, ...]:
    targets = [posixpath.normpath(word) if is_path(word) else word for word in (*targets, *call.inputs)]
    respell = tool_named(call.tool).plain_targets
    return tuple(respell(targets) if respell else targets)
