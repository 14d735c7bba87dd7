"""How soon a failure gets its hint: with 64 KB of output, many gotchas, just after start-up, and beside floods."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from agentlearnd.core.fixes.steps import RunStep
from agentlearnd.core.project import digest
from agentlearnd.store import gotchas
from bench._traffic import SCALE, Client, line, missing, recorded_failure, report, word
from bench.figures import Figure, percentile, resident_mb
from tests.support.hooked import sample
from tests.support.seeding import database, gotcha_for, seed
from tests.support.user import User

ROUNDS = int(400 * SCALE) + 20
MIB = 1 << 20
FAILURES = ("make-generated-header-buried", "python-missing-module")


def measure(user):
    few, many = User(user.base / "few"), User(user.base / "many")
    try:
        roots = [_with_gotchas(few, 100), _with_gotchas(many, int(100_000 * SCALE))]
        yield from _first_failure(few, roots[0])
        yield from _large_failures([few, many], roots)
        yield from _among_patterns(User(user.base / "patterns"))
        yield from _beside_floods(few, roots[0])
    finally:
        few.close()
        many.close()


def _output(number):
    failure = recorded_failure(FAILURES[number % len(FAILURES)])
    return _noise(number, 65536 - len(failure)) + failure


def _noise(number, size=65536):
    """A coloured build whose warnings differ each time, so that no cache answers."""
    warning = (
        "gcc -O2 -Wall -c src/{0}.c -o build/{0}.o\r\n"
        "\x1b[01m\x1b[Ksrc/{0}.c:{1}:9:\x1b[m\x1b[K \x1b[01;35m\x1b[Kwarning: \x1b[m\x1b[K"
        "unused variable ‘\x1b[01m\x1b[K{0}\x1b[m\x1b[K’ [\x1b[01;35m\x1b[K-Wunused-variable\x1b[m\x1b[K]\r\n"
        "  {1} |     int \x1b[01;35m\x1b[K{0}\x1b[m\x1b[K;\r\n      |         \x1b[01;35m\x1b[K^~~~~\x1b[m\x1b[K\r\n"
    )
    noise = "".join(warning.format(word(number * 1000 + unit), 100 + unit) for unit in range(300))
    return noise[: noise.index("gcc ", max(size, 0))]


def _with_gotchas(user, total):
    root = user.start_daemon().project()
    for number in range(len(FAILURES)):
        user.teach(root, "make", _output(number), f"./configure --with-{word(number)}")
    model = gotcha_for(root, missing(0), RunStep(command="pip install something"))
    others = [
        replace(model, id=digest(str(n), length=12), fingerprint="v1:" + digest(str(n), length=64), error=word(n))
        for n in range(total - len(FAILURES))
    ]
    seed(user.data / "agentlearnd.db", root, *others)
    assert user.call("status")["gotchas"] == total
    return root


def _first_failure(user, root):
    firsts = []
    for _ in range(5):
        user.stop_daemon()
        request = report(root, "make", 2, _output(1))
        firsts.append(Client(user.start_daemon()).seconds(request))
    yield Figure("the first failure after start-up, worst of 5", max(firsts) * 1e3, "ms", at_most=50)


def _large_failures(users, roots):
    clients, samples = [Client(user) for user in users], [[], []]
    for number in range(ROUNDS):
        for client, root, times in zip(clients, roots, samples, strict=True):
            request = report(root, "make", 2, _output(number))
            began = time.perf_counter()
            hint = client.ask(request)["hint"]
            times.append(time.perf_counter() - began)
            assert word(number % len(FAILURES)) in hint["fix"]
            client.ask(line("gotchas", cwd=root, limit=0))  # A person's next failure comes after this one is filed.
    few, many = map(statistics.median, samples)
    yield Figure("a hint for 64 KB of output, p50", few * 1e3, "ms", at_most=5)
    yield Figure("a hint for 64 KB of output, p99", percentile(samples[0], 0.99) * 1e3, "ms", at_most=20)
    yield Figure(f"the same with {int(100_000 * SCALE):,} gotchas against 100", many / few, "x", at_most=1.5)


def _among_patterns(user):
    """The last of three like failures is answered by a pattern, from among ten thousand others."""
    total = int(10_000 * SCALE)
    try:
        root = user.start_daemon().project()
        for number in range(2):
            user.teach(root, "python app.py", missing(number), f"uv add {word(number)}")
        with database(user.data / "agentlearnd.db") as db:
            (model,) = gotchas.guesses(db)
        others = [replace(model, id=digest(str(n), length=12), shape=digest(str(n))) for n in range(total)]
        seed(user.data / "agentlearnd.db", root, *others)
        client, times = Client(user), []
        for number in range(2, ROUNDS):
            request = report(root, "python app.py", 1, _noise(number) + missing(number))
            began = time.perf_counter()
            hint = client.ask(request)["hint"]
            times.append(time.perf_counter() - began)
            assert hint["fix"] == f"uv add {word(number)}"
            client.ask(line("gotchas", cwd=root, limit=0))
    finally:
        user.close()
    yield Figure(f"a guess for 64 KB among {total:,} patterns, p50", statistics.median(times) * 1e3, "ms", at_most=5)


def _floods(root):
    def filled(unit, size=10 * MIB):
        return unit * (size // len(unit))

    yield "a 10 MB line", report(root, "make", 1, filled("error: token=a "))
    yield "16 MiB of colours and short lines", report(root, "make", 1, filled("\x1b[1mx\x1b[2K\r\n", 6 * MIB))
    yield "10 MB that is not UTF-8", report(root, "make", 1, filled("\udcff\\", 2 * MIB + MIB // 2))
    yield "text made to slow the redactor", report(root, "make", 1, filled("error: " + filled("key=", 1300) + "\n"))
    yield "a 10 MB command", report(root, filled("curl -u a:b token= "), 1, missing(1))
    yield "10 MB of variables", report(root, "make", 1, env={f"V{n}": filled("pass=", 5000) for n in range(2000)})
    payload = sample("claude-code", "PostToolUseFailure.fail", root) | {"error": "Exit code 1\n" + filled("pwd: a1\n")}
    yield "a 10 MB hook payload", line("hook", harness="claude-code", payload=payload)
    yield "10 MB to recall", line("recall", cwd=root, text=filled("error: " + filled("pwd: ", 1300) + "\n"))


def _beside_floods(user, root):
    other, elsewhere = Client(user), user.project("elsewhere")
    for name, flood in _floods(root):
        with ThreadPoolExecutor(1) as pool:
            flooding = pool.submit(Client(user).seconds, flood)
            worst = max(other.seconds_until(flooding.done, report(elsewhere, "python app.py", 1, missing(2))))
        detail = f"the flood itself took {flooding.result():.2f} s"
        yield Figure(f"slowest reply beside {name}", worst * 1e3, "ms", at_most=100, detail=detail)
    time.sleep(2)
    yield Figure("the daemon after those floods", resident_mb(user.daemon.pid), "MB")
