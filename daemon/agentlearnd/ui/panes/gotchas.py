"""The project's gotchas, best first."""

from typing import ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input

from agentlearnd.core.text.wording import counted
from agentlearnd.ui import look
from agentlearnd.ui.dialogs import Choice, Prompt
from agentlearnd.ui.link import ask
from agentlearnd.ui.pane import Pane, Place, Row

WINDOW = 80  # rows held at once; it slides along a longer list
MARGIN = 10
_ORIGINS = {"manual": "written by you", "agent": "recorded by an agent", "team": "the team's"}


class GotchasPane(Pane):
    COLUMNS: ClassVar = {"confidence": 11, "error": -5, "fix": -4}
    BINDINGS: ClassVar[list[BindingType]] = [
        # With priority it acts before the next key is routed, so that quick typing cannot reach the keys below.
        Binding("slash", "search", "Search", priority=True),
        Binding("e", "edit", "Edit"),
        Binding("p", "pin", "Pin"),
        Binding("f", "forget", "Forget"),
        Binding("a", "archived", "All"),
    ]

    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self._search = Input(placeholder="Search errors, fixes and commands; esc clears", id="search", compact=True)
        self._first = 0
        self._archived = False
        self._sliding = False

    def compose(self) -> ComposeResult:
        yield self._search
        yield from super().compose()

    async def fetch(self) -> list[Row]:
        rows: list[Row] = []
        if text := self._search.value.strip():
            rows = await ask("search", text=text, limit=WINDOW, **self.place.params)
        else:
            hidden = {"archived": self._archived, "one_offs": self._archived}
            rows = await ask("gotchas", limit=WINDOW, offset=self._first, **hidden, **self.place.params)
            one_offs = 0 if self._archived else await ask("one_offs", **self.place.params)
            self.table.border_subtitle = f"{counted(one_offs, 'one-off')} hidden; a shows all" if one_offs else ""
            if self._first and not rows:
                self._first = 0
                rows = await self.fetch()
        return rows

    def cells(self, row: Row) -> list[Text]:
        style = look.QUIET if row["archived"] else ""
        confidence = look.meter(row["confidence"])
        if row["pinned"]:
            confidence.append(" ★", look.YELLOW)
        fix = look.line(row["fix"], style or look.GREEN)
        if row["origin"] == "team":
            fix = Text.assemble(("team ", look.PURPLE), fix, no_wrap=True, overflow="ellipsis")
        elif row["basis"] == "guess":
            fix = Text.assemble(("guess ", look.YELLOW), fix, no_wrap=True, overflow="ellipsis")
        return [confidence, look.line(row["error"], style), fix]

    def describe(self, row: Row) -> RenderableType:
        where = f"  (in {row['cwd']})" if row["cwd"] != "." else ""
        marks = (mark for mark in ("pinned", "archived") if row[mark])
        record = (row["track_record"], _ORIGINS.get(row["origin"], row["origin"]), look.ago(row["confirmed_at"]))
        output = look.block(row["evidence"], look.QUIET)
        if not self.has_class("reading"):  # Wrapped stack traces are hard to skim.
            output.no_wrap, output.overflow = True, "ellipsis"
        summary = {
            "error": look.block(row["error"], f"bold {look.RED}"),
            "fix": look.block(row["fix"], f"bold {look.GREEN}"),
            "": look.facts(*record, row["category"], *marks, row["id"]),
            "command": look.block(row["command"] and row["command"] + where),
            "examples": look.block("\n".join(example["fix"] for example in row["examples"])),
            "no help": look.block("\n".join(row["tried"]), look.YELLOW),
            "diff": look.diff(row["diff"]),
            "output": output,
        }
        return look.labelled(summary.items())

    def advice(self) -> Text:
        if text := self._search.value.strip():
            return look.advice(f"No gotcha matches “{text[:40]}”.", ("esc", "clears the search"))
        return look.advice(
            "Nothing learned here yet. Fix a failing command, and it appears.",
            ("agentlearnd shell", "opens your shell with learning on"),
            ("agentlearnd learn --mine", "learns from your agents' past sessions"),
            ("agentlearnd trust", "uses the gotchas that your team shares"),
            ("6", "picks another project"),
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "search":
            return self.screen.focused is not self._search
        return bool(self.rows) or action not in ("edit", "pin", "forget")

    def on_data_table_row_highlighted(self) -> None:
        row, first = self.table.cursor_row, self._first
        if self._search.value.strip() or self._sliding:
            return
        if len(self.rows) == WINDOW and row >= WINDOW - MARGIN:
            self._first += WINDOW // 2
        elif row < MARGIN:
            self._first = max(self._first - WINDOW // 2, 0)
        if self._first != first:
            self._sliding = True
            self.act(self._slide, reload=False)

    async def _slide(self) -> None:
        try:
            await self.reload()
        finally:
            self._sliding = False

    def action_search(self) -> None:
        self.add_class("searching")
        self.screen.set_focus(self._search)

    def on_input_changed(self) -> None:
        self.act(self.reload, reload=False)

    def on_input_submitted(self) -> None:
        self.take_focus()

    def action_back(self) -> None:
        if not self.has_class("reading"):
            self._search.value = ""
            self.remove_class("searching")
        self.take_focus()

    def action_archived(self) -> None:
        async def toggle() -> str:
            self._archived, self._first = not self._archived, 0
            return f"One-offs and archived gotchas are {'shown' if self._archived else 'hidden'}."

        self.act(toggle)

    def action_pin(self) -> None:
        async def pin(row: Row) -> None:
            await ask("edit", id=row["id"], pinned=not row["pinned"])

        self.act_on_row(pin)

    def action_edit(self) -> None:
        async def edit(row: Row) -> str | None:
            first, *others = row["steps"]
            is_command = (
                not others and first["kind"] == "command" and first["cwd"] == "." and "\n" not in first["command"]
            )
            old = first["command"] if is_command else row["fix"]
            effect = (
                "This is the command that `fix` runs."
                if is_command
                else "Your words replace its steps, as advice that is never run."
            )
            new = await self.app.push_screen_wait(Prompt("Edit the fix", f"{row['error']}\n{effect}", old))
            if not new or new == old:
                return None
            await ask("edit", id=row["id"], **({"commands": [new]} if is_command else {"fix": new}))
            return "Saved."

        self.act_on_row(edit)

    def action_forget(self) -> None:
        async def forget(row: Row) -> str | None:
            question = Choice("Forget this gotcha for good?", f"{row['error']}\n{row['fix']}", ["Keep it", "Forget it"])
            if await self.app.push_screen_wait(question) != "Forget it":
                return None
            await ask("forget", id=row["id"])
            return "Forgotten."

        self.act_on_row(forget)
