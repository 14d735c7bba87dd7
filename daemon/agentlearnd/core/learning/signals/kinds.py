"""Signals for what sort of change it is, and whether that sort mends this sort of fault."""

import re

from agentlearnd.core import filekinds
from agentlearnd.core.commands import Effect
from agentlearnd.core.diagnosis.cause import Fault, Thing
from agentlearnd.core.fixes.steps import PatchStep, RunStep, VariableStep
from agentlearnd.core.gotchas.scope import OWN_WORK
from agentlearnd.core.learning.candidates import Candidate
from agentlearnd.core.learning.clues import Clues
from agentlearnd.core.learning.signals.ties import is_other_language, is_same_language, is_same_tool
from agentlearnd.core.tools import Role, has_role

_SEARCH_PATH = re.compile(r"\w*(PATH|LIBS?\w*|INPUTS|_HOME|_DIR|_ROOT)")
_STEERS_TOOLS = re.compile(r"\w*(FLAGS|_OPTIONS|_OPTS|CONFIG|_CA_\w+|CERT\w*)")
_READ_BY_ANY_TOOL = re.compile(
    r"(DY?LD_\w+_|LD_\w+_|PKG_CONFIG_|C|LIBRARY_)?PATH|(C|CPP|CXX|LD)FLAGS|LANG|LC_\w+|TZ|CC|HOME|TMPDIR|SSL_CERT\w+"
    r"|(?i:\w+_proxy)"
)
_SHOWS_MORE = re.compile(r"(\w+_)?(DEBUG|VERBOSE|VERBOSITY|LOG|LOG_?LEVEL|(BACK)?TRACE|COLOU?R)")
_ADDRESS = re.compile(r"HOST|PORT|UR[LI]|ADDR|ENDPOINT|DSN|SOCK|SERVER|PROXY|://", re.I)
_SPARE_COPY = re.compile(r"(\.(bak|orig|old|backup|save)\w*|~)$|^/tmp/|(^|/)backups?(/|$)")
_SETS_UP_A_SHELL = re.compile(r"activate|env|vars|setup|rc\b|profile|secret|conf|^eval ")
# A blank line, or a comment that is no directive.
_COMMENT = re.compile(
    r'\s*((#|///?|--|;+|%|/\*\*?|<!--) (?!.*(noqa|type:|disable|ignore|coding|frozen_|\+build|shellcheck)).*|""".*""")?'
)
# Editors and hosting services read these, and of local tools only linters do.
_FOR_OTHER_READERS = re.compile(r"(^|/)(\.editorconfig|\.mailmap|CODEOWNERS|\.gitlab-ci\.yml|\.github/|\.circleci/)")
_IN_A_LIBRARY = re.compile(r"(site-packages|node_modules|vendor)/")
_ABOUT_A_SCHEMA = re.compile(r"(?i)schema|migrat|upgrade|create|init|structure|\bddl\b")
_STARTS = frozenset(("start", "up", "restart", "serve"))
_STOPS = frozenset(("stop", "down", "kill", "free", "unlock", "restart"))


# The sort of change that mends this sort of fault.


def installs_what_may_be_missing(change: Candidate, clues: Clues) -> bool:
    lacks_software = clues.lacks(Thing.PACKAGE, Thing.PROGRAM) or clues.cause.category == "dependency"
    lacks_software = lacks_software or _IN_A_LIBRARY.search(clues.cause.error) is not None
    return change.effect is Effect.INSTALL and lacks_software and not is_other_language(change, clues)


def installs_what_is_declared(change: Candidate, clues: Clues) -> bool:
    is_out_of_step = clues.cause.fault in (Fault.MISSING, Fault.VERSION)
    return change.footprint.installs_declared and is_out_of_step and not is_other_language(change, clues)


def extends_a_search_path(change: Candidate, clues: Clues) -> bool:
    return _is_variable(change, _SEARCH_PATH) and steers_tools(change, clues) and clues.cause.fault is Fault.MISSING


def sets_up_the_shell(change: Candidate, clues: Clues) -> bool:
    if not isinstance(change.step, RunStep) or not change.step.in_shell or change.change is None:
        return False
    is_set_up = change.change.variables or _SETS_UP_A_SHELL.search(change.step.command) is not None
    return is_set_up and clues.cause.fault not in (*OWN_WORK, Fault.REPOSITORY, Fault.IN_USE)


def reaches_a_server(change: Candidate, clues: Clues) -> bool:
    if clues.cause.fault is not Fault.UNREACHABLE:
        return False
    if isinstance(change.step, VariableStep):
        return _ADDRESS.search(change.content) is not None
    return starts_a_service(change, clues)


def frees_what_is_taken(change: Candidate, clues: Clues) -> bool:
    if isinstance(change.step, VariableStep):  # It picks another port.
        return clues.cause.fault is Fault.IN_USE and _ADDRESS.search(change.step.name) is not None
    removes = bool(change.footprint.removes) and not change.footprint.creates
    frees = change.has_role(Role.ENDS_PROCESSES) or _has_verb(change, _STOPS) or removes
    return frees and clues.cause.fault is Fault.IN_USE


def grants_what_is_denied(change: Candidate, clues: Clues) -> bool:
    return bool(change.footprint.changes_mode) and clues.cause.fault is Fault.DENIED


def mends_the_repository(change: Candidate, clues: Clues) -> bool:
    return change.has_role(Role.VERSION_CONTROL) and clues.is_about_the_repository


def formats_for_style(change: Candidate, clues: Clues) -> bool:
    is_about_style = clues.cause.fault is Fault.STYLE or has_role(clues.goal.call.tool, Role.FORMATTER)
    return _formats(change) and is_about_style


