"""Judges any tool's effect from its subcommands, options and name, since most tools draw on the same verbs."""

import posixpath
import re
from collections.abc import Sequence
from itertools import pairwise

from agentlearnd.core.tools import Role, has_role, tool_named
from agentlearnd.core.tools.effect import Effect

# In order of precedence within a compound such as `cache:clear`.
_VERBS = {
    Effect.CLEAN: "clean distclean purge prune clear flush flushall flushdb invalidate erase expunge".split(),
    Effect.INSTALL: (
        "install i ci add require reinstall uninstall sync update upgrade tidy vendor deps download dedupe develop"
    ).split(),
    Effect.SETUP: (
        "init setup bootstrap configure reconfigure prepare generate gen codegen regen create new make build rebuild "
        "compile migrate makemigrations seed load import restore apply start restart reload up down stop kill serve "
        "server daemon dev enable disable set unset use activate select switch login auth trust allow link unlink "
        "fetch pull lock unlock reset fix repair format fmt remove rm delete del drop write put register autoload "
        "keygen genrsa genpkey req mock mount grant cleanup resolve revert venv stamp downgrade rollback merge accept "
        "approve precompile preload autoupdate decrypt extract unpack checkout combine baseline vacuum rehash edit"
    ).split(),
    Effect.CHECK: (
        "test tests t spec check lint vet clippy typecheck verify validate e2e bench coverage nextest"
    ).split(),
    Effect.QUERY: (
        "list ls show status st info inspect describe view cat print log logs ps top history search find grep query "
        "which where why explain outdated whoami doctor diff stats ping exists locate plan audit summary identify "
        "annotate blame count isready health diagnose introspect about help lookup"
    ).split(),
}
# A tool's subcommand of this name shows the thing, while a task or script of this name may well make it.
_THINGS = frozenset(
    "get tree graph freeze env metadata keys dump images events path root prefix current template render licenses id "
    "heads branches version versions doc report output policy".split()
)
_VERBS[Effect.QUERY] += _THINGS
_EFFECT_OF_VERB = {verb: effect for effect, verbs in reversed(_VERBS.items()) for verb in verbs}
# Alone they show a thing, and before a verb they only say what it acts on: `poetry env`, `poetry env use`.
_TOPICS = ("env", "audit", "coverage", "path", "keys", "template", "images")
# They show a setting, or set it when they are given a value. Each has the number of operands that takes.
_ACCESSORS = {"config": 2, "default": 1, "global": 1, "local": 1, "pin": 1, "switch": 1}
# Words that are run together: `collectstatic`, `pdfinfo`, `pg_lsclusters`.
_BEGINS_A_CHANGE = re.compile(r"(collect|load|create|compile|make|mk|update|publish|ensure|import|rebuild)[a-z]{2,}")
_SHOWS = re.compile(r"(show|list|print|diff|ls|which)[a-z]{3,}|[a-z]{2,}(info|stat|tree|which|version)")

_LOOK_OPTION = re.compile(
    r"--?(list|show|print|dump|info|status|query|describe|explain|dry-?run|collect-only|noout|syntax-check|check"
    r"|count$|find|plan|trace)(\b|[A-Z]|version).*"
)
_CHANGE_OPTION = re.compile(
    r"--?(fix|write|update|gen|generate|import|install|init|create|add|set|daemon|daemonize|clear|quick-gen|refresh"
    r"|stop|kill|recreate|wipe|snapshot-update|importcert|genkey(pair)?)(\b|[A-Z]).*"
)
_OUTPUT_OPTION = re.compile(r"-o|-out|--(\w+[_-])?out(put)?([_-]?(dir|file))?(=.+)?")
_READING_SQL = re.compile(
    r"\s*((select(?! setval)|show|explain|describe|pragma)\s|\\[dlc]|\.(tables|schema|databases|ind))", re.I
)
_WRITING_SQL = re.compile(
    r"\s*(create|alter|drop|insert|update|delete|grant|truncate|\.read|\.import|select setval)[\s(]", re.I
)
_FORMAT = re.compile(r"-|/dev/.*|json\w*.*|ya?ml|wide|name|te?xt|table|[ct]sv|raw|short|xml|html|.*=.*")
_BARE_WORD = re.compile(r"[A-Za-z][\w:-]*")
_CHANGES = (Effect.SETUP, Effect.INSTALL, Effect.CLEAN)
# Scripts of these names take a subcommand: `./dev check` is a check, while `./seed.sh test` is none.
_DISPATCHERS = ("dev", "run", "make", "server")
_LISTS = ("status", "list", "ls", "show", "info", "help")


def effect(tool: str, script: str | None, words: Sequence[str]) -> Effect:
    if known := _by_statement_or_option(words) or _by_listed_subcommand(tool, words):
        return known
    found = _by_subcommand(tool, script, words)
    if found and not (found is Effect.QUERY and _saves_its_answer(words)):
        return found
    if _has_an_output(tool, words) or tool.endswith("-server"):
        return Effect.SETUP
    return Effect.UNKNOWN if script else _by_own_name(tool)


