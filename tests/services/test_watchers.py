"""What the learner makes of commands that do not end by themselves."""

import pytest

from agentlearnd.core.events import CommandFinished, CommandStarted
from agentlearnd.services.learning.watchers import Stretch, Watchers
from tests.support.desk import NO_YAML

IN_USE = "Error: listen EADDRINUSE: address already in use :::3000\n"
NO_TABLE = '"GET /users HTTP/1.1" 500 -\nsqlite3.OperationalError: no such table: user\n'
RED = "FAILED tests/test_shop.py::test_users - assert 500 == 200\n1 failed in 0.1s\n"


class Tab:
    """A terminal whose command has been running for a minute."""

    def __init__(self, desk, session, command):
        self.desk, self.watchers = desk, desk.app.part(Watchers)
        self.common = {"session": session, "cwd": str(desk.root), "command": command}
        self.start = CommandStarted(at=desk.app.clock() - 60, **self.common)

    async def prints(self, text):
        now = self.desk.app.clock()
        stretch = Stretch(text=text, began_at=now, at=now, is_whole=True)
        answer = await self.watchers.output(self.start, stretch, confirms=False)
        await self.desk.learner.settled(self.desk.project)
        return answer

    async def ends(self, exit_code, output="", ctrl_c=False, duration_ms=60_000):
        event = CommandFinished(
            at=self.desk.app.clock(), exit_code=exit_code, output=output, duration_ms=duration_ms, **self.common
        )
        answer = await self.watchers.finished(event, confirms=False, ctrl_c=ctrl_c)
        await self.desk.learner.settled(self.desk.project)
        return answer


@pytest.mark.parametrize("status", [0, 130, 1])
@pytest.mark.parametrize("command", ["python app.py", "watchexec python app.py"])
async def test_stopping_a_command_that_stayed_up_after_its_error_is_no_pass(desk, command, status):
    await desk.run(command, 1, NO_YAML)
    await desk.run("pip install requests")
    tab = Tab(desk, "a", command)
    await tab.prints(NO_YAML)
    await tab.ends(status, NO_YAML + "^C", ctrl_c=True)
    assert (desk.reasons(), len(desk.pending())) == ([], 1)


async def test_a_command_that_may_yet_recover_gets_its_hint_only_when_it_is_stopped(desk):
    await desk.teach("pip install pyyaml")
    recovers, hangs = Tab(desk, "b", "python job.py"), Tab(desk, "c", "python job.py")
    assert [(await tab.prints(NO_YAML)).hint for tab in (recovers, hangs)] == [None, None]
    assert (await recovers.ends(0)).hint is None
    assert (await hangs.ends(130)).hint["fix"] == "pip install pyyaml"


@pytest.mark.parametrize(
    ("command", "setting"),
    [
        ("npm run dev", "[learning]\nwatchers = false"),
        ("npm run dev", "[privacy]\nignore_commands = ['npm *']"),
        ("tail -f server.log", ""),
        ("docker logs -f dev", ""),
    ],
)
async def test_output_that_is_not_wanted_is_declined(app, desk, command, setting):
    app.places.config_file.write_text(setting)
    app.refresh()
    assert await Tab(desk, "a", command).prints(NO_YAML) is None
    assert desk.pending() == []


async def test_a_test_s_failure_takes_its_server_s_error_and_a_restart_does_not_settle_it(desk):
    server = Tab(desk, "a", "flask run")
    await server.prints(NO_TABLE)
    own = await Tab(desk, "b", "python app.py").ends(1, NO_YAML, duration_ms=5000)
    assert "yaml" in own.cause.error
    tests = Tab(desk, "b", "pytest")
    assert "no such table: user" in (await tests.ends(1, RED, duration_ms=5000)).cause.error
    await server.ends(130)
    await Tab(desk, "a", "flask run").ends(0)
    assert desk.reasons() == []
    await desk.run("flask db upgrade")
    await tests.ends(0, duration_ms=1)
    assert desk.fixes() == ["flask db upgrade"]


@pytest.mark.parametrize(
    ("where", "command", "printed", "fix"),
    [
        ("shop", "npm run dev", "", "stop `npm run dev`"),
        ("blog", "npm start", "ready on http://localhost:3000\n", "stop another project's `npm start`"),
        ("shop", "npm run docs:serve", "ready on http://localhost:4000\n", None),
        ("blog", "npm start", "", None),
        ("shop", "sleep 100", "", None),
    ],
)
async def test_stopping_the_server_that_held_the_port_is_the_fix(desk, new_desk, where, command, printed, fix):
    holder = Tab(desk if where == "shop" else new_desk(where), "b", command)
    await desk.run("node server.js", 1, IN_USE)
    await holder.ends(130, printed)
    await desk.run("node server.js")
    assert desk.fixes() == ([f"{fix}, which was still running in another terminal"] if fix else [])
