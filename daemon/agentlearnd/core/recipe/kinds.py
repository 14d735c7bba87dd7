"""What sort of work a step is, for someone who sets a checkout up."""

import posixpath
import re
from functools import lru_cache

from agentlearnd.core.commands import Call, Effect, parse_line
from agentlearnd.core.commands.arguments import arguments_of
from agentlearnd.core.commands.footprint import footprint_of
from agentlearnd.core.fixes.steps import RunStep, Step
from agentlearnd.core.learning.merging import step_key
from agentlearnd.core.project import digest
from agentlearnd.core.tools import Role, ecosystem_of_tool, has_role
from agentlearnd.core.tools.rows import Harm

_UPKEEP_VERBS = frozenset("restart reload stop down fmt format fix rollback downgrade revert uninstall tidy".split())
# What version control has to do with a fresh clone.
_COMPLETES_A_CLONE = frozenset("submodule lfs config unshallow tags".split())
_LOADS_DATA = (Harm.DATA.value, Harm.UNSEEN_SQL.value)


@lru_cache(maxsize=256)
def mark_of(step: Step) -> str:
    """A short name that spellings of one step share, and that holds none of its text."""
    return digest(step_key(step), length=8)


def main_call(step: RunStep) -> Call:
    return parse_line(step.command).main


def verbs_of(call: Call) -> frozenset[str]:
    """The words in its script's name, subcommands and options, where `db:migrate` is two."""
    script = posixpath.basename(call.script or "")
    words = [word for word in call.words if re.fullmatch(r"[\w:-]+", word)]
    return frozenset(re.findall("[a-z]+", " ".join((script, *words)).lower()))


def names_its_output(step: RunStep) -> bool:
    """As a compiler that is run by hand does."""
    call = main_call(step)
    return ecosystem_of_tool(call.tool) is not None and bool(arguments_of(call).outputs)


def is_upkeep(step: RunStep, *, may_load_data: bool = False) -> bool:
    """Whether it repairs a checkout that has been worked in, or acts on the work itself."""
    return any(_is_upkeep(call, may_load_data) for call in parse_line(step.command).calls if call.role == "work")


def _is_upkeep(call: Call, may_load_data: bool) -> bool:
    footprint = footprint_of(call)
    if footprint.sends or footprint.removes:
        return True
    if footprint.destroys and not (may_load_data and footprint.destroys in _LOADS_DATA):
        return True
    if has_role(call.tool, Role.VERSION_CONTROL):
        return _COMPLETES_A_CLONE.isdisjoint(verbs_of(call))
    if call.effect in (Effect.CLEAN, Effect.LEAVE) or has_role(call.tool, Role.FORMATTER):
        return True
    if call.effect is not Effect.CHECK and call.effect is not Effect.INSTALL and has_role(call.tool, Role.CHECKER):
        return True  # It rewrites sources or snapshots.
    return not footprint.packages and not _UPKEEP_VERBS.isdisjoint(verbs_of(call))
