"""What an error is about: the one name in it that the fault is with."""

import re
from dataclasses import dataclass
from functools import cache

from agentlearnd.core.diagnosis.cause import Thing
from agentlearnd.core.text.scanning import regex

_OPEN, _CLOSE = "'\"`‘“", "'\"`’”"
_QUOTED = rf"(?<!\w)[{_OPEN}]([^\s{_CLOSE}][^{_CLOSE}]{{0,200}})[{_CLOSE}]"
_LETTERS = r"[\w./@~#$+\\-]"
_WORD = rf"(?<!{_LETTERS})({_LETTERS}{{0,200}}[\w/+])(?![\w'’])"
_NAME = f"(?:{_QUOTED}|{_WORD})"
_ODD_WORD = rf"(?=\w*[./_@\d-]\w|[./~-]+\w|[A-Z]?[a-z]+[A-Z]|[A-Z]{{3}}){_WORD}"  # spelled as no English word is
_PATH = rf"(?=\S*(?:/|\w\.[A-Za-z])|\.\w){_WORD}"
_VARIABLE = r"(?!ERROR|FATAL|WARN)\b([A-Z][A-Z\d_]{2,})\b"
_FLAG = r"(?<![\w-])(--?[A-Za-z][\w-]*)"
_NO_FILE = r"(?i:no such file|(?:permission|access) denied|(?:is|not) a directory|file exists|operation not permitted)"
_NOT_THERE = r"(?:not found|(?:could not|cannot) be found|does(?: not|n't) exist|(?:is|was) (?:missing|not \w+))"

# The words for each sort of thing, as in "unknown option -x" and "table 'users' does not exist".
_NOUNS = {
    Thing.SYMBOL: "attribute|symbol|function|method|constant|identifier|member|property|field|class|object|mixin",
    Thing.PACKAGE: "module|package|library|crate|gem|dependency|requirement|header|plugin|extension|distribution|image",
    Thing.TABLE: "table|relation|column|database|role|schema|keyspace|collection",
    Thing.OPTION: "option|flag|arguments?|switch|subcommand|command|target|task|recipe|script|goal|choice|profile",
    Thing.PROGRAM: "program|executable|binary|linker|compiler|interpreter|tool",
    Thing.VARIABLE: "environment variable|env var",
    Thing.BRANCH: "branch|ref|refspec|revision|pathspec",
    Thing.FILE: "file|directory|folder|path|template",
    Thing.OTHER: "fixture|key|container|service|host|context|user|network|volume|bucket",
}
_NOUN = "(?i:" + "|".join(f"(?P<{thing.name}>{nouns})" for thing, nouns in _NOUNS.items()) + ")"

