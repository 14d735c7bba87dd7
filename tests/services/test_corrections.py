"""From transcripts to corrections, through the real miner's parts and a real database."""

import orjson
import pytest

from agentlearnd.config.settings import Settings
from agentlearnd.core.history.corrections import confidence
from agentlearnd.core.history.digest import KEPT_POINTS
from agentlearnd.harnesses.reading import Tally
from agentlearnd.harnesses.transcripts import families
from agentlearnd.services.history.batches import record_batch
from agentlearnd.services.history.digesting import find_sources
from agentlearnd.services.history.mining.replaying import Replayer
from agentlearnd.store import corrections, gotchas, hints, sessions
from agentlearnd.workspace.identity import identify
from tests.support.transcripts import ClaudeSession

ROOT = "/gone/app"
PROJECT = identify(ROOT).id
ERROR = "error: no module named yaml"


@pytest.fixture
def mine(app, tmp_path):
    async def run(*written):
        for session in written:
            tally, path = Tally(), session.write(tmp_path)
            (family,) = families(find_sources(str(path), tally)).values()
            harvest = Replayer(Settings(), "", following=False, pauses=[]).harvest(family, tally)
            closures = [(project, closure, False) for project, closure in harvest.closures]
            batch = {"closures": closures, "sessions": harvest.sessions, "findings": harvest.findings}
            await app.db.write(record_batch, orjson.dumps(batch).decode(), "", True)
        return corrections.overview(app.db.reader, PROJECT)

    return run


def looping(session):
    for _ in range(3):
        session.call("Grep", {"pattern": "todo"}, "No matches")
    return session


def struggling(session):
    for n in range(3):
        session.shell("make", 2, ERROR).edit("notes.md", str(n), str(n + 1))
    return session.shell("pip install pyyaml").shell("make")


CASES = [
    ("loop", looping, ["`Grep todo`", "6 times in 2 sessions", "3,060 tokens"]),
    ("stuck_on_error", struggling, ["`make` failed 6 times in 2 sessions", ERROR, "pip install pyyaml"]),
    (
        "wrong_tool",
        lambda s: s.shell("npm test", 1, "npm error no").shell("pnpm test"),
        ["`pnpm test`, not `npm test`"],
    ),
    ("wrong_tool", lambda s: s.shell("rg x", 127, "bash: rg: command not found"), ["Do not call `rg`"]),
    (
        "wrong_tool",
        lambda s: s.call("Nope", {}, "<tool_use_error>Error: No such tool available: Nope", error=True),
        ["Do not call `Nope`"],
    ),
    ("excessive_tokens", lambda s: s.call("Read", {"file_path": "a.log"}, "x" * 40_000), ["`Read a.log`", "40,000"]),
    ("excessive_tokens", lambda s: s.shell("ls", context=180_000), ["180,000 tokens"]),
    ("timeout", lambda s: s.shell("make e2e", 143, "Command timed out after 2m"), ["`make e2e`", "2 times"]),
]


@pytest.mark.parametrize(("kind", "behave", "words"), CASES)
async def test_each_type_recurs_from_its_second_session(app, mine, kind, behave, words):
    first, second = behave(ClaudeSession(ROOT)), behave(ClaudeSession(ROOT))
    (once,) = (await mine(first))["corrections"]
    assert (once["type"], once["confidence"], once["recurring"]) == (kind, 0.65, False)
    assert corrections.recurring(app.db.reader, PROJECT) == []
    found = await mine(second, first)
    (twice,), (summary,) = found["corrections"], found["failure_types"]
    assert (twice["confidence"], twice["recurring"], set(twice["sessions"])) == (0.75, True, {first.id, second.id})
    assert [word for word in words if word not in twice["correction"]] == []
    assert (summary["type"], summary["frequency"]) == (kind, twice["frequency"])
    advice = corrections.recurring(app.db.reader, PROJECT)
    assert len(advice) == (kind != "stuck_on_error" and bool(twice["subject"]))
    assert all(twice["subject"] in line and "sessions" not in line for line in advice)


