"""A hint as it is printed."""

import os

WAIT_S = 0.05
MAX_LINES = 3
MAX_LINE_CHARS = 600
MAX_NAME_CHARS = 60
NAME = "agentlearnd"
PREFIX = f"{NAME}:"


class Hint:
    """What the daemon has to say about `command`. It is late when something else has been printed since."""

    def __init__(self, command: str, message: list[str], hint_id: int | None, is_late: bool) -> None:
        self.command, self.message, self.id, self.is_late = command, message, hint_id, is_late
        self.is_news = False  # It tells of a lesson, which another pass does not outdate.
        self.is_of_running = False  # The command had not ended.

    def lines(self, colour: bool) -> list[str]:
        """They are built from captured text, so nothing in them may drive the terminal."""
        first, *others = (_printable(line[:MAX_LINE_CHARS]) for line in self.message[:MAX_LINES])
        if self.is_news:  # It does not open like a hint, so that nobody takes it for one.
            first = f"{first} · for `{self._name()}`"
            return [f"\x1b[2m{NAME} {first}\x1b[0m" if colour else f"{NAME} {first}", *others]
        if self.is_late:
            first = f"for `{self._name()}`: {first}"
        prefix = f"\x1b[1;36m{PREFIX}\x1b[0m" if colour else PREFIX
        return [f"{prefix} {first}", *others]

    def _name(self) -> str:
        name = _printable(" ".join(self.command.split()))
        return name if len(name) <= MAX_NAME_CHARS else name[:MAX_NAME_CHARS] + "..."

    def render(self, colour: bool, newline: str = "\n") -> bytes:
        return "".join(line + newline for line in self.lines(colour)).encode()


def without_repeats(hints: list[Hint]) -> list[Hint]:
    """A failure that was retried before its hint was shown has it twice. The later one stays."""
    return list({hint.message[0]: hint for hint in hints}.values())


def patience() -> float:
    """How long a prompt may wait for its hint."""
    wait_ms = os.environ.get("AGENTLEARND_HINT_WAIT_MS", "")
    return int(wait_ms) / 1000 if wait_ms.isdecimal() else WAIT_S


def _printable(text: str) -> str:
    return "".join(filter(str.isprintable, text.expandtabs(1)))