# The first that matches counts. Where the thing is None, the noun in the match says what it is.
_SHAPES: tuple[tuple[Thing | None, str], ...] = (
    (Thing.TEST, r"\(test (.+)\)$|^(?:--- FAIL:|FAILED|FAIL:|not ok \d+ -) (?:\S+::)?(\S+)|^test (\S+) \.\.\. FAILED"),
    (
        Thing.PORT,
        r"(?i)^(?!.*FATAL: )(?=.*(?:in ?use|refused|connect|bind|listen|allocated))"
        r".*?(?:\bport[ =:]+|(?:[ (/][a-z][\w-]*|\d\.\d+|[ :\]]):|', )(\d{2,5})\b(?![:.]\d)",
    ),
    (Thing.FILE, rf"Merge conflict in (\S+)|CONFLICT \(\S+\): (?!Merge)(\S+)|would be overwritten by \w+: {_PATH}"),
    (Thing.BRANCH, rf"current branch (\S+) has|rejected\] +(\S+) ->|(?:remote ref|refspec|invalid reference:) {_NAME}"),
    (
        Thing.PROGRAM,
        rf"(?:command not found|Unknown command): {_NAME}$|{_NAME}: command not found(?!: )"
        rf"|\b[Cc]ommand {_QUOTED} not found",
    ),
    (Thing.PROGRAM, rf"(?:\d|sh): {_NAME}: not found|{_NAME}: executable file not found|\bspawn(?:Sync)? (\S+) ENOENT"),
    (Thing.PROGRAM, rf"{_NAME} ?: (?:Kommando|Befehl|commande|orden|comando) "),
    (Thing.PROGRAM, rf"^(?:\S*/)?(?:g?make(?:\[\d+\])?|env|xargs|exec): (?![./]){_NAME}: No such file"),
    (
        Thing.PACKAGE,
        r"(\S+\.h(?:pp|h|xx)?)(?:: No such file|' file not found)|cannot find -l(\S+)|(\S+): cannot open sh",
    ),
    (
        Thing.PACKAGE,
        r"(?:locate|such file --|found for|the requirement|stubs not installed for) "
        rf"(?=\S+(?: in @|$|\. | [(\[])){_NAME}",
    ),
    (Thing.PACKAGE, rf"(?:resolve(?: import)?|unresolved import|crate for|import of|to import) {_QUOTED}"),
    (Thing.PACKAGE, rf"(?:provides package|ClassNotFoundException:|NoClassDefFoundError:|Could NOT find) {_NAME}"),
    (Thing.VARIABLE, rf"KeyError: (?:key not found: )?['\"]{_VARIABLE}|(\w+): (?:unbound variable|parameter n)"),
    (
        Thing.VARIABLE,
        rf"{_VARIABLE}\W? (?:\w+ ){{0,3}}(?:not (?:set|present|defined \w)|unset|must be set"
        r"|is (?:required|missing|empty))",
    ),
    (Thing.VARIABLE, rf"(?i:\b(?:missing|set|export|env(?:ironment)?(?: var(?:iable)?s?)?)):? \W?(?=\w+_){_VARIABLE}"),
    (
        Thing.OPTION,
        rf"(?i:unknown|unrecogni[sz]ed|invalid|unexpected|illegal|no such|bad|not defined)[\w ]*:? \W?{_FLAG}",
    ),
    (Thing.OPTION, rf"option -- {_NAME}|{_QUOTED} is not an? [\w -]*command"),
    (
        Thing.SYMBOL,
        rf"(?:undefined(?: reference to|:)|(?i:undefined|unbound) (?:name|variable|value)|import name) {_NAME}",
    ),
    (Thing.SYMBOL, rf"{_NAME} (?:undeclared(?! \w)|is not (?:defined|a function)|declared (?:but|and) not used)"),
    (Thing.FILE, rf"{_NO_FILE}(?: or directory)?(?::|, \w+| @ \w+ -|) (?:{_QUOTED}|{_PATH})"),
    (
        Thing.FILE,
        rf"{_NAME}(?:\)?: (?:[Cc]annot \w+|[Ff]ailed to open stream)| for \w+| failed)?: \(?"
        rf"(?:{_NO_FILE}|bad interpreter)",
    ),
    (None, rf"\b{_NOUN}(?: named| called| with the name| not found)?:? {_QUOTED}"),
    (
        None,
        rf"(?i:no such|unknown|unbound|undefined|uninitialized|missing|no|find) {_NOUN}"
        rf"(?:(?: named|:) {_WORD}| {_ODD_WORD})",
    ),
    (None, rf"\b{_NOUN} (?!file|is |was ){_WORD} (?:{_NOT_THERE}|already exists)"),
    (Thing.PROGRAM, rf"{_NAME}: (?:program|executable) not found"),
    (None, rf"\b{_NOUN}(?: not found(?: at)?)?:? {_ODD_WORD}"),
    (Thing.FILE, rf"(?i:would reformat|DoesNotExist|find|open|read|load|stat)(?: \w+)?:? {_PATH}|{_PATH}: File not"),
    (Thing.PACKAGE, rf"{_QUOTED} \([~<>=]"),
    (Thing.OTHER, rf"(?<!thread ){_QUOTED}"),
    (Thing.OTHER, rf"{_ODD_WORD}:? {_NOT_THERE}"),
)
_LOOKS_LIKE_A_FILE = r"\.{0,2}/\S+|[\w./@-]+/[\w.-]+\.\w{1,5}|[\w.-]+\.(?:json|ya?ml|toml|txt|csv|md|env|conf|sql|sh)"
_ONLY_GRAMMAR = r"[\W\d]*|ERROR|FATAL|is|was|not|the|an?|in|for|to|failed|that|which|but|and|it|database|variable"


@dataclass(frozen=True, slots=True)
class Subject:
    name: str = ""
    thing: Thing = Thing.OTHER

    def masked_in(self, text: str, mask: str) -> str:
        """Returns the text with `mask` wherever the name stands as a whole word."""
        if not self.name:
            return text
        first, *rest = text.split(self.name)
        for after in rest:
            is_inside_a_word = regex(r"\w").match(first[-1:]) or regex(r"\w").match(after)
            first += (self.name if is_inside_a_word else mask) + after
        return first


def subject_of(said: str) -> Subject:
    """`said` is an error without its location and its advice."""
    for thing, shape in _shapes():
        found = shape.search(said)
        if found is None:
            continue
        name = found[found.lastindex or 0]
        is_quoted = said[: found.start(found.lastindex or 0)].endswith(tuple(_OPEN))
        if thing is Thing.PORT or (name.isalpha() and is_quoted) or not regex(_ONLY_GRAMMAR).fullmatch(name):
            return Subject(name, _by_spelling(name, thing or _named_thing(found)))
    return Subject()


@cache
def _shapes() -> list[tuple[Thing | None, re.Pattern[str]]]:
    return [(thing, regex(shape)) for thing, shape in _SHAPES]


def _named_thing(found: re.Match[str]) -> Thing:
    return next(Thing[name] for name, noun in found.groupdict().items() if noun)


def _by_spelling(name: str, thing: Thing) -> Thing:
    """A "module" called `./args` is a file of the project, and no package."""
    if thing in (Thing.PACKAGE, Thing.PROGRAM) and name.startswith(("./", "../", "/")):
        return Thing.FILE
    if thing is Thing.OTHER and regex(_LOOKS_LIKE_A_FILE).fullmatch(name):
        return Thing.FILE
    if thing is Thing.OTHER and regex(_FLAG).fullmatch(name):
        return Thing.OPTION
    return thing
