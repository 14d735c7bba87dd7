"""Opens a transcript, compressed or not: Codex packs its older rollouts, and people pack what they archive."""

import io
import sys
from importlib import import_module

BUFFER_BYTES = 1 << 17
MAX_PACKED_LINE_BYTES = 64 << 20  # A small file can unpack to a line that fills the memory.

ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
# The module that opens each, by the bytes that it starts with.
_PACKERS = {b"\x28\xb5\x2f\xfd": ZSTD, b"\x1f\x8b": "gzip", b"\xfd7zXZ\0": "lzma", b"BZh": "bz2"}


def open_transcript(path: str) -> io.BufferedReader:
    """Whatever is wrong with the file is an OSError, now or as it is read."""
    file: io.BufferedReader = io.BufferedReader(io.FileIO(path), BUFFER_BYTES)
    start = file.peek(8)
    for magic, packer in _PACKERS.items():
        if start.startswith(magic):
            return io.BufferedReader(_Unpacked(file, import_module(packer).open(file, "rb")), BUFFER_BYTES)
    return file


class _Unpacked(io.RawIOBase):
    def __init__(self, packed: io.BufferedIOBase, stream: io.BufferedIOBase) -> None:
        self._packed, self._stream = packed, stream
        self._line_bytes = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        try:
            chunk = self._stream.read1(len(buffer))
        except Exception as error:  # Each library has errors of its own.
            raise OSError(f"damaged compressed data ({error})") from None
        self._line_bytes = 0 if b"\n" in chunk else self._line_bytes + len(chunk)
        if self._line_bytes > MAX_PACKED_LINE_BYTES:
            raise OSError(f"it unpacks to a line of over {MAX_PACKED_LINE_BYTES >> 20} MiB")
        buffer[: len(chunk)] = chunk
        return len(chunk)

    def close(self) -> None:
        self._packed.close()
        super().close()
