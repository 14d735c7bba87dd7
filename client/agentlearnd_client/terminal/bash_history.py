"""Works out which line bash ran. Without a trap or a fork, its hook can only read the history afterwards.

The history may not hold the line (`ignorespace`, `ignoredups`, HISTIGNORE), or may hold other terminals' lines after
it. It also holds lines that never ran: a draft that was handed to an editor, or one that `:p` only printed. So an entry
counts only if it was added between the prompt and the start, and a command started on it; or if the screen shows it.
"""

from agentlearnd_client.terminal.records import Record
from agentlearnd_client.terminal.screen import visible

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_CONTINUATION = "> "


def numbered(listing: str) -> dict[int, str]:
    """The entries in the output of `history`, oldest first."""
    found: dict[int, str] = {}
    last = None
    for line in listing.removesuffix("\n").split("\n"):
        digits = line.lstrip(" ").partition(" ")[0].rstrip("*")
        if digits.isdecimal() and last in (None, int(digits) - 1) and line.startswith(f"{digits:>5}"):
            last = int(digits)
            found[last] = line[max(len(digits), 5) + 2 :]
        elif last is not None:
            found[last] += "\n" + line
    return found


def line_that_ran(record: Record, before: Record, guess: str, screen_line: "Callable[[], str]") -> str | None:
    """`guess` is what stood after the prompt as the command started, if that is known."""
    started = _started_entries(record, before)
    if not started:
        return line_on_screen(record, screen_line())
    # After a line that never ran, the one that did may have been kept out of the history.
    follows_others = min(started) - 1 != max(numbered(before["history"]), default=0)
    if follows_others and not guess and len(started) == 1 and (shown := screen_line()):
        return line_on_screen(record, shown) or _if_continued("".join(started.values()), shown)
    # Of several lines pasted at once, one with a leading space keeps the whole paste private.
    line = next((line for line in started.values() if line.startswith(" ")), "\n".join(started.values()))
    return line if len(started) > 1 or _agrees(line, guess) else None


def _started_entries(record: Record, before: Record) -> dict[int, str]:
    """The hook sets `alone` when it lists only this prompt's entries, or else the same last one as at the prompt.

    `ran` holds the number that the next entry would have had, for each command that started.
    """
    if not record["alone"] or ("\n" + before["history"]).endswith("\n" + record["history"]):
        return {}
    ran = record["ran"].split()
    return {number: line for number, line in numbered(record["history"]).items() if str(number + 1) in ran}


def _agrees(line: str, guess: str) -> bool:
    """`fc` leaves the line that it ran in its own place."""
    if not guess or guess.split()[0] == "fc":
        return True
    if guess.startswith(" "):
        return line.startswith(" ")
    return guess.split()[0] in line.split() or guess.endswith(line.rstrip())


def _if_continued(line: str, screen_line: str) -> str | None:
    ending = screen_line.removeprefix(_CONTINUATION)
    return line if ending != screen_line and line.rstrip().endswith(ending.strip()) else None


def line_on_screen(record: Record, screen_line: str) -> str | None:
    """The latest entry that stands right after the prompt."""
    shown = _shown(record["prompt"])
    gaps = (0, 1) if _is_computed(shown) else (_trailing_spaces(shown),)
    for entry in reversed(numbered(record["history"]).values()):
        if entry.strip() and screen_line.endswith(entry.rstrip()):
            before = screen_line.removesuffix(entry.rstrip())
            if _trailing_spaces(before) in gaps and _could_be_prompt(before.rstrip(), record["prompt"]):
                return entry
    return None


def after_prompt(screen_line: str, prompt: str) -> str:
    """A guess at the command on this line of the screen. Empty where the prompt's end cannot be told."""
    shown = _shown(prompt)
    if screen_line.startswith(_CONTINUATION) and not shown.replace("\\n", "\n").rpartition("\n")[2].startswith(">"):
        return ""  # It is only the last line of a command.
    sign, gap = shown.rstrip(" "), " " * _trailing_spaces(shown)
    if sign.endswith(("\\n", "\n")) or not sign:
        return screen_line.removeprefix(gap)
    if _is_computed(sign) and not sign.endswith("\\$"):
        return ""
    ends = [screen_line.find(char + gap) for char in ("$#" if sign.endswith("\\$") else sign[-1])]
    return min(((end, screen_line[end + 1 + len(gap) :]) for end in ends if end >= 0), default=(0, ""))[1]


def _shown(prompt: str) -> str:
    first, *others = prompt.split("\\[")
    return visible((first + "".join(part.partition("\\]")[2] for part in others)).replace("\\e", "\x1b"))


def _trailing_spaces(text: str) -> int:
    return len(text) - len(text.rstrip(" "))


def _is_computed(prompt: str) -> bool:
    """Whether it ends in an escape or an expansion, whose text we do not know."""
    return prompt[-2:-1] == "\\" or (prompt.endswith((")", "}", "`")) and ("$" in prompt or "`" in prompt))


def _could_be_prompt(text: str, prompt: str) -> bool:
    """Keeps `make` from being taken for the end of ` TOKEN=x make`."""
    shown = _shown(prompt).rstrip(" ")
    if shown.endswith("\\$"):
        return text.endswith(("$", "#"))
    if shown.endswith(("\\n", "\n")) or not shown:
        return not text
    return not text.endswith((";", "&", "|")) if _is_computed(shown) else text.endswith(shown[-1])
