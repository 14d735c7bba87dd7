"""The frame: the project's name, the daemon's state, the tabs, and the clock that keeps them live."""

import asyncio
from typing import Any, ClassVar

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Horizontal
from textual.widgets import Footer, Static, Tab, Tabs

from agentlearnd.core.errors import UserError
from agentlearnd.core.text.wording import counted
from agentlearnd.ui import look
from agentlearnd.ui.link import ask
from agentlearnd.ui.pane import Pane, Place
from agentlearnd.ui.panes.agents import AgentsPane
from agentlearnd.ui.panes.failures import FailuresPane
from agentlearnd.ui.panes.gotchas import GotchasPane
from agentlearnd.ui.panes.projects import ProjectsPane
from agentlearnd.ui.panes.sessions import SessionsPane
from agentlearnd.ui.panes.weeks import WeeksPane

PANES: dict[str, type[Pane]] = {
    "Gotchas": GotchasPane,
    "Failures": FailuresPane,
    "Sessions": SessionsPane,
    "Agents": AgentsPane,
    "Stats": WeeksPane,
    "Projects": ProjectsPane,
}
REFRESH_S = 1.0


class Dashboard(App[None]):
    TITLE = "agentlearnd"
    CSS_PATH = "dashboard.tcss"
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (150, "wide")]  # noqa: RUF012 - Textual does not declare it a ClassVar
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(str(number), f"open({name!r})", show=False) for number, name in enumerate(PANES, 1)),
        Binding("q", "quit", "Quit"),
    ]

    def __init__(self, place: Place) -> None:
        super().__init__()
        self.place = place
        self.pane: Pane | None = None
        self.register_theme(look.THEME)
        self.theme = look.THEME.name
        self.animation_level = "none"
        self._title, self._state = Static(id="project"), Static(id="state")
        self._tabs = Tabs(*(Tab(f"{number} {name}", id=name) for number, name in enumerate(PANES, 1)))
        self._tabs.can_focus = False
        self._body = Container(id="body")

    def compose(self) -> ComposeResult:
        yield Horizontal(self._title, self._state, id="top")
        yield self._tabs
        yield self._body
        yield Footer()

    def action_open(self, name: str) -> None:
        self._tabs.active = name

    async def on_tabs_tab_activated(self, event: Tabs.TabActivated) -> None:
        """Only the tab on show exists, so the first screen waits for no other, and none is asked for in vain."""
        self.workers.cancel_group(self, "follow")
        self._title.update(
            Text.assemble(("agentlearnd", f"bold {look.BLUE}"), "  ", look.line(self.place.name, "bold"))
        )
        await self._body.remove_children()
        pane = PANES[event.tab.id or ""](self.place)
        await self._body.mount(pane)
        self.pane = pane
        pane.take_focus()
        self.run_worker(self._follow(pane), group="follow")

    def on_projects_pane_chosen(self, event: ProjectsPane.Chosen) -> None:
        self.place = event.place
        self.action_open("Gotchas")

    async def _follow(self, pane: Pane) -> None:
        while True:
            try:
                await pane.reload()
                state = _summary(await ask("status"))
            except UserError as error:
                state = look.line(f"● {error}", look.RED)
            except TimeoutError:
                state = Text("● the daemon does not answer", look.RED)
            except OSError:
                state = Text("● the daemon is not running; any command starts it", look.RED)
            if state != self._state.content:
                self._state.update(state)
            await asyncio.sleep(REFRESH_S)


def _summary(status: dict[str, Any]) -> Text:
    if status["problems"]:
        return look.line(f"● {status['problems'][0]}", look.YELLOW)
    light = ("● paused", look.YELLOW) if status["paused"] else ("● live", look.GREEN)
    counts = (
        f"{counted(status['gotchas'], 'gotcha')} · {status['pending']} pending · {counted(status['hints'], 'hint')}"
    )
    return Text.assemble((counts + "  ", look.QUIET), light)
