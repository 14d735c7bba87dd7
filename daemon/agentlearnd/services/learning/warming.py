"""Does at start-up what the first failure would otherwise wait for: compiling patterns and building validators."""

import gc
import sys

from agentlearnd.core.events import CommandFinished
from agentlearnd.core.fixes.paths import paths_needed
from agentlearnd.core.fixes.rendering import render_fix
from agentlearnd.core.fixes.steps import RunStep
from agentlearnd.core.learning.runs import read_run
from agentlearnd.core.redaction import Redactor
from agentlearnd.services.app import App
from agentlearnd.services.learning.learner import Learner
from agentlearnd.services.privacy import Privacy
from agentlearnd.store import gotchas

# The event loop lets go of the interpreter at each system call, and by default a busy thread then keeps it for 5 ms.
SWITCH_S = 0.0001

# Between them they reach the patterns that most failures need.
_FAILURES = (
    (
        "cd web && API_TOKEN=a python app.py",
        1,
        'Traceback (most recent call last):\n  File "/p/app.py", line 1, in <module>\n    import a\n'
        "ModuleNotFoundError: No module named 'a'\n",
    ),
    ("make -j2 2>&1 | tail", 0, "cc -c a.c\n\x1b[1ma.c:1:2: error: unknown type name 'u8'\nmake: *** [all] Error 1\n"),
    ("./deploy.sh --to prod", 2, "12:00:01 WARN retrying\nthe lock at /tmp/a1 is held by pid 41:\n  deploy failed\n"),
    ("make lint", 2, "a.js\n  1:2  error  'a' is unused  no-unused-vars\nTo fix it, run `make fmt`\n"),
    ("npm test | tail -3", 0, "ok 1 - adds\n1 passed\n"),
    ("pytest", 1, "____ test_a ____\n>  assert 1 == 2\nE   assert 1 == 2\nFAILED a.py::test_a\n1 failed\n"),
    ("jq . a.json", 127, "bash: jq: command not found\n"),
)
_FIXES = ("./configure --with-a", "sudo apt-get install -y a && rm -r build")


def compile_patterns(redactor: Redactor) -> None:
    for command, exit_code, output in _FAILURES:
        event = CommandFinished(session="", cwd="/p", at=0, command=command, exit_code=exit_code, output=output)
        read_run(event, "/p", redactor)
    for command in _FIXES:
        step = RunStep(command=command)
        render_fix([step])
        paths_needed(step)
    gotchas.adapter()


def warm_up(app: App) -> None:
    app.part(Learner)
    compile_patterns(app.part(Privacy).redactor)
    sys.setswitchinterval(SWITCH_S)
    gc.collect()
    gc.set_threshold(10_000)
    gc.freeze()  # What start-up made lives for good, so later collections need not walk it.
