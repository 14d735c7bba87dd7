"""A command line as the calls that it makes."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal

from agentlearnd.core.commands.effects import Effect, effect_of
from agentlearnd.core.commands.excerpts import PLUMBING, Excerpt, Placed, clip_marked, excerpts
from agentlearnd.core.commands.launchers import Launched, see_through
from agentlearnd.core.commands.moves import MOVES, Whereabouts
from agentlearnd.core.commands.syntax import Simple, Token, parse
from agentlearnd.core.tools import Role, has_role, is_known
from agentlearnd.core.tools.git import subcommands as git

MAX_CACHED_CHARS = 512
_PLAIN_WRAPPER = re.compile(r"""[\w/]+ -l?c ('[^']*'|"[^"$`\\]*")""")
_SUBCOMMAND = re.compile(r"[a-z][\w:-]*")
_VIEWERS = frozenset("tail head cat less more grep egrep rg wc cut tr column nl".split())
_KEEPS_THE_END = ("tail", "tee", "cat")


@dataclass(frozen=True, slots=True, kw_only=True)
class Call:
    """One pipeline, named after the command in it that does the work."""

    text: str  # as typed, less trailing filters
    tool: str = ""
    script: str | None = None
    launch: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    effect: Effect = Effect.LOOK
    directory: str = "."  # where earlier `cd`s on the line put it
    inputs: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    then: str = ";"  # the operator after it
    stage: int = 0  # its place in the pipeline
    stages: int = 1
    shows_its_end: bool = True  # no filter or redirection hides the last lines that it prints
    filters: str = ""  # what its output goes through, as typed
    tail_lines: int | None = None  # how many of them `tail` lets through
    in_block: bool = False
    # What to type to do the same again. Unlike `text`, it keeps the guards and assignments around the call.
    excerpt: Excerpt | None = field(default=None, compare=False)

    @property
    def subcommand(self) -> str:
        if self.tool == "git":
            return git.split(self.words)[0]
        return next(filter(_SUBCOMMAND.fullmatch, self.words), "")

    @property
    def role(self) -> Literal["look", "edit", "shell", "work"]:
        match self.effect:
            case Effect.LOOK:
                return "look"
            case Effect.EDIT:
                return "edit"
            case Effect.SHELL:
                return "shell"
        return "work"


@dataclass(frozen=True, slots=True)
class Line:
    calls: tuple[Call, ...]

    @property
    def main(self) -> Call:
        """The last call that does work, or else the last that edits, or looks."""
        for role in ("work", "edit", "look"):
            for call in reversed(self.calls):
                if call.role == role:
                    return call
        return self.calls[-1]

    def with_excerpts(self, change: Callable[[Excerpt], Excerpt]) -> "Line":
        return Line(tuple(replace(call, excerpt=call.excerpt and change(call.excerpt)) for call in self.calls))


def parse_line(text: str) -> Line:
    """Never fails, and always finds at least one call."""
    return _parse_cached(text) if len(text) <= MAX_CACHED_CHARS else _parse(text)


def _parse(text: str) -> Line:
    parsed = parse(text)
    calls: list[Call] = []
    placed: list[Placed] = []
    whereabouts = [Whereabouts()]  # one for each open subshell
    before_list = whereabouts[0]
    for item in _pipelines(parsed.tokens):
        if item == "(":
            whereabouts.append(before_list := whereabouts[-1])
        elif isinstance(item, str):
            whereabouts = whereabouts[:-1] or [Whereabouts()]
            before_list = whereabouts[-1]
        else:
            pipeline, then = item
            call, is_followed = _call(parsed.source, pipeline, then, whereabouts[-1].directory), False
            if call.tool in MOVES and call.stages == 1:
                whereabouts[-1], is_followed = whereabouts[-1].after(call.tool, call.words)
            if then == "&":  # The whole list ran in a shell of its own.
                whereabouts[-1] = before_list
            elif then == ";":
                before_list = whereabouts[-1]
            calls.append(call)
            placed.append(_placed(call, pipeline, is_followed))
    if len(calls) == 1 and (inner := _inner_line(calls[0], text)):
        return inner
    calls = [replace(call, excerpt=excerpt) for call, excerpt in zip(calls, excerpts(parsed, placed), strict=True)]
    return Line(tuple(calls) or (Call(text=text[:200]),))


