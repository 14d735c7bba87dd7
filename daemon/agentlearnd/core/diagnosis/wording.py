"""How programs say that something is wrong, whatever the program."""

from enum import IntEnum
from functools import lru_cache

from agentlearnd.core.text.scanning import PatternSet, regex, scannable

JUDGED_CHARS = 500


def _words(alternatives: str) -> str:
    """As words of a sentence, not as parts of a path, a flag or a name."""
    return rf"""(?:^|[\s(\[:'"])(?i:{alternatives})(?:$|[\s:,;!)\]]|\.(?:\s|$))"""


# What the system says about a thing. Such a phrase is nearly always the bottom of a failure.
_ROOT = (
    "no such [a-z]+|not found|permission denied|access denied|connection (?:refused|reset)|already in use"
    "|does(?: not|n.t) exist|not permitted|(?:is|not) a directory|no space left|read-only file system|file exists"
    "|undefined (?:reference|symbol)|unbound variable|bad interpreter|exec format error|too many open files"
    "|(?:cannot|can.t|could not|couldn.t|unable to) (?:find|locate|resolve|open|load)|could not be found"
    "|failed to (?:find|locate)"
    "|not (?:installed|set|defined)|out of memory|not known|econnrefused|eaddrinuse|enoent|eacces"
)
_FAULT = (
    "cannot|can.t|couldn.t|won.t|unable|(?:could|can|does|did|do|is|are|was|were|has|have|may|must|will) not"
    "|(?:doesn|didn|isn|aren|wasn|don|hasn).t|not (?:an?|in|[a-z]+ed|[a-z]+ble|valid|running|ready|empty|enough)"
    "|(?:there is|there are|has|have|contains) no|no (?:valid|suitable|matching|usable)|never been"
    "|no (?:[a-z]+ ){1,3}(?:named|called|to|for|found|given|specified|provided|available|match(?:ing|es|ed))|missing"
    "|invalid|illegal"
    "|un(?:defined|declared|known|recogni[sz]ed|supported|expected|resolved|satisfied|satisfiable|met|available|bound"
    "|reachable|authori[sz]ed|terminated|matched|closed|initiali[sz]ed|trusted|readable|set|configured|committed)"
    "|denied|refus(?:ed|ing)|reject(?:ed|ing)|forbidden|malformed|corrupt(?:ed)?|incompatible|incorrect|insufficient"
    "|mismatch(?:ed|es)?|conflict(?:s|ing)?|duplicated?|ambiguous|circular|expired|exceed(?:s|ed)|timed out|bad|wrong"
    "|violat(?:es|ion|ed)|inconsistent|overflow|out of (?:range|bounds|date|sync)|too [a-z]+|already exists|no longer"
    "|must|is required|are required|requires|locked|syntax error|parse error|segmentation fault|attempt to|disallowed"
    "|non-?exist(?:ent|ing)|already (?:been|defined|declared|running|applied)"
    "|is (?:empty|down|dirty|stale|busy|outdated)|impossible|improper|inaccessible|prohibited|exhausted|misplaced|stray"
    "|un(?:safe|protected|usable|suitable|pars(?:e)?able|implemented|acceptable|balanced|merged|staged|verified"
    "|writable)"
    "|(?:is|are) ignored|redefin(?:ed|ition)|redeclar(?:ed|ation)|not clean|premature|overflow(?:ed|s)"
    "|incomplete [a-z]+"
    "|(?:definitely|indirectly) lost"
    "|leak(?:s|ed)? (?:of|in)|detected memory leaks|use-after-free|data race|deadlock"
)
_HINT = (
    "no|not|never|only|needs?|required?|expected|expecting|already|should|please|but|empty|stale|dirty|outdated|broken"
    "|differs?|disabled|blocked|busy|timeout|want|instead|would|aborted|aborting|killed|unused|lacks|older|newer"
)
_FAILURE = "errors?|fail(?:s|ed|ures?|ing)?|fatal|exception|panic(?:ked)?|problems?|died|crashed"
_LABEL = (
    r"(?:^|[\s:\[(]|==)(?:(?i:error|fatal|panic|exception|critical|emerg|crit|severe|abort|fehler|erreur|errore|erro"
    r"|fout)"
    r"(?:[ \[(]+[A-Za-z-]*\d+[\])]?(?: \(\w+\))?)? ?[:\]!]|error\) "
    r"|(?:ERROR|FATAL|CRITICAL|PANIC|ERR!?|FTL|ERRO|FATA)\b"
    r"|[\w.:$\\]*[a-zA-Z](?:Error|Exception)(?: \[\w+\])?(?::|\)|$))"
    r"|^(?:[A-Za-z]+ )?(?:Error|error|Exception) (?:in|at|on|near|from|while|during)\b|^(?:E:|e:|!) |\d  +error  "
    r"|: (?:Fatal )?[Ee]rror$|^(?:Error|Fatal)\b|^error \w|panicked at"
)
_ASSERTION = (
    r"(?i)\bassert(?:\b|ion\b|ing|ionerror|ionfailed|_)|\bexpect\("
    r"|\bexpected\b.*\b(?:got|but|actual|received|to (?:be|equal|deeply))\b|[,;] want\b"
    r"|^failed test(?:$|:| ['(]| at )"
)
_SUMMARY = (
    r"(?i)\bexit(?:ed)?(?: with)?(?: non-zero)?(?: exit| error)? ?(?:code|status|value)?[:= ]+\(?\d+\)?\W*$"
    r"|\b(?:returned|with) (?:a )?(?:non-?zero|(?:status|(?:status |error )?code) \d+\W*$)|\bexit code: \d"
    r"|failed \((?:exit )?code \d+\)$|\b\d+ offenses? detected|\*\*\* \["
    r"|(?:^|[ (])\d+ (?:\w+ )?(?:errors?|failures?|failed|failing|problems?)(?:$|[,.;)]|:$| [a-z(])|\bfailed \d+[/ ]"
    r"|\b(?:failed|failures|errors)[:=] ?\d+(?:$|[ ,.)])|^(?:x?fail|error): +\d+$"
    r"|\.{5,}Failed$|\bwarnings? treated as errors\b"
    r"|\b(?:compilation|build) (?:aborted|terminated|failed|did not complete|finished with)\b[^:]*$"
    r"|\b(?:cannot|can.t|unable to) (?:continue|proceed)\b[^:]*$|process didn.t exit successfully"
    r"|^\d+ (?:issues?|offenses?|warnings?)(?: \w+)?[:.]?$|^\* [\w-]+: \d+$|\btasks? failed\W*$|\btests unsuccessful"
    r"|^test suite (?:\w+ )?fail\w+(?: for \w+ \S+)?$|^failed tests? summary|^fail(?:$|\t)|^total time\b"
    r"|^the following [\w ]+ failed:$|(?:output|see|details|logs?) above\b"
    r"|terminated abruptly|^shutting down"
    r"|\b(?:due to|because of|see) (?:the )?(?:previous|above|earlier|(?:compilation )?errors?\b)"
)

