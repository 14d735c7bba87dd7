"""Tools for gotchas. A tool's docstring is its description, which each request of an agent pays for."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import Field

from agentlearnd.core.fixes.rendering import MAX_FIX_CHARS, clip
from agentlearnd.core.text.quoting import DATA_NOTICE, fenced, quoted
from agentlearnd.mcp.daemon import Directory, Limit, Offset, ask

MAX_DIFF_CHARS = 2000
Output = Annotated[str, Field(max_length=1 << 20)]


def recall_fix(
    error: Output,
    cwd: Directory = ".",
) -> dict[str, Any]:
    """What fixed this error output before, if anything."""
    return _listing(ask("recall", cwd=cwd, text=error), with_diffs=True)


def list_gotchas(cwd: Directory = ".", limit: Limit = 20, offset: Offset = 0) -> dict[str, Any]:
    """This project's known failures and fixes, best first."""
    return _listing(ask("gotchas", cwd=cwd, limit=limit, offset=offset, one_offs=False))


def search_gotchas(
    text: Annotated[str, Field(min_length=1, max_length=500)], cwd: Directory = ".", limit: Limit = 10
) -> dict[str, Any]:
    """Known failures and fixes that hold all these words."""
    return _listing(ask("search", cwd=cwd, text=text, limit=limit))


def report_gotcha(
    error: Output,
    fix: Annotated[str, Field(max_length=MAX_FIX_CHARS)],
    cwd: Directory = ".",
) -> dict[str, Any]:
    """Record an error, as printed, and the commands that you saw fix it. Not for one-off mistakes."""
    return _listing([ask("add", cwd=cwd, error=error, fix=fix, origin="agent")])


def rate_hint(
    id: Annotated[str, Field(min_length=1, max_length=80)],
    helped: bool,
    cwd: Directory = ".",
) -> dict[str, Any]:
    """Say whether a fix that you looked up and tried worked."""
    return _listing([ask("feedback", id=id, helped=helped, cwd=cwd)])


def mark_wrong(id: Annotated[str, Field(min_length=1, max_length=80)], cwd: Directory = ".") -> dict[str, Any]:
    """Stop offering a fix that is wrong for its error. The user can undo it."""
    return _listing([ask("wrong", id=id, cwd=cwd)])


def _listing(gotchas: list[dict[str, Any]], with_diffs: bool = False) -> dict[str, Any]:
    return {"notice": DATA_NOTICE, "gotchas": [_shown(gotcha, with_diffs) for gotcha in gotchas]}


def _shown(gotcha: dict[str, Any], with_diff: bool) -> dict[str, Any]:
    shown = {key: gotcha[key] for key in ("id", "occurrences", "track_record", "origin", "basis")}
    shown |= {key: quoted(gotcha[key]) for key in ("error", "fix", "command") if gotcha[key]}
    if with_diff and gotcha["diff"]:
        shown["diff"] = fenced(clip(gotcha["diff"], MAX_DIFF_CHARS))
    return {**shown, "confidence": round(gotcha["confidence"], 2)}


READERS: tuple[Callable[..., Any], ...] = (recall_fix, list_gotchas, search_gotchas)
WRITERS: tuple[Callable[..., Any], ...] = (report_gotcha, rate_hint, mark_wrong)