async def test_a_large_file_is_one_correction_for_all_worktrees(app, mine, user):
    root = user.project()
    user.git(root, "worktree", "add", "-q", root / "tree")
    for folder in (root, root / "tree"):
        await mine(ClaudeSession(folder).call("Read", {"file_path": f"{folder}/src/big.py"}, "x" * 40_000))
    (advice,) = corrections.recurring(app.db.reader, identify(str(root)).id)
    assert advice.endswith(": `Read src/big.py`.")


async def test_words_and_ordinary_work_are_no_failure(mine):
    session = ClaudeSession(ROOT).shell("cat notes.md", 0, "timeout loop stuck wrong tool: command not found")
    session.shell("pytest -k timeout", 1, "FAILED test_timeout - TimeoutError: timed out")
    session.shell("ls out", 2, "ls: cannot access 'out'").shell("mkdir out")
    session.shell("tox", 127, "bash: tox: command not found").shell("pip install tox").shell("tox")
    for n in range(4):
        session.edit("a.py", str(n), str(n + 1)).shell("pytest", 0, "1 passed")
    for _ in range(4):
        session.shell("gh run view 7", 0, "in progress")
    assert (await mine(session))["corrections"] == []


async def test_a_fork_mined_later_is_no_recurrence(mine):
    original, fork = looping(ClaudeSession(ROOT)), ClaudeSession(ROOT)
    fork.rows = [row | {"sessionId": fork.id} for row in original.rows]
    assert [found["sessions"] for found in (await mine(original, fork))["corrections"]] == [[original.id]]


def test_confidence_stops_growing():
    assert [confidence(n) for n in (1, 3, 4, 50)] == [0.65, 0.85, 0.95, 0.95]


async def test_context_that_is_never_used_is_listed_for_removal(mine):
    texts = ("Deploy with `make ship`", "Test with `make check`", "Be kind")
    written = [ClaudeSession(ROOT) for _ in range(3)]
    for session in written:
        for text in texts:
            session.context(text)
        session.shell("make check" if session is written[0] else "ls")
    assert (await mine(*written[:2]))["remove"] == []
    assert [(found["text"], found["supplied"]) for found in (await mine(written[2]))["remove"]] == [(texts[0], 3)]


async def test_a_hint_that_never_helps_is_listed_for_removal(app, mine):
    await mine(struggling(ClaudeSession(ROOT)))
    (gotcha,) = gotchas.of_project(app.db.reader, PROJECT, 0)
    listed = []
    for number, sequel in enumerate(["failed", "ignored", "failed", "worked"], 1):
        place = {"project": PROJECT, "session": "s", "source": "shell", "command": "make", "cwd": "."}
        await app.db.write(hints.add, hints.HintRecord(id=number, gotcha_id=gotcha.id, at=1, **place))
        await app.db.write(hints.settle, number, sequel)
        listed.append([found["id"] for found in (await mine())["remove"]])
    assert listed == [[], [], [gotcha.id], []]


async def test_stored_digests_are_bounded(app, mine, monkeypatch):
    monkeypatch.setattr(sessions, "MAX_SESSIONS", 1)
    long = ClaudeSession(ROOT)
    for n in range(450):
        long.shell(f"echo {n} {'x' * 500}")
    assert (await mine(looping(ClaudeSession(ROOT, at=1e9)), long))["corrections"] == []
    (stored,) = sessions.latest(app.db.reader, PROJECT, 10)
    digest = orjson.loads(stored)
    assert len(stored) < 12_000
    assert len(digest["context_per_turn"]) <= KEPT_POINTS
    assert sum(digest["tokens_per_turn"]) == digest["total_tokens"] == 450 * 1020


async def test_forgetting_a_gotcha_erases_the_correction_that_quotes_it(app, mine):
    assert (await mine(struggling(ClaudeSession(ROOT))))["corrections"]
    await app.db.write(gotchas.erase, gotchas.of_project(app.db.reader, PROJECT, 0)[0].id)
    assert (await mine())["corrections"] == []
