"""Errors that are waiting for their fix, and those that keep coming back without one."""

from typing import ClassVar

from rich.console import RenderableType
from rich.text import Text

from agentlearnd.core.text.wording import counted
from agentlearnd.ui import look
from agentlearnd.ui.link import ask
from agentlearnd.ui.pane import Pane, Row

# A name, a colour, and what it means for the reader.
_STATES = {
    "pending": ("pending", look.YELLOW, "Make the command pass, and what you changed is learned."),
    "provisional": ("got past", look.GREEN, "The command got past this error. The fix is learned once it passes."),
    "flaky": ("flaky", look.PURPLE, "It passed with nothing changed. `agentlearnd add` records a workaround."),
    "never_fixed": ("never fixed", look.RED, "It was not seen to pass. `agentlearnd add` records a fix that you know."),
}


class FailuresPane(Pane):
    COLUMNS: ClassVar = {"state": 11, "runs": 4, "error": -2, "command": -1}
    RIGHT_ALIGNED = ("runs",)
    DEFAULT_CLASSES = "brief"

    async def fetch(self) -> list[Row]:
        pending = [
            {**row, "reason": "provisional" if row["provisional"] else "pending", "last_at": row["last_failed_at"]}
            for row in await ask("pending", **self.place.params)
        ]
        rows = [*pending, *await ask("unfixed", **self.place.params)]
        return [{**row, "id": (row["reason"], row.get("root"), row["error"], row["command"])} for row in rows]

    def cells(self, row: Row) -> list[Text]:
        name, colour, _ = _STATES[row["reason"]]
        return [
            Text(name, colour),
            look.number(row["failures"]),
            look.line(row["error"]),
            look.line(row["command"], look.QUIET),
        ]

    def describe(self, row: Row) -> RenderableType:
        spread = counted(row["times"], "occasion") if "times" in row else counted(len(row["sessions"]), "session")
        summary = {
            "error": look.block(row["error"], f"bold {look.RED}"),
            "command": look.block(row["command"]),
            "": look.facts(counted(row["failures"], "failed run"), spread, f"last seen {look.ago(row['last_at'])}"),
            "no help": look.block("\n".join(row.get("attempts", ())), look.YELLOW),
            "next": Text(_STATES[row["reason"]][2]),
        }
        return look.labelled(summary.items())

    def advice(self) -> Text:
        return look.advice(
            "Nothing is failing here. A failed command waits here for its fix.",
            ("agentlearnd shell", "opens your shell with learning on"),
            ("agentlearnd why", "says what was made of the last failure"),
        )
