"""A person at a real git checkout, whose commands are reported to the daemon's services in this process."""

import time

from agentlearnd.core.events import CommandFinished, CommandStarted
from agentlearnd.services.gotchas.catalog import view
from agentlearnd.services.learning.learner import Learner
from agentlearnd.store import diagnoses, gotchas
from agentlearnd.workspace.identity import identify
from tests.support.user import write_files

NO_YAML = """Traceback (most recent call last):
  File "app.py", line 1, in <module>
    import yaml
ModuleNotFoundError: No module named 'yaml'
"""
REFUSED = "curl: (7) Failed to connect to localhost port 8080: Connection refused\n"


def red_test(name, expression):
    return f"""=================================== FAILURES ===================================
________________________________ {name} ________________________________
>       assert {expression}
E       assert 1 == 2
tests/test_shop.py:4: AssertionError
=========================== short test summary info ============================
FAILED tests/test_shop.py::{name} - assert 1 == 2
1 failed, 2 passed in 0.04s
"""


class Desk:
    def __init__(self, app, user, root):
        self.app, self.user, self.root = app, user, root
        self.learner = app.part(Learner)

    @property
    def project(self):
        return identify(str(self.root))

    def write(self, files):
        write_files(self.root, files)

    async def run(self, command, exit_code=0, output="", *, session="a", cwd="", writes=None, wait=True, **more):
        self.write(writes or {})
        place = str(self.root / cwd)
        event = CommandFinished(
            session=session, cwd=place, at=self.app.clock(), command=command, exit_code=exit_code, output=output, **more
        )
        answer = await self.learner.finished(event)
        if wait:
            await self.learner.settled(self.project)
        return answer

    async def really(self, command, **more):
        """Runs it in a real shell, and reports it with its duration as a hooked shell would."""
        began = time.time()
        done = self.user.run("bash", "-c", command, cwd=self.root)
        duration = (time.time() - began) * 1000
        return await self.run(command, done.returncode, done.stdout + done.stderr, duration_ms=duration, **more)

    async def start(self, command, session):
        await self.learner.started(CommandStarted(session=session, cwd=str(self.root), at=time.time(), command=command))

    async def teach(self, *fixes, command="python app.py", output=NO_YAML, session="a"):
        """Returns the answer to the failure."""
        answer = await self.run(command, 1, output, session=session)
        for fix in fixes:
            await self.run(fix, session=session)
        await self.run(command, session=session)
        return answer

    def gotchas(self, **options):
        now = self.app.clock()
        return [view(found, now) for found in gotchas.of_project(self.app.db.reader, self.project.id, now, **options)]

    def fixes(self):
        return [gotcha["fix"] for gotcha in self.gotchas()]

    def reasons(self):
        return [diagnosis.reason for diagnosis in diagnoses.of_project(self.app.db.reader, self.project.id)][::-1]

    def pending(self):
        return self.learner.pending(self.project)
