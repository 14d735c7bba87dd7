"""Which steps of a fix may destroy something or write to a remote, and so need a typed yes.

A program counts wherever its name stands, also inside quotes, `$(...)`, `xargs` or `ssh`: asking once too often costs
three letters. This guards against accidents with one's own history. It cannot see into a script, which is why a fix
from anyone else needs the typed yes whatever it holds.
"""

import re
from collections.abc import Iterator

from agentlearnd.core.commands.footprint import Footprint, footprint_of_program
from agentlearnd.core.commands.launchers import see_through, tool_name
from agentlearnd.core.commands.skimming import Skimmed, located, skim
from agentlearnd.core.fixes.steps import PatchStep, RerunStep, RunStep, Step, VariableStep
from agentlearnd.core.tools import Role, has_role, is_known
from agentlearnd.core.tools.general import HARMFUL_CODE
from agentlearnd.core.tools.rows import Harm

MAX_WORDS = 200  # in one simple command, since each may start another

_DISK = re.compile(r"/dev/(?:sd|nvme|vd|xvd|hd|mmcblk|disk|mapper).*")
_EXPANDS = re.compile(r"[$`*?\[{]")
_NO_TEXT = ("", "-n", "/dev/null")
# Their values are run as code by the shell or by every program.
_CODE_VARIABLES = frozenset("PROMPT_COMMAND BASH_ENV ENV LD_PRELOAD LD_AUDIT PS0 PS1 PS4 PROMPT".split())


def hazard(step: Step) -> str | None:
    """What makes a step destructive, as in "deletes files", or None."""
    match step:
        case RunStep() | RerunStep():
            return command_hazard(step.command)
        case PatchStep(change="delete"):
            return "deletes a file"
        case VariableStep() if step.name in _CODE_VARIABLES and step.value:
            return "makes your shell run code"
    return None


def command_hazard(command: str) -> str | None:
    """What a line may do whatever files exist. For the harm that depends on them, see `overwritten`."""
    return next(_hazards(command), None)


def overwritten(command: str) -> tuple[str, ...]:
    """The paths that a line replaces if they exist, relative to where it starts. One may be a folder or begin with `~`.

    A path that only the shell can work out is left out, and `command_hazard` reports it.
    """
    paths = (path for simple in skim(command) for path in _replaced(simple))
    return tuple(dict.fromkeys(path for path in paths if not _EXPANDS.search(path)))


def _hazards(command: str) -> Iterator[str]:
    simples = list(skim(command))
    if any(len(simple.words) > MAX_WORDS for simple in simples):
        yield "is too long to check"
    if _runs_a_download(command, simples):
        yield "runs a script from the network"
    yield from (harm.value for harm, code in HARMFUL_CODE.items() if code.search(command))
    for simple in simples:
        yield from _of_programs(simple)
        yield from _of_writing(simple)


def _of_programs(simple: Skimmed) -> Iterator[str]:
    for name, footprint in _programs(simple):
        if has_role(name, Role.ELEVATES):
            yield "runs as another user"
        if footprint.destroys:
            yield footprint.destroys
        if footprint.sends:
            yield "writes to a remote"
        if simple.is_fed and has_role(name, Role.DATABASE_CLIENT):
            yield Harm.UNSEEN_SQL.value


def _programs(simple: Skimmed) -> Iterator[tuple[str, Footprint]]:
    """Each known program that a word names, then the one that is launched, which may be unknown."""
    for index, word in enumerate(simple.words):
        name = _known_name(word)
        if name is None:
            continue
        footprint = footprint_of_program(name, None, simple.words[index + 1 :])
        yield name, footprint
        only_names_follow = footprint.packages or footprint.installs_declared
        if only_names_follow or (index == 0 and has_role(name, Role.FILE_TOOL)):
            return
    launched = see_through(simple.words)
    yield launched.tool, footprint_of_program(launched.tool, launched.script, launched.words)


def _known_name(word: str) -> str | None:
    name = tool_name(word)
    # A program may come with an ending or a version: `mkfs.ext4`, `manage.py`, `rimraf@5`.
    return next((known for known in (name, re.split(r"[.@]", name)[0]) if is_known(known)), None)


def _of_writing(simple: Skimmed) -> Iterator[str]:
    if any(map(_DISK.fullmatch, simple.replaced)):
        yield Harm.DISK.value
    paths = _replaced(simple)
    if paths and _prints_nothing(simple):
        yield "empties a file"
    if any(map(_EXPANDS.search, paths)):
        yield "may overwrite files that it does not name"


def _replaced(simple: Skimmed) -> list[str]:
    launched = see_through(simple.words)
    footprint = footprint_of_program(launched.tool, launched.script, launched.words)
    paths = [*simple.replaced, *footprint.overwrites]
    return [located(simple.directory, path) for path in paths if not path.startswith("/dev/")]


def _prints_nothing(simple: Skimmed) -> bool:
    if not simple.words:
        return True
    program, *arguments = simple.words
    return has_role(tool_name(program), Role.ECHO) and not simple.is_fed and all(word in _NO_TEXT for word in arguments)


def _runs_a_download(command: str, simples: list[Skimmed]) -> bool:
    launched = [(simple, see_through(simple.words)) for simple in simples]
    if not any(has_role(call.tool, Role.DOWNLOADER) for _, call in launched):
        return False
    is_substituted = re.search(r"[<$]\(|`", command) is not None
    return is_substituted or any(simple.is_fed and has_role(call.tool, Role.INTERPRETER) for simple, call in launched)
