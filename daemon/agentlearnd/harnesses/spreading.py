"""Reads families of transcripts on several cores, with the very results that one core would give.

Each helper process reads its families as if nothing had come before them. When one turns out to repeat calls that
were met earlier, or a helper dies, the first process reads that family again itself.
"""

import gc
import os
import pickle
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import Any, BinaryIO, TypeVar

from agentlearnd.harnesses.reading import Source, Tally
from agentlearnd_client import system

T = TypeVar("T")

MAX_PROCESSES = 3  # each holds its own memory
MIN_FAMILIES = 50  # for each process
PIPE_BYTES = 1 << 20


def spread(families: Sequence[list[Source]], work: Callable[[list[Source], Tally], T], tally: Tally) -> Iterator[T]:
    """The result of `work` for each family, in order. It forks, so start it before any thread."""
    processes = max(min(os.cpu_count() or 1, MAX_PROCESSES, len(families) // MIN_FAMILIES), 1)
    with ExitStack() as helpers:
        # Parsed rows hold no cycles, and by default every 700 of their objects would start a collection.
        helpers.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(50_000)
        pipes = [None, *(_helper(families[n::processes], work, helpers) for n in range(1, processes))]
        for number, family in enumerate(families):
            found = _received(pipes[number % processes])
            yield found[0] if found and tally.absorb(found[1]) else work(family, tally)


def _helper(families: Sequence[list[Source]], work: Callable[[list[Source], Tally], T], stack: ExitStack) -> BinaryIO:
    reading, writing = os.pipe()
    system.widen_pipe(writing, PIPE_BYTES)  # With room to run ahead, neither waits out the other's slow families.
    if not (pid := os.fork()):
        try:
            os.close(reading)
            with open(writing, "wb") as pipe:
                for family in families:
                    pickle.dump((work(family, own := Tally()), own), pipe)
                    pipe.flush()
        finally:
            os._exit(0)
    os.close(writing)
    stack.callback(os.waitpid, pid, 0)
    stack.callback(os.kill, pid, signal.SIGKILL)
    return stack.enter_context(open(reading, "rb"))


def _received(pipe: BinaryIO | None) -> tuple[Any, Tally] | None:
    with suppress(EOFError, pickle.UnpicklingError):
        return pickle.load(pipe) if pipe else None
    return None
