"""Tools for gotchas. A tool's docstring is its description, which the model reads."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import Field

from agentlearnd.core.fixes.rendering import MAX_FIX_CHARS, clip
from agentlearnd.core.text.quoting import DATA_NOTICE, fenced, quoted
from agentlearnd.mcp.daemon import Directory, Limit, Offset, ask

MAX_DIFF_CHARS = 2000
MAX_OUTPUT_CHARS = 1 << 20


def recall_fix(
    error: Annotated[str, Field(max_length=MAX_OUTPUT_CHARS, description="The output, or just its error lines.")],
    cwd: Directory = ".",
) -> dict[str, Any]:
    """Look up what fixed this same error before. An empty list means that no fix is known."""
    return _listing(ask("recall", cwd=cwd, text=error), with_diffs=True)


def list_gotchas(cwd: Directory = ".", limit: Limit = 20, offset: Offset = 0) -> dict[str, Any]:
    """List this project's known failures with their fixes, the best proven first."""
    return _listing(ask("gotchas", cwd=cwd, limit=limit, offset=offset))


def search_gotchas(
    text: Annotated[str, Field(min_length=1, max_length=500)], cwd: Directory = ".", limit: Limit = 10
) -> dict[str, Any]:
    """Find this project's gotchas whose error, fix or command holds all of these words."""
    return _listing(ask("search", cwd=cwd, text=text, limit=limit))


def report_gotcha(
    error: Annotated[str, Field(max_length=MAX_OUTPUT_CHARS, description="The error, exactly as it was printed.")],
    fix: Annotated[str, Field(max_length=MAX_FIX_CHARS, description="What to do, with real commands and paths.")],
    cwd: Directory = ".",
) -> dict[str, Any]:
    """Record a failure and the fix that you saw work, so that it is offered when the error returns.
    Leave out one-off mistakes in your own edits.
    """
    return _listing([ask("add", cwd=cwd, error=error, fix=fix, origin="agent")])


def rate_hint(
    id: Annotated[str, Field(min_length=1, max_length=80, description="The gotcha's id.")],
    helped: bool,
    cwd: Directory = ".",
) -> dict[str, Any]:
    """Say whether a gotcha's fix worked when you tried it. This moves its confidence; do not rate one you only read."""
    return _listing([ask("feedback", id=id, helped=helped, cwd=cwd)])


def _listing(gotchas: list[dict[str, Any]], with_diffs: bool = False) -> dict[str, Any]:
    return {"notice": DATA_NOTICE, "gotchas": [_shown(gotcha, with_diffs) for gotcha in gotchas]}


def _shown(gotcha: dict[str, Any], with_diff: bool) -> dict[str, Any]:
    shown = {key: gotcha[key] for key in ("id", "occurrences", "track_record", "origin")}
    shown |= {key: quoted(gotcha[key]) for key in ("error", "fix", "command") if gotcha[key]}
    if with_diff and gotcha["diff"]:
        shown["diff"] = fenced(clip(gotcha["diff"], MAX_DIFF_CHARS))
    return {**shown, "confidence": round(gotcha["confidence"], 2)}


READERS: tuple[Callable[..., Any], ...] = (recall_fix, list_gotchas, search_gotchas)
WRITERS: tuple[Callable[..., Any], ...] = (report_gotcha, rate_hint)
