"""Finds the few changed lines that answer a linter's finding, and what is telling in them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from agentlearnd.core import filekinds
from agentlearnd.core.diagnosis.cause import Remark
from agentlearnd.core.learning.journal import Edit
from agentlearnd.core.redaction import Redactor
from agentlearnd.core.text.diffing import differences

# The mark of a comment or attribute that switches the rule off.
SUPPRESSION = "<suppression>"
LINES_ABOVE = 2
# A finding about a whole block is placed at its head.
LINES_BELOW = 12
MAX_LINES = 8
MAX_LINE_CHARS = 300
MAX_MARKS = 12

_DIRECTIVE = re.compile(
    r"(?://|#|/\*|--|<!--) ?(?:no(?:lint|qa|sec|sonar)|[\w-]{1,20}[:-] ?(?:disable|ignore)|shellcheck disable)"
    r"|#!?\[(?:allow|expect)\(|@Suppress|#pragma (?:warning disable|\w+ diagnostic ignored)",
    re.I,
)
_TEXT = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|(?:^|\s)(?://|# |/\*|\* ).*""")
_COMMENT = re.compile(r"//|# |/\*|\* ")
_TOKEN = re.compile(r"\b[A-Za-z]\w+|\b0o?[0-7]{3}\b|[=!]==?|\?[.?]")
_VALUE = re.compile(r"\b\w++(?:, \w++)*+(?= +:?= )|(?<![\w.@])\w++(?:\.\w++)++(?![(!])")
_FORMAT_VERB = re.compile(r"%[a-z]\b")
_NAME_IN_CODE = re.compile(r"\b[A-Za-z][a-z\d]++[A-Z_]\w+")
_QUOTED_TEXT = re.compile(r"""[`'"]([^`'"]{3,80})[`'"]""")


@dataclass(frozen=True, slots=True)
class Rewrite:
    """Lines without their indentation. One that is too large to be an example has none."""

    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    marks: tuple[str, ...] = ()  # the keywords, calls and operators that it brought in


@dataclass(frozen=True, slots=True)
class Stretch:
    before: list[str]
    after: list[str]
    line: int  # where `before` began in the file, or 0 if only a passage was seen


def rewrites_in(edits: Sequence[Edit], redactor: Redactor) -> list[Stretch]:
    """What a person or an agent changed in one file. What a tool fixes by itself is no convention."""
    path, writers = edits[0].path, {edit.writer for edit in edits}
    is_private = filekinds.holds_keys(path) or filekinds.is_dotenv(path)
    if is_private or "checkout" in writers or "person" not in writers or any(edit.opaque for edit in edits):
        return []
    if all(edit.whole for edit in edits):
        edits = [replace(edits[0], after=edits[-1].after)]
    return [stretch for edit in edits for stretch in _stretches(edit, redactor, edit.whole and edit is edits[0])]


def _stretches(edit: Edit, redactor: Redactor, has_lines: bool) -> list[Stretch]:
    if edit.before is None or edit.after is None:
        return []
    # Whole texts are redacted, since a few lines may hold the body of a key without its header.
    old, new = ([line.strip() for line in redactor.text(text).split("\n")] for text in (edit.before, edit.after))
    has_lines = has_lines and len(old) == edit.before.count("\n") + 1
    return [
        Stretch(
            before=[line[:MAX_LINE_CHARS] for line in old[change.old_start : change.old_end]],
            after=[line[:MAX_LINE_CHARS] for line in new[change.new_start : change.new_end]],
            line=change.old_start + 1 if has_lines else 0,
        )
        for change in differences(old, new)
    ]


def rewrite_for(remark: Remark, stretches: Sequence[Stretch], *, is_alone: bool) -> Rewrite | None:
    """`is_alone`: no other finding in the file went away. Returns None if no change can be tied to it."""
    stretch = _at_its_line(remark, stretches) or _by_its_words(remark, stretches, is_alone)
    if stretch is None:
        return None
    before, after = _narrowed(stretch, remark.line)
    if suppressions := [line for line in after if _suppresses(line, remark) and line not in before]:
        return Rewrite((), (suppressions[0],), (SUPPRESSION,))
    before, after = ([line for line in lines if not _COMMENT.match(line)] for lines in (before, after))
    after = [*_declarations(before, after, [other for other in stretches if other is not stretch]), *after]
    marks = _tokens(after) - _tokens(before) - _values(before, after)
    if max(len(before), len(after)) > MAX_LINES or len(marks) > MAX_MARKS:
        return Rewrite()
    return Rewrite(tuple(before), tuple(after), tuple(sorted(marks))) if marks else Rewrite()


