"""Our block in the files that agents read at the start of a session."""

import os
import re
from pathlib import Path

from agentlearnd.core.errors import UserError
from agentlearnd.core.text.blocks import BOM, Markers, line_end
from agentlearnd.workspace.edits import Edit, read_exactly
from agentlearnd_client import agents

MARKERS = Markers("<!-- agentlearnd:start -->", "<!-- agentlearnd:end -->", in_markdown=True)
ALWAYS = "AGENTS.md"
_CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md")  # With either, Claude Code passes over AGENTS.md.
WHERE_PRESENT = (*_CLAUDE_FILES, *agents.MEMORY_FILES)
_IMPORT = re.compile(r"(?<![^\s\ufeff])@(?:\.\.?/)?AGENTS\.md(?![\w/-])")
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.S)
_DOCUMENTS = (".md", ".markdown", ".mdc", ".txt")


def plan(root: Path, body: str) -> list[Edit]:
    """One edit for each memory file, changed or not. A fault in any of them is raised before anything is written."""
    edits: dict[str, Edit] = {}
    for path in (root / ALWAYS, *(root / name for name in WHERE_PRESENT if (root / name).exists())):
        try:
            if (target := os.path.realpath(path)) not in edits:
                _check_link(root, Path(target))
                text = read_exactly(path)
                imports_it = path.name != ALWAYS and _IMPORT.search(_CODE.sub("", text or ""))
                edits[target] = Edit(path, text, with_block(text, "" if imports_it else body))
        except UserError as error:
            raise UserError(f"{path}: {error}. Nothing was written") from None
    return list(edits.values())


def unreached(root: Path) -> dict[str, str]:
    """The agents that may read none of the files that `plan` writes, each with the file that it would read."""
    readers = {
        "Gemini CLI, which does not read AGENTS.md": ("GEMINI.md",),
        "a Claude Code too old to read AGENTS.md": (*_CLAUDE_FILES, "CLAUDE.local.md"),
    }
    return {reader: names[0] for reader, names in readers.items() if not any((root / name).exists() for name in names)}


def with_block(text: str | None, body: str) -> str | None:
    """The block stays where it is, or goes at the end. An empty `body` takes it out."""
    if text is None:
        return MARKERS.around(body) if body else None
    newline = line_end(text)
    block = MARKERS.around(body, newline) if body else ""
    if span := MARKERS.find(text):
        head, tail = text[: span[0]], text[span[1] :]
        if not block and not tail and head.endswith(newline * 2):
            head = head.removesuffix(newline)
        return head + block + tail
    if not block or not text.removeprefix(BOM):
        return text + block
    return text + newline * (1 if text.endswith(("\n", "\r")) else 2) + block


def _check_link(root: Path, target: Path) -> None:
    """A cloned repository chooses where its links lead, and in a shell's rc file backticks would run."""
    if target.is_symlink():
        raise UserError("it is a loop of symbolic links")
    in_project = target.is_relative_to(root.resolve()) and ".git" not in target.relative_to(root.resolve()).parts
    if not in_project and target.suffix.lower() not in _DOCUMENTS:
        raise UserError(f"it links to {target}, which is neither one of the project's files nor a Markdown file")
