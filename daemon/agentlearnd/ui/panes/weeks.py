"""What `stats` prints, newest week first."""

from typing import ClassVar

from rich.console import Group, RenderableType
from rich.text import Text

from agentlearnd.core.text.wording import counted, duration
from agentlearnd.ui import look
from agentlearnd.ui.link import ask
from agentlearnd.ui.pane import Pane, Row

_COUNTS = {
    "failures": "failures",
    "fixes learned": "learned",
    "hints": "hints",
    "followed": "followed",
    "worked": "worked",
}


class WeeksPane(Pane):
    COLUMNS: ClassVar = {"week of": -1, **{title: max(len(title), 8) for title in _COUNTS}}
    RIGHT_ALIGNED = tuple(_COUNTS)
    DEFAULT_CLASSES = "brief"

    async def fetch(self) -> list[Row]:
        stats = await ask("stats", **self.place.params)
        weeks = [{"id": week["week"], **week} for week in reversed(stats["weeks"])]
        return [{"id": "12 weeks", **stats["total"]}, *weeks] if len(weeks) > 1 else weeks

    def cells(self, row: Row) -> list[Text]:
        style = "" if "week" in row else "bold"
        return [Text(row["id"], style), *(look.number(row[key], style) for key in _COUNTS.values())]

    def describe(self, row: Row) -> RenderableType:
        longest = max(row[key]["median_s"] or 0 for key in ("with_hint", "without_hint")) or 1

        def bar(times: Row, colour: str) -> Text:
            if not times["count"]:
                return Text("none measured", look.QUIET)
            length = max(round(times["median_s"] / longest * 28), 1)
            over = (f"  over {counted(times['count'], 'failure')}", look.QUIET)
            return Text.assemble(("━" * length, colour), f" {duration(times['median_s'])}", over)

        bars = {"with a hint": bar(row["with_hint"], look.GREEN), "without": bar(row["without_hint"], look.YELLOW)}
        return Group(Text("Median time from first failure to pass", f"bold {look.BLUE}"), look.labelled(bars.items()))

    def advice(self) -> Text:
        return look.advice(
            "No failures seen here in the last 12 weeks.",
            ("agentlearnd shell", "opens your shell with learning on"),
            ("agentlearnd learn --mine", "counts those in your agents' past sessions"),
        )
