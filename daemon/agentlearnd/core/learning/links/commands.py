"""The link of a command."""

import posixpath
import re

from agentlearnd.core import filekinds
from agentlearnd.core.commands import Call, Effect, ecosystems, tools
from agentlearnd.core.commands.arguments import arguments_of
from agentlearnd.core.commands.operands import package_name
from agentlearnd.core.diagnosis.identity import bare
from agentlearnd.core.diagnosis.wording import has_subject
from agentlearnd.core.fixes.steps import VariableStep
from agentlearnd.core.learning.journal import Change
from agentlearnd.core.learning.links.clues import Clues, Link, words_of
from agentlearnd.core.learning.links.variables import link_of_variable
from agentlearnd.core.learning.words import share, telling_words

_SYSTEM_INSTALLERS = ("apt", "apt-get", "dnf", "yum", "apk", "brew", "pacman", "zypper", "conda", "micromamba", "mise")
_ENDS_PROCESSES = ("kill", "pkill", "killall", "fuser")
_SPARE_COPY = re.compile(r"(\.(bak|orig|old|backup|save)\w*|~)$|^/tmp/|(^|/)backups?(/|$)")
_SETS_UP_A_SHELL = re.compile(r"activate|env|vars|setup|rc\b|profile|secret|conf")
_LIMITS = re.compile(r"too many|limit|memory|stack|segmentation|permission", re.I)


def link_of_change(change: Change, written: str, clues: Clues) -> Link:
    """`written` is the text of the files that it wrote."""
    if isinstance(change.step, VariableStep):
        return link_of_variable(change.step, clues)
    call = change.goal.call
    named_file = any(clues.names_file(change.goal.resolve(word)) for word in call.words if len(word) > 2)
    if call.tool == "chmod" and not clues.is_about_files and "execut" not in clues.cause.error:
        return Link.POSSIBLE if named_file else Link.NONE
    if change.effect is Effect.QUERY:  # `git add` and `git commit`
        return Link.NAMED if clues.wants_a_commit or f"git {call.subcommand}" in clues.output else Link.NONE
    if call.tool == "cp" and _is_spare_copy(change, clues):
        return Link.NONE
    if _formats(call) and not (_is_about_style(clues) or any(map(clues.names_file, change.wrote))):
        return Link.NONE
    words = telling_words(call.text, *change.wrote[:20]) - _of_the_command_itself(call, clues)
    if change.goal.program == clues.goal.program and call.subcommand == clues.goal.call.subcommand:
        words -= telling_words(clues.goal.call.text)
    if suggests(change, clues) or any(map(clues.is_subject, change.wrote[:200])):
        return Link.NAMED
    if _formats(call) and change.silent and not change.wrote:
        return Link.POSSIBLE
    if change.effect is Effect.CLEAN:
        return _of_cleaning(change, words, named_file, clues)
    if share(words, clues.subject):
        return Link.NAMED
    if _works_elsewhere(call, clues):
        return Link.NONE
    if change.effect is Effect.UNKNOWN and not change.wrote and clues.is_often_flaky:
        return Link.NONE
    if share(telling_words(written), clues.subject) or (change.echoes & clues.subject and not change.prints_data):
        return Link.RELATED
    if change.effect in (Effect.FILES, Effect.EDIT):
        if named_file or share(words, clues.printed):
            return Link.RELATED
        return max(_of_file_command(call, clues), Link.KINDRED if share(words, clues.context) else Link.NONE)
    if change.effect is Effect.INSTALL and (packages := _packages(call)):
        return _of_packages(call, packages, clues)
    if share(words - telling_words(call.tool), clues.printed):
        return Link.RELATED
    return _of_shell_change(change, clues) if change.effect is Effect.SHELL else _of_other(change, clues)


def wants_a_server(change: Change, clues: Clues) -> bool:
    """Whether a program that is still running elsewhere could be what the failing one needed."""
    return clues.mentions_a_server or share(words_of(change.step), clues.subject)


