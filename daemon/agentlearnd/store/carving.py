"""Reads rows straight from the pages of a damaged file, with no help from its header, schema or inner pages.

The layout is SQLite's documented file format. Deleted rows do not come back, since their bytes were overwritten.
"""

import mmap
import struct
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

Value = int | float | bytes | None
Pages = dict[int, tuple[mmap.mmap, int]]  # by number: the file that holds it, and where

PAGE_BYTES = 4096  # SQLite's default, which is never changed
_TABLE_LEAF = 13
_WAL_HEADER, _FRAME_HEADER = 32, 24
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_CONSTANTS = {0: None, 8: 0, 9: 1}
_DAMAGE = (LookupError, ValueError, struct.error)


def rows_in(path: Path) -> Iterator[list[Value]]:
    """Each intact row of every table that has rowids. Text comes as bytes."""
    with ExitStack() as files:
        pages: Pages = {}
        if main := _mapped(path, files):
            pages = {1 + at // PAGE_BYTES: (main, at) for at in range(0, len(main), PAGE_BYTES)}
        if log := _mapped(Path(f"{path}-wal"), files):
            pages |= _committed_pages(log)
        for number in pages:
            yield from _rows_of_page(pages, _page(pages, number))


def _mapped(path: Path, files: ExitStack) -> mmap.mmap | None:
    with suppress(OSError, ValueError), path.open("rb") as file:  # An empty file cannot be mapped.
        return files.enter_context(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    return None


def _committed_pages(log: mmap.mmap) -> Pages:
    committed: Pages = {}
    uncommitted: Pages = {}
    frame = _FRAME_HEADER + PAGE_BYTES
    for at in range(_WAL_HEADER, len(log) - frame + 1, frame):
        number, ends_a_transaction, salt = struct.unpack_from(">II8s", log, at)
        if salt != log[16:24]:  # It is left from before the last checkpoint.
            break
        uncommitted[number] = (log, at + _FRAME_HEADER)
        if ends_a_transaction:
            committed |= uncommitted
            uncommitted.clear()
    return committed


def _page(pages: Pages, number: int) -> bytes:
    file, at = pages[number]
    return file[at : at + PAGE_BYTES]


def _rows_of_page(pages: Pages, page: bytes) -> Iterator[list[Value]]:
    if page[0] != _TABLE_LEAF:
        return
    for cell in range(min(int.from_bytes(page[3:5]), PAGE_BYTES // 2)):
        with suppress(*_DAMAGE):
            yield _record(_payload(pages, page, struct.unpack_from(">H", page, 8 + 2 * cell)[0]))


def _payload(pages: Pages, page: bytes, at: int) -> bytes:
    """A long row starts in its cell, and goes on in a chain of pages."""
    size, at = _varint(page, at)
    _, at = _varint(page, at)
    most, least = PAGE_BYTES - 35, (PAGE_BYTES - 12) * 32 // 255 - 23
    if size <= most:
        return page[at : at + size]
    local = least + (size - least) % (PAGE_BYTES - 4)
    local = local if local <= most else least
    payload, following = bytearray(page[at : at + local]), page[at + local : at + local + 4]
    seen = set()
    while len(payload) < size:
        if following in seen:
            raise ValueError("the chain is a loop")
        seen.add(following)
        overflow = _page(pages, int.from_bytes(following))
        payload += overflow[4:]
        following = overflow[:4]
    return bytes(payload[:size])


def _record(payload: bytes) -> list[Value]:
    header_end, at = _varint(payload, 0)
    start, values = header_end, list[Value]()
    while at < header_end:
        kind, at = _varint(payload, at)
        value, size = _value(kind, payload, start)
        values.append(value)
        start += size
    if start != len(payload):
        raise ValueError("the row is not whole")
    return values


def _value(kind: int, payload: bytes, at: int) -> tuple[Value, int]:
    """With the number of bytes that it takes."""
    if kind >= 12:
        size = (kind - 12) // 2
        return payload[at : at + size], size
    if kind == 7:
        return struct.unpack_from(">d", payload, at)[0], 8
    if size := _INTEGER_BYTES.get(kind, 0):
        return int.from_bytes(payload[at : at + size], signed=True), size
    return _CONSTANTS[kind], 0


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """The number, and where it ends."""
    number = 0
    for index in range(at, at + 8):
        number = number << 7 | data[index] & 0x7F
        if data[index] < 0x80:
            return number, index + 1
    return number << 8 | data[at + 8], at + 9
