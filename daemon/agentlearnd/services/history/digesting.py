"""Digests transcripts. It runs in the caller's process and stores nothing."""

import os
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain

from agentlearnd.config.settings import Settings
from agentlearnd.core.history.call_kinds import Kinds
from agentlearnd.core.history.digest import PATH_ARGUMENTS, Digest, Wording, digests
from agentlearnd.core.history.transcript import Edit, Item, Note, Run, ToolCall
from agentlearnd.core.redaction import Redactor
from agentlearnd.harnesses.reading import Source, Tally
from agentlearnd.harnesses.spreading import spread
from agentlearnd.harnesses.transcripts import families, find_files, read_family, sources_in
from agentlearnd.workspace.ignoring import Ignored


def find_sources(path: str | None, tally: Tally) -> list[Source]:
    """At or under `path`, or in the agents' own folders."""
    named = path is not None and not os.path.isdir(path)
    return [source for file in find_files(path, tally) for source in sources_in(file, tally, named=named)]


def digest_sources(
    sources: Iterable[Source], settings: Settings, tally: Tally, ignored: Ignored | None = None
) -> Iterator[Digest]:
    kinds, wording = Kinds(settings.history.kinds), Wording(Redactor(settings.privacy.redact))

    def digest_family(family: list[Source], met: Tally) -> list[Digest]:
        return [digest for _, digest in digests(without(ignored, read_family(family, met)), kinds, wording)]

    return chain.from_iterable(spread(list(families(sources).values()), digest_family, tally))


def without(ignored: Ignored | None, items: Iterable[Item]) -> Iterable[Item]:
    """A session in an ignored folder goes whole. Of any other ignored call, only the fact that there was one stays."""
    if not ignored:
        return items
    covers = lru_cache(1024)(ignored.covers)
    return (
        Note(item.session, item.at, "ignored") if any(covers(*place) for place in _places(item)) else item
        for item in items
        if not covers(item.session.cwd)
    )


def _places(item: Item) -> list[tuple[str, str]]:
    if isinstance(item, ToolCall) and not item.command and isinstance(item.arguments, dict):
        paths = [path for name in PATH_ARGUMENTS if isinstance(path := item.arguments.get(name), str)]
        return [(os.path.join(item.cwd, path), "") for path in paths or ["."]]
    if isinstance(item, ToolCall | Run):
        return [(item.cwd, item.command)]
    return [(item.path, "")] if isinstance(item, Edit) else []
