"""Finds transcripts, tells their formats apart by content, and reads those that belong together as one stream."""

import heapq
import os
import re
import sqlite3
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from operator import attrgetter
from pathlib import Path
from typing import BinaryIO

import orjson

from agentlearnd.core.errors import UserError
from agentlearnd.core.history.transcript import Item, Note
from agentlearnd.harnesses import NAMES, load, plain_transcript
from agentlearnd.harnesses.packing import open_transcript
from agentlearnd.harnesses.reading import MALFORMED, Source, Tally, parse_leniently

HEAD_LINES = 1000  # a format must show within these
MAX_DOCUMENT_BYTES = 64 << 20

_READERS = {**{name: load(name, "transcript") for name in NAMES}, plain_transcript.NAME: plain_transcript}
_RECOGNISERS = [reader.recognise for reader in _READERS.values() if hasattr(reader, "recognise")]
_PRUNED = (".git", "node_modules", "tool-results", "tool-outputs")
_JSON_LINES_NAME = re.compile(r"\.jsonl(?:\.(?:zstd?|gz|xz|bz2|lz4|br|zip))?$", re.I)
_SIDE_FILES = ("-wal", "-shm", "-journal")


def agent_folders() -> list[Path]:
    """Everywhere that an agent keeps transcripts, whether or not it exists yet."""
    return [folder for name in NAMES for folder in _READERS[name].folders()]


def find_files(path: str | None, tally: Tally) -> dict[str, str]:
    """The files at or under `path`, or in the agents' folders, each with a stamp that changes when it does."""
    roots = [str(folder) for folder in agent_folders() if folder.exists()] if path is None else [_checked(path)]
    found: dict[str, os.stat_result] = {}
    for root in roots:
        found.update(_walk(root, tally) if os.path.isdir(root) else [(root, os.stat(root))])
    stamps = {}
    for name, info in sorted(found.items(), key=lambda entry: (entry[1].st_mtime_ns, entry[0])):
        if not name.endswith(_SIDE_FILES):
            stamps[name] = f"{info.st_size}:{info.st_mtime_ns}"
            if not name.endswith(".jsonl"):
                with suppress(OSError):  # A database's WAL comes and goes.
                    real = os.path.realpath(name) if os.path.islink(name) else name
                    stamps[name] += f":{os.stat(f'{real}-wal').st_mtime_ns}"
    return stamps


def _checked(path: str) -> str:
    try:
        mode = os.stat(path).st_mode
    except OSError as error:
        raise UserError(f"could not read {path}: {error.strerror}") from None
    if not stat.S_ISDIR(mode) and not stat.S_ISREG(mode):
        raise UserError(f"could not read {path}: not a file or a folder")
    return os.path.realpath(path)


def _walk(root: str, tally: Tally) -> Iterator[tuple[str, os.stat_result]]:
    folders, visited = [os.path.realpath(root)], set()
    while folders:
        folder = folders.pop()
        if folder in visited:
            continue
        visited.add(folder)
        try:
            for entry in list(os.scandir(folder)):
                if entry.is_file():
                    with suppress(FileNotFoundError):  # An agent has removed it since.
                        yield entry.path, entry.stat()
                elif entry.is_dir() and entry.name not in _PRUNED:
                    folders.append(os.path.realpath(entry.path) if entry.is_symlink() else entry.path)
        except OSError as error:
            tally.unreadable[folder] = error.strerror or str(error)


def sources_in(path: str, tally: Tally, *, named: bool = False) -> list[Source]:
    """No sources is no error, unless the file is not JSON although it was `named` by the user or by its ending."""
    try:
        with open_transcript(path) as file:
            start = file.peek(512)[:512]
            if start.startswith(b"SQLite format 3\0"):
                return list(_READERS["opencode"].sources(path))
            records = 0
            for row in () if b"\0" in start else _head_rows(file, start):
                records += 1
                if source := _recognise(path, row):
                    return [source]
        if start.strip() and (named or _JSON_LINES_NAME.search(path)):
            tally.unknown_records += records
            if not records:
                wide = start.startswith((b"\xff\xfe", b"\xfe\xff"))
                other = "neither JSON Lines (one object a line) nor an opencode database"
                tally.unreadable[path] = "not UTF-8" if wide else other
    except (OSError, sqlite3.Error, TypeError) as error:
        tally.unreadable[path] = _reason(error)
    return []


def _head_rows(file: BinaryIO, start: bytes) -> Iterator[object]:
    is_document = start[:3].rstrip() == b"{" and b'"projectHash"' in start
    lines = [file.read(MAX_DOCUMENT_BYTES)] if is_document else islice(file, HEAD_LINES)
    for line in lines:
        if b"{" in line[:16]:
            try:
                yield orjson.loads(line)
            except orjson.JSONDecodeError:
                try:
                    yield parse_leniently(line)
                except MALFORMED:
                    continue


def _recognise(path: str, row: object) -> Source | None:
    for recognise in _RECOGNISERS:
        try:
            source: Source | None = recognise(path, row)
        except MALFORMED:
            continue
        if source:
            return source
    return None


def family_of(source: Source) -> str:
    # Plain files are named after themselves, and two folders may each have a calls.jsonl.
    own = source.session.harness == plain_transcript.NAME and source.family == Path(source.path).stem
    return f"{source.session.harness}:{source.path if own else source.family}"


def families(sources: Iterable[Source]) -> dict[str, list[Source]]:
    """Oldest first, and in the given order where they tie, so that an original is read before its copy."""
    grouped: dict[str, list[Source]] = {}
    for source in sorted(sources, key=attrgetter("started_at")):
        grouped.setdefault(family_of(source), []).append(source)
    return grouped


def read_family(family: list[Source], tally: Tally) -> Iterator[Item]:
    """A session and its sub-agents, in the order of time. Each one's copies are read after it."""
    by_session: dict[str, list[Source]] = {}
    for source in family:
        by_session.setdefault(source.session.id, []).append(source)
    streams = [_read(copies, tally) for copies in by_session.values()]
    return streams[0] if len(streams) == 1 else heapq.merge(*streams, key=attrgetter("at"))


def _read(copies: list[Source], tally: Tally) -> Iterator[Item]:
    # This comes before any file is opened, so that a merge holds open only those whose time has come.
    yield Note(copies[0].session, copies[0].started_at, "start")
    for source in copies:
        try:
            yield from _READERS[source.session.harness].read(source, tally)
        except (OSError, sqlite3.Error, TypeError) as error:
            tally.unreadable[source.path] = _reason(error)


def _reason(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)
