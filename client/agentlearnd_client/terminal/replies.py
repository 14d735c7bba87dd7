"""Without the relay, the helper has no terminal: it leaves its answers in a FIFO, and a hook prints them."""

import os
import select
import time

from agentlearnd_client import wire
from agentlearnd_client.terminal.hint import WAIT_S, Hint, patience, without_repeats

NO_RECORD = "-"
# Left in the shell's inbox, so that the next prompt prints what the last one did not wait for.
PRINT_LATE_HINTS = f"__agentlearnd_hint {NO_RECORD}\n"


def leave(replies: int, key: str, hint: Hint | None) -> None:
    """`key` is that of the record which this answers."""
    answer = [key, hint and [hint.command, hint.message, hint.id]]
    try:
        os.write(replies, wire.encode(answer).encode() + b"\n")
    except BlockingIOError:
        return


def print_when_ready(key: str) -> None:
    """Prints every hint that is there, after waiting for the answer to the record `key`, and tells the helper."""
    folder = os.path.dirname(os.environ["AGENTLEARND_INBOX"])
    if not (hints := without_repeats(_collect(os.open(f"{folder}/replies", os.O_RDWR), key))):
        return
    text = b"".join(hint.render(colour=not os.environ.get("NO_COLOR")) for hint in hints)
    # A row of spaces wraps only if the cursor was not at the start of a line.
    os.write(1, b" " * os.get_terminal_size(1).columns + b"\r" + text)
    session, ids = os.path.basename(folder), " ".join(str(hint.id) for hint in hints if hint.id)
    record = f"<{session}\0kind=shown\0ids={ids}\0{session}>\0"
    os.write(os.open(f"{folder}/channel", os.O_RDWR | os.O_NONBLOCK), record.encode())


def _collect(replies: int, key: str) -> list[Hint]:
    hints = []
    deadline = 0 if key == NO_RECORD else time.monotonic() + patience() + 2 * WAIT_S  # The helper may ask tmux first.
    while select.select([replies], [], [], max(deadline - time.monotonic(), 0))[0]:
        for answered, found in map(wire.decode, os.read(replies, 1 << 16).splitlines()):
            if answered == key:
                deadline = 0
            if found:
                command, message, hint_id = found
                hints.append(Hint(command, message, hint_id, is_late=answered != key or key == NO_RECORD))
    return hints
