"""What a gotcha is found by, besides its fingerprint. The store keeps an index of these."""

from agentlearnd.core.commands import Call, parse_line
from agentlearnd.core.commands.footprint import footprint_of, rewrites_sources
from agentlearnd.core.commands.straying import path_as_typed, strayed_path
from agentlearnd.core.diagnosis.cause import Cause, Fault, Thing
from agentlearnd.core.diagnosis.complaints import unmatched_pattern
from agentlearnd.core.fixes.steps import DirectoryStep, RerunStep, RunStep, Step
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.recipe.lessons import is_about_set_up
from agentlearnd.core.tools import Role, has_role

# A fix that installs whatever the project declares.
INSTALLS_DECLARED = "installs"
# A lesson for the recipe.
SETS_UP = "sets up"
# A fix for a path that was spelled from further up than the shell's directory.
STRAYED = "strayed"
# A fix for a word that the shell took for a pattern of file names.
UNQUOTED = "unquoted"
# A fix that starts a program of the project's own through a launcher, as `npx` does.
LAUNCHED = "launched"
# Whichever tool says that one of these is missing, it is the same fault.
_SAME_IN_ANY_WORDS = (Thing.PROGRAM, Thing.VARIABLE, Thing.PACKAGE)


def keys_of(gotcha: Gotcha) -> list[str]:
    if gotcha.kind == "pattern":
        return [pattern_key(gotcha.shape)]
    if gotcha.kind == "convention":
        return [rule_key(rule_of(gotcha))]
    if gotcha.kind != "fix" or not gotcha.is_listed:
        return []
    keys = [subject_key(gotcha), *map(lesser_key, gotcha.others)]
    if any(slot.source in ("subject", "suggestion") for slot in gotcha.slots) or gotcha.thing is Thing.PACKAGE:
        keys.append(example_key(gotcha.shape))
    if _installs_declared(gotcha):
        keys.append(INSTALLS_DECLARED)
    if is_about_set_up(gotcha):
        keys.append(SETS_UP)
    if not gotcha.evidence and gotcha.vague:
        keys.append(unseen_key(gotcha.goal))
    if any(isinstance(step, RerunStep) for step in gotcha.steps):
        keys.append(line_key(parse_line(gotcha.command).main))
        keys.append(UNQUOTED if unmatched_pattern(gotcha.error) else _rejected_key_of(gotcha))
    if _has_strayed(gotcha):
        keys.append(STRAYED)
    if launcher_of(gotcha):
        keys.append(LAUNCHED)
    if gotcha.fault is Fault.STYLE and gotcha.rule and all(map(_rewrites_sources, gotcha.steps)):
        keys.append(fixer_key(gotcha.rule))
    return [key for key in keys if key]


def subject_key(failure: Gotcha | Cause) -> str:
    """Returns "" where the subject alone does not identify the fault."""
    if failure.fault is Fault.MISSING and failure.thing in _SAME_IN_ANY_WORDS and failure.subject:
        return f"missing {failure.thing} {failure.subject}"
    return ""


def lesser_key(fingerprint: str) -> str:
    """For a line that stood beside the gotcha's error."""
    return f"beside {fingerprint}"


def pattern_key(shape: str) -> str:
    return f"pattern {shape}"


def rule_of(convention: Gotcha) -> str:
    """Its error opens with it, since team files have no field for a rule."""
    return convention.error.partition(": ")[0]


def rule_key(rule: str) -> str:
    return f"rule {rule}"


def fixer_key(rule: str) -> str:
    """For a command that mends a linter's rule by itself."""
    return f"fixer {rule}"


def example_key(shape: str) -> str:
    """For the fixes that a pattern may be drawn from."""
    return shape and f"example {shape}"


def unseen_key(goal: str) -> str:
    """For a fix that was learned without the failure's output."""
    return f"unseen {goal}"


def line_key(call: Call) -> str:
    """For a fix that changes this very line."""
    return f"line {' '.join(call.text.split())}"


def rejected_key(word: str, tool: str) -> str:
    """For a line that does without a missing program, or without an option or verb that `tool` does not know."""
    return f"rejected {tool} {word.lstrip('-')}"


def launcher_of(gotcha: Gotcha) -> str:
    """Returns the launcher with which a missing program was found, or ""."""
    match gotcha.steps:
        case (RerunStep(added=(launcher,), removed=()),) if gotcha.thing is Thing.PROGRAM:
            return launcher if has_role(launcher, Role.FINDS_PROGRAMS) else ""
    return ""


def _rewrites_sources(step: Step) -> bool:
    return isinstance(step, RunStep | RerunStep) and rewrites_sources(parse_line(step.command).main)


def _rejected_key_of(gotcha: Gotcha) -> str:
    if (gotcha.fault, gotcha.thing) == (Fault.MISSING, Thing.PROGRAM):
        return rejected_key(gotcha.subject, "")
    if (gotcha.fault, gotcha.thing) == (Fault.USAGE, Thing.OPTION):
        return rejected_key(gotcha.subject, gotcha.tool)
    return ""


def _has_strayed(gotcha: Gotcha) -> bool:
    if gotcha.cwd == "." or not gotcha.subject:
        return False
    words = parse_line(gotcha.command).main.words
    went_back = DirectoryStep(path=".") in gotcha.steps and bool(path_as_typed(words, gotcha.subject))
    return went_back or bool(strayed_path(words, gotcha.cwd, gotcha.subject))


def _installs_declared(gotcha: Gotcha) -> bool:
    commands = (step.command for step in gotcha.steps if isinstance(step, RunStep))
    return any(footprint_of(call).installs_declared for command in commands for call in parse_line(command).calls)
