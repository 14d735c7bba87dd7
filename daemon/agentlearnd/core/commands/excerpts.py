"""For each call of a line, the text that does the same when it is typed by itself.

A line is a sequence of lists, and a list is a sequence of pipelines joined by `&&` and `||`. A call's excerpt is its
pipeline, with the pipelines that decided whether it ran and those that changed the shell in which it ran. A loop, a
condition or a group is never taken apart, and neither is a line that bash cannot read.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from tree_sitter import Node

from agentlearnd.core.commands.effects import Effect
from agentlearnd.core.commands.moves import MOVES
from agentlearnd.core.commands.syntax import ELLIPSIS, MAX_PARSED_CHARS, Parsed

PLUMBING = re.compile(r"( (2>&1|[12&]?> ?/dev/null)){1,3}$")
# Picking an excerpt reads the whole line for each call, so a longer line is one excerpt.
MAX_CALLS = 40

_JOINS = ("&&", "||", ";", "&")
_CONTAINERS = ("list", "pipeline", "redirected_statement")
_SIMPLE = ("command", "declaration_command", "unset_command", "variable_assignment", "test_command")
_EXITS = ("exit", "return")
# The builtins that change the shell, besides those of Effect.SHELL.
_SHELL_CHANGERS = frozenset(
    "exit return exec read mapfile readarray let local readonly shopt setopt unsetopt trap".split()
)
_SWITCHING_VERBS = ("activate", "deactivate", "use", "load")
_NEVER_REFUSE = ("echo", "printf", "sleep", "clear", "true", ":", "pwd", "date")
_MAY_REFUSE = (Effect.LOOK, Effect.QUERY, Effect.CHECK, Effect.UNKNOWN)
_FISH_BLOCK_WORDS = ("begin", "end", "else")
_LOOKS_BACK = re.compile(rb"\$\{?([?!]|(_|status|pipestatus|PIPESTATUS|last_pid|OLDPWD)\b)|%[\d%+]|\b(wait|disown)\b")
_STOPS_ON_ERROR = re.compile(r"-[a-z]*e[a-z]*|errexit")


@dataclass(frozen=True, slots=True)
class Excerpt:
    text: str
    directory: str = "."  # where to type it, as `Call.directory`
    is_bare: bool = False  # it is the call's own pipeline and no more
    is_guarded: bool = False  # the call may not run

    def marked_as_cut(self) -> "Excerpt":
        return replace(self, text=f"{self.text} {ELLIPSIS}", is_bare=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class Placed:
    """A call and its place in the source."""

    start: int
    own_end: int | None  # where its text may end, if the rest of its pipeline only shows its output
    tool: str
    words: tuple[str, ...]
    effect: Effect
    directory: str
    is_unknown: bool  # it may be a function of the user's, which can do anything to the shell
    is_followed: bool  # it is a move, and `directory` of the later calls accounts for it


@dataclass(slots=True)
class _Pipeline:
    start: int
    end: int
    nodes: list[Node]
    then: str = ";"
    calls: list[Placed] = field(default_factory=list)

    @property
    def is_simple(self) -> bool:
        return len(self.calls) == 1 and all(n.type in _SIMPLE or n.type.endswith("_redirect") for n in self.nodes)

    @property
    def moves(self) -> bool:
        return self.is_simple and self.calls[0].is_followed

    @property
    def may_refuse(self) -> bool:
        """Whether it may be there to decide if the next one runs."""
        if not self.is_simple:
            return True
        call = self.calls[0]
        only_lists = call.tool == "ls" and all(word.startswith("-") for word in call.words)
        return call.effect in _MAY_REFUSE and call.tool not in _NEVER_REFUSE and not only_lists


def clip_marked(text: str) -> str:
    return text if len(text) <= MAX_PARSED_CHARS else f"{text[:MAX_PARSED_CHARS]} {ELLIPSIS}"


def excerpts(parsed: Parsed, calls: Sequence[Placed]) -> list[Excerpt]:
    """One for each call, in order."""
    whole = Excerpt(parsed.source.decode(errors="replace").strip(), is_bare=len(calls) == 1, is_guarded=len(calls) > 1)
    found: dict[int, Excerpt] = {}
    is_bash = parsed.is_bash and not any(call.tool in _FISH_BLOCK_WORDS for call in calls)
    if is_bash and len(calls) <= MAX_CALLS:
        found = dict(
            _Sequence(parsed.source, parsed.root.children, calls, is_cut=parsed.is_cut).excerpts(opens_subshells=True)
        )
    return [found.get(call.start) or (whole.marked_as_cut() if parsed.is_cut else whole) for call in calls]


def _pipelines(nodes: Sequence[Node], calls: Sequence[Placed]) -> list[_Pipeline]:
    pipelines: list[_Pipeline] = []
    stack, piped = list(reversed(nodes)), False
    while stack:
        node = stack.pop()
        if node.type in _CONTAINERS:
            stack += reversed(node.children)
        elif node.type in _JOINS and pipelines:
            pipelines[-1].then = node.type
        elif node.type in ("|", "|&"):
            piped = True
        elif node.is_named and node.type != "comment":
            if pipelines and (piped or _continues(pipelines[-1], node)):
                pipelines[-1].end = max(pipelines[-1].end, node.end_byte)
                pipelines[-1].nodes.append(node)
            else:
                pipelines.append(_Pipeline(node.start_byte, node.end_byte, [node]))
            piped = False
    for pipeline in pipelines:
        pipeline.calls = [call for call in calls if pipeline.start <= call.start < pipeline.end]
    return pipelines


def _continues(pipeline: _Pipeline, node: Node) -> bool:
    """Whether the node redirects this pipeline, and is not a command of its own such as `> file`."""
    return node.type.endswith("_redirect") and node.prev_sibling is not None and pipeline.then == ";"


class _Sequence:
    """The pipelines of a line or of one subshell. They are known by their index."""

    def __init__(self, source: bytes, nodes: Sequence[Node], calls: Sequence[Placed], *, is_cut: bool = False) -> None:
        self._source, self._is_cut = source, is_cut
        self._all = _pipelines(nodes, calls)
        self._lists: list[range] = []
        for index, pipeline in enumerate(self._all):
            if pipeline.then in (";", "&") or index == len(self._all) - 1:
                self._lists.append(range(self._lists[-1].stop if self._lists else 0, index + 1))
        self._changers = {index for index, pipeline in enumerate(self._all) if self._changes_shell(pipeline)}

    def excerpts(self, *, opens_subshells: bool = False) -> Iterator[tuple[int, Excerpt]]:
        """Each with the start of its call."""
        for own_list in self._lists:
            for index in own_list:
                pipeline = self._all[index]
                if not pipeline.calls:
                    continue
                excerpt = self._excerpt(index, own_list)
                if self._is_cut and own_list is self._lists[-1]:
                    excerpt = excerpt.marked_as_cut()
                yield from ((call.start, excerpt) for call in pipeline.calls)
                if opens_subshells and self._is_plain_subshell(pipeline, excerpt):
                    yield from _Sequence(self._source, pipeline.nodes[0].children, pipeline.calls).excerpts()

    def _is_plain_subshell(self, pipeline: _Pipeline, excerpt: Excerpt) -> bool:
        """Whether nothing outside its brackets bears on the calls inside them."""
        first = pipeline.nodes[0]
        text = self._text(first.start_byte, first.end_byte)
        if first.type != "subshell" or not excerpt.text.startswith(text):
            return False
        return re.fullmatch(r"( 2>&1)?( \| (tail|head)( [-\w]+)*)?", excerpt.text[len(text) :]) is not None

    def _excerpt(self, index: int, own_list: range) -> Excerpt:
        pipeline = self._all[index]
        guards = self._guards(index, own_list)
        needed = {*guards, *self._with_fallbacks(index), *(i for i in self._changers if own_list.start <= i < index)}
        for earlier in self._lists[: self._lists.index(own_list)]:
            needed |= {*self._lasting_part(earlier)}
        if any(self._looks_back(self._all[i]) for i in needed):
            needed |= {*range(index)}
        chosen = self._with_moves(needed, index)
        own_end = pipeline.calls[0].own_end if pipeline.is_simple and chosen[-1] == index else None
        text = self._joined(chosen, needed, own_end)
        if self._all[own_list[-1]].then == "&":
            text += " &"
        is_compound = not pipeline.is_simple and pipeline.nodes[0].type != "variable_assignments"
        return Excerpt(
            text,
            self._directory_at(chosen[0]),
            is_bare=chosen == [index] and not is_compound,
            is_guarded=is_compound or any(self._all[i].may_refuse or self._all[i].then == "||" for i in guards),
        )

    def _looks_back(self, pipeline: _Pipeline) -> bool:
        """Whether it uses the status or the job of an earlier command. Fish's `set` passes that status on."""
        passes_on = pipeline.then in ("&&", "||") and any(call.tool == "set" for call in pipeline.calls)
        return passes_on or _LOOKS_BACK.search(self._source, pipeline.start, pipeline.end) is not None

    def _guards(self, index: int, own_list: range) -> list[int]:
        """The pipelines that decided whether this one ran."""
        before = range(own_list.start, index)
        # The line's exit status tells only of its last list, and only while no `||` hides a failure.
        has_run = own_list is self._lists[-1] and self._all[own_list[-1]].then != "&"
        if not has_run or any(self._all[i].then == "||" for i in own_list):
            return [*before]
        return [i for i in before if self._all[i].may_refuse]

    def _with_fallbacks(self, index: int) -> range:
        last = index
        while self._all[last].then == "||" and last + 1 < len(self._all):
            last += 1
        return range(index, last + 1)

    def _lasting_part(self, earlier: range) -> range:
        """As much of an earlier list as bears on the lists after it."""
        pipelines = [self._all[index] for index in earlier]
        if pipelines[-1].then == "&" or self._only_moves(earlier):
            return range(0)
        if any(self._stops_on_error(self._all[i]) for i in range(earlier.start)) and pipelines[-1].may_refuse:
            return earlier
        last = max((i for i in earlier if i in self._changers or self._all[i].moves), default=None)
        return range(0) if last is None else range(earlier.start, self._with_fallbacks(last).stop)

    def _only_moves(self, earlier: range) -> bool:
        """Whether a step's directory says all that this list leaves behind, as for `cd web || exit`."""
        rest = [index for index in earlier if not self._all[index].moves]
        if not rest or rest[0] == earlier.start or len(rest) < earlier.stop - rest[0]:
            return not rest and all(self._all[index].then != "||" for index in earlier)
        if self._all[rest[0] - 1].then == "||":
            return len(rest) == 1 and all(call.tool in _EXITS for call in self._all[rest[0]].calls)
        return self._changers.isdisjoint(rest)

    def _with_moves(self, needed: set[int], index: int) -> list[int]:
        """In order, with the moves between them. Those before the first are told by the excerpt's directory."""
        first = min(i for i in needed if i == index or not self._all[i].moves or self._all[i].then == "||")
        moves = [i for i in range(index) if self._all[i].moves and not self._is_in_background(i, index)]
        if any(_goes_back(call) for i in {*needed, *range(first, index + 1)} for call in self._all[i].calls):
            first = min([first, *moves])
        return sorted(i for i in {*needed, *moves} if i >= first)

    def _is_in_background(self, index: int, seen_from: int) -> bool:
        return any(index in each and seen_from not in each and self._all[each[-1]].then == "&" for each in self._lists)

    def _joined(self, chosen: list[int], needed: set[int], own_end: int | None) -> str:
        """Neighbours keep what was typed between them. A move that is taken from its list must succeed."""
        text = ""
        for earlier, index in zip([None, *chosen], chosen, strict=False):
            pipeline = self._all[index]
            if earlier == index - 1:
                text += self._text(self._all[index - 1].end, pipeline.start)
            elif earlier is not None:
                is_same_list = any(earlier in each and index in each for each in self._lists)
                text += " && " if is_same_list or earlier not in needed else "\n" if "<<" in text else "; "
            if index == chosen[-1] and own_end:
                return text + PLUMBING.sub("", self._text(pipeline.start, own_end))
            text += self._text(pipeline.start, pipeline.end)
        return text

    def _directory_at(self, index: int) -> str:
        return next(call.directory for pipeline in self._all[index:] for call in pipeline.calls)

    def _changes_shell(self, pipeline: _Pipeline) -> bool:
        kind = pipeline.nodes[0].type
        if pipeline.moves or kind == "subshell":
            return False
        if pipeline.is_simple and pipeline.calls[0].tool == "=":  # Capitals may name a variable that is exported.
            name = re.split(r"\W", pipeline.calls[0].words[0])[0]
            return not name.islower() or name == "path" or name.encode() in self._source[pipeline.end :]
        if not pipeline.calls or kind == "for_statement":  # a function's definition; a loop sets its variable
            return kind != "for_statement" or any(map(_changes_shell, pipeline.calls)) or self._is_read_later(pipeline)
        return any(map(_changes_shell, pipeline.calls))

    def _is_read_later(self, loop: _Pipeline) -> bool:
        variable = loop.nodes[0].child_by_field_name("variable")
        name = self._source[variable.start_byte : variable.end_byte] if variable else b""
        return re.search(rb"\$\{?" + re.escape(name) + rb"\b", self._source[loop.end :]) is not None

    def _stops_on_error(self, pipeline: _Pipeline) -> bool:
        return any(call.tool == "set" and any(map(_STOPS_ON_ERROR.fullmatch, call.words)) for call in pipeline.calls)

    def _text(self, start: int, end: int) -> str:
        return self._source[start:end].decode(errors="replace")


def _changes_shell(call: Placed) -> bool:
    switches = call.effect is not Effect.LOOK and any(word in _SWITCHING_VERBS for word in call.words[:1])
    is_known_to = call.effect is Effect.SHELL or call.tool in _SHELL_CHANGERS or call.tool in MOVES
    return is_known_to or switches or call.is_unknown


def _goes_back(call: Placed) -> bool:
    return call.tool == "popd" or (call.tool in MOVES and "-" in call.words)