def _inner_line(call: Call, text: str) -> Line | None:
    """The line that `sh -c` is given."""
    if call.tool not in ("sh", "bash", "zsh") or call.words[:-1] not in (("-c",), ("-lc",)):
        return None
    inner = _parse(call.words[-1])
    if inner.main.role == "look":  # One made of `test`, `echo` and `exit` is a script in its own right.
        return None
    if _PLAIN_WRAPPER.fullmatch(text.strip()):
        return inner
    return inner.with_excerpts(lambda _: Excerpt(clip_marked(text.strip())))


def _placed(call: Call, pipeline: list[Simple], is_followed: bool) -> Placed:
    later = pipeline[call.stage + 1 :]
    only_shown = all(command.words[:1] and command.words[0] in _VIEWERS and not command.outputs for command in later)
    return Placed(
        start=pipeline[0].start,
        own_end=pipeline[call.stage].end if only_shown else None,
        tool=call.tool,
        words=call.words,
        effect=call.effect,
        directory=call.directory,
        is_unknown=call.launch == (call.tool,) and call.stages == 1 and not is_known(call.tool),
        is_followed=is_followed,
    )


_parse_cached = lru_cache(maxsize=256)(_parse)


def _pipelines(tokens: list[Token]) -> list[tuple[list[Simple], str] | str]:
    """Each pipeline with the operator after it, and the brackets of subshells."""
    items: list[tuple[list[Simple], str] | str] = []
    latest, piped = -1, False
    for token in tokens:
        if isinstance(token, Simple) and not piped:
            latest = len(items)
            items.append(([token], ";"))
        elif token in ("(", ")"):
            items.append(str(token))
        elif latest >= 0 and isinstance(pipeline := items[latest], tuple):
            piped = token in ("|", "|&")
            if isinstance(token, Simple):
                pipeline[0].append(token)
            elif not piped:
                items[latest] = (pipeline[0], token)
    return items


def _call(source: bytes, pipeline: list[Simple], then: str, directory: str) -> Call:
    launched = [see_through(command.words) for command in pipeline]
    stage = _working_stage(launched)
    command, worker = pipeline[stage], launched[stage]
    outputs = [path for path in pipeline[-1].outputs if not path.startswith("/dev/")]
    if launched[-1].tool == "tee":
        outputs += [word for word in launched[-1].words if not word.startswith("-")]
    results = [path for path in outputs if not path.endswith((".log", ".out")) and not path.startswith("/tmp/")]
    fed = [word for earlier in launched[:stage] if earlier.tool == "cat" for word in earlier.words]
    start, end = command.block or (pipeline[0].start, pipeline[-1].end if results else command.end)
    filters = source[command.end : pipeline[-1].end].decode(errors="replace")
    return Call(
        text=PLUMBING.sub("", source[start:end].decode(errors="replace")),
        tool=worker.tool,
        script=worker.script,
        launch=worker.launch,
        words=worker.words,
        effect=effect_of(worker, writes=bool(results), reads=bool(command.inputs or fed or command.heredoc)),
        directory=directory,
        inputs=(*fed, *command.inputs),
        outputs=tuple(outputs),
        then=then,
        stage=stage,
        stages=len(pipeline),
        shows_its_end=not command.hides_errors and all(later.tool in _KEEPS_THE_END for later in launched[stage + 1 :]),
        filters=f"{filters} 2>" if command.hides_errors else filters,
        tail_lines=next((_tail_lines(later) for later in launched[stage + 1 :] if later.tool == "tail"), None),
        in_block=command.block is not None,
    )


def _tail_lines(tail: Launched) -> int:
    count = re.search(r"\d{1,9}", " ".join(tail.words))
    return int(count[0]) if count else 10


def _working_stage(launched: list[Launched]) -> int:
    workers = [index for index, call in enumerate(launched) if not has_role(call.tool, Role.FILTER) or call.script]
    if workers:
        return workers[-1]
    return next((index for index, call in enumerate(launched) if call.tool in ("jq", "yq", "awk", "gawk")), 0)
