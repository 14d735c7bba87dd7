"""A hint says what to do here and now: slots filled, done steps left out, and nothing stale."""

import pytest

from agentlearnd.core.gotchas.gotcha import DAY
from tests.support.desk import NO_YAML, red_test

NO_LEVEL = "KeyError: 'GAME_LEVEL'\n"
ACTIVE = {"VIRTUAL_ENV": "/somewhere/env", "PATH": "/somewhere/env/bin:/usr/bin"}
SET_UP = "python3 -m venv env && source env/bin/activate && pip install -r requirements.txt"


async def hint_for(desk, command="python app.py", output=NO_YAML, session="later"):
    answer = await desk.run(command, 1, output, session=session)
    return answer.hint and answer.hint["fix"]


async def set_up_from_nothing(desk):
    desk.write({"requirements.txt": "pyyaml\n"})
    await desk.run("python app.py", 1, NO_YAML)
    await desk.run("python3 -m venv env", writes={"env/bin/activate": ""})
    await desk.run("source env/bin/activate", env=ACTIVE)
    await desk.run("pip install -r requirements.txt", 0, "Successfully installed PyYAML-6.0\n")
    await desk.run("python app.py")


async def test_a_hint_leaves_out_what_is_done_and_the_fix_keeps_it(user, desk):
    await set_up_from_nothing(desk)
    assert await hint_for(desk) == "source env/bin/activate && pip install -r requirements.txt"
    await desk.run("source env/bin/activate", env=ACTIVE, session="later")
    await desk.run("python app.py", session="later")
    assert desk.fixes() == [SET_UP]
    assert await hint_for(desk) == "pip install -r requirements.txt"
    user.run("rm", "-r", "env", cwd=desk.root)
    assert await hint_for(desk, session="fresh") == SET_UP


async def test_a_fix_whose_file_is_gone_is_not_hinted(desk):
    await set_up_from_nothing(desk)
    desk.write({"requirements.txt": None})
    assert await hint_for(desk) is None


async def test_a_slip_in_a_settings_file_is_no_lesson_for_another_slip(desk):
    desk.write({"Makefile": "all:\n  echo a\n"})
    await desk.run("make", 2, "Makefile:2: *** missing separator.  Stop.\n")
    await desk.run("make", writes={"Makefile": "all:\n\techo a\n"})
    assert len(desk.gotchas()) == 1
    desk.write({"Makefile": "all:\n\techo b\nclean:\n  rm a\n"})
    assert await hint_for(desk, "make", "Makefile:4: *** missing separator.  Stop.\n") is None


async def test_an_edit_that_no_longer_applies_is_told_and_not_promised(desk):
    error = "error: legacy mode is off in app.ini\n"
    desk.write({"app.ini": "name = a\nlegacy = no\n"})
    await desk.run("./serve", 1, error)
    await desk.run("./serve", writes={"app.ini": "name = a\nlegacy = yes\n"})
    desk.write({"app.ini": "name = a\nlegacy = no\n"})
    assert "applies it" in (await desk.run("./serve", 1, error, session="b")).message[1]
    desk.write({"app.ini": "name = b\nlegacy = off\n"})
    message = (await desk.run("./serve", 1, error, session="c")).message
    assert "legacy" in message[0] and "applies it" not in message[1]


async def test_a_copy_that_is_there_is_not_made_again(desk):
    error = "RuntimeError: no database is configured in local.ini\n"
    desk.write({"local.ini.example": "db=x\n"})
    await desk.run("python app.py", 1, error)
    await desk.really("cp local.ini.example local.ini")
    await desk.run("python app.py")
    assert await hint_for(desk, output=error) is None
    desk.write({"local.ini": None})
    assert await hint_for(desk, output=error) == "cp local.ini.example local.ini"


async def test_a_fix_that_was_just_tried_in_another_terminal_is_not_hinted(desk):
    await desk.teach("pip install pyyaml")
    await desk.run("pip install pyyaml", session="b")
    assert await hint_for(desk) is None


async def test_the_branch_in_a_fix_is_the_one_that_is_checked_out(user, desk):
    error = "error: cannot release: the branch is behind its upstream\nhint: run git pull first\n"
    user.git(desk.root, "switch", "-qc", "alpha")
    await desk.teach("git pull --rebase origin alpha", command="./release.sh", output=error)
    assert desk.fixes() == ["git pull --rebase origin <branch>"]
    user.git(desk.root, "switch", "-qc", "beta")
    assert await hint_for(desk, "./release.sh", error) == "git pull --rebase origin beta"
    user.git(desk.root, "switch", "-q", "--detach")
    assert await hint_for(desk, "./release.sh", error, "detached") is None


async def test_a_script_in_a_temporary_folder_is_no_lesson(desk):
    await desk.teach("python /tmp/install_yaml.py")
    assert desk.fixes() == []


