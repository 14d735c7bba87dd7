"""Makes in a new line the change that once mended another."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from agentlearnd.core.commands.arguments import is_path
from agentlearnd.core.commands.differences import Command, Difference, Piece, Swap, commands_of, main_command
from agentlearnd.core.commands.launchers import tool_name
from agentlearnd.core.commands.particulars import is_particular, mentions, stale_names
from agentlearnd.core.commands.stages import spells
from agentlearnd.core.tools import Role, has_role, tool_named


class DoesNotApplyError(Exception):
    pass


@dataclass(frozen=True, slots=True, order=True)
class _Edit:
    start: int
    end: int
    text: str


def rewritten(line: str, difference: Difference, rejected: str) -> str | None:
    """Returns None unless all of the difference fits. Each command that holds the `rejected` word is changed."""
    commands = [one for one in commands_of(line) if rejected and any(spells(word, rejected) for word in one.words)]
    commands = commands or list(filter(None, [main_command(line)]))
    if not commands or commands[0].source != line.encode(errors="replace"):
        return None
    try:
        edits = [edit for command in commands for edit in _edits(command, difference, rejected)]
    except DoesNotApplyError:
        return None
    return _edited(commands[0].source, edits) if edits else None


def with_word_quoted(line: str, word: str) -> str | None:
    """Returns None unless the word stands in the line without any quotes."""
    source = line.encode(errors="replace")
    spans = [span for command in commands_of(line) if command.source == source for span in command.spans]
    edits = [_Edit(start, end, shlex.quote(word)) for start, end in spans if source[start:end] == word.encode()]
    return _edited(source, edits) if edits else None


def _edits(target: Command, difference: Difference, rejected: str) -> list[_Edit]:
    valued = {piece.name for piece in (*difference.before, *difference.added) if piece.value is not None}
    pairs = zip(("", *target.words), target.words, strict=False)
    pieces = target.pieces(alone=[word for previous, word in pairs if previous not in valued])
    if not _suits(target, pieces, difference) or any(is_particular(piece, difference) for piece in difference.added):
        raise DoesNotApplyError
    stale = stale_names(difference, target)
    if any(mentions(piece, stale) for piece in difference.added):
        raise DoesNotApplyError
    found = _counterparts(difference.removed, pieces)
    is_still_rejected = any(spells(piece.name, rejected) for piece in pieces if piece not in found.values())
    if rejected.startswith("-") and is_still_rejected:
        raise DoesNotApplyError
    return [edit for swap in difference.swaps for edit in _edits_for(swap, pieces, found)]


def _suits(target: Command, pieces: Sequence[Piece], difference: Difference) -> bool:
    """How far a change reaches depends on what it touches."""
    wrong, right = difference.wrong.launched, difference.right.launched
    changed = [*difference.removed, *difference.added]
    if _family(wrong.tool) != _family(right.tool) and wrong.tool not in right.tool:
        # Another program takes no option that it was not seen to take.
        known = {piece.name for piece in difference.before}
        if any(piece.is_option and piece.name not in known for piece in pieces):
            return False
    if all(piece.is_opening for piece in changed):
        return all(map(_is_a_variable, difference.added)) or _family(target.launched.tool) == _family(wrong.tool)
    if _family(target.launched.tool) != _family(wrong.tool) or not _has_the_same_verb(target, difference.wrong):
        return False
    # A new operand belongs with the old ones.
    gains_operands = any(_operands(swap.new) and not _operands(swap.old) for swap in difference.swaps)
    return not gains_operands or _operands(pieces) == _operands(difference.before)


def _has_the_same_verb(target: Command, wrong: Command) -> bool:
    """The first word after a script or a checker is more often an operand."""
    if wrong.launched.script or has_role(wrong.launched.tool, Role.CHECKER):
        return True
    return _verb(wrong) == _verb(target) or wrong.verb in target.words


def _counterparts(removed: Sequence[Piece], pieces: Sequence[Piece]) -> dict[Piece, Piece]:
    """The new line may lack an option that went, but no other word. A launcher's own number may be any."""
    found: dict[Piece, Piece] = {}
    for old in removed:
        is_a_setting = old.is_opening and old.name[:1].isdigit()
        same = [piece for piece in pieces if piece.key[0] == old.key[0] and piece not in found.values()]
        if is_a_setting:
            same = [piece for piece in pieces if piece.is_opening and piece.name[:1].isdigit()]
        if same:
            found[old] = same[0]
        elif not old.is_option:
            raise DoesNotApplyError
    return found


