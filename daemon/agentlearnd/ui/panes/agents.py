"""Running agents: steer them, answer them, and see what became of each message."""

from typing import ClassVar

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from textual.binding import Binding, BindingType

from agentlearnd.core.text.wording import counted
from agentlearnd.ui import look
from agentlearnd.ui.dialogs import Choice, Prompt
from agentlearnd.ui.link import ask, run_command
from agentlearnd.ui.pane import Pane, Row

RECEIPTS_SHOWN = 30
_COLOURS = {
    "running": look.GREEN,
    "idle": look.BLUE,
    "accepted": look.GREEN,
    "failed": look.RED,
    "uncertain": look.RED,
    **dict.fromkeys(("persisted", "claimed", "delivering"), look.YELLOW),
}
# What each kind of message does, and whether it needs text.
_KINDS = {
    "steer": ("It goes into the running turn.", True),
    "follow-up": ("It is delivered when the current turn ends.", True),
    "interrupt": ("This ends the turn. Any text starts the next one.", False),
    "resume": ("This continues a stopped session. Text is optional.", False),
    "abandon": ("This ends the session for good. Give the reason.", True),
}


class AgentsPane(Pane):
    COLUMNS: ClassVar = {"session": 12, "agent": 11, "state": 9, "waiting": 10, "task": -1}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("s", "send('steer')", "Steer"),
        Binding("f", "send('follow-up')", "Follow up"),
        Binding("i", "send('interrupt')", "Interrupt"),
        Binding("d", "decide", "Decide"),
        Binding("r", "send('resume')", "Resume"),
        Binding("x", "send('abandon')", "Abandon"),
    ]

    async def fetch(self) -> list[Row]:
        rows: list[Row] = await ask("agent.list", project=self.place.id)
        return rows

    async def more(self, row: Row) -> Row:
        return {"receipts": (await ask("agent.receipts", session=row["id"]))[::-1][:RECEIPTS_SHOWN]}

    def cells(self, row: Row) -> list[Text]:
        waiting = Text(f"{row['queued']} queued" if row["queued"] else "", look.QUIET)
        if row["decisions"]:
            waiting = Text(counted(len(row["decisions"]), "decision"), f"bold {look.YELLOW}")
        task = look.line(row["task"]) or Text("started by you", look.QUIET)
        return [look.line(row["id"]), look.line(row["harness"]), _state(row), waiting, task]

    def describe(self, row: Row) -> RenderableType:
        parts: list[RenderableType] = [
            look.facts(row["id"], f"{row['state']} {look.ago(row['changed_at'])}", row["reason"])
        ]
        for decision in row["decisions"]:
            title = Text.assemble(
                (f"{decision['kind'].capitalize()} ", f"bold {look.YELLOW}"), ("d answers", look.QUIET)
            )
            parts += [title, look.block(decision["prompt"]), look.facts(*decision["choices"])]
        parts.append(look.heading("Receipts"))
        table = Table.grid(padding=(0, 2))
        for receipt in row["receipts"]:
            kind = "nudge" if receipt["origin"] == "daemon" else receipt["kind"]
            text = look.block(receipt["text"][:300] or receipt["choice"] or "")
            ended = {True: "the loop ended", False: "the loop went on", None: ""}[receipt["loop_ended"]]
            outcome = look.facts((receipt["effect"] or "").replace("_", " "), receipt["error"], ended)
            when = Text(look.ago(receipt["created_at"]), look.QUIET, no_wrap=True)
            table.add_row(_state(receipt), look.line(kind), Text("\n").join(filter(None, (text, outcome))), when)
        return Group(*parts, table if row["receipts"] else Text("Nothing sent yet. s steers this agent.", look.QUIET))

    def advice(self) -> Text:
        return look.advice(
            "No agent has run in this project yet.",
            ("agentlearnd setup", "hooks the agents that you start"),
            ("agentlearnd agent start --harness H TASK", "starts one that you can steer"),
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self.rows) or action not in ("send", "decide")

    def action_send(self, kind: str) -> None:
        async def send(row: Row) -> str | None:
            effect, needs_text = _KINDS[kind]
            text = await self.app.push_screen_wait(Prompt(f"{kind.capitalize()} {row['id']}", effect))
            if text is None or (needs_text and not text):
                return None
            if kind == "resume":
                return await run_command("agent", "resume", "--", row["id"], *filter(None, [text]), cwd=row["cwd"])
            return _outcome(await ask("agent.send", kind=kind, session=row["id"], text=text))

        self.act_on_row(send)

    def action_decide(self) -> None:
        async def decide(row: Row) -> str | None:
            if not row["decisions"]:
                return "This session has no open decision."
            decision = row["decisions"][0]
            title, prompt = decision["kind"].capitalize(), decision["prompt"]
            choice = await self.app.push_screen_wait(Choice(title, prompt, decision["choices"]))
            text = await self.app.push_screen_wait(Prompt(title, prompt)) if choice == "other" else ""
            if choice is None or text is None:
                return None
            return _outcome(await ask("agent.decide", id=decision["id"], choice=choice, text=text))

        self.act_on_row(decide)


def _state(item: Row) -> Text:
    return look.line(item["state"], _COLOURS.get(item["state"], look.QUIET))


def _outcome(receipt: Row) -> str:
    return f"{receipt['kind']}: {receipt['state']}" + (f" ({receipt['error']})" if receipt["error"] else "")
