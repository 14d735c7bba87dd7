"""Conventions, from linters of several languages, and the notice for a flaky test."""

import pytest

from agentlearnd.core.redaction import Redactor
from agentlearnd.core.sharing import team_file
from agentlearnd.core.sharing.intake import Intake
from agentlearnd.services.agents.briefing import briefing
from agentlearnd.services.gotchas import forgetting
from agentlearnd.store import diagnoses, gotchas
from tests.support.desk import REFUSED, red_test

SECRET = "ghp_" + "a1B2c3D4e5" * 4
COMMANDS = {"py": "ruff check .", "js": "npx eslint .", "rs": "cargo clippy", "rb": "rubocop", "sh": "make lint"}
FORMS = {
    "py": "{path}:{line}:1: {rule} {message}\nFound 1 error.\n",
    "js": "\n{path}\n  {line}:5  error  {message}  {rule}\n\n✖ 1 problem (1 error, 0 warnings)\n",
    "rs": "error: {message}\n --> {path}:{line}:5\n  |\n  = help: for further information visit "
    "https://rust-lang.github.io/rust-clippy/master/index.html#{rule}\n\nerror: could not compile `shop`\n",
    "rb": "{path}:{line}:3: C: {rule}: {message}\n\n1 file inspected, 1 offense detected\n",
    "sh": "{path}:{line}:1: warning: {message} [{rule}]\n",
}
CHAINING = ("py", "B904", "Within an `except` clause, raise exceptions with `raise ... from err`")
PRINTING = ("py", "T201", "`print` found")
TOO_LONG = ("py", "E501", "Line too long (130 > 120)")
LOGGED = ("print(NAME)", "log.info(NAME)")
CHAINED = ("raise Bad(NAME)", "raise Bad(NAME) from error")


def source(name, *lines):
    return "".join(f"first\nsecond\nthird\n{line}\n" for line in lines).replace("NAME", name)


def finding(lint, name, line=4):
    language, rule, message = lint
    return FORMS[language].format(path=f"{name}.{language}", line=line, rule=rule, message=message)


async def meet(desk, lint, name, line="bad", **more):
    """The session has the name of its file."""
    writes = {f"{name}.{lint[0]}": source(name, line)}
    return await desk.run(COMMANDS[lint[0]], 1, finding(lint, name), session=name, writes=writes, **more)


async def mend(desk, lint, name, before, after):
    await meet(desk, lint, name, before)
    await desk.run(COMMANDS[lint[0]], session=name, writes={f"{name}.{lint[0]}": source(name, after)})


async def teach(desk, lint, change, names=("cart", "bill")):
    for name in names:
        await mend(desk, lint, name, *change)


def conventions(desk):
    return [gotcha for gotcha in desk.gotchas() if gotcha["kind"] == "convention"]


@pytest.mark.parametrize(
    ("lint", "before", "after", "said"),
    [
        (PRINTING, *LOGGED, "`print(bill)` became `log.info(bill)` in bill.py"),
        (CHAINING, *CHAINED, "from error"),
        (TOO_LONG, "url = NAME", "url = NAME  # noqa: E501", "suppressed with `url = bill # noqa: E501`"),
        (("js", "eqeqeq", "Expected '===' and instead saw '=='"), "if (NAME == 1) {", "if (NAME === 1) {", "==="),
        (
            ("js", "no-console", "Unexpected console statement"),
            "console.log(NAME)",
            "// eslint-disable-next-line no-console\nconsole.log(NAME)",
            "// eslint-disable-next-line no-console",
        ),
        (("rs", "unwrap_used", "used `unwrap()` on a `Result`"), "NAME.unwrap();", 'NAME.context("NAME")?;', "context"),
        (
            ("rb", "Rails/TimeZone", "Do not use `Time.now` without zone."),
            "NAME = Time.now",
            "NAME = Time.zone.now",
            "zone",
        ),
        (("sh", "SC2164", "Use 'cd ... || exit' in case cd fails."), "cd NAME", "cd NAME || die NAME", "|| die"),
    ],
)
async def test_a_rule_that_two_sessions_mended_alike_is_told_to_a_third_once(desk, lint, before, after, said):
    await teach(desk, lint, (before, after), ["cart"])
    assert not conventions(desk)
    await teach(desk, lint, (before, after), ["bill"])
    hint = (await meet(desk, lint, "stock")).hint
    assert (hint["basis"], hint["id"], len(hint["examples"])) == ("guess", conventions(desk)[0]["id"], 2)
    assert [step["kind"] for step in hint["steps"]] == ["note"]
    assert lint[1] in hint["fix"] and said in hint["fix"]
    for session in ("stock", "bill"):
        assert (await desk.run(COMMANDS[lint[0]], 1, finding(lint, "tax"), session=session)).hint is None


@pytest.mark.parametrize(
    ("lint", "changes"),
    [
        (("py", "F401", "`os` imported but unused"), [("import os", "")] * 2),
        (("py", "F841", "Local variable `n` is assigned to but never used"), [("n = f()", "return f()")] * 2),
        (("js", "max-len", "This line has a length of 130"), [("f(g(NAME))", "const a = g(NAME)\nf(a)")] * 2),
        (("py", "F821", "Undefined name `Path`"), [("Path(NAME)", "pathlib.Path(NAME)")] * 2),
        (PRINTING, [LOGGED, ("print(NAME)", "sys.stdout.write(NAME)")]),
        (PRINTING, [("print(NAME)", "")] * 2),
    ],
)
async def test_fixes_that_are_obvious_or_differ_make_no_convention(desk, lint, changes):
    for name, change in zip(("cart", "bill"), changes, strict=True):
        await mend(desk, lint, name, *change)
    assert not conventions(desk)
    assert (await meet(desk, lint, "stock")).hint is None


