"""In a pipeline or a script the command keeps our stdin and process group, and only its output passes through."""

import os
import select
import signal
import termios

from agentlearnd_client.terminal import tty
from agentlearnd_client.terminal.origin import own_environment
from agentlearnd_client.terminal.pump import LAST_OUTPUT
from agentlearnd_client.terminal.run.child import FORWARDED, become, forwarded, in_foreground
from agentlearnd_client.terminal.screen import at_line_start
from agentlearnd_client.terminal.watch import Watch


def run_beside(argv: list[str]) -> tuple[int, Watch]:
    shared = os.path.sameopenfile(1, 2)  # Then one stream keeps the order between the two.
    streams = {fd: _stream(fd) for fd in ((1,) if shared else (1, 2))}
    env = own_environment()
    signal.pthread_sigmask(signal.SIG_BLOCK, FORWARDED)
    if not (child := os.fork()):
        os.dup2(streams[1][1], 1)
        os.dup2(streams[1 if shared else 2][1], 2)
        become(argv, env)
    for _, write_end in streams.values():
        os.close(write_end)
    wake = tty.signal_pipe(signal.SIGCHLD)
    from_keyboard = (signal.SIGINT, signal.SIGQUIT) if any(map(in_foreground, (0, 1, 2))) else ()
    for number in forwarded():
        signal.signal(number, lambda received, _: None if received in from_keyboard else os.kill(child, received))
    signal.pthread_sigmask(signal.SIG_UNBLOCK, FORWARDED)
    watch = Watch()
    watch.stretches.stop()
    sources = {read_end: fd for fd, (read_end, _) in streams.items()}
    while not (ended := os.waitpid(child, os.WNOHANG))[0]:
        for source in select.select([wake, *sources], [], [])[0]:
            if source == wake:
                os.read(wake, 256)
            else:
                _copy(source, sources, watch)
    tty.default_signals(*forwarded())
    _finish(sources, watch)
    return ended[1], watch


def _stream(fd: int) -> tuple[int, int]:
    if not os.isatty(fd):
        return os.pipe()
    master, slave = os.openpty()
    modes = termios.tcgetattr(fd)
    modes[tty.OFLAG] &= ~termios.OPOST  # The real terminal does that.
    termios.tcsetattr(slave, termios.TCSANOW, modes)
    termios.tcsetwinsize(slave, termios.tcgetwinsize(fd))
    return master, slave


def _copy(source: int, sources: dict[int, int], watch: Watch) -> int:
    """A stream whose reader has gone is closed, so that the command gets its SIGPIPE."""
    try:
        if data := os.read(source, 1 << 16):
            watch.interactive |= _reads_keys()
            watch.output(data)
            if sources[source] == 2 or len(sources) == 1:
                watch.ends_in_line = not at_line_start(data[-256:])
            _write_all(sources[source], data)
            return len(data)
    except OSError:
        pass
    os.close(source)
    del sources[source]
    return 0


def _reads_keys() -> bool:
    """With stdout in a pipe, it may be a pager further on that does."""
    return os.isatty(1) and in_foreground(0) and not termios.tcgetattr(0)[tty.LFLAG] & termios.ICANON


def _write_all(fd: int, data: bytes) -> None:
    while data:
        try:
            data = data[os.write(fd, data) :]
        except BlockingIOError:
            select.select([], [fd], [])


def _finish(sources: dict[int, int], watch: Watch) -> None:
    """Take what is left. If a background job still holds a stream, leave a process behind to copy it."""
    for source in list(sources):
        budget = LAST_OUTPUT
        while source in sources and budget > 0 and select.select([source], [], [], 0)[0]:
            budget -= _copy(source, sources, watch)
    if sources and not os.fork():
        null = os.open(os.devnull, os.O_RDWR)
        while sources:
            for fd in {0, 1, 2}.difference(sources.values()):  # Or whoever is at its other end would wait for the job.
                os.dup2(null, fd)
            for source in select.select(list(sources), [], [])[0]:
                _copy(source, sources, watch)
        os._exit(0)
