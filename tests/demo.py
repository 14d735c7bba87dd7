"""python -m tests.demo PICTURE: types a failure, its fix and its return into a hooked bash, and draws the screen."""

import re
import sys
import tempfile
from html import escape
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import DIMMED_MONOKAI as THEME
from rich.text import Text

from tests.support.terminal import write_rc
from tests.support.tmux import Tmux
from tests.support.user import User, need, wait_for

FILES = {
    "Makefile": "hello: hello.c\n\tcc -o hello hello.c\n",
    "hello.c": '#include "config.h"\nint main(void) { return STATUS; }\n',
    "configure.sh": "echo '#define STATUS 0' > config.h\n",
    ".gitignore": "config.h\nhello\n",
}
PROMPT = r"PS1='\[\e[32m\]\W\[\e[0m\] $ '"
COLUMNS = 84
CHAR_WIDTH, LINE_HEIGHT, MARGIN = 8.4, 19, 18


class Pane(Tmux):
    """Its prompt has no number."""

    def prompt(self):
        self._prompts += 1
        wait_for(lambda: len(re.findall(r"^\S+ \$", self.screen(), re.M)) == self._prompts, "the prompt")

    def screen(self, *options):
        return self("capture-pane", "-p", "-S", "-", *options).rstrip()


def record(user):
    """Returns the screen, with its colours."""
    need("cc")
    origin = user.project("origin", FILES)
    for clone in ("shop", "fresh-clone"):
        user.git(user.home, "clone", "-q", origin, clone)
    user.start_daemon()
    write_rc(user, "bash", prompt=False, after=PROMPT)
    pane = Pane(user, "bash", user.home / "shop")
    for line in ("make", "sh configure.sh", "make"):
        pane.run(line)
    pane.shows("learned: sh configure.sh")
    pane.run("cd ../fresh-clone")
    pane.run("make")
    pane.shows("fixed by: sh configure.sh")
    pane.run("agentlearnd fix --yes")
    assert (user.home / "fresh-clone/hello").exists()
    return pane.screen("-e")


def draw(screen):
    console = Console(width=COLUMNS)
    lines = Text.from_ansi(screen).wrap(console, COLUMNS)
    width, height = round(COLUMNS * CHAR_WIDTH) + 2 * MARGIN, len(lines) * LINE_HEIGHT + 2 * MARGIN
    rows = []
    for number, line in enumerate(lines, 1):
        spans = "".join(_span(segment) for segment in line.render(console))
        rows.append(f'<text x="{MARGIN}" y="{MARGIN + number * LINE_HEIGHT - 5}" xml:space="preserve">{spans}</text>')
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
            f' font-family="Menlo, DejaVu Sans Mono, monospace" font-size="14" fill="{THEME.foreground_color.hex}">',
            f'<rect width="100%" height="100%" rx="8" fill="{THEME.background_color.hex}"/>',
            *rows,
            "</svg>\n",
        ]
    )


def _span(segment):
    style, attributes = segment.style, ""
    if style and style.color:
        attributes += f' fill="{style.color.get_truecolor(THEME).hex}"'
    if style and style.bold:
        attributes += ' font-weight="bold"'
    return f"<tspan{attributes}>{escape(segment.text)}</tspan>"


def main(picture):
    with tempfile.TemporaryDirectory() as base:
        user = User(Path(base))
        try:
            Path(picture).write_text(draw(record(user)))
        finally:
            user.close()


if __name__ == "__main__":
    main(sys.argv[1])