# A cross in a checklist, or the level of a structured log record.
_MARKED = r"""[✖✗✘❌⨯]|(?:level|lvl|severity|levelname)"?[:=] ?"?(?i:err|crit|fatal|emerg|alert|panic|[56]0)"""
# The one row of a report that is not like the others.
_SHOUTED = r"\b(?:UN[A-Z]{3,}ED|STALE|OUTDATED|BROKEN|DOWN|ABSENT|DRIFT(?:ED)?)\b"

STRONG_CUES = f"{_LABEL}|{_MARKED}|{_words(_ROOT)}|^Diff in |(?i:would reformat)|files were modified"
WEAK_CUES = _words(f"{_FAULT}|{_FAILURE}|not ok|expected|assert[a-z]*") + r"|^\S+:\d+:(?:\d+:)? [A-Z]|\^-* [A-Z]+\d"
WEAK_CUES += f"|{_SHOUTED}"


class Trait(IntEnum):
    LABEL = 0  # marked as an error: `error:`, `[FATAL]`, `KeyError:`
    ROOT = 1
    FAULT = 2  # says what is wrong
    HINT = 3  # may say so
    FAILURE = 4  # says only that something went wrong
    ASSERTION = 5
    SURVIVED = 6  # the program went on
    SUMMARY = 7  # an exit status or a count
    CODE = 8  # begins with a checker's code, such as SC2086