def _edits_for(swap: Swap, pieces: Sequence[Piece], found: dict[Piece, Piece]) -> list[_Edit]:
    going = sorted((found[old] for old in swap.old if old in found), key=lambda piece: piece.start)
    staying = [piece for piece in pieces if piece not in found.values()]
    text = " ".join(filter(None, (_spelled(new, swap, staying, found) for new in swap.new)))
    if going:
        return [_Edit(piece.start, piece.end, text if piece is going[0] else "") for piece in going]
    # What went may be there under another spelling.
    values = {word for piece in pieces for word in (piece.name, piece.value)}
    if text and any(old.value is None or old.value in values for old in swap.old):
        raise DoesNotApplyError
    return [_insertion(text, swap, pieces, found)] if text else []


def _spelled(new: Piece, swap: Swap, staying: Sequence[Piece], found: dict[Piece, Piece]) -> str:
    """Returns "" for a piece that the new line does not need."""
    renamed = next((old for old in swap.old if new.value is not None and old.value == new.value), None)
    if renamed is not None:  # It takes the new line's value.
        value = found[renamed].typed[len(renamed.name) + 1 :] if renamed in found else ""
        return value and new.typed[: len(new.name) + 1] + value
    given = [piece for piece in staying if piece.name == new.name and new.is_option]
    if any(piece.value != new.value for piece in given):
        raise DoesNotApplyError
    return "" if given else new.typed


def _insertion(text: str, swap: Swap, pieces: Sequence[Piece], found: dict[Piece, Piece]) -> _Edit:
    if not swap.after:
        if all(map(_is_a_variable, swap.new)):
            return _Edit(pieces[0].start, pieces[0].start, f"{text} ")
        program, *rest = [piece for piece in pieces if piece.is_opening and not piece.is_option] or pieces[:1]
        has_a_launcher = any(not is_path(piece.name) for piece in rest)
        is_interpreted = has_role(tool_name(program.name), Role.INTERPRETER)
        if has_a_launcher or (is_interpreted and has_role(tool_name(swap.new[0].name), Role.INTERPRETER)):
            raise DoesNotApplyError
        return _Edit(program.start, program.start, f"{text} ")
    if swap.is_last and all(piece.name != "--" for piece in pieces):
        return _Edit(pieces[-1].end, pieces[-1].end, f" {text}")
    # It goes after the last word that came before it, and after a program or verb that is being exchanged.
    keys = {anchor.key for anchor in swap.after if not anchor.is_option or anchor.name == "--"}
    places = [piece.end for piece in pieces if piece.key in keys]
    if not places:
        raise DoesNotApplyError
    verbs = [piece.end for piece in found.values() if not piece.is_option and piece.start == max(places) + 1]
    end = max(verbs) if verbs and swap.follows_another else max(places)
    return _Edit(end, end, f" {text}")


def _edited(source: bytes, edits: Sequence[_Edit]) -> str:
    for edit in sorted(edits, reverse=True):
        before, after = source[: edit.start], source[edit.end :]
        if not edit.text:  # One of the spaces beside it goes too.
            before, after = (before, after[1:]) if after.startswith(b" ") else (before.rstrip(b" "), after)
        source = before + edit.text.encode() + after
    return source.decode(errors="replace")


def _family(tool: str) -> str:
    return tool_named(tool).same_as or tool


def _verb(command: Command) -> str:
    """One spelling for each of a tool's verbs."""
    respell = tool_named(command.launched.tool).plain_targets
    if command.verb in ("", "run") or respell is None:
        return command.verb
    return next(iter(respell([command.verb])), "")


def _operands(pieces: Sequence[Piece]) -> list[str]:
    return [piece.key[0] for piece in pieces if not piece.is_option and not piece.is_opening]


def _is_a_variable(piece: Piece) -> bool:
    return piece.value is not None and not piece.name.startswith("-")