def suggests(change: Change, clues: Clues) -> bool:
    """Whether the tool's own output names this command, or what it sets or installs."""
    if isinstance(change.step, VariableStep):
        return clues.in_output(change.step.name)
    call, evidence = change.goal.call, clues.cause.evidence
    if call.words and " ".join((call.tool, *call.words)) in evidence and change.goal.program != "rm":
        return True
    is_sibling = change.goal.program == clues.goal.program and call.subcommand not in ("", clues.goal.call.subcommand)
    if is_sibling and change.effect is Effect.UNKNOWN and call.subcommand in re.split(r"\W+", clues.cause.error):
        return True
    if call.tool == "mkdir":  # the folder of the file that is missing
        wanted = clues.cause.error + f" {clues.goal.call.text}" * ("no such file" in clues.cause.error.lower())
        return any(re.search(rf"(?<![\w/.-]){re.escape(word.rstrip('/'))}/", wanted) for word in call.words)
    if change.effect not in (Effect.INSTALL, Effect.SETUP):
        return False
    operands = [word for word in call.words[1:] if len(word) > 3 and not word.startswith("-")]
    operands = [word for word in operands if word not in clues.goal.call.words]  # An error is bound to name its input.
    return any(
        (telling_words(word) or "." in word) and re.search(rf"(?<![\w/.-]){re.escape(word)}(?![\w/-])", evidence)
        for word in operands
    )


def _of_the_command_itself(call: Call, clues: Clues) -> frozenset[str]:
    """git's name, and those of its verbs that are everyday words, say nothing about what a command is for."""
    if call.tool != "git":
        return frozenset()
    is_everyday = call.subcommand in ("branch", "fetch", "remote", "init", "clone")
    return telling_words(
        "git", call.subcommand if is_everyday and not clues.in_output(f"git {call.subcommand}") else ""
    )


def _is_spare_copy(change: Change, clues: Clues) -> bool:
    """A copy changes only its destination, however much its source has to do with the error."""
    copy = "".join(change.goal.call.words[-1:])
    return _SPARE_COPY.search(copy) is not None and copy not in f"{clues.output} {clues.goal.call.text}"


def _is_about_style(clues: Clues) -> bool:
    is_said = re.search(r"format|\bfmt\b", clues.output, re.I) is not None
    return is_said or clues.cause.category == "convention" or _formats(clues.goal.call)


def _formats(call: Call) -> bool:
    return call.tool in tools.FORMATTERS or call.subcommand in ("fmt", "format")


def _works_elsewhere(call: Call, clues: Clues) -> bool:
    """On another language's things, or on the repository, which other tools do not read."""
    if call.tool != "git":
        return clues.is_foreign(ecosystems.of_tool(call.tool))
    changes_files = call.effect is Effect.FILES or call.subcommand in ("submodule", "lfs", "clean")
    return call.subcommand == "tag" or not (changes_files or clues.is_about_git)


def _packages(install: Call) -> list[str]:
    """Those that it adds by name. There are none when it installs what the project declares."""
    operands = [word for word in install.words if not word.startswith("-")][1:]
    declared = not {"-r", "-e", "--requirement", "."}.isdisjoint(install.words) or not arguments_of(install).targets[1:]
    return [] if declared or install.subcommand not in ("install", "i", "add", "require", "get") else operands


def _of_packages(install: Call, packages: list[str], clues: Clues) -> Link:
    """A package may go by another name than what it provides, so one that nothing mentions can still be the fix."""
    if any(
        re.search(rf"(?<![\w./-]){re.escape(package_name(name))}(?![\w-]|\.\w)", clues.cause.error) for name in packages
    ):
        return Link.NAMED
    if share(telling_words(*packages), clues.context | telling_words(clues.sources[:4000])):
        return Link.RELATED
    is_own = clues.is_own(ecosystems.of_tool(install.tool)) or install.tool == clues.goal.call.tool
    if clues.lacks_something and (is_own or install.tool in _SYSTEM_INSTALLERS):
        return Link.FITTING
    return clues.by_default if is_own or clues.lacks_something else Link.NONE


