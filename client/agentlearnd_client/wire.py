"""JSON lines on the `json` module's C core: importing `json` itself pulls in `re` and costs 8 ms."""

from __future__ import annotations

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _ScannerSettings:
    strict = True
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


_scan = _json.make_scanner(_ScannerSettings)  # type: ignore[arg-type]


def _refuse(value: object) -> None:
    raise TypeError(f"cannot send a {type(value).__name__}")


_chunks = _json.make_encoder(None, _refuse, _json.encode_basestring, None, ":", ",", False, False, True)


def encode(value: object) -> str:
    # Undecodable bytes in paths and arguments arrive as lone surrogates, which JSON readers refuse.
    return "".join(_chunks(value, 0)).encode(errors="replace").decode()


def request(method: str, params: dict[str, Any], request_id: int | None) -> bytes:
    """One JSON-RPC line. Without an id the daemon sends no reply."""
    message: dict[str, object] = {"jsonrpc": "2.0", "method": method, "params": params}
    if request_id is not None:
        message["id"] = request_id
    return encode(message).encode() + b"\n"


def decode(line: bytes) -> Any:
    """Raises ValueError for anything but JSON."""
    try:
        return _scan(line.decode().lstrip(), 0)[0]
    except (StopIteration, SystemError) as error:  # SystemError: the scanner's own error class is not loaded.
        raise ValueError("not JSON") from error
