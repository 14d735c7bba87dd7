"""What identifies a message: its words, less who said it, where and when."""

import hashlib
import re
from functools import lru_cache

from agentlearnd.core.diagnosis.families import FAMILIES
from agentlearnd.core.diagnosis.wording import JUDGED_CHARS, Trait, has_subject, traits
from agentlearnd.core.text.scanning import regex
from agentlearnd.core.text.volatile import VOLATILE

FINGERPRINT_PREFIX = "v2:"
# How the parts of an error are put together.
CAUSED_BY = " Caused by: "
BECAUSE = " — "  # what follows is an earlier line, and identifies too
ASIDE = " · "  # what follows is only for the reader

_FILE = r"""[^\s:'"`()\[\]]+"""
_NOT_A_HOST = r"(?!(?:com|org|net|io|dev|local|internal|test|example|invalid|localhost|svc|lan)\b)"
_SOURCE = "(?:[cm]?[jt]sx?|py|rb|php|pl|pm|lua|go|rs|java|kt|exs?|erl|hs|ml|c|cc|cpp|cs|swift|zig|sh|R|tf|rst|md|tex)"
_POSITION = (
    r"(?:[Ll]ines?|Zeile|ligne|l[ií]nea|linha|riga|regel|строка|行|[Cc]ol(?:umn)?|char(?:acter)?s?|position|offset|byte"
    r"|row|pos):? ?\d+(?:(?:[:–]|--?)\d+)?"
)
_LOCATION = (
    rf" \({_FILE}, line \d+\)|\((?:[A-Z]+=[^\s)]+ ?){{2,}}\)|"
    rf"^(?:[\w./-]+: )?(?!localhost|[\d.]+:)(?:{_FILE}|\([\w ]+\)):\d+(?:[:.-]\d+)*(?::| -(?= ))|^\d+:\d+:? |\bl\.\d+ "
    rf"|(?:\b(?:at|in|on|from) )?(?<![^\s(\[:])(?:{_FILE}\.{_NOT_A_HOST}[A-Za-z]\w*(?::\d+(?:[:.-]\d+)*"
    rf"|:?[(\[]\d+(?:, ?\d+)*[)\]])"
    rf"|[A-Za-z./]{_FILE}:\d+:\d+\b|<\w+>:\d+):?"
    rf"""|(?:\b(?:at|in|[Ff]ile) ['"]?{_FILE}['"]?,? |^{_FILE}: )?(?:\b(?:at|on|near|in) |@ )?\b{_POSITION}"""
    rf"(?:,? {_POSITION})*(?: (?:of|in) {_FILE})?:?"
    rf"""|(?<!conflict) (?:in|(?:imported|required|referenced|included) (?:from|by)) ['"]?{_FILE}\.{_SOURCE}\b['"]?"""
    r"""(?::\d+)*"""
)
_LABEL = (
    r"(?i:(?:[a-z]+ ){0,2}(?:error|fatal|panic|exception|critical|warning)|note|err|e|sorry)(?=[ \[(]+[A-Z-]*\d|\s*:)"
    r"|\w+ error(?=  )|Error in [\w.:]+\(.*?\) ?(?=:)|ERROR\b|FATAL\b|FAILED(?=[:!])"
)
_SPEAKER = r"(?:python[\d.]* -m )?[\w./@+-]+(?: \(\w+\)|\[\d+\]| [a-z]+)?:"
_TAG = r"\[(?![A-Z]+-?\d+\])[\w .:/!-]{1,40}\](?=[ :])|[\w.-]*[(\[]\d{2,}[)\]](?=[ :])|\d+#\d+(?=:)"
_PREFIX = rf"^(?:[\s:!*]|- )*(?:(?:(?:{_SPEAKER} *)?(?:{_LABEL})|{_TAG}|Uncaught\b)[\s:!]*)*"
_RECORD = r"""^[^{]*\{.*?"(?:msg|message)": ?"((?:[^"\\]|\\.)+)".*"""
_PROGRAM = r"(?:[a-z][a-z0-9_+-]*(?:\.(?:sh|py|pl|rb|js|exe))?|\S*/\S+)(?: \(\w+\)|\[\d+\])?"
_INPUT_FILE = rf"[\w./-]+\.{_NOT_A_HOST}(?!h$|hpp$|so$)[a-z]\w{{0,4}}"
_PREDICATE = r"(?i)(?:required|must|is|was|has|needs|version|not (?!an? )\w+|missing (?:in|from))\b"
_EXCEPTION = r"\(?(?:\w+(?:\.|::|\\))*(\w*(?:Error|Exception))(?: \[\w+\])?(?:\) |: )"
_WRAPPER = r"(?i)\b(?:fail(?:ed|ure)?|errors?|unable to|could not|cannot|can't|couldn't|exception|while|problem)\b"
_ADVICE = (
    r"(?:(?:[.;,?(]| -+)\s*(?i:did you|do you|perhaps|maybe|try|see|for more|you (?:may|might|can|should)|is it"
    r"|please(?! set| provide)|run)"
    r"|\. +(?:Use|To|If|Consider)) (?:[^:]|:(?! ))*"
)
_SEARCH_LIST = (
    r"(?i)\((?:@INC|from versions|search(?:ed)? (?!at \S+\))|tried|looked in|include_path|resolved id|required by"
    r"|os error).*?(?:\)|$)"
    r"|\[Errno -?\d+\]|\s\[[^\s\]]+\.\w*proj\]"
)
# Amounts tell two runs apart, but not two faults.
_AMOUNT = (
    r"(?<![\w.])\d+(?:\.\d+)? ?(?:[kKMG]i?B|B|bytes|pt|px)\b|(?i:\b(?:attempt|try|retry)[ :=#]+\d[\w/-]*)"
    r"|\b\d+ (?:retries|tries|entries|times|more|pending|unapplied|(?:attempt|error|file|row|record|item|test|migration"
    r"|package|commit|line|warning|problem|issue|change)s?)\b|\b\d+(?:\.\d+)?%|(?<![\w.-])\d{7,}\b"
)
_PASSING_VALUE = f"{VOLATILE}|{_AMOUNT}"
# A formatter has one complaint, whichever files and lines it lists.
_UNFORMATTED = (
    r"(?i)\b(?:would (?:be )?reformat(?:ted)?"
    r"|(?:not|in(?=correctly)|im(?=properly)) ?(?:\w+ly |\w+ and )?(?:\w*fmt\W?e?d|formatted)"
    r"|imports are incorrectly sorted"
    r"|needs? (?:to be )?(?:re)?formatt(?:ing|ed)|formatter would have printed|files were modified by this hook"
    r"|code style issues"
    r"|code should be clang-formatted"
    r"|formatting (?:issues|differs|errors|problems))\b(?: \([\w-]+\))?|^Diff in(?= \S+(?: at line |:)\d)"
)
_ONLY_FILES = r"(?:[\w./@-]+\.[A-Za-z]\w{0,4}:?(?: |$))+"
_FINDING_THEN_SOURCE = r"^(\S+:\d+:\d+: .* \([a-z][\w-]+\)): .*"
_PATH = r"(?<![\w:/@.~-])(?:[\w.~@+-]*/)+[\w.@+-]*"
_COMMON_NAME = (
    r"(?:index|main|mod|init|__init__|Cargo|package|go|pom|pyproject|CMakeLists|README)\.\w+|.*\.(?:h|hpp|pm|proto)"
)
# What follows is where in the tool's own code the call failed, and not what it failed on.
_ERRNO_THEN_ORIGIN = r"(?i)(?:no such file or directory|permission denied|(?:is|not) a directory) *(?:@|at |in |[(\[])"
# A linter's formats put its code at either end.
_CODE_LAST = r"^(.*) [\[(]([A-Z]{1,4}\d{3,5})[\])]$"
_LEVEL_OF_CODE = r"(?<=\d) \((?:error|warning|info|style)\)(?=:)"
_INABILITY = r"(?i)\b(?:unable to|could ?n[o']t|can ?n[o']t|can't)\b"
_MAX_ENDINGS = 4
_CAPITALISED = r"^\s*[A-Z][a-z]+\b(?![./-]\w)"
_MAX_CHARS = 1000
_TOKEN = r"""\w+(?:[.+-]+\w+)*\+*|[<>=!]=|(?<!\S)[<>](?!\S)|(?<=['"`‘])[^\w\s'"`]{1,3}(?=['"`’])|(?<!\w)-(?=\w)"""
_TOKEN += r"|(?<=token )[^\w\s'\"`‘]+"


