"""A working day of ordinary commands, in which no hint is wanted."""

import random

import pytest

from tests.support.desk import NO_YAML, red_test

LOOKS = [
    ("ls", 0, "app.py\n"),
    ("git status", 0, "nothing to commit\n"),
    ("git diff", 0, "-error\n+fatal: error\n"),
    ("grep -rn TODO .", 1, ""),
    ("cat notes.txt", 1, "cat: notes.txt: No such file or directory\n"),
    ("which cargo", 1, ""),
    ("cd docs", 1, "bash: cd: docs: No such file or directory\n"),
    ("pip list | grep flask", 1, ""),
    ("python app.py", 130, "KeyboardInterrupt\n"),
    ("mkdir -p build", 0, ""),
    ("pip install ipython", 0, "Successfully installed ipython\n"),
    ("export DEBUG=1", 0, ""),
    ("git commit -m wip", 1, "nothing to commit, working tree clean\n"),
    ("make docs", 0, "done\n"),
]
TYPOS = [
    ("gti status", "bash: gti: command not found", "git status"),
    ("sl", "bash: sl: command not found", "ls"),
    ("pytets", "bash: pytets: command not found", "pytest"),
    ("git pul", "git: 'pul' is not a git command. See 'git --help'.", "git fetch"),
    ("make tets", "make: *** No rule to make target 'tets'.  Stop.", "make test"),
    ("git checkout mian", "error: pathspec 'mian' did not match any file(s) known to git", "git checkout main"),
    ("pytest tests/test_shp.py", "ERROR: file or directory not found: tests/test_shp.py", "pytest tests/test_shop.py"),
    ("pytest tset", "ERROR: file or directory not found: tset", "pytest"),
    ("pytest --lats-failed", "pytest: error: unrecognized arguments: --lats-failed", "pytest --last-failed"),
    ("rm scratch", "rm: cannot remove 'scratch': No such file or directory", "ls"),
]


class Day:
    def __init__(self, desk, seed):
        self.desk, self.random = desk, random.Random(seed)
        self.commands, self.hints, self.functions = 0, [], []

    async def run(self, command, code=0, output="", really=False):
        session = self.random.choice("aaab")
        desk = self.desk
        answer = await (
            desk.really(command, session=session) if really else desk.run(command, code, output, session=session)
        )
        self.commands += 1
        if answer.flaky:
            assert "test_order" in output, "only the flaky test may be called flaky"
        else:
            self.hints += answer.message[:1]

    def save(self):
        self.desk.write({"shop.py": "".join(f"def f{n}():\n    {body}\n\n\n" for n, body in enumerate(self.functions))})

    async def look(self):
        await self.run(*self.random.choice(LOOKS))

    async def typo(self):
        wrong, output, right = self.random.choice(TYPOS)
        await self.run(wrong, 1, output)
        await self.run(right)

    async def red_green(self):
        number = self.random.randrange(len(self.functions) + 1)
        self.functions[number : number + 1] = [f"return {self.commands}"]
        self.save()
        command = self.random.choice(["pytest", "pytest -q", "python -m pytest -x", "make test"])
        await self.run(command, 1, red_test(f"test_f{number}", f"f{number}() == 2"))
        await self.look()
        if self.random.random() < 0.4:
            self.functions[number] = f"return total(({self.commands}"
            self.save()
            await self.run(command, 2, "File \"shop.py\", line 2\n    return\nSyntaxError: '(' was never closed\n")
        self.functions[number] = f"return {self.commands} - {self.commands - 2}"
        self.save()
        await self.run(command, 0, "3 passed in 0.02s\n")
        await self.run("git commit -qam work", really=True)

    async def switch(self):
        await self.run("git switch -q old", really=True)
        await self.run("pytest", 1, red_test("test_old", "old() == 2"))
        await self.run("git switch -q main", really=True)
        await self.run("pytest", 0, "3 passed in 0.02s\n")

    async def flaky(self):
        await self.run("pytest", 1, red_test("test_order", "order() == [1, 2]"))
        await self.look()
        await self.run("pytest", 0, "3 passed in 0.02s\n")


@pytest.mark.parametrize("seed", [1])
async def test_500_commands_teach_nothing_lasting_and_get_at_most_one_hint(desk, seed):
    desk.user.git(desk.root, "branch", "old")
    day = Day(desk, seed)
    while day.commands < 500:
        await day.random.choices([day.look, day.typo, day.red_green, day.switch, day.flaky], [10, 3, 4, 1, 1])[0]()
    assert len(day.hints) <= 1, day.hints
    assert [(gotcha["error"], gotcha["fix"]) for gotcha in desk.gotchas() if gotcha["scope"] != "one-off"] == []

    await desk.teach("pip install pyyaml")  # A learner that had stopped would be quiet too.
    assert "pip install pyyaml" in (await desk.run("python app.py", 1, NO_YAML, session="b")).message[0]