async def test_one_session_makes_none_and_nor_does_a_run_that_broke_in_another_way(desk):
    for name in ("cart", "bill"):
        await desk.run("ruff check .", 1, finding(PRINTING, name), writes={f"{name}.py": source(name, LOGGED[0])})
        await desk.run("ruff check .", writes={f"{name}.py": source(name, LOGGED[1])})
    await meet(desk, PRINTING, "tax", LOGGED[0])
    broken = "error: Failed to parse pyproject.toml\n"
    await desk.run("ruff check .", 2, broken, session="tax", writes={"tax.py": source("tax", LOGGED[1])})
    assert not conventions(desk)


async def test_each_rule_of_a_run_is_followed_though_it_never_passes(desk):
    def report(name, *lints):
        return "".join(finding(lint, name, 4 * (1 + (PRINTING, CHAINING, TOO_LONG).index(lint))) for lint in lints)

    for name in ("cart", "bill"):
        for printing, raising, lints in (
            (LOGGED[0], CHAINED[0], (PRINTING, CHAINING, TOO_LONG)),
            (LOGGED[0], CHAINED[1], (PRINTING, TOO_LONG)),
            (LOGGED[1], CHAINED[1], (TOO_LONG,)),
        ):
            writes = {f"{name}.py": source(name, printing, raising, "long")}
            await desk.run("ruff check .", 1, report(name, *lints), session=name, writes=writes)
    output = report("tax", TOO_LONG, CHAINING, PRINTING)
    hint = (await desk.run("ruff check .", 1, output, session="agent", source="codex")).hint
    assert sorted(fix.split()[1] for fix in (hint["fix"], *hint["further"])) == ["B904,", "T201,"]


async def test_only_a_convention_that_recurs_enters_a_briefing(desk):
    await teach(desk, CHAINING, CHAINED, ("tax", "fee"))
    await teach(desk, PRINTING, LOGGED, ("cart", "bill", "stock"))
    text = (await briefing(desk.app, str(desk.root)))["text"]
    assert "log.info" in text and "B904" not in text


async def test_a_teammate_is_told_of_a_shared_convention_without_its_secrets(desk, new_desk):
    await teach(desk, PRINTING, (f'print("{SECRET}", NAME)', f'log.info("{SECRET}", NAME)'))
    assert SECRET not in "".join(desk.app.db.reader.iterdump())
    _, text = team_file.write(gotchas.get(desk.app.db.reader, conventions(desk)[0]["id"]))
    other = new_desk("other")
    shared = team_file.read(text.encode(), Intake(Redactor(), desk.app.clock()), other.project.id, "/home/bob")
    await desk.app.db.write(gotchas.save, shared)
    assert "log.info" in (await meet(other, PRINTING, "stock")).hint["fix"]


async def test_a_forgotten_convention_is_not_drawn_again(desk):
    await teach(desk, PRINTING, LOGGED)
    await forgetting.forget(desk.app, [conventions(desk)[0]["id"]])
    await teach(desk, PRINTING, LOGGED, ("stock", "tax"))
    assert not conventions(desk)
    assert not desk.app.db.reader.execute("SELECT * FROM mends").fetchall()


@pytest.mark.parametrize("field", ["id", "gotcha_id"])
async def test_forgetting_an_example_leaves_no_copy_of_it(desk, field):
    await teach(desk, PRINTING, LOGGED)
    latest = diagnoses.of_project(desk.app.db.reader, desk.project.id)[0]
    await forgetting.forget(desk.app, [getattr(latest, field)])
    assert not conventions(desk)
    assert "info(bill)" not in "".join(desk.app.db.reader.iterdump())


async def test_a_flaky_test_is_said_to_be_once_a_session(desk):
    red = red_test("test_total", "total() == 2")
    for session in "ab":
        assert (await desk.teach(command="pytest", output=red, session=session)).message == []
    answer = await desk.teach(command="pytest", output=red, session="c")
    assert answer.hint is None and "passed 2 times with nothing changed" in answer.message[0]
    assert (await desk.run("pytest", 1, red, session="c")).message == []
    assert "passed 3 times" in (await desk.run("pytest", 1, red, session="d")).message[0]


@pytest.mark.parametrize(
    ("output", "between"), [(REFUSED, []), (red_test("test_total", "total() == 2"), ["./unrelated.sh"])]
)
async def test_what_may_have_been_mended_out_of_sight_is_not_called_flaky(desk, output, between):
    for session in "abc":
        answer = await desk.teach(*between, command="make test", output=output, session=session)
    assert not answer.flaky


async def test_a_rule_of_the_test_framework_becomes_a_convention_too(desk):
    def test_file(name, mark=""):
        return {f"tests/test_{name}.py": f"import pytest\n\n\n{mark}def test_{name}():\n    {name}.save()\n"}

    async def fail(name):
        refusal = 'RuntimeError: Database access not allowed, use the "django_db" mark to enable it.'
        output = f">       {name}.save()\nE       {refusal}\n\ntests/test_{name}.py:5: RuntimeError\n1 failed in 0.1s\n"
        return await desk.run("pytest", 1, output, session=name, writes=test_file(name))

    for name in ("cart", "bill"):
        assert (await fail(name)).hint is None
        await desk.run("pytest", 0, "1 passed\n", session=name, writes=test_file(name, "@pytest.mark.django_db\n"))
    hint = (await fail("stock")).hint
    assert (hint["kind"], "`@pytest.mark.django_db` was added" in hint["fix"]) == ("convention", True)
