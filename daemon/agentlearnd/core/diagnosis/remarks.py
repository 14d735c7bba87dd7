"""The findings of linters and compilers: each has a rule, a message and a place."""

import re
from dataclasses import replace
from itertools import chain, islice

from agentlearnd.core.diagnosis.cause import Fault, Remark
from agentlearnd.core.diagnosis.lines import Output
from agentlearnd.core.redaction import Redactor
from agentlearnd.core.text.scanning import regex

MAX_REMARKS = 20
_MAX_LINES_READ = 40
_MAX_CHARS = 400
_HEADING_LINES = 60
_NOTE_LINES = 30

_PLACE = r"(?P<path>[^\s:(]*[A-Za-z][^\s:(]*)[:(](?P<line>\d+)(?:[:,]\d+)*\)?(?::| -)? +"
_LEVELS = r"(?:fatal )?(?:error|warning|note|style|info|[CWEFR])"
_LEVEL = rf"(?:{_LEVELS}:? +)?"
_LABELLED_LEVEL = rf"(?:{_LEVELS}: +)?"  # Before free text, a bare "error" is the message's first word.
_CODE = r"(?P<rule>[A-Z]{1,5}\d{3,5})"
_NAME = r"(?P<rule>-W[\w=+,#-]+|[A-Z]{1,5}\d{3,5}|@?[a-z][a-z\d]+(?:[/_.-][A-Za-z\d]+)*|report[A-Z]\w+)"
_FORMS = (
    rf"{_PLACE}{_LEVEL}(?:\[Correct\w+\] )?(?P<rule>[A-Z]\w+/[A-Z][\w/]+): (?P<message>.+)",
    rf"{_PLACE}{_LEVEL}(?:{_CODE}(?:/\S+|:)?) (?:\[\*\] )?(?!.*\((?:\w*staticcheck|gosec|gosimple)\)$)(?P<message>.+)",
    rf"{_PLACE}{_LABELLED_LEVEL}(?P<message>.+?) +[(\[]{_NAME}[)\]]$",
    rf"{_PLACE}(?P<rule>lint/[\w/]+)(?P<message>)",
    rf"(?P<line>\d+):\d+ +(?:error|warning|✖|⚠) +(?P<message>.+?)(?:  +| (?=\S+[/-]\S+$))\(?{_NAME}\)?$",
    rf"(?:\^[-^]* )?{_CODE}(?: \(\w+\):| \[\*\])? (?P<message>.+)",
    r"(?:error|warning)\[(?P<rule>[\w-]+)\]: (?P<message>.+)",
    rf"error {_CODE}: (?P<message>.+)",
)
_RULE_SIGN = r"\d{3}|[)\]]$|\]: |\w/\w.*: |lint/|^\d"  # Most lines have none, and are spared the forms.
_CUES = (
    r"[:(]\d+\)?:?(?: -)? +(?:\w+:? +)?(?:[A-Z]{1,5}\d{3}|lint/|(?:\[Correct\w+\] )?[A-Z]\w+/[A-Z])"
    r"|:\d+: .* [(\[][\w@/=+,.#-]+[)\]]$|^ *\d+:\d+ +(?:error|warning|\?) |^[A-Z]{1,5}\d{3,5} |\^ SC\d|- SC\d"
    r"|^(?:error|warning)\[|rust-clippy/.*#|= note: `(?:#\[|-D )"
)
_LINT_IN_A_NOTE = r".*(?:rust-clippy/.*#|`#\[(?:warn|deny)\((?!clippy)|`-D (?!clippy|warnings))([\w-]+)"
_POINTER = r"\s*(?:-->|┌─|╭─) ?\[?([^\s:]+):(\d+)"
_COMPILERS_RULE = r"(?:TS|CS|FS|BC)\d+|E0\d{3}|E999|-W.*|typecheck|compile|report[A-Z]\w+|invalid-syntax"
_PLAIN_TO_SEE = (
    r"(?i)unused|(?:never|not) (?:used|read)|too long|line (?:length|is \d)|maximum (?:allowed|line)|max-len|undefined"
    r"|not defined|syntax|pars(?:e|ing) error|formatted|whitespace|indent|blank line|unsorted|un-sorted|misspell"
)


def remarks_in(output: Output, first: Remark | None, redactor: Redactor) -> tuple[Remark, ...]:
    found = (remark_at(output, number) for number in islice(output.lines_with(_CUES), _MAX_LINES_READ))
    remarks: dict[Remark, None] = {}
    for remark in filter(None, chain([first], found)):
        remarks[remark] = None
        if len(remarks) == MAX_REMARKS:
            break
    return tuple(_redacted(list(remarks), redactor))


