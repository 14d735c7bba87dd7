"""Shell syntax, flattened into simple commands and the operators between them.

tree-sitter reads `a && b | c` as `(a && b) | c` and hangs redirections on whole lists. Source order is right, though,
so the tree is only walked, and the grouping is redone from the operators.
"""

import re
from dataclasses import dataclass, field
from itertools import pairwise

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

MAX_PARSED_CHARS = 4096
ELLIPSIS = "…"  # as a word of a command, it marks text that was not kept

_BASH = Language(tree_sitter_bash.language())
_OPERATORS = {"&&", "||", ";", "|", "|&", "&", "(", ")"}
_COMMANDS = {"command", "declaration_command", "unset_command"}
_BLOCKS = {"for_statement", "c_style_for_statement", "while_statement", "if_statement", "case_statement"}
_SKIPPED = {"comment", "function_definition", "heredoc_body", "heredoc_start", "heredoc_end"}
_HEREDOC = re.compile(r"(?<!<)<<-?[ \t]*['\"\\]?([A-Za-z_]\w{0,40})['\"]?")
_QUOTING = re.compile(r"""'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)""", re.S)
_LINE_END = re.compile(rb"(?<!\\)\n")
_FISH_JOINS = re.compile(rb"[;\n] *(and|or) ")
_FISH_SUBSTITUTION = re.compile(rb"(?<=[\w/][ =])\(\w(?:[^()]|\([^()]*\))*\)")


@dataclass(slots=True)
class Simple:
    """One simple command. `start` and `end` index the source's bytes."""

    start: int
    end: int
    words: list[str] = field(default_factory=list)
    spans: list[tuple[int, int]] = field(default_factory=list)  # of each word, as it was typed
    inputs: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    heredoc: bool = False
    hides_errors: bool = False  # stderr goes to a file or to nowhere
    block: tuple[int, int] | None = None  # the loop or condition that it stands in


Token = Simple | str


@dataclass(frozen=True, slots=True)
class Parsed:
    source: bytes  # the line as typed, unless it had to be shortened
    root: Node
    tokens: list[Token]
    is_cut: bool  # its end is missing
    is_bash: bool  # the tree can be trusted


def parse(line: str) -> Parsed:
    """A here-document whose body had to go is spelled with ELLIPSIS."""
    if len(line) > MAX_PARSED_CHARS:
        line = _without_heredoc_bodies(line)
    is_cut, line = len(line) > MAX_PARSED_CHARS, line[:MAX_PARSED_CHARS]
    source = line.encode(errors="replace")
    root = _tree(_with_bash_joins(source))
    if root.has_error:
        source = _without_heredoc_bodies(line).encode(errors="replace")
        masked = _FISH_SUBSTITUTION.sub(lambda found: b"_" * len(found[0]), _with_bash_joins(source))
        root = _tree(masked)
    is_bash = not root.has_error and not _swallowed_line_ends(root, _with_bash_joins(source))
    return Parsed(source, root, _flatten(root, source), is_cut, is_bash)


def _tree(source: bytes) -> Node:
    """After some pipelines tree-sitter reads the next line as more arguments. It does not do so after a `;`."""
    root = Parser(_BASH).parse(source).root_node
    if not (line_ends := _swallowed_line_ends(root, source)):
        return root
    mended = bytearray(source)
    for place in line_ends:
        mended[place] = ord(";")
    second = Parser(_BASH).parse(bytes(mended)).root_node
    return root if second.has_error else second


def _swallowed_line_ends(root: Node, source: bytes) -> list[int]:
    """The places of the line ends that the tree has between two parts of one command."""
    places, stack = [], [root] if b"\n" in source else []
    while stack:
        node = stack.pop()
        stack += node.named_children
        if node.type in _COMMANDS or node.type in ("redirected_statement", "file_redirect"):
            for before, after in pairwise(node.children):
                if found := _LINE_END.search(source, before.end_byte, after.start_byte + 1):
                    places.append(found.start())
    return places


def _with_bash_joins(source: bytes) -> bytes:
    """Of the same length, so that the tree's offsets still index the line as typed."""
    return _FISH_JOINS.sub(lambda join: (b"&&" if join[1] == b"and" else b"||").ljust(len(join[0])), source)


def _without_heredoc_bodies(text: str) -> str:
    kept, closing = [], None
    for line in text.split("\n"):
        if closing is not None:
            closing = None if line.strip() == closing else closing
        elif opening := _HEREDOC.search(line):
            closing = opening[1]
            kept.append(f"{line[: opening.start()]}<<<{ELLIPSIS}{line[opening.end() :]}")
        else:
            kept.append(line)
    return "\n".join(kept)


def _flatten(root: Node, source: bytes) -> list[Token]:
    tokens: list[Token] = []
    last: Simple | None = None
    stack: list[tuple[Node, tuple[int, int] | None]] = [(root, None)]
    while stack:
        node, block = stack.pop()
        kind = node.type
        if kind in _OPERATORS:
            tokens.append(kind)
        elif kind in _COMMANDS or kind in ("variable_assignment", "test_command"):
            last = Simple(node.start_byte, node.end_byte, block=block)
            tokens.append(last)
            for part in node.children if kind in _COMMANDS else [node]:
                if part.type.endswith("_redirect"):
                    _redirect(last, part, source)
                else:
                    last.words.append("test" if kind == "test_command" else _word(part, source))
                    last.spans.append(part.byte_range)
        elif kind.endswith("_redirect"):
            if last is None or node.prev_sibling is None:  # A command of its own, which empties a file.
                last = Simple(node.start_byte, node.end_byte, block=block)
                tokens.append(last)
            _redirect(last, node, source)
            if kind == "heredoc_redirect":  # The rest of its line is parsed as part of it.
                stack += [(child, block) for child in reversed(node.children)]
        elif kind not in _SKIPPED and "substitution" not in kind:
            inner = block or ((node.start_byte, node.end_byte) if kind in _BLOCKS else None)
            stack += [(child, inner) for child in reversed(node.children)]
    return tokens


def _redirect(command: Simple, node: Node, source: bytes) -> None:
    if not source[command.end : node.start_byte].strip(b" \t\\\n"):  # Or else it redirects a group around it.
        command.end = max(command.end, node.end_byte)
    if node.type != "file_redirect":
        command.heredoc = True
        return
    target, *rest = [_word(part, source) for part in node.children_by_field_name("destination")] or [""]
    command.words += rest
    command.spans += [part.byte_range for part in node.children_by_field_name("destination")[1:]]
    operator = "".join(_word(part, source) for part in node.children if not part.is_named or "descriptor" in part.type)
    if operator == "<":
        command.inputs.append(target)
    elif operator == "2>&":
        command.hides_errors = target == "1" and bool(command.outputs)
    elif ">" in operator and not operator.endswith("&"):
        command.hides_errors |= operator[0] in "2&"
        if operator[0] != "2":
            command.outputs.append(target)


def _word(node: Node, source: bytes) -> str:
    """Its text without the quoting. Expansions stay as typed."""
    text = source[node.start_byte : node.end_byte].decode(errors="replace")
    return _QUOTING.sub(lambda quoted: quoted[1] or (quoted[2] or "").replace('\\"', '"') or quoted[3] or "", text)
