"""The simple commands of a call, each of which a shell or a tool may turn down."""

from dataclasses import dataclass, replace
from functools import lru_cache

from agentlearnd.core.commands.excerpts import PLUMBING, Excerpt
from agentlearnd.core.commands.launchers import see_through
from agentlearnd.core.commands.line import MAX_CACHED_CHARS, Call, parse_line
from agentlearnd.core.commands.syntax import Simple, parse
from agentlearnd.core.diagnosis.cause import Thing


@dataclass(frozen=True, slots=True)
class Stage:
    call: Call  # named after this command; its text is the pipeline, at least up to here
    opening: tuple[str, ...]  # the words before the arguments, with those that only watch

    def holds(self, word: str, thing: Thing) -> bool:
        """Whether `word` is a program that it starts, or else one of its options or verbs."""
        if thing is Thing.PROGRAM:
            return word in self.opening
        words = self.call.words
        if "--" in words and self.call.role == "look":  # What follows is a pattern or a path.
            words = words[: words.index("--")]
        return any(spells(given, word) for given in words)


def stages_of(call: Call) -> list[Stage]:
    """The command that does the call's work comes first."""
    return list(_stages_cached(call)) if len(call.text) <= MAX_CACHED_CHARS else _stages(call)


def _stages(call: Call) -> list[Stage]:
    filters = call.filters.removesuffix(" 2>")
    parsed = parse(call.text if call.outputs or call.in_block else call.text + filters)
    commands = [token for token in parsed.tokens if isinstance(token, Simple)]
    if call.in_block or len(commands) <= call.stage:
        return [Stage(call, call.launch)]
    stages = [Stage(call, opening_of(commands[call.stage].words))]
    for number, command in enumerate(commands):
        if number != call.stage:
            alone = parse_line(parsed.source[command.start : command.end].decode(errors="replace")).main
            so_far = PLUMBING.sub("", parsed.source[: command.end].decode(errors="replace"))
            text = max(call.text, so_far, key=len)
            stages.append(Stage(_in_place_of(call, replace(alone, stage=number), text), opening_of(command.words)))
    return stages


_stages_cached = lru_cache(maxsize=256)(_stages)


def opening_of(words: list[str]) -> tuple[str, ...]:
    """A simple command's words up to its arguments."""
    return tuple(words[: max(len(words) - len(see_through(words).words), 1)])


def spells(given: str, word: str) -> bool:
    """A tool may name an option without its dashes or its value, or name one letter of several."""
    name = given.partition("=")[0]
    if word in (given, name) or (name.startswith("-") and name.lstrip("-") == word.lstrip("-")):
        return True
    letter = word.removeprefix("-")
    return len(letter) == 1 and name[:1] == "-" and name[1:].isalpha() and letter in name


def _in_place_of(call: Call, alone: Call, text: str) -> Call:
    is_bare = call.excerpt is not None and call.excerpt.is_bare
    excerpt = Excerpt(text, call.directory, is_bare=True) if is_bare else call.excerpt
    return replace(alone, text=text, directory=call.directory, then=call.then, stages=call.stages, excerpt=excerpt)
