"""Edits JSON with comments in place, so that every byte outside the edit stays as the user saved it."""

import json
import re
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from agentlearnd.core.errors import UserError

MAX_CHARS = 4 << 20

_BLANK = re.compile(r"(?:[\s\ufeff]+|//[^\r\n]*|/\*.*?\*/)*+", re.S)
_SCALAR = re.compile(r'"(?:[^"\\]|\\.)*+"|[\w.+-]+')
_REST_OF_LINE = re.compile(r"(?:[ \t]*(?://[^\r\n]*|/\*.*?\*/))*+", re.S)
_INDENT = re.compile(r'^[ \t]+(?=")', re.M)


@dataclass
class Node:
    """One value. For a member of an object, `lead` is where its key starts; otherwise it equals `start`."""

    lead: int
    start: int
    end: int = 0
    key: str | None = None
    value: object = None
    children: list["Node"] = field(default_factory=list)
    comma: int | None = None  # where the comma after it is

    def member(self, key: str) -> "Node | None":
        return next((child for child in reversed(self.children) if child.key == key), None)

    def table(self, key: str) -> dict[str, object]:
        """A member that should be an object; empty if it is missing or is something else."""
        child = self.member(key)
        return child.value if child and isinstance(child.value, dict) else {}


def parse(text: str) -> Node:
    if len(text) > MAX_CHARS:
        raise UserError(f"larger than the limit of {MAX_CHARS >> 20} MiB")
    try:
        root = _value(text, _skip(text, 0))
    except RecursionError:
        raise UserError("not valid JSON: nested too deeply") from None
    if _skip(text, root.end) < len(text):
        raise _invalid(text, _skip(text, root.end))
    return root


def is_blank(text: str) -> bool:
    return _skip(text, 0) == len(text)


def read(path: Path) -> Node:
    """For `doctor`, which reports a missing or broken file by itself: such a file reads as empty."""
    try:
        return parse(path.read_text(encoding="utf-8"))
    except (OSError, ValueError, UserError):
        return parse("{}")


def expect(node: Node, kind: type, name: str) -> Node:
    if not isinstance(node.value, kind):
        raise UserError(f"{name} should hold a JSON {'object' if kind is dict else 'array'}")
    return node


def or_empty_object(text: str | None) -> str:
    """A file that is missing, or holds only comments, gets an object to add to."""
    text = text or ""
    if not is_blank(text):
        return text
    is_at_line_start = text.lstrip("\ufeff")[-1:] in ("", "\n")
    return text + ("{}\n" if is_at_line_start else "\n{}\n")


def appended(text: str, parent: Node, value: object, key: str | None = None) -> str:
    """`text` with one more child at the end of `parent`, laid out like the rest."""
    newline, unit = _style(text)
    last = parent.children[-1] if parent.children else None
    label = "" if key is None else f"{json.dumps(key)}: "
    if last and "\n" not in text[parent.start : parent.end]:
        return f"{text[: last.end]}, {label}{json.dumps(value, ensure_ascii=False)}{text[last.end :]}"
    outer = _indent_at(text, parent.start)
    inner = _indent_at(text, last.lead) if last else outer + unit
    entry = newline + inner + label + json.dumps(value, indent=unit, ensure_ascii=False).replace("\n", newline + inner)
    if last is None:
        at = _line_end(text, parent.start + 1)
        if "\n" not in text[at : parent.end]:
            entry += newline + outer
        return text[:at] + entry + text[at:]
    if last.comma is not None:
        at = _line_end(text, last.comma + 1)
        return f"{text[:at]}{entry},{text[at:]}"
    at = _line_end(text, last.end)
    return f"{text[: last.end]},{text[last.end : at]}{entry}{text[at:]}"


def replaced(text: str, node: Node, value: object) -> str:
    newline, unit = _style(text)
    spelled = json.dumps(value, indent=unit if "\n" in text[node.start : node.end] else None, ensure_ascii=False)
    return text[: node.start] + spelled.replace("\n", newline + _indent_at(text, node.start)) + text[node.end :]


def without(text: str, parent: Node, child: Node) -> str:
    """The inverse of `appended`."""
    index = parent.children.index(child)
    start = len(text[: child.lead].rstrip())
    rest = text[child.end :] if child.comma is None else text[child.end : child.comma] + text[child.comma + 1 :]
    if "\n" in text[start : child.lead] and rest.lstrip(" \t")[:1] not in "\r\n":
        start = child.lead  # What follows must not join the line above, which may end in a comment.
    if len(parent.children) == 1 and start == parent.start + 1 and rest.lstrip()[0] in "]}":
        return text[:start] + rest.lstrip()
    if index and child.comma is None and (comma := parent.children[index - 1].comma):
        return text[:comma] + text[comma + 1 : start] + rest
    return text[:start] + rest


def pruned(text: str, lineage: list[Node]) -> str:
    """Take out the last of `lineage`, which starts at the root, with whatever held nothing else."""
    levels = list(pairwise(lineage))
    parent, child = next((level for level in reversed(levels) if _holds_more(text, *level)), levels[0])
    return without(text, parent, child)


def _holds_more(text: str, parent: Node, child: Node) -> bool:
    """Another child, or a comment."""
    return bool((text[parent.start + 1 : child.lead] + text[child.end : parent.end - 1]).strip(", \t\r\n"))


def _value(text: str, start: int) -> Node:
    node = Node(start, start)
    closer = {"{": "}", "[": "]"}.get(text[start : start + 1])
    if closer is None:
        found = _SCALAR.match(text, start)
        try:
            node.value = json.loads(found[0] if found else "")
        except ValueError:
            raise _invalid(text, start) from None
        node.end = found.end() if found else start
        return node
    at = _skip(text, start + 1)
    while not text.startswith(closer, at):
        if node.children and node.children[-1].comma is None:
            raise _invalid(text, at)
        child = _member(text, at) if closer == "}" else _value(text, at)
        node.children.append(child)
        at = _skip(text, child.end)
        if text.startswith(",", at):
            child.comma, at = at, _skip(text, at + 1)
    node.end = at + 1
    values = [child.value for child in node.children]
    node.value = dict(zip((child.key for child in node.children), values, strict=True)) if closer == "}" else values
    return node


def _member(text: str, start: int) -> Node:
    key = _value(text, start)
    colon = _skip(text, key.end)
    if not isinstance(key.value, str) or not text.startswith(":", colon):
        raise _invalid(text, start)
    node = _value(text, _skip(text, colon + 1))
    node.lead, node.key = start, key.value
    return node


def _skip(text: str, at: int) -> int:
    return found.end() if (found := _BLANK.match(text, at)) else at


def _line_end(text: str, at: int) -> int:
    """Past any comment that shares the line."""
    return found.end() if (found := _REST_OF_LINE.match(text, at)) else at


def _indent_at(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _style(text: str) -> tuple[str, str]:
    indent = _INDENT.search(text)
    return "\r\n" if "\r\n" in text else "\n", indent[0] if indent else "  "


def _invalid(text: str, at: int) -> UserError:
    line = text.count("\n", 0, at) + 1
    return UserError(f"not valid JSON at line {line}")