def remark_in(text: str) -> Remark | None:
    """What one line says by itself."""
    if len(text) > _MAX_CHARS:  # The rule may stand at its end.
        text = f"{text[: _MAX_CHARS // 2]} … {text[-_MAX_CHARS // 3 :]}"
    if not regex(_RULE_SIGN).search(text, 0, _MAX_CHARS):
        return None
    found = next(filter(None, (regex(form).match(text, 0, _MAX_CHARS) for form in _FORMS)), None)
    if found is None:
        return None
    fields = found.groupdict()
    rule = found["rule"].replace("-Werror=", "-W").removeprefix("-Werror,")
    return Remark(rule=rule, message=found["message"], path=fields.get("path", ""), line=int(fields.get("line", 0)))


def fault_behind(remark: Remark, error: str) -> Fault:
    """A compiler or a type checker finds faults of the code, and a linter those of style."""
    is_type_checker = regex(r"\.pyi?:[\d:]+ error: ").search(error) is not None
    is_compiler = regex(_COMPILERS_RULE).fullmatch(remark.rule) and not remark.path.endswith(".py")
    return Fault.CODE if is_type_checker or is_compiler else Fault.STYLE


def full_rule(remark: Remark) -> str:
    """A linter that runs others gives their name as the rule, and their own rule opens the message."""
    inner = regex(r"([\w-]+): ").match(remark.message)
    return f"{remark.rule}/{inner[1]}" if inner else remark.rule


def explains_itself(remark: Remark) -> bool:
    """Whether what to do is plain from it: delete what is unused, wrap the line, define the name."""
    return regex(_PLAIN_TO_SEE).search(f"{remark.rule} {remark.message}") is not None


def remark_at(output: Output, number: int) -> Remark | None:
    text = output.raw[number].strip()
    remark = remark_in(text) or _named_in_a_note(output, number)
    if remark is None:
        return None
    if not remark.message:
        below = (line.text for line in output.after(output[number], 3) if line.text)
        remark = replace(remark, message=next(below, "")[:_MAX_CHARS])
    return remark if remark.path else _placed(remark, output, number)


def remark_above(output: Output, number: int) -> Remark | None:
    """The finding whose message is this line, where its place and rule stand in a heading."""
    has_heading = number >= 2 and not output.raw[number - 1].strip() and "━" in output.raw[number - 2]
    return remark_at(output, number - 2) if has_heading else None


def _named_in_a_note(output: Output, number: int) -> Remark | None:
    """rustc and clippy name the lint in a note, below the message and the source. `number` is either line."""
    if not regex(r"(?:error|warning): | +=").match(output.raw[number]):
        return None
    heads = (
        at for at in range(number, max(number - _NOTE_LINES, -1), -1) if output.raw[at].startswith(("err", "warn"))
    )
    head = next(heads, number)
    pointer = _first(_POINTER, output.raw[head + 1 : head + 2])
    block = "\n".join(output.raw[head : head + _NOTE_LINES]).partition("\n\n")[0]
    lint = _first(_LINT_IN_A_NOTE, block.split("\n"))
    if not pointer or not lint:
        return None
    message = output.raw[head].partition(": ")[2][:_MAX_CHARS]
    return Remark(rule=lint[1].replace("-", "_"), message=message, path=pointer[1], line=int(pointer[2]))


def _placed(remark: Remark, output: Output, number: int) -> Remark | None:
    """Its file is named just below it, or in a heading above. A code with no file at all is no finding."""
    above = output.raw[max(number - _HEADING_LINES, 0) : number][::-1]
    if remark.line:
        heading = _first(r"(\S+)$", above)
        return replace(remark, path=heading[1]) if heading else remark
    place = _first(_POINTER, output.raw[number + 1 : number + 2]) or _first(r"In (\S+) line (\d+):", above[:6])
    return replace(remark, path=place[1], line=int(place[2])) if place else None


def _first(pattern: str, lines: list[str]) -> re.Match[str] | None:
    return next(filter(None, (regex(pattern).match(line, 0, _MAX_CHARS) for line in lines)), None)


def _redacted(remarks: list[Remark], redactor: Redactor) -> list[Remark]:
    """In one pass, since there is seldom anything to redact."""
    text = "\n".join(f"{remark.path}\n{remark.message}\n{remark.rule}" for remark in remarks)
    if redactor.text(text) == text:
        return remarks
    clean = redactor.text
    return [replace(one, rule=clean(one.rule), message=clean(one.message), path=clean(one.path)) for one in remarks]