def fingerprint(message: str) -> str:
    # Spaces are left out, since a box may have wrapped the message within a word.
    words = "".join(regex(_TOKEN).findall(essence(message))) or message
    return FINGERPRINT_PREFIX + hashlib.sha256(words.encode(errors="replace")).hexdigest()


def endings(message: str) -> list[str]:
    """What the message would be without its first clauses, in case those are a caller's and no rule knew it."""
    own, _, earlier = message.partition(BECAUSE)
    clauses = essence(own).split(": ")
    shorter = (": ".join(clauses[start:]) for start in range(1, min(len(clauses), _MAX_ENDINGS + 1)))
    halves = [own, earlier] if earlier else []
    return halves + [ending for ending in shorter if _stands_alone(ending)]


@lru_cache(maxsize=16)
def essence(message: str) -> str:
    return BECAUSE.join(map(_part_essence, message.partition(ASIDE)[0].split(BECAUSE, 1)))


def _part_essence(message: str) -> str:
    if complaint := formatters_complaint(message):
        return complaint
    if len(message) < _MAX_CHARS and regex(_ONLY_FILES).fullmatch(message):
        return "files"
    if "): " in message:
        message = regex(_FINDING_THEN_SOURCE).sub(r"\1", message)
    text = bare(_respelled(regex(_RECORD).sub(r"\1", message)))
    text = regex(_CODE_LAST).sub(r"\2: \1", regex(_LEVEL_OF_CODE).sub("", without_search_lists(text)))
    if has_subject(unadvised := without_advice(text)):
        text = unadvised
    text = regex(_INABILITY).sub("cannot", text)
    if regex(r"\d").search(text):
        text = regex(_PASSING_VALUE).sub(_unless_identifying, text)
    if "/" in text:
        text = regex(_PATH).sub(_path_essence, text)
    if CAUSED_BY in text and _stands_alone(cause := bare(text.partition(CAUSED_BY)[2])):
        text = cause
    clauses = regex(_EXCEPTION).sub(r"\1: ", text).split(": ")
    clauses = _without_wrappers(clauses, is_first=regex(rf"(?i)(?:error|fatal): {_PROGRAM}: ").search(message) is None)
    text = ": ".join(regex(_CAPITALISED).sub(lambda word: word[0].lower(), clause) for clause in clauses)
    return _respelled(text) if text.endswith("directory") else text  # A wrapper may have hidden the plain form.