def _of_cleaning(change: Change, words: frozenset[str], named_file: bool, clues: Clues) -> Link:
    """It is a reflex, whatever the error, so a word in common proves little."""
    call = change.goal.call
    if call.tool == "rm" and any(map(clues.is_subject, (word.rstrip("/") for word in call.words if word[:1] != "-"))):
        return Link.NAMED
    if _works_elsewhere(call, clues):
        return Link.NONE
    if named_file or share(words - telling_words(call.tool), clues.subject):
        return Link.RELATED
    is_kindred = change.goal.program == clues.goal.program or share(words, clues.context)
    if "cache" in call.text.lower() or call.tool == "git":
        return Link.FITTING if is_kindred else clues.by_default
    return Link.KINDRED if is_kindred or clues.is_own(ecosystems.of_tool(call.tool)) else clues.by_default


def _of_file_command(call: Call, clues: Clues) -> Link:
    in_sources = any(len(word) > 2 and word[0] != "-" and word in clues.sources for word in call.words[-1:])
    if in_sources or any(word in clues.cause.error for word in call.words if "/" in word):
        return Link.RELATED
    if call.tool != "touch" and filekinds.is_settings("".join(call.words[-1:])) and not clues.is_transient:
        return Link.FITTING
    if clues.is_about_files or clues.cause.vague:
        return Link.POSSIBLE
    if call.tool in ("rm", "rmdir", "unlink") and call.words[-1:] and posixpath.isabs(call.words[-1]):
        return Link.NONE
    # An error that says which thing it lacks is not mended by making another.
    lacks_an_unnamed_thing = clues.lacks_something and not has_subject(bare(clues.cause.error))
    return clues.by_default if lacks_an_unnamed_thing or call.tool in ("cp", "mv", "ln", "rm") else Link.NONE


def _of_shell_change(change: Change, clues: Clues) -> Link:
    call = change.goal.call
    if call.tool in ("alias", "unalias"):
        typed = clues.goal.call.launch[:1]
        return Link.NAMED if any(word.partition("=")[0] in typed for word in call.words) else Link.NONE
    if call.tool in ("ulimit", "umask"):
        return Link.RELATED if _LIMITS.search(clues.output) else clues.by_default
    if call.tool == "source" and not change.variables and not _SETS_UP_A_SHELL.search(" ".join(call.words)):
        return clues.by_default
    return Link.RELATED


def _of_other(change: Change, clues: Clues) -> Link:
    call = change.goal.call
    if call.tool == "git":
        # Everything in a repository is done with git, so that it is the same program says little.
        if call.subcommand in ("submodule", "lfs") and clues.lacks_something:
            return Link.RELATED
        is_routine = call.subcommand == "branch" or (call.subcommand == "fetch" and not clues.lacks_something)
        return Link.POSSIBLE if is_routine else Link.FITTING
    is_kindred = (
        change.goal.program == clues.goal.program
        or clues.is_own(ecosystems.of_tool(call.tool))
        or share(telling_words(call.text), clues.context)
    )
    installed = change.effect is Effect.INSTALL and bool(change.wrote or not change.silent)
    if (
        (installed and clues.lacks_something and (is_kindred or call.tool in _SYSTEM_INSTALLERS))
        or (call.tool in _ENDS_PROCESSES and clues.is_taken)
        or (change.effect is Effect.SETUP and clues.is_unreachable and call.subcommand not in ("pull", "build"))
    ):
        return Link.RELATED
    if is_kindred:
        return Link.KINDRED
    is_task = call.script or call.tool in tools.TASK_RUNNERS
    is_the_projects = (change.effect in (Effect.SETUP, Effect.INSTALL) or clues.is_unreachable) and (
        is_task or change.wrote
    )
    return Link.KINDRED if is_the_projects else clues.by_default
