"""The colours, and the small pieces that every tab is drawn from. Captured text enters the screen only through here."""

import re
import time
from collections.abc import Iterable, Sequence

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text
from textual.theme import Theme

from agentlearnd.core.text.terminal import one_line, plain_text
from agentlearnd.core.text.wording import span

BLUE, GREEN, YELLOW, RED, PURPLE, CYAN = "#7aa2f7", "#9ece6a", "#e0af68", "#f7768e", "#bb9af7", "#7dcfff"
TEXT, QUIET, FAINT = "#c8d0f0", "#8089b3", "#3b4261"
THEME = Theme(
    name="agentlearnd",
    primary=BLUE,
    secondary=PURPLE,
    accent=BLUE,
    success=GREEN,
    warning=YELLOW,
    error=RED,
    foreground=TEXT,
    background="#16161e",
    surface="#16161e",
    panel="#222436",
    variables={"block-cursor-background": "#2d3f76", "block-cursor-blurred-background": "#222436"},
)
MAX_SHOWN_CHARS = 20_000
_DIFF_HEADER = re.compile(r"^--- (?:a/(.*)|/dev/null)\n\+\+\+ (?:b/(.*)|/dev/null)\n@@.*\n", re.M)
_EIGHTHS = " ▁▂▃▄▅▆▇█"


def line(text: str, style: str = "") -> Text:
    return Text(one_line(text[:1000]), style, no_wrap=True, overflow="ellipsis")


def block(text: str, style: str = "") -> Text:
    return Text(plain_text(text[:MAX_SHOWN_CHARS]).rstrip(), style, overflow="fold", tab_size=4)


def number(text: object, style: str = "") -> Text:
    return Text(str(text), style, justify="right", no_wrap=True)


def heading(title: str) -> Text:
    return Text(f"\n{title}", f"bold {BLUE}")


def facts(*parts: object) -> Text:
    return block(" · ".join(str(part) for part in parts if part), QUIET)


def labelled(rows: Iterable[tuple[str, RenderableType]]) -> Table:
    table = Table.grid(padding=(0, 1))
    table.add_column(style=QUIET, no_wrap=True, min_width=8)
    table.add_column(overflow="fold")
    for label, value in rows:
        if value:
            table.add_row(Text(label), value)
    return table


def advice(title: str, *steps: tuple[str, str]) -> Text:
    """An empty screen: what is missing, and commands that would fill it."""
    width = max((len(command) for command, _ in steps), default=0)
    lines = [Text.assemble((command.ljust(width + 2), CYAN), (effect, QUIET)) for command, effect in steps]
    return Text("\n").join([Text(one_line(title), "bold"), Text(), *lines])


def diff(text: str) -> Text:
    """Each file's three header lines become its name, since rows are scarce."""
    coloured = Text(overflow="fold", tab_size=4)
    for index, part in enumerate(_DIFF_HEADER.split(block(text).plain)):
        if index % 3 == 0:
            for row in part.splitlines(keepends=True):
                coloured.append(row, {"+": GREEN, "-": RED, "@": QUIET}.get(row[0], ""))
        elif part and not coloured.plain.endswith(f"{part}\n"):
            coloured.append(f"{part}\n", "bold")
    coloured.rstrip()
    return coloured


def meter(fraction: float, width: int = 5) -> Text:
    filled = round(fraction * width)
    colour = GREEN if fraction >= 0.7 else YELLOW if fraction >= 0.4 else RED
    return Text.assemble(("━" * filled, colour), ("━" * (width - filled), FAINT), f"{fraction:4.0%}")


def plot(values: Sequence[float], width: int, height: int, colour: str) -> Text:
    """Columns from zero. Where values must share a column, it shows the largest, so that no peak is lost."""
    count = len(values)
    if count > width:
        columns = [max(values[i * count // width : (i + 1) * count // width]) for i in range(width)]
    else:
        columns = [value for value in values for _ in range(min(width // max(count, 1), 6))]
    top = max(columns, default=0) or 1
    levels = [max(round(value / top * height * 8), value > 0) for value in columns]
    rows = ("".join(_EIGHTHS[min(max(level - 8 * row, 0), 8)] for level in levels) for row in reversed(range(height)))
    return Text("\n".join(rows), colour, no_wrap=True)


def amount(value: float) -> str:
    """As in 950, 12k, 1.4M."""
    for unit, size in (("G", 1e9), ("M", 1e6), ("k", 1e3)):
        if value >= size * 0.9995:
            decimals = 1 if value < 9.95 * size else 0
            return f"{value / size:.{decimals}f}{unit}"
    return f"{value:.0f}"


def ago(moment: float | None) -> str:
    if not moment:
        return ""
    seconds = time.time() - moment
    return f"{span(seconds)} ago" if seconds >= 60 else "just now"


def minute() -> int:
    """It changes whenever what `ago` says may have."""
    return int(time.time() // 60)
