"""Keeps a list to one screen: one line for each thing, and a word on what was left out."""

import argparse
import re
import shutil
import textwrap

from agentlearnd.core.fixes.rendering import clip
from agentlearnd.core.text.terminal import one_line

MIN_WIDTH = 40
_FOLDERS = re.compile(r"(?<![\w./:~-])[~.]?/?(?:[\w.@-]+/){2,}(?=[\w.-])")


def add_full_flag(parser: argparse.ArgumentParser, what: str) -> None:
    parser.add_argument("--full", action="store_true", help=f"{what}, not only the first screen")


def fitted(text: str, lead: str = "", *, whole: bool = False, lines: int = 1) -> str:
    """At most `lines` of the terminal. Long paths lose their folders before any word is cut."""
    text = one_line(text)
    room = max(shutil.get_terminal_size((120, 24)).columns, MIN_WIDTH) - len(lead) - 1
    if whole or len(text) <= room:
        return lead + text
    text = _FOLDERS.sub("…/", text)
    if lines == 1:
        return lead + clip(text, room)
    wrapped = textwrap.wrap(text, room, max_lines=lines, placeholder=" …", break_on_hyphens=False)
    return lead + f"\n{' ' * len(lead)}".join(wrapped)
