"""Lets a client connect after the server was slow to start.

Copilot CLI waits ten seconds for an answer to `server/discover`, and then sends the older `initialize`. The SDK would
answer the first, which nobody awaits any more, and refuse the second for that reason.
"""

import os
import select
import threading
from contextlib import suppress

CHUNK_BYTES = 1 << 16


def skip_abandoned_discovery() -> None:
    """Call it last before serving. A pipe cannot be peeked at, so stdin becomes a new one with the rest."""
    if not select.select([0], [], [], 0)[0]:
        return
    waiting = os.read(0, CHUNK_BYTES)
    first, _, rest = waiting.partition(b"\n")
    if b'"server/discover"' in first and b'"initialize"' in rest:
        waiting = rest
    client, (new_stdin, feed) = os.dup(0), os.pipe()
    os.dup2(new_stdin, 0)
    os.close(new_stdin)
    threading.Thread(target=_copy, args=(waiting, client, feed), daemon=True).start()


def _copy(chunk: bytes, source: int, target: int) -> None:
    with suppress(OSError), open(target, "wb") as pipe:
        while chunk:
            pipe.write(chunk)
            pipe.flush()
            chunk = os.read(source, CHUNK_BYTES)
