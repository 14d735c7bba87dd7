"""Clients that stall or flood hurt no one else."""

import asyncio
import json
import subprocess
import threading
from contextlib import ExitStack, suppress

from agentlearnd.core.text.terminal import bounded, condensed, plain_text
from agentlearnd.server.clients import MAX_REQUEST_BYTES, MAX_UNFINISHED_BYTES
from agentlearnd.services.learning import learner
from tests.support.desk import NO_YAML, REFUSED, Desk
from tests.support.user import BIN, need, wait_for

STATUS = b'{"jsonrpc": "2.0", "id": 1, "method": "status"}\n'


def test_unfinished_lines_share_a_limit_and_the_longest_gives_way(served):
    with ExitStack() as stack:
        deaf, longest, *others = (
            stack.enter_context(served.connect()) for _ in range(2 + MAX_UNFINISHED_BYTES // MAX_REQUEST_BYTES)
        )
        deaf.setblocking(False)
        with suppress(BlockingIOError):
            deaf.sendall(STATUS * 5000)
        longest.sendall(b"x" * MAX_REQUEST_BYTES)
        for other in others:
            other.sendall(b"x" * (MAX_REQUEST_BYTES - (1 << 20)))
        replies = stack.enter_context(longest.makefile("rb"))
        assert "unfinished requests fill the limit" in json.loads(replies.readline())["error"]["message"]
        longest.sendall(b"the rest\n" + STATUS)
        assert json.loads(replies.readline())["id"] == 1
    assert served.call("status")["problems"] == []


def test_idle_clients_cannot_use_up_the_file_descriptors(user):
    user.daemon = subprocess.Popen([need("prlimit"), "--nofile=150", BIN / "agentlearnd", "serve"], env=user.env)
    wait_for(user._answers, "the daemon")
    root = user.project()
    with ExitStack() as stack:
        first, *_ = (stack.enter_context(user.connect()) for _ in range(200))
        user.teach(root, "python app.py", NO_YAML, "pip install pyyaml")
        assert user.report(root, "python app.py", 1, NO_YAML)
        assert first.recv(1) == b""


async def test_a_large_report_holds_up_only_its_own_session_and_its_projects_list(app, user, monkeypatch):
    desk, go_on = Desk(app, user, user.project()), threading.Event()
    await desk.teach("docker compose up -d", command="./check", output=REFUSED)
    monkeypatch.setattr(learner, "condensed", lambda raw: raw if len(raw) < 5000 or go_on.wait(60) else "")
    reports = [
        asyncio.create_task(desk.run(*report, wait=False))
        for report in (("python app.py", 1, "...\n" * 2000 + NO_YAML), ("pip install pyyaml",), ("python app.py",))
    ]
    listing = asyncio.create_task(desk.learner.settled(desk.project))
    await asyncio.sleep(0)
    assert (await desk.run("./check", 1, REFUSED, session="other", wait=False)).hint
    assert not any(task.done() for task in (*reports, listing))
    go_on.set()
    await listing
    assert "pip install pyyaml" in desk.fixes()


async def test_huge_variables_are_no_part_of_a_fix(app, user):
    desk = Desk(app, user, user.project())
    await desk.run("python app.py", 1, "KeyError: 'MODE'")
    await desk.run("export MODE=dev BLOB=$(cat blob)", env={"MODE": "dev", "BLOB": "xyz" * 1_000_000})
    await desk.run("python app.py")
    (gotcha,) = desk.gotchas()
    assert ("MODE=dev" in gotcha["fix"], "xyzxyz" in repr(gotcha)) == (True, False)


def test_condensed_output_keeps_its_ends_and_the_errors_between():
    noise, progress = "\x1b[32mcompiling\x1b[0m a unit\r\n" * 20_000, "\rfetching 1%" * 20_000 + "\rfetched it all\r\n"
    raw = f"first\n{noise}error: buried\n{noise}{progress}{'word ' * 100_000}\nlast"
    lines = bounded(plain_text(condensed(raw))).split("\n")
    assert (lines[0], lines[-3], lines[-2][:9], lines[-1]) == ("first", "fetched it all", "word word", "last")
    assert "error: buried" in lines
