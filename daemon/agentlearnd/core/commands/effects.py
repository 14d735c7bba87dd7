"""Judges a call's effect: by its tool's row where that decides, and otherwise by its words."""

from collections.abc import Sequence

from agentlearnd.core.commands import verbs
from agentlearnd.core.commands.launchers import Launched
from agentlearnd.core.tools import Role, has_role, tool_named
from agentlearnd.core.tools.effect import Effect

__all__ = ["Effect", "effect_of"]

_HELP = {"--version", "-version", "--help", "-help", "--usage"}
_EFFECT_OF_ROLE = {Role.EDITOR | Role.AGENT: Effect.EDIT, Role.FILE_TOOL: Effect.FILES, Role.QUERY: Effect.QUERY}
_ONLY_CHECKS = {"--check", "-l", "-d", "--diff", "--dry-run", "--check-only", "--list-different"}


def effect_of(call: Launched, *, writes: bool, reads: bool) -> Effect:
    """`writes`: its output is redirected to a file. `reads`: a file or a here-document is its input."""
    if _only_asks_for_help(call):
        return Effect.LOOK
    effect = None if call.script else _by_row(call.tool, call.words, writes)
    if effect is Effect.QUERY and writes and has_role(call.tool, Role.QUERY | Role.SETTER | Role.TASK_RUNNER):
        return Effect.SETUP
    return effect or _by_words(call, writes, reads)


def _by_words(call: Launched, writes: bool, reads: bool) -> Effect:
    effect = verbs.effect(call.tool, call.script, call.words)
    if effect not in (Effect.QUERY, Effect.UNKNOWN):
        return effect
    if has_role(call.tool, Role.CHECKER):
        return Effect.CHECK
    changes_anyway = writes or (reads and effect is Effect.UNKNOWN)
    return Effect.SETUP if changes_anyway else effect


def _by_row(name: str, words: Sequence[str], writes: bool) -> Effect | None:
    tool = tool_named(name)
    if tool.effect and (own := tool.effect(words)):
        return own
    if name.endswith("sum") and not {"-c", "--check"}.isdisjoint(words):  # It verifies checksums.
        return Effect.QUERY
    if has_role(name, Role.LOOKER) or not name:
        return _of_looker(name, words) if writes else Effect.LOOK
    if has_role(name, Role.SHELL_CHANGER):
        return Effect.LOOK if _only_shows_the_shell(name, words) else Effect.SHELL
    if has_role(name, Role.FORMATTER):
        return Effect.SETUP if _ONLY_CHECKS.isdisjoint(words) else Effect.CHECK
    if has_role(name, Role.SETTER):
        return Effect.QUERY if "--dry-run" in words else Effect.SETUP
    if has_role(name, Role.INTERPRETER):
        return _of_inline_code(words, writes)
    return next((effect for role, effect in _EFFECT_OF_ROLE.items() if has_role(name, role)), None)


def _of_looker(name: str, words: Sequence[str]) -> Effect:
    """Its output goes to a file: one derived from other files can be made again, and typed text is an edit."""
    derives = words and not has_role(name, Role.PRINTS_ITS_WORDS)
    return Effect.FILES if derives else Effect.EDIT


def _of_inline_code(words: Sequence[str], writes: bool) -> Effect:
    if "--test" in words:
        return Effect.CHECK
    return Effect.SETUP if writes else Effect.UNKNOWN


def _only_shows_the_shell(name: str, words: Sequence[str]) -> bool:
    if has_role(name, Role.VERSION_MANAGER):
        return verbs.effect(name, None, words) is Effect.QUERY
    return not words or words[0] == "-p" or words == ("-o",)


def _only_asks_for_help(call: Launched) -> bool:
    words = call.words
    if not words:
        return False
    if words[0] in _HELP or words[-1] in _HELP or words[0] == "help":
        return True
    if words[0] == "version" and not has_role(call.tool, Role.ONLY_TASKS):
        return all(word.startswith("-") for word in words[1:])
    if words in (("-v",), ("-V",)):
        return not call.script and not has_role(call.tool, Role.CHECKER | Role.SETTER)
    return words[-1] == "-h" and not has_role(call.tool, Role.FILE_TOOL)