def clears_old_products(change: Candidate, clues: Clues) -> bool:
    is_a_build = has_role(clues.goal.call.tool, Role.BUILDER)
    return cleans(change, clues) and is_a_build and clues.cause.fault not in (*OWN_WORK, Fault.UNREACHABLE)


def edits_code_at_fault(change: Candidate, clues: Clues) -> bool:
    return edits_code(change, clues) and clues.cause.fault in OWN_WORK


def builds_the_schema(change: Candidate, clues: Clues) -> bool:
    return clues.lacks(Thing.TABLE) and change.call is not None and _ABOUT_A_SCHEMA.search(change.content) is not None


def runs_a_task_for_what_is_missing(change: Candidate, clues: Clues) -> bool:
    may_make_it = is_a_task_of_the_project(change, clues) and not starts_a_service(change, clues)
    return may_make_it and clues.lacks(Thing.FILE, Thing.TABLE, Thing.OTHER)


def sets_up_what_is_missing(change: Candidate, clues: Clues) -> bool:
    is_missing = clues.cause.fault in (Fault.MISSING, Fault.VERSION) and not clues.lacks(Thing.VARIABLE)
    return change.effect is Effect.SETUP and is_missing and not change.has_role(Role.VERSION_CONTROL)


# Sorts that are often, or seldom, the fix of anything.


def is_a_task_of_the_project(change: Candidate, clues: Clues) -> bool:
    is_a_script = change.call is not None and change.call.script is not None
    return is_a_script or (change.has_role(Role.TASK_RUNNER) and change.effect is not Effect.INSTALL)


def steers_tools(change: Candidate, clues: Clues) -> bool:
    """One with a prefix of its own, such as `RCLONE_CONFIG`, steers only that tool or language."""
    if _is_variable(change, _READ_BY_ANY_TOOL):
        return True
    is_for_it = is_same_tool(change, clues) or is_same_language(change, clues) or clues.ecosystem is None
    return is_for_it and (_is_variable(change, _STEERS_TOOLS) or _is_variable(change, _SEARCH_PATH))


def only_shows_more(change: Candidate, clues: Clues) -> bool:
    """Many a tool suggests such a variable after any error."""
    return _is_variable(change, _SHOWS_MORE) and change.content.partition("=")[0] not in clues.cause.error


def edits_code(change: Candidate, clues: Clues) -> bool:
    is_a_patch = isinstance(change.step, PatchStep)
    return is_a_patch and not filekinds.is_settings(change.paths[0]) and not filekinds.is_prose(change.paths[0])


def edits_a_setting(change: Candidate, clues: Clues) -> bool:
    return isinstance(change.step, PatchStep) and filekinds.is_settings(change.step.path)


def is_for_readers(change: Candidate, clues: Clues) -> bool:
    """Prose, and the settings of editors and hosting services, that the failure does not name."""
    paths = change.paths if change.effect in (Effect.EDIT, Effect.FILES) else ()
    is_for_others = (filekinds.is_prose(path) or _FOR_OTHER_READERS.search(path) for path in paths)
    return bool(paths) and all(is_for_others) and not any(map(clues.names_file, paths))


def changes_only_comments(change: Candidate, clues: Clues) -> bool:
    if not isinstance(change.step, PatchStep) or change.step.change != "edit" or not change.step.hunks:
        return False
    return all(map(_COMMENT.fullmatch, change.lines)) and clues.cause.fault is not Fault.STYLE


def only_formats(change: Candidate, clues: Clues) -> bool:
    return _formats(change) and not formats_for_style(change, clues)


def cleans(change: Candidate, clues: Clues) -> bool:
    return change.effect is Effect.CLEAN


def installs_by_name(change: Candidate, clues: Clues) -> bool:
    return bool(change.footprint.packages)


def starts_a_service(change: Candidate, clues: Clues) -> bool:
    if change.call is None:
        return False
    stays_up = isinstance(change.step, RunStep) and change.step.stays_up
    return stays_up or change.footprint.starts_service or change.call.then == "&" or _has_verb(change, _STARTS)


def is_other_repository_work(change: Candidate, clues: Clues) -> bool:
    is_routine = change.has_role(Role.VERSION_CONTROL) and not change.paths
    return is_routine and not clues.is_about_the_repository


def makes_a_spare_copy(change: Candidate, clues: Clues) -> bool:
    """A copy changes only its destination, however much its source has to do with the error."""
    copies = change.footprint.creates if change.effect is Effect.FILES and not change.footprint.removes else ()
    named = f"{clues.output} {clues.goal.call.text}"
    return any(_SPARE_COPY.search(copy) and copy not in named for copy in copies)


def _is_variable(change: Candidate, name: re.Pattern[str]) -> bool:
    return isinstance(change.step, VariableStep) and name.fullmatch(change.step.name) is not None


def _formats(change: Candidate) -> bool:
    return change.has_role(Role.FORMATTER) or (change.call is not None and change.call.subcommand in ("fmt", "format"))


def _has_verb(change: Candidate, verbs: frozenset[str]) -> bool:
    return change.call is not None and not verbs.isdisjoint(re.findall(r"[a-z]+", change.content))


REMEDIES = (
    installs_what_may_be_missing,
    installs_what_is_declared,
    extends_a_search_path,
    sets_up_the_shell,
    reaches_a_server,
    frees_what_is_taken,
    grants_what_is_denied,
    mends_the_repository,
    formats_for_style,
    clears_old_products,
    builds_the_schema,
    runs_a_task_for_what_is_missing,
    edits_code_at_fault,
)
