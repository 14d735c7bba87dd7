"""Signals that tie a change to a failure by what both mention."""

import posixpath

from agentlearnd.core import filekinds
from agentlearnd.core.commands import Effect
from agentlearnd.core.commands.operands import package_name
from agentlearnd.core.diagnosis.cause import Fault, Thing
from agentlearnd.core.fixes.steps import ROOT, PatchStep, VariableStep
from agentlearnd.core.learning.candidates import Candidate
from agentlearnd.core.learning.clues import Clues, holds_name
from agentlearnd.core.learning.merging import includes
from agentlearnd.core.learning.words import share, telling_words
from agentlearnd.core.tools import (
    Ecosystem,
    Role,
    ecosystem_of_file,
    ecosystem_of_tool,
    ecosystem_of_variable,
    is_variable_of,
)


def was_hinted(change: Candidate, clues: Clues) -> bool:
    return includes(clues.hinted, [change.step])


def names_subject(change: Candidate, clues: Clues) -> bool:
    subject = clues.cause.subject
    if clues.cause.thing is Thing.TEST or (clues.cause.thing is Thing.FILE and change.effect is Effect.EDIT):
        return False
    if holds_name(change.content, subject) or holds_name(change.content, posixpath.basename(subject)):
        return True
    return bool(change.footprint.packages) and share(change.words, clues.subject_words)


def resembles_subject(change: Candidate, clues: Clues) -> bool:
    return share(change.words | telling_words(*change.paths[:5]), clues.subject_words)


def is_spelled_out(change: Candidate, clues: Clues) -> bool:
    call = change.call
    if call is None or not call.words:
        return False
    command = " ".join((call.tool, *call.words))
    verb = f"{call.tool} {call.subcommand}"
    is_another_verb = bool(call.subcommand) and call.subcommand != clues.goal.call.subcommand
    return command in clues.output or (is_another_verb and verb in clues.output)


def name_is_printed(change: Candidate, clues: Clues) -> bool:
    """A variable's, a package's or a script's."""
    if isinstance(change.step, VariableStep):
        return holds_name(clues.output, change.step.name)
    names = [*map(package_name, change.footprint.packages)]
    if change.call and change.call.script and change.call.script != clues.goal.call.script:
        names.append(posixpath.basename(change.call.launch[-1]))
    return any(holds_name(clues.output, name) for name in names)


def makes_named_file(change: Candidate, clues: Clues) -> bool:
    """Or the folder of that file."""
    if isinstance(change.step, PatchStep) and change.step.change == "edit":
        return False
    if any(map(clues.error_names_file, change.paths)):
        return True
    named = f"{clues.cause.error} {clues.goal.call.text}"
    return any(holds_name(named, folder.rstrip("/")) for folder in change.footprint.creates)


def edits_named_file(change: Candidate, clues: Clues) -> bool:
    return isinstance(change.step, PatchStep) and clues.names_file(change.step.path)


def takes_named_file(change: Candidate, clues: Clues) -> bool:
    if change.call is None or change.change is None:
        return False
    operands = (word for word in (*change.call.words, *change.call.inputs) if len(word) > 2)
    return any(map(clues.names_file, (*map(change.change.goal.resolve, operands), *change.paths)))


def shares_error_word(change: Candidate, clues: Clues) -> bool:
    return share(_own_words(change, clues), clues.error_words)


def shares_output_word(change: Candidate, clues: Clues) -> bool:
    return share(_own_words(change, clues), clues.output_words - clues.error_words)


def shares_line_word(change: Candidate, clues: Clues) -> bool:
    program = telling_words(change.call.tool) if change.call else frozenset()
    return share(change.words | program | telling_words(*change.paths[:5]), clues.line_words)


def file_name_is_echoed(change: Candidate, clues: Clues) -> bool:
    """As `shop.py` is by `test_shop.py`."""
    stems = (posixpath.basename(path).lstrip(".").partition(".")[0] for path in change.paths[:5])
    return share(telling_words(*stems), clues.error_words | clues.output_words | clues.line_words)


