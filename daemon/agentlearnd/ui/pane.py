"""A tab: a list that follows the daemon, with the details of the selected row below it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, cast

from rich.console import RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Vertical, VerticalScroll
from textual.message import Message
from textual.widgets import DataTable, Static

from agentlearnd.core.errors import UserError
from agentlearnd.core.text.terminal import one_line
from agentlearnd.ui import look

Row = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Place:
    """The project on show."""

    id: str
    name: str
    root: str
    is_present: bool = True  # its folder is still there, and still this project

    @property
    def params(self) -> dict[str, str]:
        return {"cwd": self.root} if self.is_present else {"project": self.id}


class Rows(DataTable[Text]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j", "cursor_down", show=False),
        Binding("k", "cursor_up", show=False),
    ]

    class Resized(Message):
        """Its columns need new widths."""

    def on_resize(self) -> None:
        self.post_message(self.Resized())


class Pane(Vertical, can_focus=True):
    """It holds the focus itself while its list is empty, so that its keys still work."""

    COLUMNS: ClassVar[dict[str, int]]  # a width, or a negative share of what is left
    RIGHT_ALIGNED: ClassVar[tuple[str, ...]] = ()
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "back", show=False)]

    def __init__(self, place: Place) -> None:
        super().__init__()
        self.place = place
        self.rows: list[Row] = []
        self.table = Rows(cursor_type="row", cursor_foreground_priority="renderable", cell_padding=1)
        self.details = Static(markup=False)
        self._frame = VerticalScroll(self.details, classes="details")
        self._empty = Static(Text("Loading…", look.QUIET), classes="advice")
        self._drawn: object = None
        self._described: object = None
        self._requests = 0

    async def fetch(self) -> list[Row]:
        """The rows, each with an `id`."""
        raise NotImplementedError

    def cells(self, row: Row) -> list[Text]:
        raise NotImplementedError

    def describe(self, row: Row) -> RenderableType:
        raise NotImplementedError

    def advice(self) -> Text:
        """What to do about an empty list."""
        raise NotImplementedError

    async def more(self, row: Row) -> Row:
        """What `describe` needs beyond the row itself."""
        return {}

    @property
    def selected(self) -> Row | None:
        return self.rows[min(self.table.cursor_row, len(self.rows) - 1)] if self.rows else None

    def compose(self) -> ComposeResult:
        with Container(classes="split"):
            yield self.table
            yield self._frame
        yield Container(self._empty, classes="nothing")

    def on_mount(self) -> None:
        self.add_class("empty")

    def take_focus(self) -> None:
        self._set_reading(False)
        self.screen.set_focus(self.table if self.rows else self)

    async def reload(self) -> None:
        self._requests += 1
        request = self._requests
        rows = await self.fetch()
        if request == self._requests:  # Otherwise a later answer, as for a longer search text, is on its way.
            self._draw(rows)
            await self._describe()

    def act(self, work: Callable[[], Awaitable[str | None]], *, reload: bool = True) -> None:
        """Do what a key asks in the background, and show what it returns, or why it failed."""

        async def guarded() -> None:
            try:
                if outcome := await work():
                    self.notify(one_line(outcome), markup=False)
                if reload:
                    await self.reload()
            except (UserError, OSError) as error:
                self.notify(one_line(str(error)) or "the daemon does not answer", severity="error", markup=False)

        self.run_worker(cast(Any, guarded))  # Not a coroutine, which would be left unawaited if the tab closed first.

    def act_on_row(self, work: Callable[[Row], Awaitable[str | None]]) -> None:
        """The row is the one selected now, whatever the list does while a dialog is open."""
        if row := self.selected:
            self.act(partial(work, row))

    def action_back(self) -> None:
        self.take_focus()

    def on_rows_resized(self) -> None:
        if self.rows:
            self._draw(self.rows)
            self.act(self._describe, reload=False)

    def on_data_table_row_highlighted(self) -> None:
        self.act(self._describe, reload=False)

    def on_data_table_row_selected(self, event: DataTable.RowSelected) -> None:
        """Enter gives the details the whole tab."""
        self._set_reading(True)
        self._frame.focus()

    def _set_reading(self, reading: bool) -> None:
        self.set_class(reading, "reading")
        self._frame.border_subtitle = "esc goes back" if reading else "" if self.has_class("brief") else "enter expands"
        self.call_after_refresh(self.act, self._describe, reload=False)

    def _draw(self, rows: list[Row]) -> None:
        was, had_rows = self.selected, bool(self.rows)
        self.rows = rows
        self.set_class(not rows, "empty")
        if had_rows != bool(rows):
            self.refresh_bindings()
            if self.screen.focused in (self, self.table, self._frame, None):
                self.take_focus()
        drawing = ([self.cells(row) for row in rows] or self.advice(), [row["id"] for row in rows], self._widths())
        if drawing == self._drawn:
            return
        self._drawn = drawing
        cells, ids, widths = drawing
        if isinstance(cells, Text):
            self._empty.update(cells)
            self.table.clear()
            return
        index = ids.index(was["id"]) if was and was["id"] in ids else min(self.table.cursor_row, len(ids) - 1)
        top = self.table.scroll_y + index - self.table.cursor_row  # The selected row stays where it is on screen.
        self.table.clear(columns=True)
        for title, width in zip(self.COLUMNS, widths, strict=True):
            self.table.add_column(look.number(title) if title in self.RIGHT_ALIGNED else Text(title), width=width)
        self.table.add_rows(cells)
        self.table.move_cursor(row=index, scroll=False)
        self.table.scroll_to(y=max(top, 0), animate=False)

    def _widths(self) -> list[int]:
        widths = self.COLUMNS.values()
        # One column for the scroll bar, and two for each cell's padding.
        spare = (self.table.size.width or self.app.size.width) - 1 - sum(max(width, 0) + 2 for width in widths)
        shares = sum(width for width in widths if width < 0)
        return [width if width > 0 else max(spare * width // shares, 6) for width in widths]

    async def _describe(self) -> None:
        if not (row := self.selected):
            return
        full = {**row, **await self.more(row)}
        state = (full, self.details.size.width, self.has_class("reading"), look.minute())
        if self.selected and self.selected["id"] == row["id"] and state != self._described:
            if not isinstance(self._described, tuple) or self._described[0]["id"] != row["id"]:
                self._frame.scroll_home(animate=False)
            self._described = state
            self.details.update(self.describe(full))