def _at_its_line(remark: Remark, stretches: Sequence[Stretch]) -> Stretch | None:
    """The change to that line, or else lines that were added just above it or in the block below."""
    placed = [stretch for stretch in stretches if stretch.line and remark.line]
    on_it = [stretch for stretch in placed if 0 <= remark.line - stretch.line < len(stretch.before)]
    above = [stretch for stretch in placed if 0 <= remark.line - stretch.line - len(stretch.before) <= LINES_ABOVE]
    below = [stretch for stretch in placed if 0 < stretch.line - remark.line <= LINES_BELOW and not stretch.before]
    suppressing = [stretch for stretch in above if any(_suppresses(line, remark) for line in stretch.after)]
    return next(iter((*suppressing, *on_it, *below)), None)


def _by_its_words(remark: Remark, stretches: Sequence[Stretch], is_alone: bool) -> Stretch | None:
    for stretch in stretches:
        if any(_DIRECTIVE.search(line) and remark.rule in line for line in set(stretch.after) - set(stretch.before)):
            return stretch
    quoted, named = _QUOTED_TEXT.findall(remark.message), set(_NAME_IN_CODE.findall(remark.message))
    for stretch in stretches:
        old, new = "\n".join(stretch.before), "\n".join(stretch.after)
        drops_its_text = any(old.count(text) > new.count(text) for text in quoted)
        if drops_its_text or named & (_tokens(stretch.after) ^ _tokens(stretch.before)):
            return stretch
    unplaced = [stretch for stretch in stretches if not (stretch.line and remark.line)]
    return unplaced[0] if is_alone and len(stretches) == len(unplaced) == 1 else None


def _narrowed(stretch: Stretch, line: int) -> tuple[list[str], list[str]]:
    """Where lines were changed one for one, the others may answer other findings."""
    offset = line - stretch.line
    if stretch.line and len(stretch.before) == len(stretch.after) and 0 <= offset < len(stretch.before):
        return [stretch.before[offset]], [stretch.after[offset]]
    return [*filter(None, stretch.before)], [*filter(None, stretch.after)]


def _suppresses(line: str, remark: Remark) -> bool:
    """A directive that names no rule at all covers this one too."""
    directive = _DIRECTIVE.search(line)
    if directive is None:
        return False
    rest = line[directive.end() :]
    return remark.rule in rest or remark.message.partition(":")[0] in rest or not rest.strip(" */->")


def _declarations(before: list[str], after: list[str], others: Sequence[Stretch]) -> list[str]:
    """The line that was added elsewhere to declare a name that the change uses, as for a new constant."""
    names = _tokens(after) - _tokens(before)
    for other in others:
        for line in other.after if not other.before else ():
            declared = re.match(r"(?:\w+ ){0,4}(\w+)(?:: ?\S+)? +=", line)
            if declared and declared[1] in names:
                group = [opening for opening in other.after if re.fullmatch(r"\w+ \(", opening)]
                return [*group[:1], line]
    return []


def _values(before: Sequence[str], after: Sequence[str]) -> set[str]:
    """The new names that are assigned or merely read. They belong to the place, and not to the way of mending."""
    old = _tokens(before)
    values = [re.findall(r"\w+", found) for line in after for found in _VALUE.findall(_TEXT.sub(" ", line))]
    return {name for names in values if not old.issuperset((names[0], names[-1])) for name in names}


def _tokens(lines: Sequence[str]) -> set[str]:
    """The words of strings and comments differ each time, so they are left out."""
    code = " ".join(_TEXT.sub(" ", line) for line in lines)
    return {*_TOKEN.findall(code), *_FORMAT_VERB.findall(" ".join(lines))}