_TRAITS = PatternSet(
    (
        _LABEL,
        _words(_ROOT),
        _words(f"{_ROOT}|{_FAULT}") + f"|{_SHOUTED}",
        _words(_HINT),
        _words(_FAILURE),
        _ASSERTION,
        _words(
            "retrying|will retry|ignor(?:ed|ing)|continuing|skipping|falling back|using defaults?|non-fatal|optional"
            "|(?:[;,]| -) (?:attempting|trying|installing|downloading|creating|using)"
        ),
        _SUMMARY,
        r"^[A-Z]{1,4}\d{3,5}\b",
    )
)

_NONE_OF_THEM = r" 0 (?:rejected|missing|invalid|conflicts|duplicates|denied|unknown)\b"
_SUBJECT = (
    r"""(?<!\w)['"`‘“«][^\s'"`’”][^'"`’”]{0,200}['"`’”»]|\w[_/@=]\w|[A-Za-z]\.[A-Za-z]|\w::\w|[$\\/]\w|\d\.\d|\d\d\b"""
    r"|(?<![\w-])--?[a-z]|\b[a-z]+[A-Z]\w|\b[A-Z][a-z]+[A-Z](?!rror|xception)|[A-Za-z]\d"
    r"|\b(?!ERROR|FATAL|FAIL|NOT\b|WARN)[A-Z]{4}|[a-z]: [\w-]+$"
    r"|\b(?:named|called) \w|(?:^|: )(?![A-Z][a-z]+ not|(?:file|command|program|executable|module|package"
    r"|directory) not)\w+ (?:is )?not (?:found|defined"
    r"|installed|set)\b"
    r"|\b(?i:unknown|undefined|unbound|unrecognized|no such)(?! file or)(?: \w+){2,3}$"
)
_PROGRESS = (
    r"(?i)[\W\d]*(?:of \d+\W+)?(?:(?!\w*thing|warning|missing|pending|expect|un|need|requir|kill|abort|terminat|stopp"
    r"|block)"
    r"[a-z]{2,}(?:ing|ed)|done|ran|wrote|built|total)\b(?!.* (?:is|are|not|no|but|should|needs?) )"
    r"|.*(?:\b(?:ok|done|passed|success\w*)\W*|\.\.\.|\d%.{0,40})$"
)
_GENERIC = frozenset(
    """a an the of in on to for with is was were be been has have had there this that it its some one or and more at
    by due during while because above below previous following see details output log logs not no non zero error errors
    fail fails failed failure failures failing fatal exception panic problem problems occurred encountered found
    detected reported generated command commands process script build builds compilation compile job task step target
    test tests run running execution operation exit exited exiting status code returned abort aborted aborting
    terminated stopped stop halted killed signal unknown unexpected unhandled uncaught internal something went wrong
    segmentation fault core dumped bus trap assertion assertionerror assert false syntax syntaxerror invalid argument
    permission denied such file files directory os timed out timeout now recoverable complete completed finished
    done successfully incomplete result make could did cannot continue""".split()
)


@lru_cache(maxsize=256)
def traits(text: str) -> frozenset[int]:
    return frozenset(_TRAITS.matching(scannable(regex(_NONE_OF_THEM).sub("", text[:JUDGED_CHARS]))))


def has_subject(text: str) -> bool:
    """Whether it names a particular thing: something quoted, a path, an identifier, a flag or a version."""
    code = regex(r"\[?[A-Z]+-?\d+\]?:? ").match(text)  # a code names the kind of fault, not the thing
    return regex(_SUBJECT).search(text, code.end() if code else 0, JUDGED_CHARS) is not None


def only_fails(text: str) -> bool:
    """Whether it is like "step 'deploy' failed", which leaves the reason to another line."""
    if regex(r"(?i)\b(?:failed|failure|aborted)\W*(?:\(.*\))?$").search(text[-80:]) is None:
        return False
    return Trait.FAULT not in traits(text) and not has_subject(regex(r"'[\w -]+'|\(.*\)$").sub("", text[:JUDGED_CHARS]))


def is_progress(text: str) -> bool:
    """Whether it tells of work begun or done, with no word of anything wrong."""
    return not traits(text) - {Trait.HINT} and regex(_PROGRESS).match(text, 0, JUDGED_CHARS) is not None


def is_generic(text: str) -> bool:
    """Whether the same words could come from any failure at all."""
    return not particular_words(text)


def particular_words(text: str) -> set[str]:
    return set(regex(r"[^\W\d]\w*").findall(text[:JUDGED_CHARS].lower())) - _GENERIC