@lru_cache(maxsize=256)
def bare(text: str) -> str:
    """Without locations, and without the program's name and the label in front."""
    return regex(_PREFIX).sub("", unlocated(text))


@lru_cache(maxsize=256)
def unlocated(text: str) -> str:
    text = text[:_MAX_CHARS]
    if regex(r"\d| in | from | by ").search(text):
        return regex(_LOCATION).sub("", text).replace(" ():", ":")
    return text


def formatters_complaint(text: str) -> str:
    """Its words, if the text is one. A date or a key that is "not properly formatted" names no file of source."""
    if not any(
        stem in text for stem in ("ormat", "fmt", "sorted", "style", "Diff", "hook")
    ):  # Most errors are spared the rest.
        return ""
    found = regex(_UNFORMATTED).search(text, 0, JUDGED_CHARS)
    if found is None or not regex(rf"(?i)\bfiles?\b|\bcode\b|\w\.{_SOURCE}\b|formatter|would|^Diff").search(text):
        return ""
    return "" if regex(r"\w(?:Error|Exception)\b|(?i:assert)").search(text) else found[0].lower()


def without_search_lists(text: str) -> str:
    return regex(_SEARCH_LIST).sub("", text)


def without_advice(text: str) -> str:
    return regex(_ADVICE).sub("", text)


