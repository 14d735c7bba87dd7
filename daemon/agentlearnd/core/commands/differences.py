"""The difference between a line that failed and the one that took its place, word by word."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from agentlearnd.core.commands.launchers import ASSIGNMENT, Launched, see_through
from agentlearnd.core.commands.line import parse_line
from agentlearnd.core.commands.stages import opening_of, spells
from agentlearnd.core.commands.syntax import Simple, parse
from agentlearnd.core.tools import tool_named

MAX_WORDS = 80


@dataclass(frozen=True, slots=True)
class Piece:
    """A plain word, or an option or variable with its value. `start` and `end` index the line's bytes."""

    name: str
    value: str | None
    typed: str
    start: int
    end: int
    is_opening: bool  # it comes before the arguments

    @property
    def is_option(self) -> bool:
        return self.name.startswith("-") or self.value is not None

    @property
    def key(self) -> tuple[str, str | None]:
        return self.name.removeprefix("./").rstrip("/"), self.value


@dataclass(frozen=True, slots=True)
class Command:
    """One simple command of a line."""

    source: bytes
    words: tuple[str, ...]
    spans: tuple[tuple[int, int], ...]
    launched: Launched

    @property
    def verb(self) -> str:
        return next((word for word in self.launched.words[:1] if re.fullmatch(r"[a-z][a-z-]*", word)), "")

    def pieces(self, alone: Collection[str]) -> list[Piece]:
        """An option takes the next word as its value, unless that is among those known to stand `alone`."""
        pieces: list[Piece] = []
        index, opening = 0, len(opening_of(list(self.words)))
        while index < len(self.words):
            name, value, last = self.words[index], None, index
            if "=" in name and (name.startswith("-") or ASSIGNMENT.match(name)):
                name, _, value = name.partition("=")
            elif self._takes_the_next(index, alone):
                value, last = self.words[index + 1], index + 1
            start, end = self.spans[index][0], self.spans[last][1]
            typed = self.source[start:end].decode(errors="replace")
            pieces.append(Piece(name, value, typed, start, end, is_opening=index < opening))
            index = last + 1
        return pieces

    def _takes_the_next(self, index: int, alone: Collection[str]) -> bool:
        option, *following = self.words[index : index + 2]
        if not following or following[0].startswith("-") or not re.match(r"--?\w", option):
            return False
        return following[0] not in alone or option in tool_named(self.launched.tool).valued.split()


@dataclass(frozen=True, slots=True)
class Swap:
    """Neighbouring pieces that went, and those that came in their place."""

    old: tuple[Piece, ...]
    new: tuple[Piece, ...]
    after: tuple[Piece, ...]  # the pieces that stand before it and were kept
    is_last: bool
    follows_another: bool = False


@dataclass(frozen=True, slots=True)
class Difference:
    wrong: Command
    right: Command
    before: tuple[Piece, ...]  # all of the wrong command
    swaps: tuple[Swap, ...]

    @property
    def removed(self) -> list[Piece]:
        return [piece for swap in self.swaps for piece in swap.old]

    @property
    def added(self) -> list[Piece]:
        return [piece for swap in self.swaps for piece in swap.new]

    def needed_for(self, rejected: str) -> "Difference":
        """Where an option was only dropped, the others that went with it were not at fault."""
        blamed = tuple(piece for piece in self.removed if piece.is_option and spells(piece.name, rejected))
        if not rejected or not blamed or self.added:
            return self
        return replace(self, swaps=(Swap(blamed, (), (), is_last=False),))


def commands_of(line: str) -> list[Command]:
    parsed = parse(line)
    simples = [token for token in parsed.tokens if isinstance(token, Simple) and 0 < len(token.words) <= MAX_WORDS]
    return [Command(parsed.source, tuple(one.words), tuple(one.spans), see_through(one.words)) for one in simples]


def main_command(line: str) -> Command | None:
    main = parse_line(line).main
    found = [one for one in commands_of(line) if (one.launched.launch, one.launched.words) == (main.launch, main.words)]
    return found[-1] if found else None


def difference_between(wrong_line: str, right_line: str) -> Difference | None:
    """Returns None unless it lies in one command."""
    were, are = commands_of(wrong_line), commands_of(right_line)
    gone, come = _not_among(were, are), _not_among(are, were)
    wrong = gone[0] if len(gone) == 1 else main_command(wrong_line)
    right = come[0] if len(come) == 1 else main_command(right_line)
    if wrong is None or right is None or not gone or not come:
        return None
    before, after = wrong.pieces(alone=right.words), right.pieces(alone=wrong.words)
    return Difference(wrong, right, tuple(before), tuple(_swaps(before, after)))


def _not_among(commands: Sequence[Command], others: Sequence[Command]) -> list[Command]:
    return [command for command in commands if all(command.words != other.words for other in others)]


def _swaps(before: Sequence[Piece], after: Sequence[Piece]) -> list[Swap]:
    """A piece that only moved is no part of any."""
    was, now = [piece.key for piece in before], [piece.key for piece in after]
    swaps: list[Swap] = []
    for _, start, end, new_start, new_end in SequenceMatcher(None, was, now, autojunk=False).get_opcodes():
        old = tuple(piece for piece in before[start:end] if piece.key not in now)
        new = tuple(piece for piece in after[new_start:new_end] if piece.key not in was)
        if old or new:
            kept = tuple(piece for piece in after[:new_start] if piece.key in was)
            swaps.append(Swap(old, new, kept, is_last=new_end == len(after), follows_another=bool(swaps)))
    return swaps