async def test_only_the_hinted_value_counts_as_the_hint_working_and_the_latest_leads(desk):
    for session, value in enumerate(["easy", "easy", "easy", "hard"]):
        await desk.teach(f"export GAME_LEVEL={value}", output=NO_LEVEL, session=str(session))
    counts = {gotcha["fix"]: (gotcha["worked"], gotcha["ignored"]) for gotcha in desk.gotchas()}
    assert counts == {"export GAME_LEVEL=easy": (2, 1), "export GAME_LEVEL=hard": (0, 0)}
    assert await hint_for(desk, output=NO_LEVEL) == "export GAME_LEVEL=hard"


async def test_a_fix_sounds_surer_as_it_keeps_working(desk):
    answers = [await desk.teach("pip install pyyaml", session=session) for session in "abcd"]
    openings = [answer.message[0].partition(":")[0] for answer in answers[1:]]
    assert openings == ["last time this was fixed by", "last time this was fixed by", "this is fixed by"]


async def test_three_hints_in_a_row_that_nobody_followed_silence_a_gotcha(desk):
    for session in "abcde":
        await desk.teach("pip install pyyaml", session=session)
    answers = [await desk.teach(session=session) for session in "fghi"]
    assert [bool(answer.hint) for answer in answers] == [True, True, True, False]


async def test_a_near_tie_teaches_nothing_until_it_happens_again(desk):
    error = "RuntimeError: the render farm rejected the job\n"
    await desk.teach("make tokens", "make palette", output=error)
    assert (desk.reasons(), desk.fixes()) == (["tie"], [])
    await desk.teach("make sprites", "make tokens", output=error)
    assert desk.fixes() == ["make tokens"]


async def mend_the_total(desk, session):
    desk.write({"shop.py": "def total():\n    return 1\n"})
    await desk.run("pytest", 1, red_test("test_total", "total() == 2"), session=session)
    await desk.run("pytest", writes={"shop.py": "def total():\n    return 2\n"}, session=session)


async def test_an_edit_to_code_is_a_one_off_until_it_is_needed_again(app, desk):
    await mend_the_total(desk, "a")
    await desk.teach("pip install pyyaml")
    assert [gotcha["scope"] for gotcha in desk.gotchas()] == ["project", "one-off"]
    assert len(desk.gotchas(one_offs=False)) == 1
    await mend_the_total(desk, "b")
    assert [gotcha["scope"] for gotcha in desk.gotchas()] == ["project", "project"]


async def test_a_one_off_is_known_in_other_words_or_behind_a_pipe_only_once_its_code_is_back(desk):
    error = "shop.py:2: error: the argument for the list of regions must be a set of strings\n"
    again = [("./plan", 1, error.replace("a set", "a plain set")), ("./plan | tail -99", 0, error + "step ok\n" * 60)]
    before = (desk.root / "shop.py").read_text()
    await desk.run("./plan", 1, error)
    desk.write({"shop.py": before.replace("1", "{1}")})
    await desk.run("./plan")
    assert [gotcha["scope"] for gotcha in desk.gotchas()] == ["one-off"]
    assert (await desk.run(*again[1])).verdict != "failed"
    desk.write({"shop.py": before})
    for number, run in enumerate(again):
        assert "shop.py" in (await desk.run(*run, session=f"again{number}")).hint["fix"]


async def test_a_one_off_is_archived_in_time_and_kept(app, desk):
    await mend_the_total(desk, "a")
    now = app.clock()
    app.clock = lambda: now + 31 * DAY
    assert (desk.gotchas(), len(desk.gotchas(archived=True))) == ([], 1)


@pytest.mark.parametrize("luck_first", [True, False])
async def test_what_is_credited_for_a_flaky_test_is_a_one_off(desk, luck_first):
    red = red_test("test_total", "total() == 2")
    for changes in [(), ("export TOTAL_MODE=fast",)][:: 1 if luck_first else -1]:
        await desk.teach(*changes, command="pytest", output=red)
    assert [gotcha["scope"] for gotcha in desk.gotchas()] == ["one-off"]
    assert await hint_for(desk, "pytest", red) is None


async def test_a_change_that_merely_came_between_is_believed_the_second_time(desk):
    for fixes in ([], ["frobnicate 17"]):
        await desk.teach("frobnicate 17", command="mytool build", output="error: no frobs were loaded")
        assert desk.fixes() == fixes


@pytest.mark.parametrize(
    ("check", "mend", "complaint"),
    [
        ("isort --check", "isort", "ERROR: {} Imports are incorrectly sorted and/or formatted.\n"),
        ("black --check", "black", "would reformat {}\n\nOh no!\n1 file would be reformatted.\n"),
    ],
)
async def test_a_formatter_aimed_at_one_folder_is_not_hinted_for_files_outside_it(desk, check, mend, complaint):
    await desk.run("true", writes=dict.fromkeys(["shop/cart.py", "shop/tax.py", "tools/seed.py"], "import os\n"))
    await desk.teach(f"{mend} shop", command=f"{check} shop", output=complaint.format("shop/cart.py"))
    inside = await desk.run(f"{check} .", 1, complaint.format("shop/tax.py"), session="b")
    outside = await desk.run(f"{check} .", 1, complaint.format("tools/seed.py"), session="c")
    assert inside.message[0].endswith(f"{mend} shop")
    assert f"{mend} shop" not in " ".join(outside.message)
