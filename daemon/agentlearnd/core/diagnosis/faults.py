"""What is wrong, read from an error's words once its names are set aside."""

from dataclasses import dataclass

from agentlearnd.core.diagnosis.cause import Fault, Thing
from agentlearnd.core.diagnosis.subjects import Subject
from agentlearnd.core.text.scanning import PatternSet, regex, scannable

_ANY = frozenset(Thing)
_INSTALLED = frozenset({Thing.PROGRAM, Thing.PACKAGE})
_OUTSIDE_THE_CODE = _INSTALLED | {Thing.FILE, Thing.VARIABLE, Thing.TABLE}

_ABSENT = (
    r"no such|not ?found|(?:not|n't) (?:be )?"
    r"(?:found|exist|installed|set|present|defined|configured|provided|available)"
    r"|(?:not|n't|unable to|failed to) (?:find|locate|resolve|load|open|import|stat|access)|\bmissing\b|DoesNotExist"
    r"|\bno (?:\S+ ){1,4}(?:named|called|found|for|to|exists|provides|specified|given|available)\b|\bENOENT|NoClassDef"
    r"|\bunknown\b|unresolved|unbound|unset\b|must be set|is required|(?:does not|doesn't) contain|there is no"
    r"|failed opening|know how to"
)
_EXPECTATION = r"\b(?:should|expect(?:ed|s|ing)?|want(?:ed)?|got|not equal)\b"
_NAMES = r"""(?<!\w)['"`‘“][^\s'"`’”]{1,200}['"`’”]|[\w.@~-]*/[\w./@-]+"""
_SAID_BY_A_TEST = r"\S+:\d+: |(?:Error|Messages): |.*\b(?:FAIL(?:ED)?|failed)\b"  # and not by its runner
_COMPILED_OR_THROWN = r"\w:\d+:\d+|\w(?:Error|Exception)\b|^panic:|panicked at"
_SOURCE_LINE = (
    r"\.(?:[cm]?[jt]sx?|py|rb|php|p[lm]|lua|go|rs|java|kt|scala|exs?|erl|hs|ml|[ch]|cc|[ch]pp|cs|swift|zig|nim|dart"
    r"|vue|s?css|asm|f90)(?::\[?\d|\(\d+,| line \d| \(\d+:)"
)


@dataclass(frozen=True, slots=True)
class Sign:
    fault: Fault
    words: str  # RE2, in any letter case
    things: frozenset[Thing] = _ANY  # it counts only for such a subject
    in_test: bool = False  # and only in the report of a failed test


