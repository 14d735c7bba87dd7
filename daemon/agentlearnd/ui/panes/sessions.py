"""Mined agent sessions: where their tokens went, and what the analyst makes of it."""

from collections.abc import Sequence
from itertools import pairwise
from typing import ClassVar

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from textual.binding import Binding, BindingType

from agentlearnd.ui import look
from agentlearnd.ui.link import ask, run_command
from agentlearnd.ui.pane import Pane, Place, Row

SESSIONS_SHOWN = 50
LOOPS_SHOWN = 8


class SessionsPane(Pane):
    COLUMNS: ClassVar = {"session": -1, "agent": 11, "ended": 10, "calls": 5, "tokens": 6, "peak": 5, "loops": 8}
    RIGHT_ALIGNED = ("calls", "tokens", "peak")
    DEFAULT_CLASSES = "deep"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "analyze", "Run the analyst"),
        Binding("l", "apply", "Apply its limits"),
    ]

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self._analysing: set[str] = set()

    async def fetch(self) -> list[Row]:
        rows: list[Row] = await ask("sessions", project=self.place.id, limit=SESSIONS_SHOWN)
        return rows

    async def more(self, row: Row) -> Row:
        analyses = await ask("analyses", cwd=self._folder(row))
        return {"analysis": next((found for found in analyses if found["session"] == row["id"]), None)}

    def cells(self, row: Row) -> list[Text]:
        stuck = sum(loop["stuck"] for loop in row["loops"])
        loops = Text(f"{stuck} stuck", f"bold {look.RED}") if stuck else Text(str(len(row["loops"]) or ""), look.QUIET)
        sizes = (
            look.number(look.amount(size)) for size in (row["tool_calls"], row["total_tokens"], row["context"]["peak"])
        )
        name = look.line(f"↳ {row['id']}" if row["parent"] else row["id"])
        return [name, look.line(row["harness"]), Text(look.ago(row["ended_at"]), look.QUIET), *sizes, loops]

    def describe(self, row: Row) -> RenderableType:
        loops = [
            (
                Text("stuck", f"bold {look.RED}") if loop["stuck"] else Text("repeated", look.QUIET),
                look.number(f"{loop['repetitions']}×"),
                look.facts(f"turns {loop['first_turn']}-{loop['last_turn']}", f"{look.amount(loop['tokens'])} tokens"),
                look.line(loop["call"]),
            )
            for loop in row["loops"][:LOOPS_SHOWN]
        ]
        outputs = [
            (
                look.number(f"{look.amount(big['chars'])} chars"),
                look.facts(f"turn {big['turn']}"),
                look.line(big["call"]),
            )
            for big in row["largest_outputs"]
        ]
        analysis = [*_analysis(row["analysis"]), Text()] if row["analysis"] else []
        return Group(*analysis, self._plots(row), *_section("Loops", loops), *_section("Largest outputs", outputs))

    def advice(self) -> Text:
        return look.advice(
            "No agent sessions have been read for this project.",
            ("agentlearnd learn --mine", "reads the transcripts that your agents left"),
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self.rows) or action not in ("analyze", "apply")

    def action_analyze(self) -> None:
        async def analyze(row: Row) -> str:
            earlier = (await self.more(row))["analysis"]
            if row["id"] in self._analysing or (earlier and earlier["state"] == "running"):
                return "The analyst is still at work on this session."
            self._analysing.add(row["id"])
            self.notify("Asking the analyst…", timeout=2)
            try:
                await run_command("analyze", "--", row["id"], cwd="/")
            finally:
                self._analysing.discard(row["id"])
            return "The analyst has answered."

        self.act_on_row(analyze)

    def action_apply(self) -> None:
        async def apply(row: Row) -> str:
            analysis = (await self.more(row))["analysis"]
            if not analysis or not analysis["limits"]:
                return "It suggested no limits." if analysis else "Run the analyst first, with a."
            await ask("agent.limits", cwd=self._folder(row), **analysis["limits"])
            return f"Now set for `agent start`: {_limits(analysis)}"

        self.act_on_row(apply)

    def _folder(self, row: Row) -> str:
        """The session's own, by which the analyst files its answer."""
        return str(row["cwd"]) if row["cwd"].startswith("/") else self.place.root

    def _plots(self, row: Row) -> RenderableType:
        context = row["context_per_turn"]
        plots = (
            ("Tokens", row["tokens_per_turn"], look.BLUE),
            ("Context", context, look.PURPLE),
            ("Growth", [max(after - before, 0) for before, after in pairwise(context[:1] + context)], look.YELLOW),
        )
        width = max(((self.details.size.width or self.app.size.width - 5) - 6) // len(plots), 8)
        height = 8 if self.has_class("reading") or self.app.size.height > 40 else 3
        if not any(any(values) for _, values, _ in plots):
            return Text("This transcript has no token counts.", look.QUIET)
        table = Table.grid(padding=(0, 3))
        for _ in plots:
            table.add_column(width=width, no_wrap=True)
        tops = (
            Text.assemble((title, f"bold {colour}"), (f"  up to {look.amount(max(values, default=0))}", look.QUIET))
            for title, values, colour in plots
        )
        table.add_row(*tops)
        table.add_row(*(look.plot(values, width, height, colour) for _, values, colour in plots))
        return table


def _section(title: str, rows: Sequence[tuple[Text, ...]]) -> list[RenderableType]:
    if not rows:
        return []
    table = Table.grid(padding=(0, 2), expand=True)
    for _ in rows[0][1:]:
        table.add_column(no_wrap=True)
    table.add_column(ratio=1, no_wrap=True)
    for row in rows:
        table.add_row(*row)
    return [Text(title, f"bold {look.CYAN}"), table]


def _analysis(analysis: Row) -> list[RenderableType]:
    if analysis["state"] != "done":
        problem = look.block(analysis["error"] or "", look.RED) or Text("at work…", look.QUIET)
        return [Text.assemble(("Analyst  ", f"bold {look.YELLOW}"), problem)]
    cost = analysis["cost_usd"] is not None and f"cost ${analysis['cost_usd']:.4f}"
    source = look.facts(
        "rule-based" if analysis["source"] == "rules" else "model", cost, look.ago(analysis["started_at"])
    )
    hints = [look.block(f"• {hint}") for hint in analysis["hints"]] or [Text("Nothing stands out.")]
    limits = (
        [Text.assemble((_limits(analysis), look.GREEN), ("  l applies them", look.QUIET))] if analysis["limits"] else []
    )
    return [Text.assemble(("Analyst  ", f"bold {look.YELLOW}"), source), *hints, *limits]


def _limits(analysis: Row) -> str:
    return ", ".join(f"{name} = {value}" for name, value in analysis["limits"].items())