def is_used_by_the_code(change: Candidate, clues: Clues) -> bool:
    if isinstance(change.step, VariableStep):
        return holds_name(clues.sources, change.step.name)
    names = [posixpath.basename(path) for path in change.paths[:5] if not clues.names_file(path)]
    names += [name.partition(".")[0] for name in names if len(name.partition(".")[0]) > 2]
    names += map(package_name, change.footprint.packages)
    return any(holds_name(clues.sources, name) for name in names)


def shares_code_word(change: Candidate, clues: Clues) -> bool:
    return not edits_named_file(change, clues) and not change.words.isdisjoint(clues.source_words)


def result_holds_error_word(change: Candidate, clues: Clues) -> bool:
    """What it printed or wrote, or the file that it edited."""
    if change.change and change.change.echoes & clues.error_words and not change.change.prints_data:
        return True
    return not telling_words(change.text[:8000]).isdisjoint(clues.error_words)


def is_same_tool(change: Candidate, clues: Clues) -> bool:
    tool = clues.goal.call.tool
    if isinstance(change.step, VariableStep):
        name = change.step.name
        return is_variable_of(tool, name) or (len(tool) > 1 and name.lower().startswith(tool[:4].lower()))
    if isinstance(change.step, PatchStep):
        return len(tool) > 1 and tool.lower() in posixpath.basename(change.step.path).lower()
    if change.change is None or change.has_role(Role.VERSION_CONTROL):
        return False
    return change.change.goal.program == clues.goal.program


def is_same_language(change: Candidate, clues: Clues) -> bool:
    return clues.ecosystem is not None and _ecosystem(change) is clues.ecosystem


def is_other_language(change: Candidate, clues: Clues) -> bool:
    return clues.ecosystem is not None and _ecosystem(change) not in (None, clues.ecosystem)


def is_for_another_thing(change: Candidate, clues: Clues) -> bool:
    """The error names a variable, file or package, and this change deals with another."""
    cause = clues.cause
    if not cause.subject or cause.fault not in (Fault.MISSING, Fault.DENIED):
        return False
    if resembles_subject(change, clues) or names_subject(change, clues) or makes_named_file(change, clues):
        return False
    if isinstance(change.step, VariableStep):
        return cause.thing is Thing.VARIABLE
    if change.footprint.packages:
        # A package may go by another name than what it provides.
        return cause.thing not in (Thing.PACKAGE, Thing.PROGRAM, Thing.OTHER)
    return change.effect is Effect.FILES


def is_mentioned(change: Candidate, clues: Clues) -> bool:
    return any(tie(change, clues) for tie in _ANY_TIE)


def points_into_the_project(change: Candidate, clues: Clues) -> bool:
    """Nobody sets such a variable, or unsets one, for their own comfort."""
    return isinstance(change.step, VariableStep) and (change.step.value is None or ROOT in change.step.value)


def configures_the_tool(change: Candidate, clues: Clues) -> bool:
    is_a_setting = isinstance(change.step, PatchStep) and filekinds.is_settings(change.step.path)
    return is_a_setting and (is_same_language(change, clues) or is_same_tool(change, clues))


def _own_words(change: Candidate, clues: Clues) -> frozenset[str]:
    """Less those that any call of the same command would have."""
    words = change.words
    if change.call and change.call.tool != clues.goal.call.tool and not change.has_role(Role.VERSION_CONTROL):
        words |= telling_words(change.call.tool)
    if change.call and (change.call.tool, change.call.subcommand) == (clues.goal.call.tool, clues.goal.call.subcommand):
        words -= telling_words(clues.goal.call.text)
    return words


def _ecosystem(change: Candidate) -> Ecosystem | None:
    if isinstance(change.step, PatchStep):
        return ecosystem_of_file(change.step.path)
    if isinstance(change.step, VariableStep):
        return ecosystem_of_variable(change.step.name)
    if change.call is None:
        return None
    return ecosystem_of_tool(change.call.tool) or next(filter(None, map(ecosystem_of_file, change.call.words)), None)


DIRECT_TIES = (was_hinted, names_subject, is_spelled_out, name_is_printed, makes_named_file)
_ANY_TIE = (
    *DIRECT_TIES,
    resembles_subject,
    edits_named_file,
    takes_named_file,
    shares_error_word,
    shares_output_word,
    shares_line_word,
    file_name_is_echoed,
    is_used_by_the_code,
    is_same_tool,
)