def is_sufficient(text: str) -> bool:
    """Whether it says both what is wrong and with what."""
    return Trait.FAULT in traits(text) and has_subject(text)


def _unless_identifying(found: re.Match[str]) -> str:
    before = found.string[max(found.start() - 12, 0) : found.start()]
    return found[0] if regex(r"(?i)(?:expected|needs|migration|version|revision|code) ['\"]?$").search(before) else ""


def _stands_alone(text: str) -> bool:
    """An errno or a status is no subject: "Permission denied (13)" still needs the clause that names the file."""
    if regex(_ERRNO_THEN_ORIGIN).match(text):
        return False
    text = regex(r"\b(?:\d+|E[A-Z]{4,}|HTTPS?)\b").sub("", text)
    return is_sufficient(text) or (regex(r"(?i)\bfailed to .*: ").search(text) is not None and has_subject(text))


def _without_wrappers(clauses: list[str], *, is_first: bool) -> list[str]:
    """Callers put their own words in front of an error as they pass it on; the end of the chain is what stays.

    A lone word that `is_first` on the line is taken for the program's name; after a label it is the subject.
    """
    speaker = clauses[0] if is_first else None
    while len(clauses) > 1:
        head, rest = clauses[0].strip(), ": ".join(clauses[1:])
        if regex(r"\w*(?:Error|Exception)").fullmatch(head):
            is_dropped = len(rest.split()) >= 3
        elif regex(_INPUT_FILE).fullmatch(head) and len(rest.split()) >= 6 and Trait.ROOT not in traits(rest):
            is_dropped = Trait.FAULT in traits(rest)  # the file that it was reading, and no part of the fault
        elif (is_first or head == speaker) and regex(_PROGRAM).fullmatch(head) and not regex(_PREDICATE).match(rest):
            is_dropped = _stands_alone(rest) or (len(clauses) > 2 and " " not in clauses[1])
        else:
            is_doing = regex(r"[a-z]+ing ").match(head) and not has_subject(head)  # as Go's programs wrap errors
            is_dropped = not head or (bool(is_doing or regex(_WRAPPER).search(head)) and _stands_alone(rest))
        if not is_dropped:
            break
        clauses, is_first = bare(rest).split(": "), False
    return clauses


def _path_essence(found: re.Match[str]) -> str:
    """A relative path changes with the directory, so the file's name stands for it, unless many have that name."""
    path = found[0].rstrip(".")
    parts = [part for part in path.split("/") if part not in ("", ".", "..")]
    if not parts:
        return ""
    if regex(r"/(?:var/|private/)?(?:tmp|folders)/").match(path):
        return "tmp/" + regex(r"^(?:tmp|\.tmp)[\w.]{6,}|(?<=[-.])(?=[a-z]*[A-Z\d])\w{6,}").sub("", parts[-1])
    if not regex(r"\.[A-Za-z]").search(parts[-1]):
        return "/".join(parts)
    return "/".join(parts[-2:]) if path.startswith("/") or regex(_COMMON_NAME).fullmatch(parts[-1]) else parts[-1]


def _respelled(message: str) -> str:
    for family in FAMILIES:
        for pattern, replacement in family.spellings:
            if regex(pattern).search(message):
                message = regex(pattern).sub(replacement, message)
    return message