def _by_statement_or_option(words: Sequence[str]) -> Effect | None:
    if any(map(_WRITING_SQL.match, words)) and ":memory:" not in words:
        return Effect.SETUP
    if any(map(_READING_SQL.match, words)) or any(map(_LOOK_OPTION.fullmatch, words)):
        return Effect.CHECK if "--check" in words else Effect.QUERY
    if option := next(filter(_CHANGE_OPTION.fullmatch, words), None):
        return Effect.CLEAN if "clear" in option else Effect.SETUP
    return None


def _by_listed_subcommand(tool: str, words: Sequence[str]) -> Effect | None:
    listed = tool_named(tool).subcommands
    return listed.get(" ".join(words[:1])) or listed.get(" ".join(words[:2]))


def _has_an_output(tool: str, words: Sequence[str]) -> bool:
    if "/dev/null" in words or has_role(tool, Role.CHECKER):
        return False
    return any(map(_OUTPUT_OPTION.fullmatch, words))


def _saves_its_answer(words: Sequence[str]) -> bool:
    given = (pair for pair in pairwise((*words, "")) if _OUTPUT_OPTION.fullmatch(pair[0]))
    values = (option.partition("=")[2] or following for option, following in given)
    return any(value and not _FORMAT.fullmatch(value) for value in values)


def _by_subcommand(tool: str, script: str | None, words: Sequence[str]) -> Effect | None:
    names = _possible_verbs(tool, script, words)
    names_a_task = has_role(tool, Role.ONLY_TASKS) or names[:1] == ["run"]
    for index, name in enumerate(names):
        later = names[index + 1 : index + 3]
        following = _verb(later[0]) if later and later[0] not in _TOPICS else None
        if following and _is_topic(name, following):
            continue
        if name in _ACCESSORS and name in words and not following and (script or not names_a_task):
            return _of_accessor(name, words)
        verb = _verb(name)
        if verb is Effect.QUERY and (script or names_a_task) and _names_a_thing(name):
            return None
        if verb is Effect.SETUP and any(word in _LISTS for word in later):
            return Effect.QUERY
        if verb:
            return verb
    return None


def _possible_verbs(tool: str, script: str | None, words: Sequence[str]) -> list[str]:
    """The first few words that may say what the call does, with the script's name among them."""
    is_dotted = has_role(tool, Role.DOTTED_TASKS)
    names = [word for word in words if _BARE_WORD.fullmatch(word) or (is_dotted and "/" not in word)][:4]
    values = {word for option, word in pairwise(words) if re.fullmatch(r"-[a-zA-Z]", option)}
    names = [name for name in names if name not in values & _THINGS]
    if script:
        own = posixpath.basename(script)
        return [*names, own] if own.partition(".")[0] in _DISPATCHERS else [own, *names]
    if has_role(tool, Role.CHECKER):  # Past its first word come paths and the values of options.
        return names[:1] if names[:1] == [*words[:1]] else []
    return names


def _is_topic(name: str, following: Effect) -> bool:
    return name == "config" or (name in _TOPICS and following in _CHANGES)


def _of_accessor(name: str, words: Sequence[str]) -> Effect:
    operands = [word for word in words[words.index(name) + 1 :] if not word.startswith("-")]
    return Effect.SETUP if len(operands) >= _ACCESSORS[name] else Effect.QUERY


def _names_a_thing(name: str) -> bool:
    return not _THINGS.isdisjoint(_parts(name)) and not _SHOWS.match(name)


def _parts(name: str) -> list[str]:
    parts = re.split(r"[:_.-]", name.lower())
    return [part for part in parts if len(part) > 2 or part == "up"] or parts


def _verb(name: str) -> Effect | None:
    """The effect of a subcommand or script name, which may be compound: `db:migrate:status`, `gen-docs.sh`."""
    parts = _parts(name)
    if parts[-1] in ("status", "list") or parts[0].startswith(("show", "list")):
        return Effect.QUERY
    if parts[0] in _VERBS[Effect.CHECK] and "fix" not in parts and parts[-1] not in ("prepare", "setup"):
        return Effect.CHECK
    effects = {_EFFECT_OF_VERB.get(part) for part in parts}
    if known := next((effect for effect in _VERBS if effect in effects), None):
        return known
    if _SHOWS.fullmatch(parts[-1]):
        return Effect.QUERY
    return Effect.SETUP if _BEGINS_A_CHANGE.fullmatch(parts[0]) else None


def _by_own_name(tool: str) -> Effect:
    """As `pg_restore` and `zipinfo` say what they do."""
    parts = re.split(r"[_-]", tool)
    if _SHOWS.fullmatch(parts[-1]):
        return Effect.QUERY
    acts = len(parts) > 1 and {"update", "gen", "restore", "sync", "compile"} & {*parts}
    return Effect.SETUP if acts else Effect.UNKNOWN