# The first that matches counts.
_SIGNS = (
    Sign(
        Fault.MISSING,
        r"command not found|nicht gefunden|introuvable|no (?:se )?(?:ha )?encontr|non trovat|n.o encontrad"
        r"|no module named|no such (?:file|table|column)|\bENOENT\b|bad interpreter",
    ),
    Sign(Fault.MISSING, r"not found|does not exist", frozenset({Thing.PROGRAM, Thing.TABLE})),
    Sign(
        Fault.ASSERTION,
        r"\bassert(?:ion|ing|_\w+|ionerror|ionfailed\w*)?\b|\bexpect\(|\(test .*\)$|[,;] want\b|^failed test|^not ok"
        r"|^(?:--- )?(?-i:FAIL(?:ED)?):? \S+(?: \(.*\))?$|\.\.\. FAILED|^Failure/Error|snapshot.* (?:mis|not )match",
    ),
    Sign(Fault.ASSERTION, _EXPECTATION, in_test=True),
    Sign(
        Fault.REPOSITORY,
        r"upstream branch|no tracking information|rejected\]|merge conflict|^CONFLICT|would be overwritten|unmerged"
        r"|(?:unstaged|uncommitted|local) changes|not (?:currently on a branch|a git repository)|unrelated histories"
        r"|divergent branches|fast-forward|remote ref\b|refspec|pathspec|unknown revision|bad (?:revision|object)"
        r"|nothing (?:added )?to commit|no changes added|merge base|detached HEAD"
        r"|(?:tree|directory|repo\w*) (?:is )?(?:not clean|dirty)|dirty (?:work|tree|repo)"
        r"|(?:working )?tree is (?:dirty|not clean)"
        r"|(?:rebase|merge|cherry-pick) (?:is )?in progress|MERGE_HEAD|already checked out|not fully merged"
        r"|invalid reference|paths are ignored|could not apply|patch (?:does not apply|failed)|push destination",
    ),
    Sign(Fault.REPOSITORY, rf"{_ABSENT}|exists|cannot|refusing|not a valid", frozenset({Thing.BRANCH})),
    Sign(
        Fault.IN_USE,
        r"\bin use\b|ADDRINUSE|already (?:allocated|running|exists|used|bound|started|taken|being used)"
        r"|\b(?:is|are|already) locked"
        r"|(?:acquire|get|obtain|waiting for|holds?) (?:\w+ ){0,2}lock\b|\bbusy\b|file exists|\bEEXIST"
        r"|being (?:accessed|used) by|another (?:\w+ ){1,2}(?:is|seems to be) running|lock (?:is )?held",
    ),
    Sign(
        Fault.TRANSIENT,
        r"timed out|\btime-?out(?:error|exception)?\b|ETIMEDOUT|deadline exceeded|rate.?limit|too many requests"
        r"|temporarily unavailable|try again later|connection reset|socket hang up|ECONNRESET|service unavailable"
        r"|bad gateway"
        r"|(?:error|status|HTTP|code):? (?:429|50[234])\b",
    ),
    Sign(
        Fault.DENIED,
        r"permission denied|not permitted$|operation not permitted|access (?:is )?denied|\bEACCES|\bEPERM"
        r"|unauthori[sz]ed"
        r"|forbidden|authenticat|credential|certificate|\bx509|publickey|host key|dubious ownership"
        r"|not (?:an )?executable"
        r"|read-?only (?:file|database|transaction)|(?:error|status|HTTP|code):? 40[13]\b|externally.managed|too open"
        r"|insufficient (?:permission|privilege)|not logged in|must be (?:root|owner|superuser)|password"
        r"|(?:token|session) (?:has |is )?(?:expired|invalid)",
    ),
    Sign(
        Fault.UNREACHABLE,
        r"connection ?refused|ECONNREFUSED|(?:not|n't|unable to|failed to) (?:connect|reach)|unreachable"
        r"|no route to host"
        r"|resolve host|name resolution|service not known|\bENOTFOUND|no response|EAI_AGAIN|no such host|UnknownHost"
        r"|is not running"
        r"|connection to (?:the )?server.* (?:failed|refused)",
    ),
    Sign(
        Fault.VERSION,
        r"out of (?:date|sync)|out-of-date|outdated|\bstale\b|too (?:old|new)|needs? to be updated|no longer supported"
        r"|(?:requires?|needs?|supports only) .{0,30}(?:[<>~^]=? ?v?\d|\d\.\d|version)|or (?:newer|later|higher)"
        r"|version.*(?:mismatch|\d.* required|not (?:found|supported|match))|(?:unsupported|incompatible|wrong) .{0,20}"
        r"(?:version|engine)|not compatible|incompatible with|select a version|was removed in|ERESOLVE"
        r"|conflict.* dependenc|dependency conflict"
        r"|inconsistent vendoring|updates to \S+ needed|lock ?file.* (?:needs|not|must|frozen)|frozen.lockfile"
        r"|--locked|ClassVersionError|changed significantly|no matching version"
        r"|(?:pending|unapplied) migration|migrations are pending|\bin sync|checksum mismatch|is behind|not up.to.date",
    ),
    Sign(
        Fault.STYLE,
        r"reformat|code style|not (?:\w+ )?formatted|formatting|incorrectly (?:sorted|formatted)|^Diff in ",
    ),
    Sign(
        Fault.USAGE,
        r"(?:unknown|unrecogni[sz]ed|invalid|illegal|no such|bad|unsupported) (?:\w+ )?(?:option|flag|switch|choice)"
        r"|unrecogni[sz]ed (?:argument|command)|^usage:|flag provided but"
        r"|(?:arguments?|option|flag)s? (?:is|are) required"
        r"|missing (?:operand|option|required (?:flag|option))|(?:requires|needs) an? (?:argument|value)"
        r"|accepts .*arg\(s\)|is not an? [\w -]*command|build constraints exclude"
        r"|no (?:test files|tests|input files) (?:found|ran)",
    ),
    Sign(Fault.USAGE, rf"{_ABSENT}|unexpected|invalid|unrecogni", frozenset({Thing.OPTION})),
    Sign(Fault.MISSING, _ABSENT, _OUTSIDE_THE_CODE),
    Sign(Fault.MISSING, ".", frozenset({Thing.VARIABLE})),
    Sign(Fault.MISSING, rf"\bfixture\b.*(?:{_ABSENT})|(?:{_ABSENT}).*\bfixture\b"),
    Sign(Fault.CODE, rf"{_ABSENT}|undefined|undeclared|uninitialized|has no|not a function", frozenset({Thing.SYMBOL})),
    Sign(
        Fault.CODE,
        r"(?:Type|Value|Key|Index|Name|Attribute|Syntax|Reference|Range|Indentation|Tab|ZeroDivision|Recursion|NoMethod"
        r"|Argument|Unicode\w+|UnboundLocal|NotImplemented|Integrity)Error"
        r"|(?:NullPointer|OutOfBounds|ClassCast|NumberFormat|IllegalArgument|Arithmetic)Exception"
        r"|syntax error|pars(?:e|ing) error|runtime error:|Sanitizer|data race|import cycle|cannot find symbol"
        r"|constraint failed|violates .*constraint|missing (?:separator|semicolon|terminating|closing)",
    ),
)
# These count only when the error is not a compiler's, which has the same words for a slip in the code.
_LAST_SIGNS = (
    Sign(Fault.ASSERTION, r"\bexpected\b.*\b(?:got|but|actual|received|to (?:be|equal|deeply))\b"),
    Sign(Fault.MISSING, _ABSENT),
    Sign(Fault.CODE, r"^panic:|panicked at|undefined|undeclared"),
)
_WORDS = PatternSet(f"(?i){sign.words}" for sign in _SIGNS)
_LAST_WORDS = PatternSet(f"(?i){sign.words}" for sign in _LAST_SIGNS)


def fault_of(error: str, said: str, subject: Subject, *, by_rule: Fault | None, in_test: bool) -> Fault:
    """`said` is the error without location and advice. `by_rule` is what a linter's or compiler's rule stands for."""
    words = scannable(regex(_NAMES).sub("X", subject.masked_in(said, "X")))
    signs = (_SIGNS[index] for index in _WORDS.matching(words))
    fitting = (sign for sign in signs if subject.thing in sign.things and (in_test or not sign.in_test))
    fault = next((sign.fault for sign in fitting), None)
    if by_rule:  # It judges the source, unless something was not installed or generated.
        return Fault.MISSING if fault is Fault.MISSING and subject.thing in {*_INSTALLED, Thing.FILE} else by_rule
    if fault:
        return fault
    if in_test and regex(_SAID_BY_A_TEST).match(error) and not regex(_COMPILED_OR_THROWN).search(error):
        return Fault.ASSERTION
    if regex(_SOURCE_LINE).search(error) and not regex(r"panicked at|^\w+:error:").search(error):
        return Fault.ASSERTION if regex(r"_test\.\w+:\d+: ").search(error) else Fault.CODE
    return next((_LAST_SIGNS[index].fault for index in _LAST_WORDS.matching(words)), Fault.OTHER)
