"""What the relay adds to a shell, beside the bare shell in the same run."""

import os
import select
import statistics
import subprocess
import sys
import time
from pathlib import Path

from bench.figures import Figure, medians, percentile, resident_mb, timed
from tests.support.terminal import SHELLS, Terminal, program, write_rc
from tests.support.user import User

PROMPTS = 300
KEYS = 500
CAT_MB = 200


def measure(user):
    bare = User(user.base / "bare")
    user.start_daemon()
    try:
        for shell in SHELLS:
            write_rc(bare, shell, init=False)
            write_rc(user, shell)
            yield _start_up(bare, user, shell)
            yield from _prompts(bare, user, shell)
        yield from _prompts(bare, user, "bash", {f"BIG{n}": "x" * 30_000 for n in range(10)})
        with _opened(bare, "bash") as without, _opened(user, "bash") as hooked:
            yield _key_echo(without, hooked)
            yield from _cat(without, hooked, user.base / "big.txt")
    finally:
        bare.close()


def _opened(user, shell, env=None):
    terminal = Terminal(user, [program(shell)], env=env)
    terminal.prompt()
    return terminal


def _start_up(bare, user, shell):
    def time_to_prompt(who):
        with Terminal(who, [program(shell)]) as terminal:  # It returns once the shell has been executed.
            return timed(terminal.prompt)

    def python():
        return timed(lambda: subprocess.run([sys.executable, "-I", "-S", "-c", "pass"], check=True))

    rounds = [(time_to_prompt(bare), time_to_prompt(user), python()) for _ in range(25)]
    without, hooked, unit = map(statistics.median, zip(*rounds, strict=True))
    detail = f"{without * 1e3:.1f} -> {hooked * 1e3:.1f} ms; python {unit * 1e3:.1f} ms"
    name = f"{shell}: added at start-up, in `python -I -S -c pass`"
    return Figure(name, (hooked - without) / unit, "x", at_most=1.5, detail=detail)


def _prompts(bare, user, shell, env=None):
    with _opened(bare, shell, env) as without, _opened(user, shell, env) as hooked:
        stat = Path(f"/proc/{hooked.shell_pid()}/stat")
        # A child that was waited for adds its page faults to this count.
        before = stat.read_text().split()[10]
        rounds = [[timed(lambda t=t: t.run("true")) for t in (without, hooked)] for _ in range(PROMPTS)]
        forked = stat.read_text().split()[10] != before
    (p50, p99), (our_p50, our_p99) = ([percentile(c, f) * 1e3 for f in (0.5, 0.99)] for c in zip(*rounds, strict=True))
    detail = f"{p50:.2f} -> {our_p50:.2f} ms; p99 {p99:.2f} -> {our_p99:.2f} ms"
    if env:
        yield Figure(f"{shell}: added per prompt with 300 KB of exports, p50", our_p50 - p50, "ms", detail=detail)
    else:
        yield Figure(f"{shell}: added per prompt, p50", our_p50 - p50, "ms", at_most=0.7, detail=detail)
        yield Figure(f"{shell}: forked during {PROMPTS} prompts (1 is yes)", forked, "", at_most=0)


def _key_echo(without, hooked):
    def key(terminal):
        os.write(terminal.fd, b"x")
        select.select([terminal.fd], [], [])
        os.read(terminal.fd, 100)

    bare_s, hooked_s = medians(lambda: key(without), lambda: key(hooked), rounds=KEYS)
    for terminal in (without, hooked):
        terminal.run("\x15")
    detail = f"{bare_s * 1e3:.3f} -> {hooked_s * 1e3:.3f} ms"
    return Figure("added to a key's echo, p50", (hooked_s - bare_s) * 1e3, "ms", at_most=0.3, detail=detail)


def _cat(without, hooked, path):
    block = "".join(
        f"{n:06} compiled src/module_{n}.c into build/module_{n}.o, with no warning\n" for n in range(15_000)
    )
    with path.open("w") as file:
        for _ in range(CAT_MB):
            file.write(block[:1_000_000])
    relay = hooked.relay_pid()
    memory = [resident_mb(relay)]

    def cat(terminal):
        """Read as a fast terminal would, keeping nothing."""
        terminal.prompts += 1
        prompt, tail, sampled = f"[{terminal.prompts}]>".encode(), b"", time.monotonic()
        os.write(terminal.fd, f"cat {path}\r".encode())
        os.set_blocking(terminal.fd, True)
        while prompt not in tail:
            tail = tail[-16:] + os.read(terminal.fd, 1 << 16)[-64:]
            if time.monotonic() > sampled + 0.1:
                sampled = time.monotonic()
                memory.append(resident_mb(relay))

    bare_s, hooked_s = medians(lambda: cat(without), lambda: cat(hooked), rounds=9)
    detail = f"{bare_s:.2f} -> {hooked_s:.2f} s"
    yield Figure(f"cat of {CAT_MB} MB, against the bare shell", hooked_s / bare_s, "x", at_most=1.2, detail=detail)
    yield Figure("the relay's memory during it, at most", max(memory), "MB", at_most=18)
    yield Figure("growth of the relay's memory during it", max(memory) - memory[0], "MB", at_most=2)
