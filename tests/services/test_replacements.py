"""A line that took the place of one that failed, and the same change made in the next such line."""

from pathlib import Path

import pytest

from agentlearnd.services.agents.briefing import warning_before
from agentlearnd.services.gotchas import forgetting

_SECTIONS = Path(__file__).with_name("replacements.txt").read_text().split("\n# ")[1:]
CARRIED, NONE = ([row.split(" ¦ ") for row in section.strip().splitlines()[1:]] for section in _SECTIONS)
NO_FLAG = "error: unknown flag: --wide\n"


async def teach(desk, name="a", session="a"):
    answer = await desk.run(f"helm status {name} --wide", 1, NO_FLAG, session=session)
    await desk.run(f"helm status {name} -o table", 0, "deployed\n", session=session)
    return answer


@pytest.mark.parametrize(("failed", "error", "passed", "again", "hint"), CARRIED, ids=[row[3] for row in CARRIED])
async def test_the_change_is_made_in_the_new_line(desk, failed, error, passed, again, hint):
    await desk.run(failed, 1, error)
    await desk.run(passed, 0, "done\n")
    assert desk.fixes() == [passed]
    answer = await desk.run(again, 1, error, session="b")
    assert (answer.hint["fix"] if answer.hint else "-") == hint


async def test_a_line_that_does_other_work_replaces_nothing(desk):
    for number, (failed, error, passed) in enumerate(NONE):
        await desk.run(failed, 1, error.replace("\\n", "\n"), session=str(number))
        await desk.run(passed, 0, "done\n", session=str(number))
        assert desk.fixes() == [], failed


async def test_a_refusal_counts_inside_a_line_and_behind_a_filter(desk):
    refusal = "bash: line 1: hexyl: command not found\n"
    await desk.run("make data && hexyl a.bin | tail -3", 0, f"cp seed a.bin\n{refusal}")
    await desk.run("xxd a.bin | tail -3", 0, "00000000: 6162\n")
    assert desk.fixes() == ["xxd a.bin"]
    answer = await desk.run("ls; hexyl b.bin 2>&1 | head", 0, f"b.bin\n{refusal}", session="b")
    assert answer.hint["fix"] == "xxd b.bin"
    assert (await desk.run("tail build.log | head", 0, refusal, session="c")).hint is None


async def test_a_replacement_is_a_guess_with_its_own_record_until_it_is_forgotten(app, desk):
    await teach(desk)
    (example,) = desk.gotchas()
    guess = (await teach(desk, "b", "b")).hint
    assert (guess["fix"], guess["basis"], guess["kind"]) == ("helm status b -o table", "guess", "replacement")
    stored = next(gotcha for gotcha in desk.gotchas() if gotcha["id"] == guess["id"])
    assert stored["fix"] == "with `helm status`, use `-o table` in place of `--wide`"
    assert (stored["worked"], stored["examples"][0]["id"]) == (1, example["id"])

    await forgetting.forget(app, [guess["id"]])
    assert (await desk.run("helm status c --wide", 1, NO_FLAG, session="c")).hint is None


async def test_an_agent_is_warned_after_two_failures_and_until_the_word_is_accepted(app, desk):
    async def warning(command):
        gotcha = await warning_before(app, str(desk.root), command)
        return gotcha and gotcha.steps[-1].command

    await teach(desk)
    assert await warning("helm status z --wide") is None
    await desk.run("helm status b --wide", 1, NO_FLAG, session="b")
    await desk.run("true", session="b")
    assert await warning("date && helm status z --wide | tail") == "helm status z -o table"
    assert await warning("helm list --wide") is None
    await desk.run("helm status y --wide", session="c")
    assert await warning("helm status z --wide") is None


async def test_a_path_spelled_from_further_up_is_pointed_out_once_that_has_happened(desk):
    no_folder = "bash: cd: web: No such file or directory\n"
    assert (await desk.run("cd web && npm test", 1, no_folder, cwd="web")).hint is None
    await desk.run("npm test", cwd="web")
    missing = "ERROR: file or directory not found: tests/{}\n"
    answer = await desk.run("pytest tests/test_shop.py", 4, missing.format("test_shop.py"), cwd="tests")
    assert answer.hint["fix"] == "the shell is already in `tests`: from there the path is `test_shop.py`"
    assert (await desk.run("pytest tests/test_no.py", 4, missing.format("test_no.py"), cwd="tests")).hint is None
    answer = await desk.run("cat README.md && sh app.py", 2, "sh: app.py: No such file or directory\n", cwd="web")
    assert answer.hint["fix"].endswith("from there the path is `../app.py`")


async def test_a_word_that_the_shell_expanded_is_quoted_unless_it_was_meant_to_be(desk):
    async def hint(command, word):
        answer = await desk.run(command, 1, f"zsh: no matches found: {word}\n", session=command)
        return answer.hint and answer.hint["fix"]

    await desk.run("grep -r total --include=*.rb .", 1, "zsh: no matches found: --include=*.rb\n")
    await desk.run("grep -r total --include='*.rb' .", 0, "a.rb:total\n")
    assert await hint("git add app/[id]/a.ts", "app/[id]/a.ts") == "git add 'app/[id]/a.ts'"
    assert await hint("find . -name *.tmp", "*.tmp") == "find . -name '*.tmp'"
    assert await hint("rm -rf *.tmp", "*.tmp") is None


async def test_a_pattern_that_finds_no_files_to_look_at_is_no_failure(desk):
    await desk.run("ls -l out/*.pdf", 1, "zsh: no matches found: out/*.pdf\n")
    assert desk.pending() == []
    await desk.run("cd web && ls -l src", 0, "a.js\n")
    assert desk.fixes() == []


def test_a_replacement_travels_through_export_and_share(served, new_user):
    def report(user, root, command, output=""):
        params = {"command": command, "exit_code": int(bool(output)), "output": output}
        return user.call("report", cwd=str(root), session=command.split()[2], **params)["hint"]

    root = served.project("shop", {"app.py": ""})
    for name in "ab":
        report(served, root, f"helm status {name} --wide", NO_FLAG)
        report(served, root, f"helm status {name} -o table")
        served.call("gotchas", cwd=str(root))
    exported = served.cli("export", cwd=root).stdout
    assert '"kind":"replacement"' in exported
    served.cli("share", "--yes", cwd=root)
    shared = {f".agentlearnd/gotchas/{file.name}": file.read_text() for file in root.glob(".agentlearnd/gotchas/*")}

    importer, teammate = new_user().start_daemon(), new_user().start_daemon()
    copy, clone = importer.project("shop", {"all.jsonl": exported}), teammate.project("shop", shared)
    importer.cli("import", "all.jsonl", cwd=copy)
    teammate.cli("trust", cwd=clone)
    for user, place in ((importer, copy), (teammate, clone)):
        assert report(user, place, "helm status c --wide", NO_FLAG)["fix"] == "helm status c -o table"
