"""The link of a variable that was set or unset."""

import re

from agentlearnd.core.fixes.steps import ROOT, VariableStep
from agentlearnd.core.learning.links.clues import Clues, Link, words_of
from agentlearnd.core.learning.words import share, telling_words

STEERS_TOOLS = re.compile(
    r"\w*(PATH|LIB|LIBS\w*|FLAGS|_HOME|_DIR|_OPTIONS|_OPTS|CONFIG|INPUTS|_PROXY|_proxy|_CA_\w+|CERT\w*)"
    r"|LANG|LC_\w+|TZ|HOME|CC|TMPDIR"
)
_SHOWS_MORE = re.compile(r"(\w+_)?(DEBUG|VERBOSE|VERBOSITY|LOG|LOG_?LEVEL|(BACK)?TRACE|COLOU?R)")
_ADDRESS = re.compile(r"HOST|PORT|UR[LI]|ADDR|ENDPOINT|DSN|SOCK|SERVER|://")
_POSTGRES = re.compile(r"psql|pg_\w+|(create|drop)(db|user)")


def link_of_variable(step: VariableStep, clues: Clues) -> Link:
    name = step.name
    if _SHOWS_MORE.fullmatch(name) and name not in clues.cause.error:  # Many a tool suggests these after any error.
        return Link.NONE
    if clues.in_output(name):
        return Link.NAMED
    steers = STEERS_TOOLS.fullmatch(name)
    if not steers and share(telling_words(name), clues.subject):
        return Link.NAMED
    if steers or clues.in_sources(name) or share(words_of(step), clues.subject | clues.context):
        return Link.RELATED
    if _is_the_tools(name, clues):
        return Link.RELATED
    # Nobody unsets a variable, or points one into the project, for their own comfort.
    is_address = clues.is_unreachable and _ADDRESS.search(f"{name}={step.value}")
    return Link.FITTING if step.value is None or ROOT in step.value or is_address else clues.by_default


def _is_the_tools(name: str, clues: Clues) -> bool:
    tool = clues.goal.call.tool
    if clues.ecosystem and name.startswith(tuple(clues.ecosystem.variables.split())):
        return True
    return len(tool) > 1 and name.lower().startswith("pg" if _POSTGRES.fullmatch(tool) else tool[:4].lower())
