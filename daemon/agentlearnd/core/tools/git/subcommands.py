"""git's subcommands, whose names say little about whether they look, record or change."""

import re
from collections.abc import Sequence

from agentlearnd.core.tools.effect import Effect

_LOOKS = frozenset(
    "status log diff show blame grep shortlog describe reflog ls-files ls-tree rev-parse rev-list cat-file "
    "merge-base check-ignore show-ref for-each-ref count-objects whatchanged range-diff help version fsck "
    "name-rev check-attr show-branch cherry var verify-commit verify-tag diff-tree diff-index".split()
)
# They record or publish work, which mends nothing that will break the same way again.
_RECORDS = frozenset("add commit push ls-remote notes format-patch archive".split())
_LEAVES = frozenset("checkout switch stash reset restore bisect pull merge rebase revert cherry-pick".split())
_OTHERS = {"apply": Effect.EDIT, "clean": Effect.CLEAN, "gc": Effect.CLEAN, "mv": Effect.FILES, "rm": Effect.FILES}
_PREFERENCES = ("alias.", "color.", "core.editor", "core.pager", "diff.", "log.")
_LISTS_WHEN_BARE = frozenset("branch remote tag submodule worktree lfs".split())
_LISTING = re.compile(r"list|show|status|get(-url)?|env|ls-files|summary")
_LISTING_OPTION = re.compile(r"-l|--(list|get.*|contains|(no-)?merged|points-at)")


def split(words: Sequence[str]) -> tuple[str, Sequence[str]]:
    """The subcommand and its arguments, past git's own options."""
    index = 0
    while index < len(words) and words[index].startswith("-"):
        index += 2 if words[index] in ("-C", "-c") else 1
    return (words[index], words[index + 1 :]) if index < len(words) else ("help", ())


def effect(words: Sequence[str]) -> Effect:
    name, rest = split(words)
    operands = [word for word in rest if not word.startswith("-")]
    if _only_looks(name, rest, operands):
        return Effect.LOOK
    if name == "config":
        return _of_config(rest, operands)
    makes_branch = name in ("checkout", "switch") and any(re.fullmatch(r"-q?[bc]|--create", word) for word in rest)
    if name in _RECORDS or (makes_branch and len(operands) == 1):
        return Effect.QUERY
    if name in _LEAVES:
        return Effect.LEAVE
    return _OTHERS.get(name, Effect.SETUP)


def plain_targets(targets: Sequence[str]) -> Sequence[str]:
    return ("checkout", *targets[1:]) if targets and targets[0] == "switch" else targets


def _only_looks(name: str, rest: Sequence[str], operands: list[str]) -> bool:
    if name in _LOOKS or (operands and _LISTING.fullmatch(operands[0])):
        return True
    if name == "symbolic-ref":
        return len(operands) < 2
    if name in ("branch", "tag", "config") and any(map(_LISTING_OPTION.fullmatch, rest)):
        return True
    return name in _LISTS_WHEN_BARE and not operands and not any("upstream" in word for word in rest)


def _of_config(rest: Sequence[str], operands: list[str]) -> Effect:
    if operands and operands[0].startswith(_PREFERENCES):
        return Effect.QUERY
    sets = len(operands) > 1 or any("unset" in word for word in rest)
    return Effect.SETUP if sets else Effect.LOOK
