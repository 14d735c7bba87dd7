"""Keeps a list to one screen: one line for each thing, and a word on what was left out."""

import argparse
import re
import shutil

from agentlearnd.core.fixes.rendering import clip
from agentlearnd.core.text.terminal import one_line

MIN_WIDTH = 40
_FOLDERS = re.compile(r"(?<![\w./:~-])[~.]?/?(?:[\w.@-]+/){2,}(?=[\w.-])")


def add_full_flag(parser: argparse.ArgumentParser, what: str) -> None:
    parser.add_argument("--full", action="store_true", help=f"{what}, not only the first screen")


def fitted(text: str, lead: str = "", *, whole: bool = False) -> str:
    """One line of the terminal. Long paths lose their folders before any word is cut."""
    text = one_line(text)
    room = max(shutil.get_terminal_size((120, 24)).columns, MIN_WIDTH) - len(lead) - 1
    if whole or len(text) <= room:
        return lead + text
    return lead + clip(_FOLDERS.sub("…/", text), room)
