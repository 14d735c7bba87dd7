"""For generated lines on real shells: a stored step does what its part of the line did, or it is advice.

Each action of a line writes one file with a name of its own, so its effect can be told from the others'.
"""

import itertools
import random
import re
import subprocess
from pathlib import Path

import pytest

from agentlearnd.core.events import CommandFinished, Verdict
from agentlearnd.core.fixes.advice import vetted
from agentlearnd.core.fixes.rendering import render_step
from agentlearnd.core.fixes.steps import RunStep
from agentlearnd.core.learning.changes import changes_of
from agentlearnd.core.learning.runs import read_run
from agentlearnd.core.redaction import Redactor
from tests.support.user import need

LINES = 70
ARGV = {"bash": ["--norc"], "zsh": ["-f"], "fish": ["--no-config"]}

ACTIONS = [
    "touch NAME",
    "touch ./$D/NAME",
    'touch "./$OLD/NAME"',
    "echo 'a  b; and c' > NAME",
    'echo "$V" > NAME',
    "echo '$V' \\\n  more > NAME",
    "cat seed | tr a-z A-Z > NAME",
    "cp seed NAME",
    "cat seed | tee NAME.log | tail -1",
]
GUARDS = ["test -f seed", "test -f none", "grep -q seed seed", "grep -q none seed", "true", "ls"]
MOVES = ["cd sub", "cd 'my dir'", "cd ./$D", "pushd sub", "pushd sub && ls && popd", "cd sub && cd -", "cd -"]
POSIX = {
    "old": "OLD=sub; cd sub; cd ..",
    "joins": ["; ", "\n", " && ", " && ", " || "],
    "settings": ["D=sub", "V='x y'", "V=$(cat seed)", "export V=exported", "umask 077"],
    "groups": [
        "(ONE && TWO)",
        "(cd sub; ONE)",
        "{ ONE; TWO; }",
        "if GUARD; then ONE; else TWO; fi",
        "for V in p q\ndo\n  ONE\ndone",
        "{ cat > NAME <<EOF\nthe $V\nEOF\n}",
        "cat > NAME <<'EOF'\nthe  $V\nEOF\ntrue",
        "GUARD; echo $? > NAME",
        "GUARD || exit 0",
    ],
}
FISH = {
    "old": "set OLD sub; cd sub; cd ..",
    "joins": ["; ", "\n", " && ", "; and ", "; or ", "\nor "],
    "settings": ["set D sub", "set V 'x y'", "set V (cat seed)", "set -x V exported"],
    "groups": ["begin; ONE; TWO; end", "if GUARD; ONE; else; TWO; end", "for V in p q\n  ONE\nend", "not GUARD"],
}


def generate(chance, dialect):
    names = (f"made{number}x" for number in itertools.count())

    def filled(text):
        for slot, choices in (("ONE", ACTIONS), ("TWO", ACTIONS), ("GUARD", GUARDS)):
            text = text.replace(slot, chance.choice(choices).replace("NAME", next(names)))
        return text.replace("NAME", next(names))

    kinds = [ACTIONS, ACTIONS, ACTIONS, GUARDS, MOVES, dialect["settings"], dialect["groups"]]
    parts = [filled(chance.choice(chance.choice(kinds))) for _ in range(chance.randint(2, 5))]
    return "".join(part + chance.choice(dialect["joins"]) for part in parts) + filled("ONE")


class Scratch:
    def __init__(self, folder, shell):
        self.root, self._argv = folder, [need(shell), *ARGV[shell], "-c"]
        for path in ("", "sub", "my dir", "sub/sub", "sub/my dir"):
            (folder / path).mkdir(exist_ok=True)
            (folder / path / "seed").write_text(f"seed of {path}\n")

    def run(self, line, cwd="."):
        """Returns the finished process and the files that it made, which are removed again."""
        home = self.root.parent / "home"
        env = {"HOME": str(home), "PATH": "/usr/bin:/bin", "OLDPWD": str(home)}
        home.mkdir(exist_ok=True)
        done = subprocess.run([*self._argv, line], cwd=self.root / cwd, env=env, capture_output=True, text=True)
        made = {file: (file.read_text(), file.stat().st_mode) for file in self.root.parent.rglob("made*")}
        for file in made:
            file.unlink()
        return done, made


def stored_steps(line, done, root):
    event = CommandFinished(session="", cwd=root, at=0, command=line, exit_code=done.returncode, output=done.stderr)
    run = read_run(event, root, Redactor(()))
    ran = (part.goal for part in run.parts if part.verdict in (Verdict.PASSED, Verdict.UNKNOWN))
    changes = (change for goal in ran for change in changes_of(goal, run, root, Redactor(())))
    return dict.fromkeys(change.step for change in changes if "made" in change.goal.call.text)


@pytest.mark.parametrize("shell", ARGV)
def test_a_step_does_what_its_line_did_or_is_advice(shell, tmp_path):
    scratch, chance = Scratch(tmp_path / "project", shell), random.Random(shell)
    dialect, replayed = FISH if shell == "fish" else POSIX, 0
    for _ in range(LINES):
        line = generate(chance, dialect)
        done, made = scratch.run(f"{dialect['old']}\n{line}")
        for step in (vetted([stored])[0] for stored in stored_steps(line, done, str(scratch.root))):
            if not isinstance(step, RunStep) or not Path(scratch.root, step.cwd).is_dir():
                continue  # `fix` runs neither.
            named = {file: made[file] for file in made if file.name in step.command}
            assert scratch.run(step.command, step.cwd)[1] == named, f"{step} from {line!r}"
            shown = render_step(step)
            if shown != step.command and not re.match(r"\(" if shell == "fish" else r"\((spacing|\d+ lines)", shown):
                assert scratch.run(shown)[1] == named, f"{shown!r} from {line!r}"
            replayed += 1
    assert replayed >= LINES / 2
